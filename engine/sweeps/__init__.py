"""Training and validation error at every complexity."""
