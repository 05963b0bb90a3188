"""Measurements on real data; see docs/benchmarks.md."""
