"""The contour map, and the settings that give the best y."""

from collections.abc import Hashable
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QPushButton, QVBoxLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.explain.what_if import WhatIfs
from engine.analysis.optimum.optimum import Optimum, Setting, optimum_of, typical_settings
from engine.analysis.optimum.space import Space
from engine.analysis.optimum.surface import mappable, surface_of
from engine.base.problems import InputError
from engine.base.progress import Progress, pulsing
from engine.base.wording import isolated
from engine.io.read.aims import parse_aim
from engine.project.seek import Aim
from engine.project.surfaces import with_aim, with_held, with_map_axes
from engine.sections.optimum import cautions, optimum_headline, others_note, settings_grid, value_sentences

from ...plots.chart import Chart
from ...plots.contour_chart import contour_chart, optimum_name
from ...plots.explanations import what_if_chart
from ...plots.row_plot import RowPlot
from ...state.document import Document
from ...widgets.controls import Choice, Text, button, described, heading
from ...widgets.layouts import Scrolling, Slot, column, filling, keep_place, row
from ...widgets.sheet import Sheet
from ...widgets.theme import GAP, TIGHT, WIDE, Appearance
from ..explain.sheet_view import SheetView
from ..explain.view import Work
from .setting_field import SettingField

_SIDE_LINES, _SAID_LINES = 25, 13  # in line heights
_INVITATION = "Press Maximise, Minimise or Hit a value, to find the settings that give it."


class Found(Struct, frozen=True, eq=False):
    settings: tuple[Setting, ...]
    optimum: Optimum | None
    chart: Chart
    offered: dict[str, str]  # the inputs that can be mapped
    axes: tuple[str, ...]
    note: str
    headline: str
    details: str
    cautions: str


