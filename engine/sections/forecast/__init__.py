"""A forecast in words and tables."""
