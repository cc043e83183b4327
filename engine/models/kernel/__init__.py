"""Kernel ridge regression, which is the mean of a Gaussian process: nearby rows predict each other."""
