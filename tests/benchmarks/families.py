"""Sweeps of the families with a fixed basis: beside one `lstsq` of their largest design, or a plainer sweep."""

from functools import partial

import numpy as np
from msgspec.structs import replace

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


def shops(rows, levels, missing=0.0):
    """A skewed number, and a category whose commonest level has five times the rows of its rarest."""
    random = np.random.default_rng(0)
    x, sizes = random.lognormal(0, 0.5, rows), 1 / (np.arange(levels) + levels / 4)
    codes = random.choice(levels, rows, p=sizes / sizes.sum())
    y = x + random.normal(size=levels)[codes] + random.normal(size=rows)
    x[random.random(rows) < missing] = np.nan
    variables = Variable("x"), Variable("shop", "category", tuple(map(str, range(levels))))
    return Sample(variables, np.array([x, codes]).T, y)


def sweep(recipe, sample, count=10):
    labels = np.random.default_rng(1).permutation(len(sample)) % count

    def swept():
        # A sample and its folds remember what they have worked out, so each turn gets new ones.
        evaluation = evaluate(recipe, replace(sample), Folds(labels, count))
        evaluation.fit(evaluation.sweep.best)  # which a shortcut may have put off
        return evaluation

    return swept


def one_fit(recipe, sample):
    _, rows = recipe.prepare(sample)
    family = recipe.family
    design = family.designs(rows)[-1] if isinstance(family, Spline) else family.design(rows)
    return partial(np.linalg.lstsq, design.matrix(rows.x), rows.y)


def against_one_fit(work, recipe, sample, target, repeats=5):
    ours, theirs = best_seconds(sweep(recipe, sample), one_fit(recipe, sample), repeats=repeats)
    return Figure(work, ours, "one `lstsq`", theirs, target)


def long_and_wide():
    for name, family in FAMILIES.items():
        yield against_one_fit(f"10-fold sweep of {name}, 300,000 rows", Recipe(family), simulated(300_000), 2)
    yield against_one_fit(
        "The same of a polynomial in five inputs, 300,000 rows", Recipe(Polynomial()), simulated(300_000, 5), 1.4
    )
    project = wide_table()
    wide = sample_of(project, np.arange(project.table.row_count))
    for name, family in FAMILIES.items():
        recipe = Recipe(Ridge(1) if name == "ridge" else family, fill_gaps=True)  # the default for so many inputs
        yield against_one_fit(
            f"10-fold sweep of {name}, {len(wide):,} rows, {len(wide.variables)} inputs", recipe, wide, 3
        )
    work = f"10-fold sweep of a polynomial, {len(wide):,} rows, {len(wide.variables)} inputs"
    yield against_one_fit(work, Recipe(fill_gaps=True), wide, 3, repeats=3)


def many_levels():
    many, few = best_seconds(*(sweep(Recipe(Polynomial(1)), shops(5_000, levels)) for levels in (1_000, 100)))
    yield Figure("A line with a category of 1,000 levels, 5,000 rows", many, "100 levels", few, 10)
    outcomes = (replace(own, y=1.0 * (own.y > 1)) for own in (shops(5_000, 1_000), shops(5_000, 100)))
    many, few = best_seconds(*(sweep(Recipe(Polynomial(1), loss="binomial"), own) for own in outcomes), repeats=2)
    yield Figure("The same for a yes or no", many, "100 levels", few, 10)
    recipe = Recipe(by="shop", grouping="separate")
    many, few = best_seconds(*(sweep(recipe, shops(50 * groups, groups)) for groups in (200, 20)), repeats=2)
    yield Figure("A polynomial for each of 200 groups, 10,000 rows", many, "20 groups and 1,000 rows", few, 12)
    recipe = Recipe(Polynomial(interactions=True), fill_gaps=True)
    yield against_one_fit("Interactions with 60 levels and gaps, 20,000 rows", recipe, shops(20_000, 60, 0.1), 3, 2)


def weighted():
    """The weights are 1 / x², over four orders of magnitude."""
    for name, family in {"a polynomial": Polynomial(), **FAMILIES}.items():
        for method, rows, count in (("10-fold", 100_000, 10), ("Leave-one-out", 2_000, 2_000)):
            plain = simulated(rows)
            samples = replace(plain, weights=(plain.x[:, 0] + 1.02) ** -2), plain
            ours, theirs = best_seconds(*(sweep(Recipe(family), sample, count) for sample in samples))
            yield Figure(f"{method} sweep of {name} with weights, {rows:,} rows", ours, "unweighted", theirs, 3)


def robust():
    """Huber's loss, on noise with heavy tails."""

    def figure(name, recipe, sample):
        sample = replace(sample, y=sample.y + 0.3 * np.random.default_rng(2).standard_t(3, len(sample)))
        ours, theirs = best_seconds(sweep(replace(recipe, loss="huber"), sample), sweep(recipe, sample), repeats=3)
        return Figure(f"Robust 10-fold sweep of {name}, {len(sample):,} rows", ours, "not robust", theirs, 10)

    for rows in (100, 2_000):
        for name, family in {"a polynomial": Polynomial(), **FAMILIES}.items():
            yield figure(name, Recipe(family), simulated(rows))
    yield figure("a polynomial", Recipe(), simulated(100_000))
    skewed = simulated(100_000)
    skewed = replace(skewed, x=np.random.default_rng(3).lognormal(0, 0.5, skewed.x.shape))
    yield figure("a polynomial in log-normal x", Recipe(), replace(skewed, y=skewed.y + np.sin(skewed.x[:, 0])))
    for form in ("separate", "shifted"):
        yield figure(f"a polynomial by 3 groups, {form}", Recipe(by="shop", grouping=form), shops(400, 3))


def scaling():
    for name, family in FAMILIES.items():
        sweeps = [sweep(Recipe(family), simulated(rows)) for rows in (3_000_000, 300_000)]
        more, fewer = best_seconds(*sweeps, repeats=2)
        yield Figure(f"10-fold sweep of {name}, 3,000,000 rows", more, "a tenth of the rows", fewer, 12)
        more, fewer = map(peak_memory, sweeps)
        yield Figure("Its peak memory", more, "a tenth of the rows", fewer, 12, unit="bytes")


def measure():
    for figures in (long_and_wide, many_levels, weighted, robust, scaling):
        yield from figures()
