"""Exact shortcuts. Each opts in to the recipes for which it equals the plain loop."""
