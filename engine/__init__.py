"""Least squares and cross-validation, with no window."""
