"""The model's family and its rarer settings."""

from typing import Any

from PySide6.QtWidgets import QWidget

from engine.base.settings import MAX_DEGREE, FamilyName
from engine.data.formulas.parser import parse_formulas, spelled
from engine.project import edits
from engine.project.project import Project

from ...state.document import Document
from ...widgets.controls import Choice, Number, checkbox
from ...widgets.formula_edit import FormulaEdit
from ...widgets.layouts import column, row
from ...widgets.theme import Appearance

_FAMILIES = {
    "polynomial": "Polynomial",
    "features": "Your own features",
    "spline": "Cubic spline",
    "fourier": "Fourier (sines and cosines)",
    "ridge": "Ridge (penalised)",
}
_MANY_INPUTS = 20  # past this, ridge starts with straight lines


class ModelOptions(QWidget):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.document = document
        tip = (
            "Splines bend locally, Fourier terms repeat, and ridge tames a flexible model with a penalty. "
            "Validation chooses how complex each should be."
        )
        self.family = Choice("Model family", tip, self._choose_family, _FAMILIES)
        tip = (
            "A list such as log(x), x^2, sin(x). The model with 2 features uses the first two. "
            "x is the first input; name any other, in [brackets] if need be."
        )
        self.features = FormulaEdit("Features", tip, self._type_features, appearance)
        self.features.line.editingFinished.connect(document.end_gesture)
        tip = "Ridge keeps this degree, and validation chooses the penalty."
        self.ridge_degree = Number("Ridge degree", tip, (1, MAX_DEGREE), lambda n: self._set(ridge_degree=int(n)))
        tip = "The degree of the polynomial trend under the waves."
        self.trend = Number("Trend degree", tip, (0, MAX_DEGREE), lambda n: self._set(trend_degree=int(n)))
        tip = "The length of one cycle in x, or in days for a date. Auto is a year for dates, else the span of x."
        self.period = Number("Period", tip, (0, 1e12), lambda length: self._set(period=length or None), 6)
        self.period.setSpecialValueText("auto")
        tip = "Without it there is no constant term, and a polynomial passes through zero."
        self.intercept = checkbox("Intercept", tip, lambda on: self._set(intercept=on))
        tip = "Add products of inputs, so that the effect of one can depend on another."
        self.interactions = checkbox("Interactions", tip, lambda on: self._set(interactions=on))
        tip = "Keep only this many inputs: those most correlated with y. Each fold chooses its own, so nothing leaks."
        self.keep_top = Number("Inputs to keep", tip, (0, 20_000), lambda n: self._set(keep_top=int(n) or None))
        self.keep_top.setSpecialValueText("all")
        self._ridge, self._waves = row("At degree", self.ridge_degree), row("Trend", self.trend, "Period", self.period)
        self._screening = row("Screen: inputs to keep", self.keep_top)
        switches = row(self.intercept, self.interactions, None)
        column(self.family, self.features, self._ridge, self._waves, switches, self._screening, holder=self)

    @property
    def usual(self) -> bool:
        model = self.document.project.model
        return model.family == "polynomial" and model.intercept and not model.interactions and not model.keep_top

    def refresh(self) -> None:
        model, several = self.document.project.model, len(self.document.project.inputs) > 1
        self.family.show_value(model.family)
        self.features.show_value(model.features)
        self.ridge_degree.show_value(model.ridge_degree)
        self.trend.show_value(model.trend_degree)
        self.period.show_value(model.period or 0)
        self.intercept.setChecked(model.intercept)
        self.interactions.setChecked(model.interactions)
        self.keep_top.show_value(model.keep_top or 0)
        self.features.setVisible(model.family == "features")
        self._ridge.setVisible(model.family == "ridge")
        self._waves.setVisible(model.family == "fourier")
        self.interactions.setVisible(several and model.family in ("polynomial", "ridge"))
        self._screening.setVisible(several and model.family != "features")

    def _set(self, **changes: Any) -> None:
        self.document.edit(edits.with_model(self.document.project, **changes), "model setting")

    def _choose_family(self, family: FamilyName) -> None:
        project = self.document.project
        changes: dict[str, Any] = {"family": family}
        if family == "features" and not project.model.features:
            changes["features"] = _first_features(project)
        if family == "ridge" and len(project.inputs) > _MANY_INPUTS:
            changes["ridge_degree"] = 1
        self._set(**changes)

    def _type_features(self, text: str) -> None:
        parse_formulas(text, self.document.project.inputs)  # raises at a mistake
        self.document.edit(edits.with_model(self.document.project, features=text), "features", gesture="features")


def _first_features(project: Project) -> str:
    """Every numeric input, so that none has to be typed out."""
    names = [spelled(name) for name in project.inputs[:_MANY_INPUTS] if project.table.column(name).kind != "category"]
    return "x, x^2" if len(project.inputs) == 1 or not names else ", ".join([*names, f"{names[0]}^2"])
