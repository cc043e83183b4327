"""Predictions for new inputs, with 95% intervals."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Bools, Floats
from ...base.problems import InputError, Notice
from ...base.wording import counted
from ...data.levels import respelled
from ...data.sample import Sample, Variable
from ...data.table import Column, Table
from ...models.by_group import rows_by_level
from ...project.outcomes import Response
from ..advice import unseen_notices
from .covariance import row_sizes
from .model import FittedModel


class Predictions(Struct, frozen=True, eq=False):
    """NaN where an input is missing or a feature is undefined."""

    values: Floats
    low: Floats  # of the prediction interval, for one new y
    high: Floats
    fit_low: Floats  # of the confidence interval, for the mean of y
    fit_high: Floats

    @property
    def margin(self) -> Floats:
        """Half the prediction interval's width."""
        return (self.high - self.low) / 2


def predict(model: FittedModel, x: Floats) -> Predictions:
    """`x` is (rows, inputs). Limits are found on the fitted scale, and transformed back."""
    if model.loss.outcome != "number":
        return predict_outcome(model, x)
    fit, scale = model.fit, model.fit.preparation.scale
    with np.errstate(all="ignore"):
        fitted, leverage = _fitted(model, x)
        values = fit.restored(fitted)
        noise = 1 / model.weights_at(x, values)
        variances, t_95 = _variances(model, x, leverage)
        if (limits := fit.predictor.limits(fit.preparation.inputs(x))) is None:
            is_sure = np.isnan(model.parameters)  # it cannot tell how unsure it is
            centre: Floats = fitted
            scatter = np.sqrt(model.noise_sd**2 * noise + (0 if is_sure else variances))
            half: Floats = model.t_95 * model.widening * scatter
            if growing := model.growing_scatter:
                variances, t_95[:] = growing.of_fit(fit.predictor.basis(fit.preparation.inputs(x))), growing.t_95
                half = t_95 * model.widening * np.sqrt(growing.of_rows(fitted) + variances)
            if model.calibration:
                centre = scale.forward(fit.preparation.restored(fitted, np.array(fit.spread))) if scale else fitted
                half = model.calibration.margin(centre) * np.sqrt(noise + (0 if is_sure else leverage))
            if model.distance:
                half = np.hypot(half, model.distance.margins(x, fitted, half))
            limits = np.array([centre - half, centre + half])
        band = _band(model, x, fitted, t_95 * np.sqrt(variances))
        if scale:
            limits, band = scale.back(limits), fit.restored(scale.forward(scale.back(band)))
    values, (low, high) = np.maximum(values, model.floor), np.maximum(limits, model.floor)
    # With very skewed noise, the mean of y lies above the value that 39 rows in 40 stay under.
    return Predictions(values, np.minimum(low, values), np.maximum(high, values), *band)


def predict_outcome(model: FittedModel, x: Floats, totals: Floats | None = None) -> Predictions:
    """A chance or a rate has only its confidence interval, found on the link's scale.

    A count has its own: a plain one, or the one that is expected of these exposures or totals.
    """
    with np.errstate(all="ignore"):
        fitted, leverage = _fitted(model, x)
        variances, t_95 = _variances(model, x, leverage)
        values = model.loss.mean(fitted)
        limits = band = model.loss.mean(_band(model, x, fitted, t_95 * np.sqrt(variances)))
        if totals is not None or (model.loss.outcome == "count" and model.sample.weights is None):
            sizes = np.ones(len(x)) if totals is None else totals
            limits = _count_limits(model, values, np.nan_to_num(variances), sizes)
            values, band = values * sizes, band * sizes
    return Predictions(values, np.minimum(limits[0], values), np.maximum(limits[1], values), *band)


def _count_limits(model: FittedModel, means: Floats, doubts: Floats, sizes: Floats) -> Floats:
    """The 2.5% and 97.5% points of the negative binomial, or of a scaled binomial, with a new count's two moments."""
    from scipy.special import bdtrik, nbdtrik

    chance = model.loss.variance(means)
    of_mean = doubts * (chance**2 if model.loss.link else 1)
    inflation = model.textbook.inflation(row_sizes(model.loss, means, sizes)) + sizes * of_mean / chance
    points = np.array([[0.025], [0.975]])
    if model.loss.outcome == "count":
        share = np.minimum(1 / inflation, 1 - 1e-6)
        found = np.ceil(nbdtrik(points, sizes * means * share / (1 - share), share) - 1e-9).clip(0)
    else:
        inflation = np.minimum(inflation, sizes)
        fewer = bdtrik(points, sizes / inflation, means)
        found = np.ceil(np.where(fewer <= 1e-9, 0, (fewer + 0.5) * inflation - 0.5) - 1e-9).clip(0, sizes)
        found[1] = np.where(fewer[1] + 1 >= sizes / inflation, sizes, found[1])
    return np.where(sizes * chance == 0, sizes * means, found)


