"""Growing an additive model in stages: the mean, lines and levels, curves, products of two inputs, and smooth surfaces.

Each stage looks in the residuals for the terms worth adding, extends one Gram matrix, and learns every penalty again.
"""

from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.progress import pulse
from ...linalg.evidence import Moments, Shrunken, gain, shrink
from ..encoding import Line, largest, learn_levels, learn_lines, varying_numbers
from .terms import Columns, Term, columns_on, learn_waves, products

MOST_NUMBERS = 300
MOST_LEVELS = 1_000
_MOST_CURVES = 12
_PAIRED_INPUTS = 6  # every pair of the strongest inputs gets a product
_HIDDEN_PAIRS = 4  # and so do this many other pairs, where the residuals show them beyond doubt
_PAIRED_LEVELS = 8
_MOST_SURFACES = 8
_NO_EFFECT = 9  # a χ² on one degree of freedom
_CHOOSING_ROWS = 20_000  # terms are chosen on this many rows, then fitted to all
CELLS_IN_A_BATCH = 1_000_000


@dataclass(frozen=True, eq=False)
class Stage:
    """y = centre + scale · (columns - means) · coefficients."""

    terms: tuple[Term, ...]
    strengths: Floats  # the variance of each term's part of the prediction, as a share of y's
    means: Floats
    fit: Shrunken
    centre: float
    scale: float
    floor: float  # 0 where y is never negative
    fitted: Floats | None = None  # its predictions of the rows that it was fitted to, unless they are very many

    def columns(self, x: Floats) -> Floats:
        columns_of = columns_on(x)
        stacked = np.vstack([np.empty((0, len(x))), *(term.columns(columns_of) for term in self.terms)])
        return np.subtract(stacked, self.means[:, None], out=stacked)

    def combine(self, columns: Floats) -> Floats:
        """From its own columns, or from those of a later stage, which start with them."""
        return self.unscaled(self.fit.coefficients @ columns[: len(self.means)])

    def unscaled(self, standardised: Floats) -> Floats:
        return np.maximum(self.centre + self.scale * standardised, self.floor)


def grow(x: Floats, y: Floats, weights: Floats | None, categories: list[int]) -> list[Stage]:
    """`x` is (rows, inputs) with no gaps, and `categories` says which inputs hold the numbers of levels."""
    weights = np.ones(len(y)) if weights is None else weights
    if (some := choosing_rows(len(y))) is None:
        return Growth(x, y, weights).stages(categories)
    growth = Growth(np.asfortranarray(x[some]), y[some], weights[some])
    return growth.refitted(growth.stages(categories), x, y, weights / weights.mean())


def choosing_rows(rows: int) -> Ints | None:
    """None for all of them."""
    return np.sort(np.random.RandomState(0).permutation(rows)[:_CHOOSING_ROWS]) if rows > _CHOOSING_ROWS else None