class SettingsView(SheetView[Found]):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        self._what_ifs, self.fields = WhatIfs(), list[SettingField]()
        self.maximise = _switch("Maximise", "Find the settings that give the highest y, within the rows' ranges.")
        self.minimise = _switch("Minimise", "Find the settings that give the lowest y, within the rows' ranges.")
        self.hit = _switch("Hit a value", "Find settings that give the value of y that you type.")
        self.value = described(QLineEdit(placeholderText="value"), "Value to hit", "The y that you want.")
        self.headline, self.details, self.cautions = heading(size="lead"), Text(), Text(bold=True)
        self.across = Choice("Across", "The input on the map's horizontal axis.", partial(self._choose_axis, 0))
        self.up = Choice("Up", "The input on the map's vertical axis.", partial(self._choose_axis, 1))
        self.plot = described(RowPlot(document, appearance), "Contour map", "")
        self._table = Sheet("Best settings", "")  # never shown: it is what Copy copies
        self._list = QVBoxLayout(holder := QWidget())
        self._list.setContentsMargins(0, 0, 0, 0)
        self._list.setSpacing(GAP)
        self._axes = row("Contour map of", self.across, "and", self.up, None)
        keep_place(self._axes)
        side = column(
            row(self.maximise, self.minimise, self.hit, self.value, spacing=TIGHT),
            Slot(_SAID_LINES, self.headline, self.details, self.cautions),
            filling(Scrolling(column(holder, None))),
        )
        side.setFixedWidth(_SIDE_LINES * side.fontMetrics().height())
        body = row(side, filling(column(self._axes, self.plot, spacing=TIGHT)), spacing=WIDE)
        body.setContentsMargins(0, TIGHT, 0, 0)
        super().__init__(document, appearance, body, self._table)
        self._table.setParent(self)
        self._table.hide()
        self.maximise.clicked.connect(lambda on: self._seek("max" if on else None))
        self.minimise.clicked.connect(lambda on: self._seek("min" if on else None))
        self.hit.clicked.connect(lambda on: self._hit() if on else self._seek(None))
        self.value.returnPressed.connect(self._hit)
        document.project_changed.connect(self._show_aim)
        self._show_aim()

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.model_key, analysis.project.seek

    def work(self, analysis: Analysis) -> Work[Found]:
        return partial(_found, self._what_ifs, analysis)

    def present(self, result: Found, analysis: Analysis) -> None:
        self._say(result.headline, result.details, result.cautions)
        self._show_settings(result.settings, result.optimum is not None)
        self._axes.setVisible(bool(result.axes))
        for choice, name in zip((self.across, self.up), result.axes, strict=False):
            choice.offer(result.offered)
            choice.show_value(name)
        self.plot.show_chart(result.chart)
        self.hint.setText(result.note)
        self.copy_button.setEnabled(result.optimum is not None)
        if result.optimum:
            self._table.show_grid(settings_grid(result.optimum))

    def explain(self, reason: str) -> None:
        super().explain(reason)
        self._say("", "", "")
        self.plot.explain(reason)

    def _refused(self, subject: Hashable, problem: InputError) -> None:
        """A held value that the rows no longer have leaves no field to free it with."""
        super()._refused(subject, problem)
        self._show_settings((), False)
        if self.document.project.seek.held:
            self.status.say(str(problem), {"Free every input": self._free, "Dismiss": self.status.clear})

    def _free(self) -> None:
        project = self.document.project
        self.status.clear()
        self.document.edit(replace(project, seek=replace(project.seek, held=())), "freeing the inputs")

    def _say(self, headline: str, details: str, cautions: str) -> None:
        self.headline.say(headline)
        self.details.say(details)
        self.cautions.say(cautions)

    def _show_settings(self, settings: tuple[Setting, ...], is_sought: bool) -> None:
        while len(self.fields) < len(settings):
            before: QWidget = self.fields[-1].held if self.fields else self.value
            self.fields.append(field := SettingField(self._hold))
            self._list.addWidget(field)
            for control in (field.line, field.choice, field.held):
                self.setTabOrder(before, control)
                before = control
        for field, setting in zip(self.fields, settings, strict=False):
            field.show_setting(setting, is_sought)
        for at, field in enumerate(self.fields):
            field.setVisible(at < len(settings))

    def _show_aim(self) -> None:
        aim = self.document.project.seek.aim
        self.maximise.setChecked(aim == "max")
        self.minimise.setChecked(aim == "min")
        self.hit.setChecked(isinstance(aim, float))
        if isinstance(aim, float) and not self.value.isModified():
            self.value.setText(f"{aim:.12g}")

    def _seek(self, aim: Aim | None) -> None:
        self.status.clear()
        self.document.edit(with_aim(self.document.project, aim), "choice of aim")
        self._show_aim()

    def _hit(self) -> None:
        self._show_aim()
        self.value.setFocus()
        if self.value.text().strip():
            self.value.setModified(False)
            try:
                self._seek(parse_aim(self.value.text()))
            except InputError as error:
                self.report(error)

    def _hold(self, name: str, value: float) -> None:
        if name in self.document.project.table.by_name:  # the fields lag a moment behind an edit
            self.document.edit(with_held(self.document.project, name, value), "holding an input")

    def _choose_axis(self, position: int, name: str) -> None:
        """Choosing the other axis's input swaps the two."""
        before = self._shown[1].axes if self._shown else ()
        if before:
            other = before[position] if name == before[1 - position] else before[1 - position]
            across, up = (other, name) if position else (name, other)
            self.document.edit(with_map_axes(self.document.project, across, up), "choice of axis")


def _switch(text: str, tip: str) -> QPushButton:
    made = button(text, tip)
    made.setCheckable(True)
    return made


def _found(what_ifs: WhatIfs, analysis: Analysis, progress: Progress) -> list[Found]:
    with pulsing(progress):
        what_if = what_ifs.of(analysis)
        space, optimum = Space.of(what_if, analysis.project.seek), optimum_of(analysis)
        if surface := surface_of(what_if, space, optimum, analysis.project.seek.axes):
            chart, note = contour_chart(surface), others_note(surface)
            axes: tuple[str, ...] = surface.across.column.name, surface.up.column.name
        else:
            case, index = optimum.case if optimum else space.case, space.inputs[0].index
            value = float(space.predict(case[None])[0])
            chart = what_if_chart(what_if.curve(case, index), what_if.target, float(case[index]), value)
            mark = replace(chart.keys[0], text=optimum_name(optimum) if optimum else "This setting")
            chart, axes, note = replace(chart, keys=[mark, *chart.keys[1:]]), (), "A contour map needs a second input."
        offered = {item.column.name: isolated(item.column.title) for item in mappable(space)}
        said = ("", _INVITATION, "")
        if optimum:
            values, doubts = value_sentences(analysis, optimum), cautions(analysis, optimum)
            said = optimum_headline(analysis, optimum), " ".join(values), " ".join(doubts)
        return [
            Found(optimum.settings if optimum else typical_settings(space), optimum, chart, offered, axes, note, *said)
        ]
