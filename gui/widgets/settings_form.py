"""Controls made from declared settings."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from engine.base.settings import Setting
from engine.data.table import Column

from .controls import Choice, Number, checkbox
from .formula_edit import FormulaEdit
from .layouts import field
from .texts import column_title
from .theme import GAP, Appearance

Control = QCheckBox | Choice | Number | FormulaEdit
_LARGEST_TYPED = 1e12
_PERCENT_LIMIT = 90  # a larger share leaves next to nothing to fit


def number_for(setting: Setting, on_change: Callable[[Any], None], high: float = _LARGEST_TYPED) -> Number:
    """A share is typed as a percentage. A setting that can be left unset is so at the box's lowest value."""
    if setting.holds == "share":
        lowest = 1 if setting.low in setting.excluded else 0
        box = Number(setting.label, setting.help, (lowest, _PERCENT_LIMIT), lambda share: on_change(share / 100), 1)
        box.setSuffix("%")
        box.setSingleStep(5)
        return box
    can_unset = setting.optional and len(setting.unset.split()) == 1
    limits = 0 if can_unset else max(setting.low, -high), min(setting.high, high)

    def changed(value: float) -> None:
        on_change(None if can_unset and not value else setting.kind(value))

    box = Number(setting.label, setting.help, limits, changed, 0 if setting.kind is int else 6)
    box.setSpecialValueText(setting.unset if can_unset else "")
    return box


def choice_for(setting: Setting, on_change: Callable[[Any], None]) -> Choice:
    unset = {None: setting.unset} if setting.optional else {}
    return Choice(setting.label, setting.help, on_change, {**unset, **setting.choices})


class SettingsForm(QWidget):
    """A line for each setting that is shown. `on_change` hears a name and a value, and may refuse typed formulas."""

    def __init__(
        self, on_change: Callable[[str, Any], None], appearance: Appearance, labels: Mapping[str, str] | None = None
    ) -> None:
        """`labels` are shorter ones, for a form in a narrow place."""
        super().__init__()
        self._labels = labels or {}
        self._on_change, self._appearance = on_change, appearance
        self.controls: dict[str, Control] = {}
        self._settings: dict[str, Setting] = {}
        self._lines: dict[str, QWidget] = {}
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(GAP)

    def offer(self, settings: Mapping[str, Setting]) -> None:
        """Every setting that may come to be shown, in order."""
        self._settings |= settings
        for name, setting in settings.items():
            if name not in self.controls:
                self.controls[name] = control = self._control(name, setting)
                label = self._labels.get(name, setting.label)
                self._lines[name] = control if isinstance(control, QCheckBox) else field(label, control)
                self._layout.addWidget(self._lines[name])

    def show_values(self, values: Mapping[str, Any], shown: Sequence[str], columns: Sequence[Column] = ()) -> None:
        """`columns` are offered to each setting that names one."""
        for name, control in self.controls.items():
            self._lines[name].setVisible(name in shown)
            setting = self._settings[name]
            if name not in shown:
                if isinstance(control, FormulaEdit):
                    control.forget()
            elif isinstance(control, FormulaEdit):
                control.show_value(values[name] or "")
            elif isinstance(control, QCheckBox):
                control.setChecked(bool(values[name]))
            elif isinstance(control, Number):
                control.show_value((values[name] or 0) * (100 if setting.holds == "share" else 1))
            else:
                if setting.holds == "column":
                    unset = {None: setting.unset or "none"} if setting.optional else {}
                    control.offer({**unset, **{column.name: column_title(column) for column in columns}})
                control.show_value(values[name])

    def _control(self, name: str, setting: Setting) -> Control:
        def changed(value: Any) -> None:
            self._on_change(name, value)

        if setting.kind is bool:
            return checkbox(setting.label, setting.help, changed)
        if setting.choices or setting.holds == "column":
            return choice_for(setting, changed)
        if setting.kind is str:
            return FormulaEdit(setting.label, setting.help, changed, self._appearance)
        return number_for(setting, changed)
