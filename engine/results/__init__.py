"""What can be read from a fitted model."""
