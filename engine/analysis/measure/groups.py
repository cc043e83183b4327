"""Do the groups differ? The shown model in its three forms, by validation and by F-test, and each level's own fit."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.problems import InputError
from ...base.progress import Progress, portion, unreported
from ...base.settings import changed, declared
from ...base.wording import listed, quoted, rounded
from ...data.phrases import p_text
from ...models.by_group import Grouping, Separate, Shifted
from ...models.fit import Fit
from ...models.polynomial import Polynomial
from ...models.recipe import Recipe
from ...validation.evaluate import evaluate
from ..analysis import Analysis
from ..inference.model import FittedModel
from ..inference.summary import f_test
from ..parameter_words import worded_terms
from ..verdict import typical_error

FORMS: tuple[Grouping, ...] = ("common", "shifted", "separate")
FORM_TITLES = declared(Recipe)["grouping"].choices
_CLEAR = 0.05


class Form(Struct, frozen=True):
    """NaN where it could not be fitted. `p_value` tests it against the last form before it that it contains."""

    sse: float = np.nan
    parameters: float = np.nan
    cv_mse: float = np.nan
    cv_se: float = np.nan
    p_value: float = np.nan
    unavailable: str | None = None


class Groups(Struct, frozen=True, eq=False):
    forms: dict[Grouping, Form]
    levels: dict[str, FittedModel]  # each with its own noise
    sentences: list[str]
    unit: str

    @property
    def form_rows(self) -> list[list[str]]:
        """The header, then a row for each form."""
        rows = [
            [FORM_TITLES[name], rounded(float(np.sqrt(form.cv_mse))), p_text(form.p_value)]
            for name, form in self.forms.items()
        ]
        return [["Form", "Off by", "p-value"], *rows]

    @property
    def level_rows(self) -> list[list[str]]:
        """The header, then a row for each parameter of each level."""
        rows = [
            [level, words.name, words.value, words.interval]
            for level, model in self.levels.items()
            for words in worded_terms(model, self.unit)
        ]
        return [["Group", "Parameter", "Estimate", "95% interval"], *rows]


def groups_of(analysis: Analysis, progress: Progress = unreported) -> Groups | None:
    """None unless the model is fitted by group. It reads the training rows only."""
    study, at, recipe = analysis.study, analysis.complexity, analysis.project.recipe
    if recipe.grouping is None:
        return None
    forms: dict[Grouping, Form] = {}
    before, model, is_nested = Form(), None, True
    for position, name in enumerate(FORMS):
        report, own = portion(progress, position / 3, (position + 1) / 3), changed(recipe, grouping=name).up_to(at)
        try:
            evaluation = (
                study.evaluation if name == recipe.grouping else evaluate(own, study.sample, study.split.folds, report)
            )
            model, sweep = FittedModel.of(evaluation, at, analysis.project.target), evaluation.sweep
            reason = sweep.unavailable[at]
        except InputError as error:
            model, reason = None, str(error)
        form = Form(unavailable=reason)
        if model:
            p = f_test(before.sse, before.parameters, model.sse, model.parameters, model.rows)
            errors = float(sweep.cv_mse[at]), float(sweep.cv_se[at])
            form = Form(model.sse, model.parameters, *errors, np.nan if recipe.robust else p, reason)
        forms[name] = form
        # A shape with no constant of its own cannot be shifted by fitting it apart.
        if model and isinstance(shifted := model.fit.predictor, Shifted):
            is_nested = len(shifted.offsets) < len(shifted.levels.seen)
        before = form if is_nested else before
    return Groups(forms, level_models(model) if model else {}, _sentences(analysis, forms, is_nested), analysis.unit)


def level_models(model: FittedModel) -> dict[str, FittedModel]:
    """Empty unless it has a curve for each level."""
    fit, separate, models = model.fit, model.fit.predictor, {}
    if not isinstance(separate, Separate):
        return {}
    preparation = replace(fit.preparation, transforms=(*fit.preparation.transforms, separate.others))
    for code, predictor in separate.fits.items():
        rows = model.sample.take(model.prepared.x[:, separate.group] == code)
        own = Fit(preparation, predictor, fit.spread)
        name = model.prepared.variables[separate.group].levels[code]
        models[name] = replace(model, fit=own, sample=rows, prepared=preparation.sample(rows))
    return models


def equations_by_group(model: FittedModel) -> dict[str, FittedModel]:
    """Each level's model, or the one shape that they share."""
    fit, shifted = model.fit, model.fit.predictor
    if not isinstance(shifted, Shifted):
        return level_models(model)
    preparation = replace(fit.preparation, transforms=(*fit.preparation.transforms, shifted.others))
    shape = Fit(preparation, shifted.shape, fit.spread)
    return {"Shape": replace(model, fit=shape, prepared=preparation.sample(model.sample))}


def offsets_sentence(model: FittedModel) -> str:
    if not isinstance(shifted := model.fit.predictor, Shifted):
        return ""
    names = model.prepared.variables[shifted.levels.input].levels
    offsets = dict.fromkeys(shifted.levels.seen.tolist(), 0.0) | dict(
        zip(shifted.levels.levels.tolist(), shifted.offsets.tolist(), strict=True)
    )
    return f"Add {listed([f'{rounded(value, 4)} for {quoted(names[code])}' for code, value in offsets.items()], 12)}."


def _sentences(analysis: Analysis, forms: dict[Grouping, Form], is_nested: bool) -> list[str]:
    project, said = analysis.project, []
    is_line = isinstance(project.recipe.family, Polynomial) and analysis.complexity == 1
    name, shape = quoted(project.inputs[-1]), "slope" if is_line else "shape"
    shifts, bends = (forms[form].p_value for form in FORMS[1:])
    if bends < _CLEAR and not is_nested:
        said.append(f"{name} changes the curve.")
    elif bends < _CLEAR:
        said.append(f"{name} changes {'both the level and ' * (shifts < _CLEAR)}the {shape}.")
    elif shifts < _CLEAR:
        said.append(f"{name} changes the level{f', but not clearly the {shape}' * (bends >= _CLEAR)}.")
    elif shifts >= _CLEAR and bends >= _CLEAR:
        said.append(f"{name} makes no clear difference.")
    scored = {name: form.cv_mse for name, form in forms.items() if np.isfinite(form.cv_mse)}
    if scored:
        best = min(scored, key=scored.__getitem__)
        said.append(f"“{FORM_TITLES[best]}” validates best, and is off by {typical_error(project, scored[best])}.")
    missing = (
        f"“{FORM_TITLES[name]}” cannot be scored. {form.unavailable}"
        for name, form in forms.items()
        if form.unavailable
    )
    return [*said, *missing]
