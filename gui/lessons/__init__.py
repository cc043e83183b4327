"""Presenter mode, and lessons."""
