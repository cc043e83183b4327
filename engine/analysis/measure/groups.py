"""Do the groups differ? The shown model in its three forms, and one test of level and shape together."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.problems import InputError
from ...base.progress import Progress, portion, pulsed, unreported
from ...base.settings import changed
from ...linalg.singular import whitening
from ...models.by_group import Grouping
from ...models.errors_in_x import at_true_x
from ...project.project import Errors
from ...validation.evaluate import evaluate
from ...validation.misses import Miss
from ..analysis import Analysis
from ..inference.covariance import Covariance, Kind, chosen
from ..inference.model import FittedModel
from ..inference.summary import f_test
from ..study import Study

FORMS: tuple[Grouping, ...] = ("common", "shifted", "separate")
CLEAR = 0.05
_MOST_TESTED_TERMS = 150  # beyond this the tests are classical
_MOST_IN_A_HEADLINE = 12  # groups; among more, some always differ, and the test would hold the answer up
_differences: WeakKeyDictionary[Study, dict[tuple[int, Errors], float]] = WeakKeyDictionary()


class Form(Struct, frozen=True):
    """NaN where it could not be fitted. `p_value` tests it against the last form before it that it contains."""

    sse: float = np.nan
    parameters: float = np.nan
    cv_mse: float = np.nan
    cv_se: float = np.nan
    p_value: float = np.nan
    unavailable: str | None = None
    miss: float = np.nan  # on held-out rows, of the headline's kind


class Groups(Struct, frozen=True, eq=False):
    forms: dict[Grouping, Form]
    levels: dict[str, FittedModel]  # each with its own noise
    complexity: int  # at which they were compared
    p_value: float  # of one curve for all, against the freest form
    errors: Kind
    is_nested: bool  # a curve for each group could be the shifted ones
    sharing_p: float = np.nan  # of the parameters that are shared, against each group having its own

    @property
    def differ(self) -> bool:
        return bool(self.p_value < CLEAR)


def groups_of(analysis: Analysis, progress: Progress = unreported) -> Groups | None:
    """None unless the model is fitted by group. It reads the training rows only."""
    if analysis.project.recipe.grouping is None or analysis.forecast:
        return None
    at, models, forms = _fitted_forms(analysis, FORMS, progress)
    levels = models["separate"].levels if "separate" in models else {}
    if "common" not in models:
        return Groups(forms, levels, at, np.nan, "classical", True)
    kind, is_nested, (whole, shifts, bends) = _tests(models)
    tested = {"shifted": shifts, "separate": bends}
    forms = {
        name: replace(form, p_value=tested.get(name, np.nan)) if name in models else form
        for name, form in forms.items()
    }
    return Groups(forms, levels, at, whole, kind, is_nested, _sharing_p(models.get("separate")))


def difference_p(analysis: Analysis) -> float:
    """The verdict's p-value alone, for a headline. It spares the shifted form, which is the slowest to fit."""
    project, levels = analysis.project, analysis.model.predictor.levels
    if project.goal != "estimate" or analysis.forecast or not project.recipe.grouping:
        return np.nan
    if levels and len(levels.fits) > _MOST_IN_A_HEADLINE:
        return np.nan
    known, key = _differences.setdefault(analysis.study, {}), (analysis.complexity, analysis.model.errors)
    if key not in known:
        _, models, _ = _fitted_forms(analysis, ("common", "separate"), pulsed())
        known[key] = _tests(models)[2][0] if len(models) == 2 else np.nan
    return known[key]


def _fitted_forms(
    analysis: Analysis, names: Sequence[Grouping], progress: Progress
) -> tuple[int, dict[Grouping, FittedModel], dict[Grouping, Form]]:
    """The complexity at which they are compared, those that could be fitted, and how each did."""
    study, recipe = analysis.study, analysis.project.recipe
    # Flat lines would put down to the groups whatever x explains.
    at = max(analysis.complexity, int(recipe.family.starts_at_mean and len(study.axis) > 1))
    models: dict[Grouping, FittedModel] = {}
    forms: dict[Grouping, Form] = {}
    for position, name in enumerate(names):
        report = portion(progress, position / len(names), (position + 1) / len(names))
        own = changed(recipe, grouping=name).up_to(at)
        try:
            evaluation = (
                study.evaluation if name == recipe.grouping else evaluate(own, study.sample, study.split.folds, report)
            )
        except InputError as error:
            forms[name] = Form(unavailable=str(error))
            continue
        sweep, model = evaluation.sweep, FittedModel.of(evaluation, at, analysis.project.target)
        forms[name] = Form(unavailable=sweep.unavailable[at])
        if model:
            models[name] = replace(
                model,
                errors=analysis.model.errors,
                weighting=analysis.model.weighting,
                derive=analysis.model.derive,
                per=analysis.model.per,
                dependence=study.dependence.take(study.split.training_rows),
            )
            miss = Miss.of(evaluation, at, study.miss(analysis.complexity).kind).size
            errors = float(sweep.cv_mse[at]), float(sweep.cv_se[at])
            forms[name] = Form(model.sse, model.parameters, *errors, np.nan, sweep.unavailable[at], miss)
    return at, models, forms


def _sharing_p(model: FittedModel | None) -> float:
    """The extra-sum-of-squares F-test, or the likelihood-ratio test."""
    if (
        model is None
        or not (levels := model.predictor.levels)
        or not levels.shares
        or model.evaluation.recipe.is_robust
    ):
        return np.nan
    recipe = model.evaluation.recipe
    fits = changed(recipe, family=changed(recipe.family, share="")).fit(model.sample)
    if fits.reasons[model.complexity]:
        return np.nan
    fit = fits.predictor(model.complexity)
    return _f_p(model, replace(model, fit=fit, prepared=at_true_x(fit.predictor, model.evaluation.prepared)))


