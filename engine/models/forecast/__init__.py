"""Forecasting a series from its own past."""
