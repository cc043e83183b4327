"""Sweeps over degrees 0 to 20 through `cross_validate`, and the analyses that the window repeats.

"One fit" is a single `numpy.polynomial.Chebyshev.fit` of degree 20 to the same rows.
"""

import warnings
from functools import partial
from itertools import count

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, validation_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from engine import cross_validate
from engine.analysis.analysis import Request
from engine.analysis.analyst import Analyst
from engine.data.synthetic import Synthetic
from engine.project import edits
from engine.project.project import synthetic_project

from .figure import Figure, best_seconds, peak_memory

DEGREE = 20


def data(rows, spread="even"):
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, rows) if spread == "even" else random.lognormal(0, 1, rows)
    return x, np.sin(3 * x) + random.normal(0, 0.3, rows)


def sweep(x, y, folds=10):
    return partial(cross_validate, x, y, DEGREE, folds)


def one_fit(x, y):
    def fit():
        with warnings.catch_warnings(action="ignore", category=np.exceptions.RankWarning):
            np.polynomial.Chebyshev.fit(x, y, DEGREE)

    return fit


def against_one_fit():
    for name, folds, rows, target in [
        ("10-fold", 10, 100_000, 0.35),
        ("10-fold", 10, 1_000_000, 0.35),
        ("leave-one-out", "loo", 100_000, 0.6),
    ]:
        for spread in ("even", "log-normal"):
            x, y = data(rows, spread)
            ours, theirs = best_seconds(sweep(x, y, folds), one_fit(x, y), repeats=max(5, 1_500_000 // rows))
            yield Figure(f"{name} sweep, {rows:,} rows, {spread} x", ours, "one fit", theirs, at_most=target)


def against_scikit_learn():
    x, y = data(100_000)
    pipeline = make_pipeline(PolynomialFeatures(), LinearRegression())
    curve = partial(
        validation_curve,
        pipeline,
        x[:, None],
        y,
        param_name="polynomialfeatures__degree",
        param_range=range(DEGREE + 1),
        cv=KFold(10, shuffle=True, random_state=0),
        scoring="neg_mean_squared_error",
    )
    (ours,), (theirs,) = best_seconds(sweep(x, y), repeats=15), best_seconds(curve, repeats=2)
    yield Figure("10-fold sweep, 100,000 rows", ours, "scikit-learn's `validation_curve`", theirs, at_least=400)


def scaling():
    sizes = (100_000, 1_000_000, 10_000_000)
    samples = [data(rows) for rows in sizes]
    for name, folds in (("10-fold", 10), ("leave-one-out", "loo")):
        times = best_seconds(*(sweep(x, y, folds) for x, y in samples), repeats=3)
        for rows, fewer, more in zip(sizes[1:], times, times[1:], strict=False):
            yield Figure(f"{name} sweep, {rows:,} rows", more, "a tenth of the rows", fewer, at_most=12)
    for x, y in samples:
        peak = peak_memory(sweep(x, y))
        work = f"10-fold sweep's peak memory, {len(x):,} rows"
        yield Figure(work, peak, "x and y", x.nbytes + y.nbytes, at_most=6, unit="bytes")


def live_analyses():
    analyst, moves = Analyst(), count()
    small = edits.with_model(synthetic_project(Synthetic(rows=100)), max_complexity=15)

    def move():
        analyst.analyse(Request(edits.with_cells(small, 0, {"y": next(moves) / 1000})))

    ours, theirs = best_seconds(move, one_fit(*data(100)), repeats=200)
    yield Figure("analysis after moving one of 100 points, degrees 0 to 15", ours, "one fit", theirs)
    large = edits.with_model(synthetic_project(Synthetic(rows=1_000_000)), max_complexity=DEGREE)

    def slide():
        analyst.analyse(Request(replace(large, complexity=DEGREE - next(moves) % 5)))

    ours, theirs = best_seconds(slide, lambda: Analyst().analyse(Request(large)))
    yield Figure("analysis at another degree, 1,000,000 rows", ours, "the first analysis", theirs)


def measure():
    for figures in (against_one_fit, against_scikit_learn, scaling, live_analyses):
        yield from figures()
