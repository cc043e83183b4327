"""The views that a step can show."""
