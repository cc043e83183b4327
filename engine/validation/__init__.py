"""Splits, and the one loop that scores a recipe on them."""
