"""The kind of model, its complexity and the scale of y. Rarer settings are under Options."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLineEdit, QSlider, QWidget

from engine.base.settings import declared
from engine.models.recipe import Recipe
from engine.models.registry import FAMILY_HELP, families
from engine.project import edits
from engine.project.shape_trials import has_chosen_a_curve

from ...state.document import Document
from ...widgets.controls import Choice, checkbox, described, quietly
from ...widgets.formula_edit import FormulaEdit
from ...widgets.layouts import column, field, row
from ...widgets.popover import Popover
from ...widgets.settings_form import choice_for
from ...widgets.theme import Appearance
from .model_options import ModelOptions, RecipeForm, main_setting
from .section import Section
from .shapes import ShapeChoice

# By tag: a control, one line high, that stands under the family's name in place of its first setting.
FAMILY_CONTROLS: dict[str, Callable[[Document, Appearance], QWidget]] = {"curve": ShapeChoice}
_SHORT_LABELS = {"forecast": "Ahead", "max_complexity": "Try up to", "ridge_degree": "At degree", "constraints": "Fix"}


class ModelPanel(Section):
    """Every family takes the same lines, so that choosing one moves nothing."""

    def __init__(self, document: Document, appearance: Appearance, find_button: QWidget) -> None:
        super().__init__("Model", "model", document, appearance)
        titles = {name: family.title for name, family in families().items()}
        self.family = Choice("Model family", FAMILY_HELP, self._choose_family, titles)
        self._main_settings = {tag: main_setting(tag) for tag in titles if tag not in FAMILY_CONTROLS}
        self.main = RecipeForm(document, appearance, set(self._main_settings.values()), _SHORT_LABELS)
        self.constraints = RecipeForm(document, appearance, {"constraints"}, _SHORT_LABELS)
        boxes = *self.main.controls.values(), *self.constraints.controls.values()
        for typed in self.constraints.findChildren(QLineEdit):
            typed.setPlaceholderText("such as top=100, rate>0")
        self.mistakes = [box.mistake for box in boxes if isinstance(box, FormulaEdit)]
        self.family_controls = {tag: make(document, appearance) for tag, make in FAMILY_CONTROLS.items()}
        self.slider_name, self.value = QLabel(), QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        tip = "Further right is more flexible. Too little misses the pattern; too much follows the noise."
        self.slider = described(QSlider(Qt.Orientation.Horizontal), "Complexity shown", tip)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderReleased.connect(document.end_gesture)
        tip = "Show the model that validation chooses. Moving the slider turns this off."
        self.follow = checkbox("Auto", tip, self._follow_rule)
        self.scale = choice_for(declared(Recipe)["scale"], self._choose_scale)
        self.options = ModelOptions(document, appearance)
        tip = "The rule for choosing, the intercept, gaps, interactions and other settings of this model."
        self.more = Popover("Options", "Model options", tip, self.options, "settings")
        self.more.setFixedWidth(self.more.sizeHint().width() + self.fontMetrics().horizontalAdvance(" (0)"))
        main_line = column(self.main, *self.family_controls.values(), spacing=0)
        self._slider_line = field(self.slider_name, self.slider, self.value, self.follow)
        second_line = column(self._slider_line, self.constraints, spacing=0)
        document.analysed.connect(self._show_complexity)
        self._scale_line = field("Fit y", self.scale)
        self.lay_out(
            row(self.heading, None, self.more),
            field("Kind", self.family),
            main_line,
            second_line,
            self._scale_line,
            find_button,
        )
        for line in (main_line, second_line):
            line.setFixedHeight(self.fontMetrics().height() + 12)

    def refresh(self) -> None:
        project = self.document.decided
        tag = project.recipe.family.tag()
        main = self._main_settings.get(tag, "")
        is_curve = tag == "curve" and project.recipe.family.passes_over(
            "peak_shape"
        )  # its constraints take the slider's line
        numeric = any(project.table.column(name).kind != "category" for name in project.inputs)
        offered = {name: own for name, own in families().items() if numeric or name == tag or not own.needs_a_number}
        self.family.offer({name: own.title for name, own in offered.items()})
        self.family.show_value(tag)
        self._slider_line.setVisible(not is_curve)
        self.constraints.setVisible(is_curve)
        self.constraints.show_only(["constraints"] * is_curve)
        self.main.show_only([main])
        for owner, control in self.family_controls.items():
            control.setVisible(owner == tag)
        self.slider_name.setText(project.recipe.family.knob)
        self.scale.show_value(project.recipe.scale)
        in_force = self.options.refresh([main, "curve", "constraints" if is_curve else ""])
        self.more.setText(f"Options ({in_force})" if in_force else "Options")
        self._show_complexity()

    def _show_complexity(self) -> None:
        analysis = self.document.analysis
        self._scale_line.setVisible(not (analysis and analysis.response))
        self.follow.setChecked(self.document.project.complexity is None)
        for control in (self.slider, self.follow):
            control.setEnabled(analysis is not None and len(analysis.study.axis) > 1)
        if analysis:
            axis, wanted = analysis.study.axis, self.document.project.complexity
            with quietly(self.slider):
                self.slider.setMaximum(len(axis) - 1)
                self.slider.setValue(analysis.complexity if wanted is None else wanted)
            self.value.setFixedWidth(max(map(self.fontMetrics().horizontalAdvance, ("0.0003", *axis.ticks))))
            self.value.setText(axis.ticks[self.slider.value()])
        else:
            self.value.clear()

    def _slid(self, complexity: int) -> None:
        self.document.show_complexity(complexity, "slider" if self.slider.isSliderDown() else None)

    def _follow_rule(self, follow: bool) -> None:
        self.document.show_complexity(None if follow else self.slider.value())

    def _choose_family(self, family: str) -> None:
        is_first_curve = not has_chosen_a_curve(self.document.project)
        self.document.edit(edits.with_family(self.document.project, family), "choice of family")
        if isinstance(control := self.family_controls.get(family), ShapeChoice):
            self.refresh()
            control.open(take_best=is_first_curve)

    def _choose_scale(self, scale: str | None) -> None:
        self.document.edit(edits.with_model(self.document.project, scale=scale), "scale of y")
