"""One input among the best settings: its value, and whether it is held."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.analysis.explain.what_if import Input
from engine.analysis.optimum.optimum import Setting
from engine.base.problems import InputError
from engine.base.wording import isolated
from engine.io.read.cells import parse_cell
from engine.sections.optimum import range_text, setting_remark, shown_value

from ...widgets.controls import Choice, Line, checkbox, described
from ...widgets.layouts import column, row
from ...widgets.texts import tooltip
from ...widgets.theme import GAP, TIGHT


class SettingField(QWidget):
    """Giving it a value holds the input there. `on_hold` hears the input's name and the value, or NaN to free it."""

    def __init__(self, on_hold: Callable[[str, float], None]) -> None:
        super().__init__()
        self._on_hold = on_hold
        self._item: Input | None = None
        self._value = math.nan
        self.label, self.remark = Line(), Line(muted=True)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.line, self.choice = QLineEdit(), Choice("", "", self._hold)
        self.held = checkbox("Hold", "", lambda held: self._hold(self._value if held else math.nan))
        column(
            row(self.label, None, self.remark), row(self.line, self.choice, self.held), holder=self, spacing=TIGHT // 2
        )
        self.setContentsMargins(0, 0, GAP, 0)
        self.line.editingFinished.connect(self._typed)

    def show_setting(self, setting: Setting, is_sought: bool) -> None:
        item, name = setting.input, isolated(setting.input.column.name)
        is_typing = self.line.isModified() and self._item is not None and self._item.column.name == item.column.name
        self._item, self._value = item, shown_value(setting)
        self.label.setText(isolated(item.column.title))
        self._remark(setting_remark(setting) if is_sought else range_text(item))
        self.held.setChecked(setting.standing == "held")
        described(self.held, f"Hold {name}", f"Keep {name} at this value while the others are searched.")
        self.line.setVisible(not item.levels)
        self.choice.setVisible(bool(item.levels))
        described(
            self.choice if item.levels else self.line, f"Setting of {name}", f"Give {name} a value to hold it there."
        )
        if item.levels:
            self.choice.offer({float(code): item.column.levels[code] for code in item.levels})
            self.choice.show_value(self._value)
        elif not is_typing:
            self.line.setText(item.text(self._value))

    def _remark(self, text: str) -> None:
        self.remark.setText(text)
        self.remark.setToolTip(tooltip(text))

    def _typed(self) -> None:
        if self._item and self.line.isModified():
            self.line.setModified(False)
            try:
                self._hold(parse_cell(self._item.column, self.line.text()))
            except InputError as error:
                self._remark(f"⚠ {error}")

    def _hold(self, value: float) -> None:
        if self._item:
            self._on_hold(self._item.column.name, value)
