"""Training of the body network; see docs/body-network.md."""
