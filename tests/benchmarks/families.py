"""10-fold sweeps of the families with a fixed basis, beside one `numpy.linalg.lstsq` of their largest design."""

from functools import partial

import numpy as np

from engine.data.sample import Sample, Variable
from engine.models.fourier import Fourier
from engine.models.polynomial import Polynomial
from engine.models.recipe import Recipe
from engine.models.ridge import Ridge
from engine.models.splines import Spline
from engine.project.split import sample_of
from engine.validation.evaluate import evaluate
from engine.validation.folds import Folds

from .figure import Figure, best_seconds, peak_memory
from .search import wide_table

FAMILIES = {"ridge": Ridge(), "splines": Spline(), "Fourier terms": Fourier()}


def simulated(rows, inputs=1):
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, (inputs, rows)).T
    y = np.sin(3 * x).sum(axis=1) + random.normal(0, 0.3, rows)
    return Sample(tuple(Variable(f"x{at}") for at in range(inputs)), x, y)


def sweep(recipe, sample):
    labels = np.random.default_rng(1).permutation(len(sample)) % 10

    def swept():
        # A sample and its folds remember what they have worked out, so each turn gets new ones.
        evaluation = evaluate(recipe, Sample(sample.variables, sample.x, sample.y), Folds(labels, 10))
        evaluation.fit(evaluation.sweep.best)  # which a shortcut may have put off
        return evaluation

    return swept


def one_fit(recipe, sample):
    _, rows = recipe.prepare(sample)
    family = recipe.family
    design = family.designs(rows)[-1] if isinstance(family, Spline) else family.design(rows)
    return partial(np.linalg.lstsq, design.matrix(rows.x), rows.y)


def against_one_fit(work, recipe, sample, target):
    ours, theirs = best_seconds(sweep(recipe, sample), one_fit(recipe, sample))
    return Figure(work, ours, "one `lstsq`", theirs, target)


def measure():
    for name, family in FAMILIES.items():
        yield against_one_fit(f"10-fold sweep of {name}, 300,000 rows", Recipe(family), simulated(300_000), 2)
    yield against_one_fit(
        "The same of a polynomial in five inputs, 300,000 rows", Recipe(Polynomial()), simulated(300_000, 5), 1.4
    )
    project = wide_table()
    wide = sample_of(project, np.arange(project.table.row_count))
    for name, family in FAMILIES.items():
        recipe = Recipe(family.suited_to(wide.variables), fill_gaps=True)
        yield against_one_fit(
            f"10-fold sweep of {name}, {len(wide):,} rows, {len(wide.variables)} inputs", recipe, wide, 3
        )
    for name, family in FAMILIES.items():
        sweeps = [sweep(Recipe(family), simulated(rows)) for rows in (3_000_000, 300_000)]
        more, fewer = best_seconds(*sweeps, repeats=2)
        yield Figure(f"10-fold sweep of {name}, 3,000,000 rows", more, "a tenth of the rows", fewer, 12)
        more, fewer = map(peak_memory, sweeps)
        yield Figure("Its peak memory", more, "a tenth of the rows", fewer, 12, unit="bytes")
