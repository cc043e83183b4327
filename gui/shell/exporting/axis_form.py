"""The label and limits of one axis of a figure."""

import math
from functools import partial

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit

from engine.base.problems import InputError
from engine.data.table import Column, date_text
from engine.io.read.cells import parse_cell
from engine.project.figure_style import LONGEST_TEXT, AxisStyle

from ...plots.axis import Axis
from ...widgets.controls import described
from ...widgets.layouts import row


class AxisForm(QObject):
    changed = Signal(object)
    refused = Signal(str)

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._style, self._dated = AxisStyle(), False
        self.label = described(QLineEdit(maxLength=LONGEST_TEXT), f"{name} label", f"The title of the {name} axis.")
        self.label.textEdited.connect(self._choose_label)
        tip = "Leave it empty to fit the axis to the data."
        self.low, self.high = (
            described(QLineEdit(placeholderText="Automatic"), f"{name} {end}", f"Where the {name} axis {verb}. {tip}")
            for end, verb in (("from", "starts"), ("to", "ends"))
        )
        for field, edit in (("low", self.low), ("high", self.high)):
            edit.editingFinished.connect(partial(self._choose_limit, field, edit))
        self.rows = (f"{name} label", self.label), ("From", row(self.low, "to", self.high))

    def offer(self, axis: Axis, style: AxisStyle) -> None:
        self._style, self._dated = style, axis.scale == "date"
        self.label.setText(axis.title if style.label is None else style.label)
        self.label.setCursorPosition(0)
        for edit, limit in ((self.low, style.low), (self.high, style.high)):
            edit.setEnabled(axis.scale in ("number", "log", "date"))
            edit.setText(self._text(limit))

    def finish(self) -> None:
        """Take in a limit that is still being typed."""
        for edit in (self.low, self.high):
            edit.editingFinished.emit()

    def _text(self, limit: float | None) -> str:
        if limit is None:
            return ""
        return date_text(limit, with_time=limit % 1 != 0) if self._dated else f"{limit:.15g}"

    def _choose_label(self, text: str) -> None:
        self._choose(replace(self._style, label=text))

    def _choose_limit(self, field: str, edit: QLineEdit) -> None:
        if not edit.isModified():
            return
        try:
            limit = parse_cell(Column("", "date" if self._dated else "number", np.empty(0)), edit.text())
        except InputError as problem:
            self.refused.emit(str(problem))
        else:
            self._choose(replace(self._style, **{field: None if math.isnan(limit) else limit}))
        edit.setText(self._text(getattr(self._style, field)))

    def _choose(self, style: AxisStyle) -> None:
        self._style = style
        self.changed.emit(style)
