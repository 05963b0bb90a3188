"""Finding and following people: silhouettes, body points and the objects in use."""
