"""The controls that override how a table is read."""

from collections.abc import Mapping
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from engine.data.table import Kind
from engine.io.read.limits import MAX_ROWS
from engine.io.read.options import ALIGNED, NO_HEADER, SPACES, ReadOptions
from engine.io.read.outcome import Reading

W = TypeVar("W", bound=QWidget)
CHOSEN_ROW = "row"
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", SPACES: "Spaces", ALIGNED: "Aligned columns"}
DECIMALS = {".": "Point: 1.5", ",": "Comma: 1,5"}
HEADERS = {"none": "No header", CHOSEN_ROW: "In a given row"}
DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
    "mac_roman": "Old Mac",
    "cp850": "Old DOS",
}
KINDS = {"number": "Number", "date": "Date", "category": "Text (category)"}


class Choice(QComboBox):
    """A list that starts with "Automatic", which also says what was detected."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        super().__init__()
        self._labels = labels
        self.addItem("Automatic", None)
        for value, label in labels.items():
            self.addItem(label, value)
        _set_width(self)

    def show_detected(self, value: str | None) -> None:
        found = value and self.currentIndex() == 0 and self._labels.get(value, value)
        found = found.lower() if found and self._labels is not ENCODINGS else found
        self.setItemText(0, f"Automatic ({found})" if found else "Automatic")

    def set_quietly(self, value: str | None) -> None:
        with QSignalBlocker(self):
            self.setCurrentIndex(max(0, self.findData(value)))


def _set_width(box: QComboBox) -> None:
    """The same width whatever it lists, so that long names do not stretch the form."""
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(16)


class OptionsForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._chosen_kinds: dict[str, Kind] = {}
        self._read_kinds: Mapping[str, Kind] = {}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.sheet = self._add("&Sheet", QComboBox(), "The workbook's sheet that holds your table.")
        self.cell_range = self._add(
            "Ran&ge", QLineEdit(), "The table's cells, as in B3:D20. Or drag over the file's cells."
        )
        self.encoding = self._add("&Encoding", Choice(ENCODINGS), "Change it if letters look wrong.")
        self.separator = self._add("Se&parator", Choice(SEPARATORS), "What stands between the cells of a row.")
        self.decimal = self._add("&Decimal mark", Choice(DECIMALS), "Decides whether 1.200 means 1.2 or 1200.")
        self.header = self._add("&Header", Choice(HEADERS), "Whether a row holds the names of the columns.")
        self.header_row = self._add("Header &row", QSpinBox(), "The row of names, from 1. Rows above it are skipped.")
        self.date_order = self._add("Date &order", Choice(DATE_ORDERS), "Decides if 01/02 is 1 February or January 2.")
        self.missing = self._add(
            "&Missing marks", QLineEdit(), "More texts or numbers that mean “no value”, split by ;"
        )
        self.keep_codes = self._add(
            "", QCheckBox("Keep codes s&uch as -999"), "Read them as numbers, though they lie far from the rest."
        )
        self.keep_codes.setAccessibleName("Keep codes")
        self.column = self._add("&Column", QComboBox(), "The column whose kind to set. Or click it in the preview.")
        self.kind = self._add("&Kind", Choice(KINDS), "Make a column text if its numbers are only labels.")
        _set_width(self.sheet)
        _set_width(self.column)
        self._form.setRowVisible(self.sheet, False)
        self.header_row.setRange(1, MAX_ROWS)
        self.missing.setPlaceholderText("-99.99; not measured")

        self.sheet.currentIndexChanged.connect(self._sheet_changed)
        self.header_row.valueChanged.connect(self._header_row_changed)
        self.column.currentIndexChanged.connect(self._show_kind)
        self.kind.currentIndexChanged.connect(self._kind_changed)
        self.cell_range.textChanged.connect(self._range_changed)
        for box in (self.separator, self.header, self.encoding):
            box.currentIndexChanged.connect(self._columns_changed)
        for signal in (self.decimal.currentIndexChanged, self.date_order.currentIndexChanged, self.missing.textChanged):
            signal.connect(self.changed)
        self.keep_codes.toggled.connect(self.changed)

    def options(self) -> ReadOptions:
        return ReadOptions(
            sheet=self.sheet.currentText() or None,
            cell_range=self.cell_range.text().strip() or None,
            encoding=self.encoding.currentData(),
            separator=self.separator.currentData(),
            decimal=self.decimal.currentData(),
            header_row={"none": NO_HEADER, CHOSEN_ROW: self.header_row.value()}.get(self.header.currentData()),
            date_order=self.date_order.currentData(),
            kinds=dict(self._chosen_kinds),
            missing_marks=tuple(mark.strip() for mark in self.missing.text().split(";") if mark.strip()),
            keep_codes=self.keep_codes.isChecked(),
        )

    def show_sheets(self, sheets: tuple[str, ...], current: str | None) -> None:
        if sheets and not self.sheet.count():
            with QSignalBlocker(self.sheet):
                self.sheet.addItems(sheets)
                self.sheet.setCurrentIndex(sheets.index(current) if current in sheets else -1)
            self._form.setRowVisible(self.sheet, True)
            self._form.setRowVisible(self.separator, False)
            self._form.setRowVisible(self.encoding, False)

    def show_reading(self, reading: Reading) -> None:
        found = reading.options
        self.show_sheets(reading.sheets, found.sheet)
        self.cell_range.setPlaceholderText("Automatic" if self.cell_range.text() else f"Automatic ({found.cell_range})")
        if not reading.has_layout:
            for control in (self.cell_range, self.separator, self.header, self.header_row):
                self._form.setRowVisible(control, False)
        self.encoding.show_detected(found.encoding)
        self.separator.show_detected(found.separator)
        self.decimal.show_detected(found.decimal)
        self.date_order.show_detected(found.date_order)
        self.header.show_detected(f"row {found.header_row}" if found.header_row else "none")
        if self.header.currentData() is None:
            with QSignalBlocker(self.header_row):
                self.header_row.setValue(found.header_row or 1)
        if list(found.kinds) != list(self._read_kinds):
            with QSignalBlocker(self.column):
                self.column.clear()
                self.column.addItems(list(found.kinds))
        self._read_kinds = found.kinds
        self._show_kind()

    def _add(self, label: str, control: W, tip: str) -> W:
        control.setToolTip(tip)
        control.setAccessibleName(label.replace("&", ""))
        self._form.addRow(label, control)
        return control

    def choose_range(self, cells: str) -> None:
        self.cell_range.setText(cells)

    def _sheet_changed(self) -> None:
        with QSignalBlocker(self.cell_range):
            self.cell_range.clear()
        self._range_changed()

    def _range_changed(self) -> None:
        self.header.set_quietly(None)
        self._columns_changed()

    def _header_row_changed(self) -> None:
        self.header.set_quietly(CHOSEN_ROW)
        self._columns_changed()

    def _columns_changed(self) -> None:
        """The columns may have other names now, so the kinds chosen for the old ones no longer apply."""
        self._chosen_kinds.clear()
        self._show_kind()
        self.changed.emit()

    def _show_kind(self) -> None:
        name = self.column.currentText()
        self.kind.setEnabled(bool(name))
        self.kind.set_quietly(self._chosen_kinds.get(name))
        self.kind.show_detected(self._read_kinds.get(name))

    def _kind_changed(self) -> None:
        self._chosen_kinds.pop(self.column.currentText(), None)
        if kind := self.kind.currentData():
            self._chosen_kinds[self.column.currentText()] = kind
        self.changed.emit()
