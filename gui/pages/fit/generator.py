"""The controls of simulated data."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from engine.base.problems import InputError
from engine.base.settings import MAX_SEED
from engine.data.synthetic import MAX_ROWS, TRUTHS, Synthetic
from engine.project.edits import with_data_of
from engine.project.project import Project, synthetic_project

from ...state.document import Document
from ...state.runner import Runner
from ...widgets.controls import Choice, Number, button
from ...widgets.formula_edit import FormulaEdit
from ...widgets.layouts import column, field
from ...widgets.messages import Message
from ...widgets.popover import Popover
from ...widgets.theme import Appearance

_TYPED = ""
_USUAL = Synthetic()


class GeneratorBox(QWidget):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.document = document
        self.runner = Runner(self)  # ten million rows take a while to draw
        self._wanted: Synthetic | None = None
        self._typing = False
        options = {truth: name for name, truth in TRUTHS.items()} | {_TYPED: "Your own…"}
        tip = "The function that the rows really come from. A good model stays close to it."
        self.truth = Choice("True function", tip, self._choose_truth, options)
        self.formula = FormulaEdit("Your true function", "A formula in x.", self._type_truth, appearance)
        tip = "More rows support a more complex model."
        self.rows = Number("Number of rows", tip, (2, MAX_ROWS), lambda rows: self._change(rows=int(rows)))
        self.rows.setStepType(Number.StepType.AdaptiveDecimalStepType)
        tip = "The standard deviation of the random error in y. No model's true RMSE can be lower."
        self.noise = Number("Noise", tip, (0, 1e6), lambda noise: self._change(noise=noise), decimals=4)
        self.noise.setSingleStep(0.05)
        tip = "The same seed always gives the same sample."
        self.seed = Number("Sample seed", tip, (0, MAX_SEED), lambda seed: self._change(seed=int(seed)))
        self.low = Number("Lowest x", "Where x starts.", (-1e9, 1e9), lambda low: self._change(low=low), 3)
        self.high = Number("Highest x", "Where x ends.", (-1e9, 1e9), lambda high: self._change(high=high), 3)
        tip = "Draw fresh rows from the same truth, and see how much the fit moves by chance."
        self.new_button = button("New sample", tip, self.new_sample, "shuffle")
        self.problem = Message(appearance, wide=True)
        own = column(field("y =", self.formula), field("x from", self.low, "to", self.high), field("Seed", self.seed))
        self.more = Popover(
            "", "Simulation settings", "Your own formula, the range of x, and the seed.", own, "settings"
        )
        rows = field("Truth", self.truth, self.more), field("Rows", self.rows, "Noise", self.noise)
        column(*rows, self.new_button, holder=self, spacing=6)
        document.loaded.connect(self._forget)
        document.project_changed.connect(self._project_changed)
        self._project_changed()

    def new_sample(self) -> None:
        if self._wanted:
            self._change(seed=(self._wanted.seed + 1) % (MAX_SEED + 1))

    def _choose_truth(self, truth: str) -> None:
        self._typing = truth == _TYPED
        self.more.setChecked(self._typing)
        if not self._typing:
            self._change(truth=truth, low=_USUAL.low, high=_USUAL.high)

    def _type_truth(self, text: str) -> None:
        self._typing = True
        if Synthetic(text).formula:  # raises at a mistake
            self._change(truth=text)

    def _change(self, **changes: Any) -> None:
        if self._wanted:
            self._wanted = wanted = replace(self._wanted, **changes)
            self.runner.submit(lambda _: synthetic_project(wanted), partial(self._drawn, wanted), self._refused)

    def _drawn(self, wanted: Synthetic, sample: Project) -> None:
        if wanted is self._wanted:
            self.document.edit(with_data_of(self.document.project, sample), "new sample")

    def _refused(self, problem: InputError) -> None:
        self.problem.say(str(problem))

    def _forget(self) -> None:
        """A sample that is still being drawn belongs to the work that has gone."""
        self.runner.cancel()
        self._wanted, self._typing = None, False

    def _project_changed(self) -> None:
        synthetic = self.document.project.source.synthetic
        self.setVisible(synthetic is not None)
        if synthetic is None:
            self._forget()
        elif not (self.runner.busy and self._wanted):
            self._wanted = synthetic
            self._show(synthetic)

    def _show(self, synthetic: Synthetic) -> None:
        usual = synthetic.truth in TRUTHS.values() and (synthetic.low, synthetic.high) == (_USUAL.low, _USUAL.high)
        typed = self._typing or not usual
        self.truth.show_value(_TYPED if typed else synthetic.truth)
        self.formula.show_value(synthetic.truth)
        for name in ("rows", "noise", "seed", "low", "high"):
            getattr(self, name).show_value(getattr(synthetic, name))
        self.problem.clear()
