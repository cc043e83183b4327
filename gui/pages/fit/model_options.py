"""The model's rarer settings. Every control comes from the setting's declaration."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from engine.base.settings import Setting, declared
from engine.data.sample import Variable
from engine.models.recipe import Recipe, flat_settings
from engine.models.registry import families, family_settings
from engine.project import edits
from engine.project.project import Errors, Project, Rule

from ...state.document import Document
from ...widgets.formula_edit import FormulaEdit
from ...widgets.layouts import column, field
from ...widgets.settings_form import SettingsForm, choice_for
from ...widgets.theme import Appearance
from .weights import WeightsControl

_ELSEWHERE = {"scale", "by", "grouping", "step", "combine"}


def main_setting(tag: str) -> str:
    """A family's first setting that is not a switch, which is always in sight; "" if it has none."""
    settings = declared(families()[tag]).items()
    return next((name for name, setting in settings if setting.kind is not bool and not setting.is_minor), "")


class RecipeForm(SettingsForm):
    """Edits these flat settings of the project's recipe. Switches come last."""

    def __init__(
        self,
        document: Document,
        appearance: Appearance,
        names: Collection[str],
        labels: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(self._set, appearance, labels)
        self._document = document
        settings = sorted((family_settings() | declared(Recipe)).items(), key=lambda item: item[1].kind is bool)
        self.offer({name: setting for name, setting in settings if name in names})
        for control in self.controls.values():
            if isinstance(control, FormulaEdit):
                control.line.editingFinished.connect(document.end_gesture)

    def show_only(self, names: Sequence[str]) -> None:
        project = self._document.decided
        self.show_values(
            flat_settings(project.recipe) | {"fill_gaps": project.fills_gaps}, names, project.table.columns
        )

    def _set(self, name: str, value: Any) -> None:
        project = edits.with_model(self._document.decided, **{name: value})
        if typed := isinstance(self.controls[name], FormulaEdit):  # raises at a mistake
            project.recipe.axis([Variable.of(project.table.column(own)) for own in project.inputs])
        self._document.edit(project, name if typed else "model setting", gesture=name if typed else None)


class ModelOptions(QWidget):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.document = document
        self.rule = choice_for(declared(Project)["rule"], self._choose_rule)
        self.form = RecipeForm(document, appearance, {*family_settings(), *declared(Recipe)} - _ELSEWHERE)
        self.weights = WeightsControl(document, appearance)
        self.errors = choice_for(declared(Project)["errors"], self._choose_errors)
        column(field("Auto picks", self.rule), field("Std. errors", self.errors), self.weights, self.form, holder=self)

    def refresh(self, elsewhere: Collection[str]) -> int:
        """Leaves out the settings that are shown `elsewhere`. Returns how many of the rest are not as usual."""
        project = self.document.decided
        settings, values = declared(type(project.recipe.family)) | declared(Recipe), flat_settings(project.recipe)
        usual, values["fill_gaps"] = {name: setting.default for name, setting in settings.items()}, project.fills_gaps
        usual["fill_gaps"] = edits.with_model(project, fill_gaps=None).fills_gaps
        usual["loss"] = Recipe().for_outcome(project.recipe.objective.outcome).loss
        unusual = {name for name in settings if values[name] != usual[name]}
        shown = [
            name
            for name, setting in settings.items()
            if name not in (*elsewhere, *_ELSEWHERE) and _applies(name, setting, project, name in unusual)
        ]
        self.rule.show_value(project.rule)
        self.errors.show_value(project.errors)
        self.form.show_only(shown)
        return len(unusual.intersection(shown)) + bool(project.weights or project.x_error)

    def _choose_errors(self, errors: Errors) -> None:
        self.document.edit(replace(self.document.project, errors=errors), "kind of standard error")

    def _choose_rule(self, rule: Rule) -> None:
        self.document.edit(replace(self.document.project, rule=rule, complexity=None), "choice of rule")


def _applies(name: str, setting: Setting, project: Project, in_force: bool) -> bool:
    if name == "keep_top" and not project.recipe.family.screens:
        return False
    if project.recipe.family.passes_over(name) or (name == "share" and not project.group):
        return False
    if name == "loss":
        return not {"loss", "robust"} & project.recipe.family.refuses.keys() or in_force
    return len(project.ungrouped_inputs) > 1 or not setting.several_inputs or in_force
