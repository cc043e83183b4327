"""The complexity that is shown, and the range that is tried."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSlider

from engine.base.settings import declared
from engine.models.recipe import Recipe
from engine.models.registry import family_settings
from engine.project import edits
from engine.project.project import Project, Rule

from ...state.document import Document
from ...widgets.controls import Disclosure, checkbox, described, quietly
from ...widgets.layouts import row
from ...widgets.settings_form import choice_for, number_for
from ...widgets.theme import Appearance
from .model_options import ModelOptions
from .section import Section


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
        self.rule = choice_for(declared(Project)["rule"], self._choose_rule)
        self.scale = choice_for(declared(Recipe)["scale"], self._choose_scale)
        self.highest = number_for(family_settings()["max_complexity"], self._set_highest)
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
            row("Fit y", self.scale),
            self.problem,
        )

    def refresh(self) -> None:
        project = self.document.project
        self.slider_name.setText(project.recipe.family.knob)
        self.rule.show_value(project.rule)
        self.scale.show_value(project.recipe.scale)
        self.highest.show_value(edits.model_settings(project)["max_complexity"])
        self._highest_row.setVisible(hasattr(project.recipe.family, "max_complexity"))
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
            axis, wanted = analysis.study.axis, self.document.project.complexity
            with quietly(self.slider):
                self.slider.setMaximum(len(axis) - 1)
                self.slider.setValue(analysis.complexity if wanted is None else wanted)
            self.value.setText(axis.ticks[self.slider.value()])
        else:
            self.value.clear()

    def _slid(self, complexity: int) -> None:
        self.document.show_complexity(complexity, "slider" if self.slider.isSliderDown() else None)

    def _follow_rule(self, follow: bool) -> None:
        self.document.show_complexity(None if follow else self.slider.value())

    def _choose_rule(self, rule: Rule) -> None:
        self.document.edit(replace(self.document.project, rule=rule, complexity=None), "choice of rule")

    def _choose_scale(self, scale: str | None) -> None:
        self.document.edit(edits.with_model(self.document.project, scale=scale), "scale of y")

    def _set_highest(self, highest: int) -> None:
        self.document.edit(edits.with_model(self.document.project, max_complexity=highest), "range of models")
