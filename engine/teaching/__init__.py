"""Lessons, and the simulations that they show."""
