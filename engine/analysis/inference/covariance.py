"""The covariance behind every standard error, band and test: classical, unless the residuals reject it."""

from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.problems import InputError
from ...data.dependence import Dependence
from ...data.sample import Sample
from ...linalg.residual_tests import clustering_p, koenker_p
from ...linalg.sandwich import Sandwich
from ...linalg.serial import Autoregression
from ...linalg.sparse import Matrix, dense, gram_root, is_finite, rows_times
from ...models.losses.loss import Loss
from ...models.predictor import Predictor
from ...project.project import Errors

Kind = Literal["classical", "unequal", "clustered", "serial", "overdispersed"]

FEWEST_TESTED = 12  # rows; with fewer a test can show nothing, and only adds noise
_FEWEST_SPARE = 9.5  # rows beyond the parameters; with fewer, the residuals mirror each other and fool Koenker's test
_FEWEST_CLUSTERS = 5
_MOST_REGRESSORS, _MOST_TESTED = 10, 50_000  # of Koenker's test
_MOST_BY_SVD = 300  # quantities in one test; pivoted Cholesky is far quicker on more
_CLEAR, _MOST_ROUNDS = 0.05, 100
_MOST_GROWTH, _ALIKE = 1e3, 1e-6
_OVERDISPERSED = 0.15  # real counts nearly always are, so less evidence is enough


class Covariance(Struct, frozen=True, eq=False):
    """Of a predictor's coordinates in its own basis. The classical one is σ²I."""

    kind: Kind
    sigma: float
    freedom: float  # for a band, and for any quantity that has none of its own
    root: Floats | None = None  # root · rootᵀ is the covariance, where it is not classical
    sandwich: Sandwich | None = None
    turn: Floats | None = None  # from the predictor's basis to the sandwich's
    rho: float = 0.0
    clusters: int = 0
    growth: float = 0.0  # of an outcome's extra scatter, with a row's size; 0 where it is even

    def inflation(self, sizes: Floats) -> Floats:
        """Of an outcome's own variance, at rows of these sizes."""
        return 1 + self.growth * sizes if self.growth else np.full(len(sizes), self.sigma**2)

    def errors(self, loadings: Floats) -> tuple[Floats, Floats]:
        scaled = loadings * self.sigma if self.root is None else loadings @ self.root
        errors = np.hypot.reduce(scaled, axis=1, initial=0)
        if self.sandwich is None or self.turn is None:
            return errors, np.full(len(errors), self.freedom)
        return errors, self.sandwich.freedom(loadings @ self.turn)

    def variances(self, predictor: Predictor, x: Floats, leverages: Floats) -> Floats:
        """Of the predictions at these rows."""
        if self.root is None:
            return self.sigma**2 * leverages
        return np.asarray(((predictor.basis(x) @ self.root) ** 2).sum(axis=1))

    def wald(self, values: Floats, loadings: Floats) -> tuple[float, float]:
        """The F statistic and the p-value of the hypothesis that all these quantities are 0. NaN if there is none."""
        from scipy.special import chdtrc, fdtrc

        count, freedom = len(values), self.freedom
        spread = loadings * self.sigma if self.root is None else loadings @ self.root
        if not (count and np.isfinite(spread).all()):
            return np.nan, np.nan
        whitened, rank = _whitened(spread, values)
        statistic = float(whitened @ whitened / count)
        if self.sandwich and self.turn is not None:  # Hotelling's T², as in the HTZ test
            joint = self.sandwich.joint_freedom(loadings @ self.turn)
            statistic, freedom = statistic * (joint - count + 1) / joint, joint - count + 1
        if rank < count or not freedom > 0:
            return np.nan, np.nan
        p = chdtrc(count, count * statistic) if np.isinf(freedom) else fdtrc(count, freedom, statistic)
        return statistic, float(p)


