"""The import preview."""

from .dialog import ImportDialog

__all__ = ["ImportDialog"]
