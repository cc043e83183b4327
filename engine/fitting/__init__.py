"""Least squares and ridge on a design matrix."""
