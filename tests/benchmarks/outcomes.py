"""Logistic regression: sweeps against scikit-learn's quickest solver, and the analysis behind a drag."""

import warnings
from functools import partial
from itertools import count

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import KFold

from engine.analysis.analysis import Request
from engine.analysis.analyst import Analyst
from engine.data.sample import Sample, Variable
from engine.data.synthetic import Synthetic
from engine.models.additive.family import Additive
from engine.models.lasso import Lasso
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.models.ridge import Ridge
from engine.project import edits
from engine.project.project import synthetic_project
from engine.validation.evaluate import evaluate
from engine.validation.folds import Folds
from engine.validation.shuffled import shuffled_folds

from .figure import Figure, best_seconds

SOLVERS = ("lbfgs", "newton-cholesky", "newton-cg")


def yes_no(rows, inputs=1):
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (rows, inputs))
    y = random.random(rows) < 1 / (1 + np.exp(-2 * np.sin(3 * x[:, 0]) - x[:, 1:4].sum(axis=1)))
    return Sample(tuple(Variable(f"x{at}") for at in range(inputs)), x, 1.0 * y)


def sweep(family, sample):
    return partial(evaluate, Recipe(family, loss="binomial"), sample, shuffled_folds(len(sample), 10, 0))


def their_sweep(sample, solver):
    """It is given orthogonal columns, and is spared the constant model and the fit to all rows."""
    columns = np.polynomial.legendre.legvander(sample.x[:, 0], 5)
    for fitting, held in KFold(10, shuffle=True, random_state=0).split(columns):
        for degree in range(1, 6):
            own = columns[:, 1 : degree + 1]
            LogisticRegression(C=np.inf, solver=solver).fit(own[fitting], sample.y[fitting]).predict_proba(own[held])


def against_scikit_learn():
    sample = yes_no(100_000)
    ours, *theirs = best_seconds(
        sweep(Polynomial(5), sample), *(partial(their_sweep, sample, solver) for solver in SOLVERS), repeats=2
    )
    baseline = f"scikit-learn's quickest solver, {SOLVERS[np.argmin(theirs)]}"
    yield Figure("logistic sweep, degrees 0 to 5, 10 folds, 100,000 rows", ours, baseline, min(theirs), at_least=2)
    sample = yes_no(2_000, 30)
    path = LogisticRegressionCV(Cs=41, cv=10, l1_ratios=[1], solver="liblinear", scoring="neg_log_loss")
    ours, theirs = best_seconds(sweep(Lasso(), sample), partial(path.fit, sample.x, sample.y), repeats=2)
    yield Figure("logistic lasso, 41 penalties, 10 folds, 2,000 × 30", ours, "`LogisticRegressionCV`", theirs)


def against_least_squares():
    """The shapes that are hardest on it."""
    levels = yes_no(5_000, 2)
    levels.x[:, 1] = np.random.default_rng(0).zipf(1.3, 5_000) % 200
    levels = replace(levels, variables=(Variable("x"), Variable("kind", "category", tuple(map(str, range(200))))))
    cases = {
        "line with 200 levels, some with no yes, 5,000 rows": (Polynomial(1), levels, 10),
        "ridge, 100 × 5,000": (Ridge(1), yes_no(100, 5_000), 10),
        "additive model, 2,000 × 30": (Additive(), yes_no(2_000, 30), 10),
        "sweep to degree 5 by leave-one-out, 1,000 rows": (Polynomial(5), yes_no(1_000), None),
    }
    for name, (family, sample, parts) in cases.items():
        folds = shuffled_folds(len(sample), parts, 0) if parts else Folds.leave_one_out(len(sample))
        works = (partial(evaluate, Recipe(family, loss=loss), sample, folds) for loss in ("binomial", "squared"))
        ours, plain = best_seconds(*works, repeats=1)
        yield Figure(f"logistic {name}", ours, "by least squares", plain)


def dragging():
    sample, analyst, moves = yes_no(100), Analyst(), count()
    project = synthetic_project(Synthetic(rows=100))
    table = project.table
    for name, values in (("x", sample.x[:, 0]), ("y", sample.y)):
        table = table.with_column(replace(table.column(name), values=values))
    project = replace(project, table=table, outcome="yes-no")

    def move():
        analyst.analyse(Request(edits.with_cells(project, 0, {"x": next(moves) / 1000})))

    (ours,) = best_seconds(move, repeats=100)
    yield Figure("analysis after moving one of 100 yes-no points", ours, "a frame at 60 Hz", 1 / 60, at_most=0.5)


def measure():
    with warnings.catch_warnings(action="ignore"):
        yield from against_scikit_learn()
    yield from against_least_squares()
    yield from dragging()
