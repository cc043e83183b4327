"""The search and the lasso, beside scikit-learn.

The table is simulated in the shape of the Ames house sales: 2,930 rows, 33 numbers and 40 categories. To use a real
one, set FOLDLAB_TABLE to its path and FOLDLAB_TARGET to the column to predict.
"""

import os
import time

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LassoCV
from sklearn.model_selection import KFold, cross_val_score

from engine import read_table
from engine.analysis.search import search
from engine.analysis.study import study_of
from engine.data.sample import Sample, Variable
from engine.models.kernel.family import Kernel
from engine.models.remembered import forget
from engine.project import edits
from engine.project.split import sample_of
from tests.engine.projects import project_of

from .figure import Figure, best_seconds, peak_memory, seconds


def houses(rows=2930):
    random = np.random.default_rng(0)
    numbers = random.lognormal(0, 0.5, (33, rows))
    levels = [np.minimum(random.geometric(0.4, rows), 2 + at % 12) for at in range(40)]
    effects = sum(random.normal(0, 0.03, 15)[codes] for codes in levels)
    y = np.exp(12 + 0.4 * 0.7 ** np.arange(33) @ np.log(numbers) + effects + random.normal(0, 0.1, rows))
    columns = {f"n{at}": each for at, each in enumerate(numbers)}
    return project_of(y=y, **columns, **{f"c{at}": codes.astype(str) for at, codes in enumerate(levels)})


def wide_table():
    if "FOLDLAB_TABLE" not in os.environ:
        return houses()
    opened = edits.opened_table(read_table(os.environ["FOLDLAB_TABLE"]), "table")
    return edits.with_validation(
        edits.for_search(edits.with_target(opened, os.environ["FOLDLAB_TARGET"])), test_fraction=0
    )


def against_boosting():
    project = wide_table()
    sample = sample_of(project, np.arange(project.table.row_count))
    boosting = HistGradientBoostingRegressor(categorical_features=sample.categorical())
    rounds = []
    for _ in range(2):
        baseline = seconds(lambda: cross_val_score(boosting, sample.x, sample.y, cv=KFold(10, shuffle=True)))
        forget()
        start = time.perf_counter()
        boards = [(board, time.perf_counter() - start) for board in search(project)]
        last = boards[-2][0]
        readable = next(at for board, at in boards if board.readable_winner == last.readable_winner)
        winner = next(at for board, at in boards if board.winner == last.winner)
        rounds.append([baseline, boards[0][1], readable, winner, boards[-2][1], boards[-1][1]])
    baseline, *times = np.min(rounds, axis=0)
    stages = {"first entry": 0.1, "readable winner": 0.33, "most accurate": 1, "last entry": None, "nested error": 1.5}
    for (stage, target), taken in zip(stages.items(), times, strict=True):
        yield Figure(f"The search's {stage}", taken, "10 folds of default boosting", baseline, target)


def against_lasso_cv():
    random = np.random.default_rng(0)
    x = random.normal(size=(5000, 200)) + random.normal(size=(5000, 1))
    y = x[:, :20] @ random.normal(size=20) + random.normal(0, 3, 5000)
    project = edits.with_model(project_of(y=y, **{f"c{at}": each for at, each in enumerate(x.T)}), family="lasso")
    ours, theirs = best_seconds(lambda: study_of(project), lambda: LassoCV(cv=10).fit(x, y), repeats=3)
    yield Figure("Lasso: 5,000 rows, 200 inputs, 10 folds", ours, "`LassoCV`", theirs, 1.5)


def searched(project):
    forget()
    return list(search(project))


def many_columns():
    def table(columns):
        random = np.random.default_rng(0)
        x = random.normal(size=(columns, 500))
        y = np.exp(0.2 * (x[:8].sum(axis=0) + random.normal(size=500)))
        x[random.random(x.shape) < 0.05] = np.nan
        project = project_of(y=y, **{f"c{at}": each for at, each in enumerate(x)})
        return edits.with_model(project, fill_gaps=True)

    wide, narrow = best_seconds(lambda: searched(table(400)), lambda: searched(table(40)), repeats=1)
    yield Figure("The search, 500 rows by 400 columns with gaps", wide, "40 columns", narrow, 5)


def kernel_growth():
    def cost(rows):
        x = np.random.default_rng(0).normal(size=(rows, 4))
        sample = Sample(tuple(map(Variable, "abcd")), x, np.sin(x[:, 0] * x[:, 1]) + x[:, 2] + 0.1 * x[::-1, 3])

        def fit():
            forget()
            Kernel(only_learned=True).fit_path(sample)

        return seconds(fit), peak_memory(fit)

    (taken, peak), (before, peak_before) = cost(24_000), cost(6_000)
    yield Figure("One kernel fit, 24,000 rows", taken, "a quarter of the rows", before, 4.8)
    yield Figure("Its peak memory", peak, "a quarter of the rows", peak_before, 4.8, unit="bytes")


def growth():
    def cost(rows):
        random = np.random.default_rng(0)
        a, b, c = random.normal(size=(3, rows))
        project = project_of(a=a, b=b, c=c, y=np.sin(a) + b * c + random.normal(0, 0.3, rows))
        taken = seconds(lambda: searched(project))
        return taken, peak_memory(lambda: searched(project))

    costs = {rows: cost(rows) for rows in (1_000, 10_000, 100_000, 1_000_000)}
    for rows in list(costs)[1:]:
        (taken, peak), (before, peak_before) = costs[rows], costs[rows // 10]
        yield Figure(f"The search, {rows:,} rows", taken, "a tenth of the rows", before, 12)
        yield Figure(f"Its peak memory, {rows:,} rows", peak, "a tenth of the rows", peak_before, 12, unit="bytes")


def measure():
    yield from against_boosting()
    yield from many_columns()
    yield from against_lasso_cv()
    yield from kernel_growth()
    yield from growth()
