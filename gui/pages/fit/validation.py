"""How the rows are split."""

from typing import Any

from PySide6.QtWidgets import QLabel

from engine.base.settings import declared
from engine.project import edits
from engine.project.project import Project
from engine.project.series import time_column
from engine.project.split import share_for_testing
from engine.validation.settings import DEFAULT_FOLDS, DEFAULT_TEST_FRACTION, MAX_FOLDS, Validation

from ...state.document import Document
from ...widgets.controls import Choice, button
from ...widgets.layouts import column, field, row
from ...widgets.settings_form import number_for
from ...widgets.texts import column_title
from ...widgets.theme import GAP, Appearance
from .section import Section

_GIVEN = "given"  # k-fold, with each row's fold read from a column
_SETTINGS = declared(Validation)
_METHODS = {**_SETTINGS["method"].choices, _GIVEN: "Folds from a column"}
# The setting that names each method's column, and its label.
_COLUMNS = {
    "time": ("time_column", "Order by"),
    "group": ("group_column", "Group by"),
    _GIVEN: ("fold_column", "Folds"),
}


class ValidationPanel(Section):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__("Validation", "validation", document, appearance)
        self.method = Choice(_SETTINGS["method"].label, _SETTINGS["method"].help, self._choose_method, _METHODS)
        self.folds = number_for(_SETTINGS["folds"], lambda k: self._set(folds=k), MAX_FOLDS)
        self.share = number_for(_SETTINGS["validation_fraction"], lambda share: self._set(validation_fraction=share))
        self.test = number_for(_SETTINGS["test_fraction"], lambda share: self._set(test_fraction=share))
        self.column_name = QLabel()
        self.column = Choice(
            "Column that splits the rows", "The column that decides each row's fold.", self._choose_column
        )
        self.seed = number_for(_SETTINGS["seed"], self.shuffle)
        self.shuffle_button = button("Shuffle", "Deal the rows into test set and folds again.", self.shuffle)
        self._k, self._column = row("k", self.folds), field(self.column_name, self.column)
        self._seed = row("Seed", self.seed)
        amount = row(self._k, self.share)
        amount.setFixedWidth(self.fontMetrics().horizontalAdvance("k") + 2 * GAP + self.folds.minimumWidth())
        self.random = True  # whether a shuffle would change anything
        self._is_unfolded = False
        tip = "An estimate is still validated. Show how its rows are split."
        self.unfold_button = button("Settings", tip, self._unfold)
        lines = row(self.method, amount), field("Test rows", self.test, self._seed)
        self._controls = column(*lines, self._column, spacing=6)  # the column comes last, since it comes and goes
        self.lay_out(row(self.heading, None, self.unfold_button, self.shuffle_button), self._controls)

    def _unfold(self) -> None:
        self._is_unfolded = True
        self.refresh()
        self.method.setFocus()

    def shuffle(self, seed: int | None = None) -> None:
        self.document.edit(edits.reshuffled(self.document.project, seed), "shuffle")

    def refresh(self) -> None:
        project, analysis = self.document.project, self.document.analysis
        settings, method = project.validation, _method(project)
        self.method.show_value(method)
        is_folded = project.goal == "estimate" and not self._is_unfolded and not settings.test_fraction
        self._is_unfolded &= project.goal == "estimate"
        self.unfold_button.setVisible(is_folded)
        for part in (self._controls, self.shuffle_button):
            part.setVisible(not is_folded)
        same = analysis if analysis and analysis.asked.validation.method == settings.method else None
        decided = same.project.validation.method if same else "kfold"
        self.method.setItemText(0, f"Auto: {_METHODS[decided].lower()}" if method == "auto" else _METHODS["auto"])
        self.folds.show_value(settings.folds or (same.study.split.folds.count if same else DEFAULT_FOLDS))
        self.share.show_value(100 * settings.validation_fraction)
        test = share_for_testing(project, analysis.study.usable) if analysis else settings.test_fraction
        self.test.show_value(100 * (DEFAULT_TEST_FRACTION * (project.dealt_rows > 0) if test is None else test))
        self.seed.show_value(settings.seed)
        self._k.setVisible(method not in ("loo", "holdout", _GIVEN))
        self.share.setVisible(method == "holdout")
        self._column.setVisible(method in _COLUMNS)
        if method in _COLUMNS:
            self.column_name.setText(_COLUMNS[method][1])
            self.column.offer({column.name: column_title(column) for column in project.table.columns})
            self.column.show_value(settings.column or time_column(project).name)
        self.random = "time" not in (method, decided) and (test != 0 or method not in ("loo", _GIVEN))
        self._seed.setEnabled(self.random)
        self.shuffle_button.setEnabled(self.random)

    def _set(self, **changes: Any) -> None:
        self.document.edit(edits.with_validation(self.document.project, **changes), "validation setting")

    def _choose_method(self, method: str) -> None:
        project = self.document.project
        changes: dict[str, Any] = {"method": "kfold" if method == _GIVEN else method, "fold_column": None}
        if method in _COLUMNS:
            setting = _COLUMNS[method][0]
            changes[setting] = getattr(project.validation, setting) or _likely_column(project, method)
        self._set(**changes)

    def _choose_column(self, name: str) -> None:
        self._set(**{_COLUMNS[_method(self.document.project)][0]: name})


def _method(project: Project) -> str:
    settings = project.validation
    return _GIVEN if settings.method in ("auto", "kfold") and settings.fold_column is not None else settings.method


def _likely_column(project: Project, method: str) -> str:
    """A date for time; otherwise a column named for the job, or a category that the model does not use."""
    if method == "time":
        return time_column(project).name
    word, used = "fold" if method == _GIVEN else "group", {project.target, *project.inputs}
    return min(
        project.table.columns,
        key=lambda c: (c.name == project.target, word not in c.name.casefold(), c.kind != "category", c.name in used),
    ).name