def _whitened(spread: Floats, values: Floats) -> tuple[Floats, int]:
    """Values of covariance spread · spreadᵀ, made independent with unit variance; and that covariance's rank."""
    if len(values) <= _MOST_BY_SVD:
        whitened, _, rank, _ = np.linalg.lstsq(spread, values, rcond=1e-10)
        return whitened, int(rank)
    from scipy.linalg import lapack, solve_triangular

    factor, pivots, rank, _ = lapack.dpstrf(spread @ spread.T, lower=True)
    return solve_triangular(factor[:rank, :rank], values[pivots[:rank] - 1], lower=True), rank


def quasi_likelihood(loss: Loss, rows: Sample, fitted: Floats, parameters: float, asked: Errors) -> Covariance:
    """The outcome's own variance, inflated where the rows scatter clearly more. A single yes or no cannot.

    The inflation is Pearson's χ² over its degrees of freedom or, if that fits the residuals better, one that grows with
    a row's size: the negative binomial's for a count, and the beta-binomial's for a share.
    """
    from scipy.special import chdtrc

    parameters = 1 if np.isnan(parameters) else parameters
    if asked == "classical" or _is_single(loss, rows) or not (spare := len(rows) - parameters) > 0:
        return Covariance("classical", 1.0, np.inf)
    residuals, weights = loss.linearised(rows, fitted)
    squares, sizes = weights * residuals**2, row_sizes(loss, loss.mean(fitted), rows.row_weights)
    dispersion = float(squares.sum() / spare)
    if not (dispersion > 1 and chdtrc(spare, spare * dispersion) < _OVERDISPERSED):
        return Covariance("classical", 1.0, np.inf)
    even = Covariance("overdispersed", float(np.sqrt(dispersion)), spare)

    most = _MOST_GROWTH * dispersion / (sizes.mean() + 1e-100)
    if not (np.ptp(sizes) > _ALIKE * sizes.mean() and np.sum(squares / (1 + most * sizes)) < spare):
        return even
    growth = _growth(squares, sizes, spare)
    # Each inflation leaves the same χ², so the normal pseudo-likelihood prefers that with the smaller product.
    return replace(even, growth=growth) if np.log1p(growth * sizes).mean() < np.log(dispersion) else even


def _is_single(loss: Loss, rows: Sample) -> bool:
    """Whether each row is one yes or one no."""
    return loss.outcome == "yes-no" and not np.any(rows.y % 1)


def row_sizes(loss: Loss, means: Floats, totals: Floats) -> Floats:
    """What extra scatter may grow with: the expected count, or how many others a trial is grouped with."""
    return means * totals if loss.outcome == "count" else np.maximum(totals - 1, 0)


def _growth(squares: Floats, sizes: Floats, spare: float) -> float:
    """That which leaves a χ² of `spare`. Newton's method on 1 / χ², which is concave, rises to it from 0."""
    growth = 0.0
    for _ in range(_MOST_ROUNDS):
        shrunk = squares / (1 + growth * sizes)
        step = float((shrunk.sum() / spare - 1) * shrunk.sum() / (shrunk @ (sizes / (1 + growth * sizes))))
        growth += step
        if step <= 1e-9 * growth:
            break
    return growth


def covariance_of(
    classical: Covariance, predictor: Predictor, rows: Sample, loss: Loss, asked: Errors, dependence: Dependence
) -> Covariance:
    """Of an unpenalised fit to these rows."""
    if asked == "classical" or not (classical.sigma > 0 and predictor.parameters):
        return classical
    if _is_single(loss, rows) and np.any(rows.row_weights != 1):  # a total that is all yes or all no is one case too
        dependence = replace(dependence, is_surveyed=True)
    needs_no_test = dependence.is_declared or dependence.is_surveyed or classical.growth
    if asked == "auto" and len(rows) < FEWEST_TESTED and not needs_no_test:
        return classical
    fitted = predictor.predict(rows.x)
    residuals, weights = loss.linearised(rows, fitted)
    roots = np.sqrt(weights)
    if asked == "auto" and classical.kind == "classical" and loss.outcome != "number" and not _is_single(loss, rows):
        dependence = replace(dependence, steps=None)  # noise that wandered would show as extra scatter
    basis = rows_times(predictor.fitting_basis(rows.x), roots)
    found = chosen(classical, basis, residuals * roots, fitted, asked, dependence)
    if found is classical and classical.growth and is_finite(basis):
        inflation = classical.inflation(row_sizes(loss, loss.mean(fitted), rows.row_weights))
        return replace(classical, root=gram_root(rows_times(basis, np.sqrt(inflation))))
    return found


