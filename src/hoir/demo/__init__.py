"""Drawn sample clips, and a run through the whole product on them."""
