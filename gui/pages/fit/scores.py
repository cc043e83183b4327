"""The shown model's errors, and the seal on the test rows."""

from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.metrics import METRIC_TITLES, in_metric, margin_in_metric
from engine.analysis.seal.looks import REDEALT, RESEALED
from engine.base.wording import counted, rounded

from ...state.document import Document
from ...widgets.controls import Text, button, checkbox, described, heading
from ...widgets.layouts import Slot, column
from ...widgets.theme import GLYPHS, TIGHT, Appearance

_REVEAL = "Reveal", "Score this model on the sealed test rows. Do it once, when you have chosen: every look is counted."
REVEAL_AND_FORECAST = (
    "Reveal and forecast",
    "Score the forecast on the sealed latest rows, which is one look. Then fit it to them too, and go on from there.",
)
_MEANINGS = {
    "training": "The error on the rows that were fitted. It flatters the model, and only falls with complexity.",
    "validation": "The error on rows that were held out of the fit, and its standard error (SE). It chooses the model.",
    "test": "The error on sealed rows that had no part in fitting or choosing, and its standard error (SE).",
}


class Scores(QWidget):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.document, self.appearance = document, appearance
        self.title = heading()
        self._names = {role: QLabel(f"{GLYPHS[role]} {role.capitalize()}") for role in _MEANINGS}
        self.values = {role: described(Text(), f"{role} error", tip) for role, tip in _MEANINGS.items()}
        self.reveal_button = button(*_REVEAL, document.reveal, "lock")
        table = QWidget()
        grid = QGridLayout(table)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(TIGHT)
        grid.setColumnStretch(1, 1)
        for line, (role, tip) in enumerate(_MEANINGS.items()):
            grid.addWidget(described(self._names[role], role, tip), line, 0)
            grid.addWidget(self.values[role], line, 1)
        grid.addWidget(self.reveal_button, 2, 1)
        grid.setRowMinimumHeight(2, self.reveal_button.sizeHint().height())
        self._grid, self.has_test_part = grid, True
        self.seal_note = Text(muted=True)
        tip = "Having assessed it, fit the same model to every row, test rows included, for the best predictions."
        self.refit = checkbox("Refit on all rows", tip, document.set_refit)
        self._seal_slot = Slot(3, self.seal_note, self.refit)
        column(self.title, table, self._seal_slot, holder=self, spacing=TIGHT)
        appearance.changed.connect(self._restyle)
        self._restyle()

    def show_analysis(self, analysis: Analysis) -> None:
        study, metric, at, test = analysis.study, analysis.project.metric, analysis.complexity, analysis.assessment
        sweep, test_rows = study.sweep, len(study.split.test_rows)
        # The headline's error is the total's.
        whose = " of one group" if analysis.forecast and analysis.forecast.is_grouped else ""
        self.title.say(f"Error{whose} ({'weighted ' if analysis.project.is_weighted else ''}{METRIC_TITLES[metric]})")
        self.values["training"].say(rounded(analysis.curves.training[at]))
        margin = margin_in_metric(sweep.cv_mse[at], sweep.cv_se[at], metric, study.held_out_count)
        self.values["validation"].say(_with_margin(analysis.curves.validation[at], margin))
        if test:
            error = float(in_metric(test.mse * (test.mse > sweep.rounding), metric, test_rows))
            self.values["test"].say(_with_margin(error, margin_in_metric(test.mse, test.se, metric, test_rows)))
        else:
            self.values["test"].say("" if test_rows else "no test rows")
        text, tip = REVEAL_AND_FORECAST if analysis.forecast else _REVEAL
        described(self.reveal_button, text, tip).setText(text)
        self.reveal_button.setVisible(bool(test_rows) and not test)
        self.reveal_button.setEnabled(self.document.problem is None)
        self.has_test_part = bool(test_rows) or analysis.project.goal == "predict"
        for part in (self._names["test"], self.values["test"], self._seal_slot):
            part.setVisible(self.has_test_part)
        self._grid.setRowMinimumHeight(2, self.reveal_button.sizeHint().height() if self.has_test_part else 0)
        self.refit.setVisible(test is not None)
        self.refit.setChecked(analysis.refitted)
        self.seal_note.say(_seal_note(analysis, self.document.look_count))

    def _restyle(self) -> None:
        for role, label in self._names.items():
            label.setStyleSheet(f"color: {self.appearance.theme.colour(role).name()}")


def _with_margin(error: float, margin: float) -> str:
    return rounded(error) + (f"  (SE {rounded(margin, 2)})" if margin > 1e-6 * error > 0 else "")


def _seal_note(analysis: Analysis, looks: int) -> str:
    rows = len(analysis.study.split.test_rows)
    if not rows:
        return "Set a test share above 0% for a final check."
    if analysis.test_curve is not None:
        return f"Peeking: every model is being scored on the {counted(rows, 'test row')}."
    if analysis.assessment:
        clean = looks == 1 and not {REDEALT, RESEALED} & set(analysis.notices)
        return f"From {counted(rows, 'test row')}" + ("; the first look." if clean else ". See the notes.")
    sealed = f"{counted(rows, 'test row')} {'is' if rows == 1 else 'are'} sealed."
    return f"{sealed} One model has been scored on this data so far." if looks == 1 else sealed
