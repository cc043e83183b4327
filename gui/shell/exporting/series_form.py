"""The colour, symbol, line and legend text of each thing that a figure draws."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QWidget

from engine.project.figure_style import LONGEST_TEXT, FigureStyle, SeriesStyle

from ...plots.series import Series
from ...widgets.controls import Choice, button, described, quietly
from ...widgets.layouts import row
from ...widgets.theme import GAP

_OWN = {None: "Automatic"}
# Okabe and Ito's, which stay apart for colour-blind readers.
_COLOURS = {
    "#000000": "Black",
    "#808080": "Grey",
    "#0072b2": "Blue",
    "#56b4e9": "Sky blue",
    "#009e73": "Green",
    "#e69f00": "Orange",
    "#d55e00": "Red",
    "#cc79a7": "Purple",
}
_SYMBOLS = {
    "circle": "● Circle",
    "square": "■ Square",
    "triangle": "▲ Triangle",
    "wedge": "▼ Triangle down",
    "diamond": "◆ Diamond",
    "ring": "○ Open circle",
    "frame": "□ Open square",
    "open-triangle": "△ Open triangle",
    "open-wedge": "▽ Open triangle down",
    "open-diamond": "◇ Open diamond",
    "cross": "× Cross",
    "plus": "+ Plus",
}
_PATTERNS = {"solid": "Solid", "dashed": "Dashed", "dotted": "Dotted", "dash-dot": "Dash and dot"}


class SeriesForm(QWidget):
    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._series: Sequence[Series] = ()
        self._style = FigureStyle()
        self.layers = described(QListWidget(), "Layers", "Choose one to restyle it. Untick it to leave it out.")
        self.layers.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.layers.itemChanged.connect(self._ticked)
        self.layers.currentRowChanged.connect(self._show_chosen)
        tip = "Its name in the legend. With none, it is drawn without a key."
        self.text = described(QLineEdit(maxLength=LONGEST_TEXT), "Legend text", tip)
        self.text.textEdited.connect(partial(self._set, "text"))
        self.colour = Choice("Colour", "These stay apart for colour-blind readers.", partial(self._set, "colour"))
        self.other = button("Other…", "Choose any colour.", self._ask_colour)
        self.other.setAutoDefault(False)
        self.symbol = Choice("Symbol", "The shape of its points.", partial(self._set, "symbol"), _OWN | _SYMBOLS)
        self.pattern = Choice("Line", "The style of its line.", partial(self._set, "pattern"), _OWN | _PATTERNS)
        layout = QFormLayout(self)
        layout.setContentsMargins(0, GAP, 0, 0)
        layout.addRow(self.layers)
        layout.addRow("Legend text", self.text)
        layout.addRow("Colour", row(self.colour, self.other, spacing=4))
        layout.addRow("Symbol", self.symbol)
        layout.addRow("Line", self.pattern)
        self._show_chosen()

    def offer(self, series: Sequence[Series]) -> None:
        if series != self._series:
            self._series = series
            with quietly(self.layers):
                self.layers.clear()
                self.layers.addItems([each.name for each in series])
                self.layers.setCurrentRow(next((at for at, each in enumerate(series) if each.has_colour), 0))
            self.show_style(self._style)

    def show_style(self, style: FigureStyle) -> None:
        self._style = style
        with quietly(self.layers):
            for index, each in enumerate(self._series):
                hidden = style.of_series(each.name).hidden
                self.layers.item(index).setCheckState(Qt.CheckState.Unchecked if hidden else Qt.CheckState.Checked)
        self._show_chosen()

    @property
    def _chosen(self) -> Series:
        index = self.layers.currentRow()
        return self._series[index] if index >= 0 else Series("", False, False, False)

    def _show_chosen(self) -> None:
        series = self._chosen
        style = self._style.of_series(series.name)
        if (text := series.name if style.text is None else style.text) != self.text.text():
            self.text.setText(text)
        self.text.setEnabled(bool(series.name))
        self.other.setEnabled(series.has_colour)
        custom = {style.colour: style.colour} if style.colour and style.colour not in _COLOURS else {}
        self.colour.offer({**_OWN, **_COLOURS, **custom})
        for choice, possible, value in (
            (self.colour, series.has_colour, style.colour),
            (self.symbol, series.has_symbol, style.symbol),
            (self.pattern, series.has_line, style.pattern),
        ):
            choice.setEnabled(possible)
            choice.show_value(value)

    def _set(self, field: str, value: Any) -> None:
        self.changed.emit(replace(self._style.of_series(self._chosen.name), **{field: value}))

    def _ticked(self, item: QListWidgetItem) -> None:
        style: SeriesStyle = self._style.of_series(item.text())
        self.changed.emit(replace(style, hidden=item.checkState() == Qt.CheckState.Unchecked))

    def _ask_colour(self) -> None:
        colour = QColorDialog.getColor(QColor(self.colour.value or "#000000"), self, "Colour")
        if colour.isValid():
            self._set("colour", colour.name())
