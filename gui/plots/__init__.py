"""Plots, and the layers they are drawn from."""