def _tests(models: dict[Grouping, FittedModel]) -> tuple[Kind, bool, tuple[float, float, float]]:
    """The kind of covariance, whether the forms nest, and the p-values of any difference, of level and of shape."""
    common, shifted, separate = map(models.get, FORMS)
    assert common is not None
    freest = separate or shifted
    if freest is None or (groups := freest.predictor.levels) is None:
        return "classical", True, (np.nan, np.nan, np.nan)
    if not common.is_least_squares:
        return "classical", True, (_paired_p(common, freest), _paired_p(common, shifted), _paired_p(shifted, separate))
    # A shape with no constant of its own cannot be shifted by fitting it apart.
    is_nested = shifted is not None and shifted.parameters < common.parameters + len(shifted.levels)
    is_nested = is_nested and not groups.shares
    classical = _f_p(common, freest), _f_p(common, shifted), _f_p(shifted if is_nested else common, separate)
    is_exact = not (common.loss.reweights or groups.unfitted)
    if freest.parameters > _MOST_TESTED_TERMS or (common.errors == "classical" and is_exact) or not freest.sse:
        return "classical", is_nested, classical
    kind, robust = _wald_tests(common, freest, freest.prepared.x[:, groups.group], is_nested, separate is not None)
    return kind, is_nested, classical if kind == "classical" and is_exact else robust


def _wald_tests(
    common: FittedModel, freest: FittedModel, codes: Floats, is_nested: bool, bends: bool
) -> tuple[Kind, tuple[float, float, float]]:
    """Wald tests in the Gauss–Newton regression of the common fit's residuals on each group's offset and Jacobian.

    For a yes or no, or a count, these are Rao's score tests, with the freest form's dispersion.
    """
    rows = common.prepared
    residuals, weights = common.loss.linearised(rows, common.fitted)
    roots = np.sqrt(weights)[:, None]
    residuals, members = residuals * roots[:, 0], codes[:, None] == np.unique(codes)
    own = _beyond(np.nan_to_num(common.predictor.basis(rows.x)) * roots, np.empty((len(rows), 0)))
    level = _beyond(members * roots, own)
    shapes = (members[:, :, None] * own[:, None, :]).reshape(len(rows), -1)[:, : None if bends else 0]
    shape = _beyond(shapes, np.hstack([own, level]) if is_nested else own)

    def tested(extra: Floats, *blocks: slice) -> tuple[Kind, list[float]]:
        basis = np.hstack([own, extra])
        values, spare = residuals @ basis, len(rows) - basis.shape[1]
        rest = residuals - basis @ values
        if spare < 1:
            return "classical", [np.nan] * len(blocks)
        classical = Covariance("classical", float(np.sqrt(rest @ rest / spare)), spare)
        errors = common.errors
        if common.loss.outcome != "number":
            classical = freest.textbook
            # Where the groups differ a lot, `rest` holds what one step leaves, which would look like dependence.
            if errors == "auto" and freest.error_kind in ("classical", "overdispersed"):
                errors = "unequal" if classical.growth else "classical"
        covariance = chosen(classical, basis, rest, common.fitted, errors, common.dependence)
        loadings = np.eye(len(values))[own.shape[1] :]
        return covariance.kind, [covariance.wald(loadings[block] @ values, loadings[block])[1] for block in blocks]

    if is_nested or not bends:
        kind, (whole, shifts, rest) = tested(
            np.hstack([level, shape]), slice(None), slice(level.shape[1]), slice(level.shape[1], None)
        )
        return kind, (whole, shifts, rest)
    kind, (whole,) = tested(shape, slice(None))
    return kind, (whole, tested(level, slice(None))[1][0], whole)


def _beyond(columns: Floats, basis: Floats) -> Floats:
    """An orthonormal basis of what the columns add to an orthonormal one."""
    if not columns.size:
        return columns
    columns = columns / (np.linalg.norm(columns, axis=0) + 1e-300)
    columns -= basis @ (basis.T @ columns)
    return np.asarray(columns @ whitening(columns, 1e-7)[0])


def _f_p(simple: FittedModel | None, model: FittedModel | None) -> float:
    if simple is None or model is None:
        return np.nan
    if model.loss.outcome == "number":
        return f_test(simple.sse, simple.parameters, model.sse, model.parameters, model.rows)
    before, after = (own.loss.log_likelihood(own.prepared, own.loss.mean(own.fitted)) for own in (simple, model))
    extra = round(model.parameters - simple.parameters)
    if extra < 1:
        return np.nan
    # Twice the gain is χ², as the sum of the squares of so many standard normals is.
    return model.textbook.wald(np.full(extra, np.sqrt(2 * max(after - before, 0) / extra)), np.eye(extra))[1]


def _paired_p(simple: FittedModel | None, model: FittedModel | None) -> float:
    """A penalised fit has no F-test: this is the one-sided test that the freer form's held-out errors are smaller."""
    from scipy.special import ndtr

    if simple is None or model is None:
        return np.nan
    before, after = (each.evaluation.held_out_residuals(each.complexity) for each in (simple, model))
    y = model.sample.y
    gains = model.sample.weighed(model.loss.squares(y, before) - model.loss.squares(y, after))
    gains = gains[np.isfinite(gains)] / (np.nanmax(np.abs(gains), initial=0) or 1)
    return float(ndtr(-gains.mean() / gains.std() * np.sqrt(len(gains)))) if len(gains) > 1 and gains.std() else np.nan