def _fitted(model: FittedModel, x: Floats) -> tuple[Floats, Floats]:
    """The fit on its own scale, and its leverage."""
    fit, x = model.fit, model.fit.preparation.inputs(x)
    fitted = fit.predictor.predict(x)
    leverage = fit.predictor.leverage(x)
    defined = np.isfinite(fit.restored(fitted)) & ~np.isnan(x[:, model.prepared_inputs]).any(axis=1)
    return np.where(defined, fitted, np.nan), np.where(np.isfinite(leverage), leverage, np.nan)


def _variances(model: FittedModel, x: Floats, leverage: Floats) -> tuple[Floats, Floats]:
    """Of the fit at each row, with the t that turns its root into a 95% margin."""
    from scipy.special import stdtrit

    inputs, covariance, levels = model.fit.preparation.inputs(x), model.covariance, model.predictor.levels
    variances = np.where(np.isnan(leverage), np.nan, covariance.variances(model.predictor, inputs, leverage))
    t_95 = np.full(len(x), stdtrit(covariance.freedom, 0.975))
    if (
        levels
        and (model.errors != "classical" or model.chi_squared)
        and model.is_least_squares
        and model.separate_levels
    ):
        names = model.prepared.variables[levels.group].levels
        for code, rows in rows_by_level(inputs[:, levels.group]):
            if code in levels.fits:
                variances[rows], t_95[rows] = _variances(model.levels[names[code]], x[rows], leverage[rows])
    return variances, t_95


def _band(model: FittedModel, x: Floats, fitted: Floats, half: Floats) -> Floats:
    """A penalty biases the fit, so its band is that of a freer candidate, stretched to hold its own."""
    band = np.array([fitted - half, fitted + half])
    if model.is_least_squares or np.isnan(model.parameters):
        return band
    freer = model.less_biased
    fitted, leverage = _fitted(freer, x)
    half = model.t_95 * freer.residual_sd * np.sqrt(leverage)
    return np.array([np.minimum(band[0], fitted - half), np.maximum(band[1], fitted + half)])


def extrapolated(model: FittedModel, x: Floats) -> Bools:
    """Rows with a number or date outside the range that was fitted."""
    numeric = model.numeric_inputs
    low, high = model.sample.extremes[:, numeric]
    return np.asarray(((x[:, numeric] < low) | (x[:, numeric] > high)).any(axis=1))


class TablePredictions(Struct, frozen=True, eq=False):
    table: Table
    x: Floats  # its inputs, coded as the model's
    predictions: Predictions
    extrapolated: Bools
    notices: tuple[Notice, ...]
    response: Response | None = None
    counts: Predictions | None = None  # expected of each row's own exposure or total, where the table has one

    def heading(self, target: str) -> str:
        """Of the predictions."""
        return self.response.subject if self.response else f"predicted {target}"


def predict_table(model: FittedModel, table: Table, response: Response | None = None) -> TablePredictions:
    """One prediction for each row of a table that has the model's input columns."""
    x = np.empty((table.row_count, len(model.sample.variables)))
    unseen = {}
    for index, (variable, column) in enumerate(input_columns(model.sample, table)):
        x[:, index] = column.values
        if variable.kind == "category":
            fitted = np.unique(model.sample.present(index)).astype(int)
            known = {variable.levels[code].casefold(): code for code in fitted}
            known |= {variable.levels[code]: code for code in fitted}
            levels = respelled(column.levels, variable.levels)
            codes = np.array([known.get(level, known.get(level.casefold(), -1)) for level in levels])
            present = ~np.isnan(column.values)
            x[present, index] = codes[column.values[present].astype(int)]
            unseen[variable.name] = [column.text(code) for code in np.unique(column.values[x[:, index] == -1])]
    notices = unseen_notices(unseen, "New rows")
    predictions = predict(model, x)
    if failed := int(np.isnan(predictions.values).sum()):
        cause = f"There is no prediction for {counted(failed, 'row')}: an input is missing or a feature is undefined."
        notices.append(Notice("unpredicted-rows", f"{cause} Fill in or correct those inputs."))
    totals = response.totals_in(table) if response else None
    counts = None if totals is None else predict_outcome(model, x, totals)
    return TablePredictions(table, x, predictions, extrapolated(model, x), tuple(notices), response, counts)


def input_columns(sample: Sample, table: Table) -> list[tuple[Variable, Column]]:
    """Each input with its column in another table, where its name may be in any letter case."""
    alike: dict[str, list[Column]] = {}
    for column in table.columns:
        alike.setdefault(column.name.casefold(), []).append(column)
    return [(own, _matching_column(table, own, alike.get(own.name.casefold(), []))) for own in sample.variables]


def _matching_column(table: Table, variable: Variable, alike: list[Column]) -> Column:
    column = alike[0] if len(alike) == 1 else table.column(variable.name)
    if column.kind != variable.kind and not np.isnan(column.values).all():
        cause = f"“{variable.name}” is a {column.kind} column here, but the model was fitted to a {variable.kind}."
        raise InputError(f"{cause} Write it as in the original table.")
    return column
