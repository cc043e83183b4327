"""Least squares and cross-validation, with no window. Only the names exported here are a lasting interface."""

from .library import cross_validate
from .problems import InputError
from .sweeps.sweep import Sweep

__version__ = "1.0.0"
__all__ = ["InputError", "Sweep", "cross_validate"]
