"""Fetching and running the pretrained networks."""
