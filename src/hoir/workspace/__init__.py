"""What the app works on: a project's videos, labels, model and reviews, and the jobs on them."""