def chosen(
    classical: Covariance, basis: Matrix, residuals: Floats, fitted: Floats, asked: Errors, dependence: Dependence
) -> Covariance:
    """From a weighted basis of full rank and weighted residuals. It tests clusters, then order, then scatter."""
    if asked == "classical" or not is_finite(basis) or len(residuals) <= basis.shape[1]:  # no residual is free
        return classical
    try:
        (basis, turn), is_auto, clusters = _orthonormal(basis), asked == "auto", dependence.clusters
    except np.linalg.LinAlgError:  # a curve that the rows leave open, such as a step, has lost a direction
        return classical

    def of(kind: Kind, sandwich: Sandwich, count: int = 0) -> Covariance:
        each = sandwich.freedom(np.eye(len(turn))[:_MOST_REGRESSORS])
        freedom = np.nan if np.isnan(each).all() else 1 / np.nanmean(1 / each)
        return Covariance(kind, classical.sigma, float(freedom), turn @ sandwich.root, sandwich, turn, clusters=count)

    if clusters is not None and asked in ("auto", "clustered"):
        codes, members = np.unique(clusters, return_inverse=True)
        enough = _FEWEST_CLUSTERS <= len(codes) < len(members)
        if not is_auto or (enough and (dependence.is_declared or clustering_p(residuals, members) < _CLEAR)):
            return of("clustered", Sandwich.of_clusters(dense(basis), residuals, members), len(codes))
    elif asked == "clustered":
        remedy = "Validate by group, and choose the column that says which rows belong together."
        raise InputError(f"Clustered standard errors need groups, and none was found. {remedy}", "validation")
    if is_auto and dependence.is_surveyed:  # no law gives the variance of a weighted case
        return of("unequal", Sandwich.of_rows(basis, residuals))
    if is_auto and len(residuals) < FEWEST_TESTED:
        return classical
    if asked == "serial" or (is_auto and dependence.steps is not None):
        basis = dense(basis)
        steps = np.arange(float(len(basis))) if dependence.steps is None else dependence.steps
        if noise := (Autoregression.detected if is_auto else Autoregression.fitted)(basis, residuals, steps):
            freedom = min(max(noise.effective_rows, 3), classical.freedom)
            return Covariance("serial", classical.sigma, freedom, turn @ noise.root(basis, residuals), rho=noise.rho)
    sandwich = Sandwich.of_rows(basis, residuals)
    is_lawful = np.isinf(classical.freedom)  # the variance is known, and the test would take its skew for a fault
    is_uneven = asked == "unequal" or (not is_lawful and _is_uneven(sandwich, fitted))
    return of("unequal", sandwich) if is_uneven else classical


def _orthonormal(basis: Matrix) -> tuple[Matrix, Floats]:
    """The basis times a turn, and that turn. That of least squares needs none, which one product shows (Freivalds)."""
    probe = np.sin(np.arange(1, basis.shape[1] + 1) ** 2)
    if np.allclose(basis @ probe @ basis, probe, rtol=0, atol=1e-11):
        return basis, np.eye(len(probe))
    turn = np.linalg.inv(np.linalg.cholesky(dense(basis.T @ basis))).T
    return basis @ turn, turn


def _is_uneven(rows: Sandwich, fitted: Floats) -> bool:
    """Leverage is among the regressors, since scatter that is wide at both ends misleads about a slope too."""
    some = np.flatnonzero(rows.leverages < 0.99)
    some = some[:: len(some) // _MOST_TESTED + 1]
    if len(some) < FEWEST_TESTED or len(rows.leverages) - rows.leverages.sum() < _FEWEST_SPARE:
        return False
    leverages = rows.leverages[some]
    own = rows.directions[some] if rows.directions.shape[1] <= _MOST_REGRESSORS else fitted[some, None]
    return koenker_p(rows.residuals[some] / np.sqrt(1 - leverages), np.column_stack([own, leverages])) < _CLEAR
