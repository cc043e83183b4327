"""Least squares and cross-validation, with no window. Only the names exported here are a lasting interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .base.problems import InputError
from .validation.library import cross_validate
from .validation.sweep import Sweep

if TYPE_CHECKING:
    from .cli.library import analyze, read_table
    from .cli.result import Result

__version__ = "2.0.0"
__all__ = ["InputError", "Result", "Sweep", "analyze", "cross_validate", "read_table"]


def __getattr__(name: str) -> Any:
    """The rest bring in the reader and every export, which the window's launch does without."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".cli.library", __name__), name)