class Growth:
    def __init__(self, x: Floats, y: Floats, weights: Floats) -> None:
        self.x, self.columns_of, self.weights = x, columns_on(x), weights / weights.mean()
        self.roots, self.centre = np.sqrt(self.weights), float(np.average(y, weights=weights))
        self.scale = float(np.sqrt(np.mean(self.weights * (y - self.centre) ** 2))) or 1.0
        self.target: Floats = self.roots * (y - self.centre) / self.scale
        self.residuals = self.target
        self.terms: list[Term] = []
        self.blocks: list[Floats] = []  # each stage's columns, centred and weighted
        self.groups, self.gram = np.zeros(0, int), np.zeros((0, 0))
        nothing: Floats = np.zeros(0)
        self.means = self.cross = self.variances = nothing
        self.noise, self.least_noise, self.floor = 0.1, 1e-12, 0.0 if y.min() >= 0 else -np.inf

    def stages(self, categories: list[int]) -> list[Stage]:
        varying = varying_numbers(self.x, self.target / self.roots, self.weights, categories, MOST_NUMBERS)
        lines = [learn_lines(self.x, index) for index in varying]
        levels = learn_levels(self.x, categories, MOST_LEVELS)
        terms = [Term("line", (both[-1].input,), (both[-1],)) for both in lines]
        terms += [Term("unlogged", (both[0].input,), (both[0],)) for both in lines if len(both) == 2]
        terms += [Term("levels", (category.input,), (category,)) for category in levels]
        first = np.array([0.06 if term.kind == "unlogged" else 0.3 for term in terms]) / np.sqrt(len(terms) or 1)
        stages = [self._add([], 0.0), self._add(terms, first, rounds=3)]

        numbers = {both[-1].input: both[-1] for both in lines}
        along = np.array([self.columns_of(line) for line in numbers.values()]).reshape(len(numbers), len(self.x))
        stages.append(self._add(self._curves(list(numbers.values()), along, stages[1]), 0.1 * self.noise))

        plain: dict[int, Columns] = dict(numbers)
        plain |= {each.input: each.standardised() for each in levels if len(each.levels) <= _PAIRED_LEVELS}
        pairs = self._pairs(plain, list(numbers), along, stages[2])
        stages.append(self._add([Term("product", (a, b), (plain[a], plain[b])) for a, b in pairs], 0.015 * self.noise))
        stages.append(self._add(self._surfaces(pairs, plain), 0.015 * self.noise))

        self.terms = self._followed(stages[1])
        return [replace(stage, terms=tuple(self.terms[: len(stage.terms)])) for stage in stages]

    def _followed(self, lines: Stage) -> list[Term]:
        """The terms, with no bound on the lines and curves of the numbers that dominate y.

        Such a number explains more than the noise does, beyond what the others could. A far value of any other is more
        often a slip than a trend. Beside its logarithm, a number itself is followed only if the logarithm adds nothing.
        """
        followed = list(self.terms)
        for index in np.flatnonzero(self._input_strengths(lines) > lines.fit.noise / 2).tolist():
            own = {term.kind: at for at, term in enumerate(self.terms) if term.inputs == (index,)}
            straight = [own[kind] for kind in ("line", "unlogged") if kind in own]  # each is the column of its number
            if straight and _wald(lines.fit, straight) > len(self.x):
                for kind, at in own.items():
                    if kind != "unlogged" or _wald(lines.fit, [own["line"]]) < _NO_EFFECT:
                        followed[at] = followed[at].unbounded()
        return followed

    def _curves(self, lines: list[Line], along: Floats, before: Stage) -> list[Term]:
        waves = 16 if len(lines) < 4 else 8
        if len(lines) > _MOST_CURVES:
            bends = self._centred(np.minimum(along**2, 9))
            bent = (bends @ self.residuals) ** 2 / (np.einsum("ij,ij->i", bends, bends) + 1e-9) / self.noise
            promise = bent + 20 * self._input_strengths(before)[[line.input for line in lines]] / self.noise
            lines = [lines[position] for position in np.sort(largest(promise, _MOST_CURVES))]
        curves = (learn_waves(self.columns_of(line)[0], line, waves, beside_line=True) for line in lines)
        return [Term("curve", (curve.line.input,), (curve,)) for curve in curves if curve]

    def _pairs(
        self, pairable: dict[int, Columns], numbers: list[int], along: Floats, before: Stage
    ) -> list[tuple[int, int]]:
        inputs = np.array(list(pairable), int)
        strongest = inputs[largest(self._input_strengths(before)[inputs], _PAIRED_INPUTS)]
        pairs = list(combinations(sorted(strongest.tolist()), 2))
        # Each product's covariance with the residuals, over its standard error. Chance reaches about √(2 log pairs).
        missed = along * (self.roots * self.residuals)
        scores = np.triu(np.abs(missed @ along.T) / np.sqrt(missed**2 @ (along**2).T + 1e-300), 1).ravel()
        for position in largest(scores, len(pairs) + _HIDDEN_PAIRS):
            pair = numbers[position // len(numbers)], numbers[position % len(numbers)]
            is_clear = scores[position] > 1 + np.sqrt(4 * np.log(len(numbers)))
            if (
                is_clear
                and pair not in pairs
                and len(pairs) < _PAIRED_INPUTS * (_PAIRED_INPUTS - 1) / 2 + _HIDDEN_PAIRS
            ):
                pairs.append(pair)
        return pairs

    def _surfaces(self, pairs: list[tuple[int, int]], plain: dict[int, Columns]) -> list[Term]:
        smooth = {index: plain[index] for pair in pairs for index in pair}
        for index, factor in smooth.items():
            if isinstance(factor, Line):
                smooth[index] = learn_waves(self.columns_of(factor)[0], factor, 3, beside_line=False) or factor
        columns = {index: self.columns_of(factor) for index, factor in smooth.items()}
        pairs = [(a, b) for a, b in pairs if smooth[a] is not plain[a] or smooth[b] is not plain[b]]
        gains = [gain(self._centred(products([columns[a], columns[b]])), self.residuals, self.noise) for a, b in pairs]
        chosen = (pairs[position] for position in np.sort(largest(np.array(gains), _MOST_SURFACES)))
        return [Term("surface", (a, b), (smooth[a], smooth[b])) for a, b in chosen]

    def _add(self, terms: list[Term], first_variances: Floats | float, rounds: int = 2) -> Stage:
        pulse()
        columns = [term.columns(self.columns_of) for term in terms]
        block = np.vstack([np.empty((0, len(self.x))), *columns])
        means = block @ self.weights / len(self.x)
        block -= means[:, None]
        block *= self.roots
        beside = np.vstack([np.empty((0, len(block))), *(earlier @ block.T for earlier in self.blocks)])
        self.gram = np.block([[self.gram, beside], [beside.T, block @ block.T]])
        self.cross, self.means = np.append(self.cross, block @ self.target), np.append(self.means, means)
        self.blocks.append(block)
        self._enlist(terms, columns)

        moments = Moments(self.gram, self.cross, float(self.target @ self.target), len(self.x))
        variances = np.append(self.variances, np.broadcast_to(first_variances, len(terms)))
        stage = self._solved(moments, self.means, self.centre, variances, self.noise, rounds if terms else 0)
        self.variances, self.noise = stage.fit.variances, stage.fit.noise
        parts = np.split(stage.fit.coefficients, np.cumsum([len(each) for each in self.blocks[:-1]], dtype=int))
        fitted = sum(part @ each for part, each in zip(parts, self.blocks, strict=True))
        self.residuals = self.target - fitted
        return replace(stage, fitted=stage.unscaled(fitted / self.roots))

    def _enlist(self, terms: list[Term], columns: list[Floats]) -> None:
        widths = np.array([len(each) for each in columns], int)
        self.groups = np.append(self.groups, np.repeat(len(self.terms) + np.arange(len(terms)), widths))
        self.terms = self.terms + terms

    def _solved(
        self, moments: Moments, means: Floats, centre: float, variances: Floats, noise: float, rounds: int
    ) -> Stage:
        terms, groups = self.terms[: len(variances)], self.groups[: len(means)]
        kinds = np.unique([term.kind for term in terms], return_inverse=True)[1]
        fit = shrink(moments, groups, kinds, variances, noise, rounds, self.least_noise)
        spans = [slice(*ends) for ends in pairwise(np.searchsorted(groups, np.arange(len(terms) + 1)).tolist())]
        parts = [fit.coefficients[own] @ moments.gram[own, own] @ fit.coefficients[own] for own in spans]
        strengths = np.array(parts) / moments.rows
        return Stage(tuple(terms), strengths, means, fit, centre, self.scale, self.floor)

    def refitted(self, stages: list[Stage], x: Floats, y: Floats, weights: Floats) -> list[Stage]:
        """The same terms on more rows, which are read once, a batch at a time."""
        self.floor = self.floor if y.min() >= 0 else -np.inf
        centre, width = float(np.average(y, weights=weights)), len(self.means)
        sums, step = np.zeros((width + 2, width + 2)), CELLS_IN_A_BATCH // (width + 2)
        for start in range(0, len(y), step):
            pulse()
            rows = slice(start, start + step)
            batch = np.vstack([stages[-1].columns(x[rows]), (y[rows] - centre) / self.scale, np.ones(len(y[rows]))])
            batch *= np.sqrt(weights[rows])
            sums += batch @ batch.T
        moved = sums[-1] / len(y)
        sums -= len(y) * np.outer(moved, moved)
        refits = []
        for stage in stages:
            own = slice(len(stage.means))
            moments = Moments(sums[own, own], sums[own, -2], sums[-2, -2], len(y))
            means = stage.means + moved[own]
            refits.append(self._solved(moments, means, centre, stage.fit.variances, stage.fit.noise, rounds=2))
        return refits

    def _centred(self, columns: Floats) -> Floats:
        return np.asarray((columns - (columns @ self.weights)[:, None] / len(self.x)) * self.roots)

    def _input_strengths(self, stage: Stage) -> Floats:
        """Of a stage that has no interactions."""
        owners = np.array([term.inputs[0] for term in stage.terms], int)
        return np.asarray(np.bincount(owners, stage.strengths, self.x.shape[1]), float)


def _wald(fit: Shrunken, columns: list[int]) -> float:
    """Wald's χ² for these coefficients being zero."""
    slopes, root = fit.coefficients[columns], fit.root[:, columns]
    return float(slopes @ np.linalg.solve(root.T @ root, slopes) / fit.noise)
