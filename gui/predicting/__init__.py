"""Predictions for typed values."""
