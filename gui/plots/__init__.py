"""Plots, and the layers they are drawn from."""

import sys
from importlib import import_module

from PySide6 import QtCore, QtGui, QtWidgets


def _import_pyqtgraph() -> None:
    """On import, pyqtgraph copies every name in Qt's modules, which makes PySide build hundreds of classes that nobody
    uses: a tenth of the launch. So it is lent the modules themselves as its copies, and shown no names to copy."""
    listings = {module: module.__dir__ for module in (QtCore, QtGui, QtWidgets)}
    for module in listings:
        sys.modules.setdefault(module.__name__.replace("PySide6", "pyqtgraph.Qt"), module)
        vars(module)["__dir__"] = list
    import_module("pyqtgraph")
    for module, listing in listings.items():
        vars(module)["__dir__"] = listing


_import_pyqtgraph()
