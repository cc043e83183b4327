"""Least squares and cross-validation, with no window. Only the names exported here are a lasting interface."""

from .base.problems import InputError
from .validation.library import cross_validate
from .validation.sweep import Sweep

__version__ = "1.0.0"
__all__ = ["InputError", "Sweep", "cross_validate"]
