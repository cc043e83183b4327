"""A forecast's step, its table, its groups and its record. Planned inputs are typed into the table."""

from collections.abc import Hashable
from functools import partial
from pathlib import Path

from msgspec import Struct
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from engine.analysis.analysis import Analysis
from engine.base.problems import InputError
from engine.io.export.clipboard import copied
from engine.io.export.grids import write_grid
from engine.io.read.cells import parse_cell
from engine.models.forecast.steps import Combine, Step
from engine.models.registry import family_settings
from engine.project import edits
from engine.project.forecasting import with_step
from engine.project.gathering import forecast_family
from engine.project.plans import with_plan
from engine.sections.forecast.tables import forecast_grid, record_grid
from engine.sections.forecast.words import record_title
from engine.sections.parts import Grid

from ...files.destinations import Destinations
from ...plots.forecast_chart import largest_first, small_chart
from ...plots.small_plots import SmallPlots
from ...state.document import Document
from ...widgets.controls import button, described
from ...widgets.layouts import column, row
from ...widgets.settings_form import choice_for
from ...widgets.sheet import Sheet, put_on_clipboard
from ...widgets.theme import TIGHT, Appearance
from ..explain.sheet_view import SheetView
from ..explain.view import Work

_GROUPS, _TABLE, _RECORD = range(3)


class Tables(Struct, frozen=True, eq=False):
    steps: Grid
    record: Grid


class ForecastPanel(SheetView[Tables]):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        self.table = Sheet("Forecast", "The forecast for each step. Ctrl+C copies the selection.")
        self.record = Sheet("Record", "How each method did when it forecast rows that it had not seen.")
        self.groups = SmallPlots(appearance)
        self.tabs = described(
            QTabBar(expanding=False, drawBase=False, usesScrollButtons=False),
            "Forecast views",
            "Plots, numbers or the record.",
        )
        settings = family_settings()
        self.step = choice_for(settings["step"], self._choose_step)
        self.combine = choice_for(settings["combine"], self._choose_combination)
        self._step_line, self._combine_line = row("Step", self.step, spacing=TIGHT), row(self.combine)
        super().__init__(document, appearance, self._laid_out(), self.table, self.record)
        self._destinations = Destinations(document)
        self._shown_of: tuple[Analysis, Tables] | None = None
        self.save_button = button("Save…", "Write the table to a new Excel file.", self._save)
        self.footer.insertWidget(1, self.groups.pages)
        self.footer.addWidget(self.save_button)
        self.table.typed.connect(self._plan)
        self.tabs.currentChanged.connect(self._show_hint)
        document.project_changed.connect(self._show_settings)
        self._show_settings()

    def subject(self, analysis: Analysis) -> Hashable:
        return analysis.study, analysis.complexity, analysis.refitted

    def work(self, analysis: Analysis) -> Work[Tables]:
        return lambda _: [_tables(analysis)]

    def present(self, tables: Tables, analysis: Analysis) -> None:
        if (found := analysis.forecast) is None or (self._shown_of and self._shown_of[1] is tables):
            return
        self._shown_of, project = (analysis, tables), analysis.project
        self.table.show_grid(tables.steps)
        first_input = 1 + found.is_grouped
        self.table.allow_typing(range(first_input, first_input + len(project.ungrouped_inputs) - 1))
        self.record.show_grid(tables.record)
        self.groups.show_charts([partial(small_chart, found, group) for group in largest_first(found)])
        if self.tabs.isTabVisible(_GROUPS) != found.is_grouped:
            self.tabs.setTabVisible(_GROUPS, found.is_grouped)
            self.tabs.setCurrentIndex(_GROUPS if found.is_grouped else _TABLE)
            self.tabs.updateGeometry()
        self.copy_button.setEnabled(True)
        self.save_button.setEnabled(True)
        self._show_settings()
        self._show_hint()

    def explain(self, reason: str) -> None:
        super().explain(reason)
        self._shown_of = None
        self.groups.show_charts(())
        self.save_button.setEnabled(False)

    def _laid_out(self) -> QWidget:
        views = QStackedWidget()
        for title, view in (("Groups", self.groups), ("Table", self.table), ("Record", self.record)):
            self.tabs.addTab(title)
            views.addWidget(view)
        self.tabs.currentChanged.connect(views.setCurrentIndex)
        self.tabs.setCurrentIndex(_TABLE)
        self.tabs.setTabVisible(_GROUPS, False)
        for choice in (self.step, self.combine):
            choice.setFixedWidth(6 * choice.fontMetrics().height())
        return column(row(self.tabs, None, self._step_line, self._combine_line), views, spacing=TIGHT)

    def _show_settings(self) -> None:
        """They stay within reach when the rows cannot be forecast, since another step may be the remedy."""
        project, analysis = self.document.project, self.document.analysis
        if not (project.recipe.family.horizon and project.inputs):
            return
        family, found = forecast_family(project), analysis and analysis.forecast
        self.step.show_value(family.step)
        self.step.setEnabled(project.table.column(project.inputs[0]).kind == "date" or family.step is not None)
        is_put_together = not found or found.is_grouped or found.gathering.changes_rows
        decided = found.gathering.combine if found and is_put_together and not found.gathering.are_repeats else None
        self.combine.show_value(family.combine or decided)
        self.combine.setEnabled(is_put_together or family.combine is not None)

    def _show_hint(self) -> None:
        hint = ""
        if self._shown_of and (found := self._shown_of[0].forecast):
            inputs = self._shown_of[0].project.ungrouped_inputs[1:]
            if self.tabs.currentIndex() == _RECORD:
                hint = f"{record_title(found)}."
            elif inputs and self.tabs.currentIndex() == _TABLE:
                hint = f"Type your plan under {inputs[0] if len(inputs) == 1 else 'each input'}."
        self.hint.setText(hint)

    def _choose_step(self, step: Step | None) -> None:
        self.document.edit(with_step(self.document.project, step), "choice of step")

    def _choose_combination(self, combine: Combine | None) -> None:
        self.document.edit(edits.with_model(self.document.project, combine=combine), "choice of sum or mean")

    def _plan(self, at: int, column_at: int, text: str) -> None:
        """A value that is typed for the total goes to every group."""
        if not (self._shown_of and (found := (analysis := self._shown_of[0]).forecast)):
            return
        project, (series, step) = self.document.project, divmod(at, found.horizon)
        name = self._shown_of[1].steps.fields[column_at].column.name
        members = found.members[series - 1 : series] if series else found.members
        if project.inputs != analysis.project.inputs:
            return
        try:
            value, groups = parse_cell(project.table.column(name), text), [member.code for member in members]
            planned = with_plan(project, found.placing, float(found.time.values[step]), groups, name, value)
        except InputError as error:
            self.report(error)
            return
        self.status.clear()
        self.document.edit(planned, "plan")

    def _copy(self) -> None:
        sheet = self.record if self.tabs.currentIndex() == _RECORD else self.table
        self.run_errand(partial(copied, [sheet.block()]), put_on_clipboard)

    def _save(self) -> None:
        shown = self._shown_of
        try:
            path = self._destinations.ask(self.document.project.source.name, "forecast", ".xlsx")
        except InputError as error:
            self.report(error)
            return
        if path and shown:
            self.run_errand(partial(write_grid, path, shown[1].steps), partial(self._saved, path))

    def _saved(self, path: Path, _: None) -> None:
        self.hint.setText(f"Saved {path.name}.")


def _tables(analysis: Analysis) -> Tables:
    if (found := analysis.forecast) is None:
        raise InputError("There is no forecast yet.")
    return Tables(forecast_grid(analysis, found), record_grid(found))
