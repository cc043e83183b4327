"""The model's family and its rarer settings. Every control comes from the setting's declaration."""

from typing import Any

from PySide6.QtWidgets import QWidget

from engine.base.settings import Setting, declared
from engine.data.sample import Variable
from engine.models.recipe import Recipe, flat_settings
from engine.models.registry import FAMILY_HELP, families, family_settings
from engine.project import edits
from engine.project.project import Project

from ...state.document import Document
from ...widgets.controls import Choice
from ...widgets.formula_edit import FormulaEdit
from ...widgets.layouts import column
from ...widgets.settings_form import SettingsForm
from ...widgets.theme import Appearance

_ELSEWHERE = ("max_complexity", "scale")  # these are always in sight


class ModelOptions(QWidget):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.document = document
        titles = {name: family.title for name, family in families().items()}
        self.family = Choice("Model family", FAMILY_HELP, self._choose_family, titles)
        self.form = SettingsForm(self._set, appearance)
        settings = sorted((family_settings() | declared(Recipe)).items(), key=lambda item: item[1].kind is bool)
        self.form.offer({name: setting for name, setting in settings if name not in _ELSEWHERE})
        for control in self.form.controls.values():
            if isinstance(control, FormulaEdit):
                control.line.editingFinished.connect(document.end_gesture)
        column(self.family, self.form, holder=self)

    @property
    def usual(self) -> bool:
        recipe = self.document.project.recipe
        return recipe.family.up_to(0) == Recipe().family.up_to(0) and not recipe.keep_top

    def refresh(self) -> None:
        project = self.document.project
        self.family.show_value(project.recipe.family.tag())
        settings = declared(type(project.recipe.family)) | declared(Recipe)
        shown = [name for name, setting in settings.items() if _applies(name, setting, project)]
        self.form.show_values(flat_settings(project.recipe), shown)

    def _choose_family(self, family: str) -> None:
        self.document.edit(edits.with_family(self.document.project, family), "choice of family")

    def _set(self, name: str, value: Any) -> None:
        project, typed = (
            edits.with_model(self.document.project, **{name: value}),
            isinstance(self.form.controls[name], FormulaEdit),
        )
        if typed:  # raises at a mistake
            project.recipe.axis([Variable.of(project.table.column(own)) for own in project.inputs])
        self.document.edit(project, name if typed else "model setting", gesture=name if typed else None)


def _applies(name: str, setting: Setting, project: Project) -> bool:
    if name == "keep_top" and not project.recipe.family.screens:
        return False
    in_force = flat_settings(project.recipe)[name] != setting.default
    return len(project.inputs) > 1 or not setting.several_inputs or in_force
