"""The complexity that is shown, and the range that is tried."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSlider

from engine.base.settings import MAX_DEGREE, FamilyName, Rule
from engine.project import edits

from ...state.document import Document
from ...widgets.controls import Choice, Disclosure, Number, checkbox, described, quietly
from ...widgets.layouts import row
from ...widgets.theme import Appearance
from .model_options import ModelOptions
from .section import Section

_COMPLEXITY: dict[FamilyName, str] = {
    "polynomial": "Degree",
    "features": "Features",
    "spline": "Knots",
    "fourier": "Harmonics",
    "ridge": "Penalty",
}
_RULES = {"best": "Best", "one-se": "One-SE"}


class ModelPanel(Section):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__("Model", "model", document, appearance)
        self.slider_name, self.value = QLabel(), QLabel()
        self.value.setMinimumWidth(self.fontMetrics().horizontalAdvance("00"))
        tip = "Further right is more flexible. Too little misses the pattern; too much follows the noise."
        self.slider = described(QSlider(Qt.Orientation.Horizontal), "Complexity shown", tip)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderReleased.connect(document.end_gesture)
        tip = "Show the model that validation chooses. Moving the slider turns this off."
        self.follow = checkbox("Auto", tip, self._follow_rule)
        tip = "Best has the lowest validation error. One-SE is the simplest model within one standard error of it."
        self.rule = Choice("Rule for choosing", tip, self._choose_rule, _RULES)
        tip = "The highest degree, or the most knots or harmonics, to try."
        self.highest = Number("Highest to try", tip, (0, MAX_DEGREE), self._set_highest)
        self._highest_row = row("Try up to", self.highest)
        self.options = ModelOptions(document, appearance)
        tip = "Your own features, splines, Fourier terms, ridge, interactions and screening."
        self.more = Disclosure("More models", "More models", tip, self.options)
        self._usual = True
        document.analysed.connect(self._show_complexity)
        self.lay_out(
            row(self.heading, None, self.more),
            self.options,
            row(self.slider_name, self.slider, self.value, self.follow),
            row("Choose", self.rule, self._highest_row),
            self.problem,
        )

    def refresh(self) -> None:
        project = self.document.project
        self.slider_name.setText(_COMPLEXITY[project.model.family])
        self.rule.show_value(project.rule)
        self.highest.show_value(project.model.max_complexity)
        self._highest_row.setVisible(project.model.family not in ("features", "ridge"))
        self.options.refresh()
        if self._usual and not self.options.usual:  # settings that are in force are never hidden unasked
            self.more.setChecked(True)
        self._usual = self.options.usual
        self._show_complexity()

    def _show_complexity(self) -> None:
        analysis = self.document.analysis
        self.follow.setChecked(self.document.project.complexity is None)
        self.slider.setEnabled(analysis is not None)
        if analysis:
            family, wanted = analysis.study.family, self.document.project.complexity
            with quietly(self.slider):
                self.slider.setMaximum(family.candidates - 1)
                self.slider.setValue(analysis.complexity if wanted is None else wanted)
            self.value.setText(family.ticks[self.slider.value()])
        else:
            self.value.clear()

    def _slid(self, complexity: int) -> None:
        self.document.show_complexity(complexity, "slider" if self.slider.isSliderDown() else None)

    def _follow_rule(self, follow: bool) -> None:
        self.document.show_complexity(None if follow else self.slider.value())

    def _choose_rule(self, rule: Rule) -> None:
        self.document.edit(replace(self.document.project, rule=rule, complexity=None), "choice of rule")

    def _set_highest(self, highest: float) -> None:
        self.document.edit(edits.with_model(self.document.project, max_complexity=int(highest)), "range of models")
