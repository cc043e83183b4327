"""Errors, progress, seeds, wording and the declaration of settings."""
