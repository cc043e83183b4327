"""Stochastic gradient boosting of oblivious trees, by least squares.

An oblivious tree asks the same question of every node at one depth, so a row's leaf is a few bits and one histogram
scores every cut of a level. Each tree picks its cuts on some of the rows and inputs, with a little noise in their
scores, and then takes its leaves' values from all the rows: Σwr / (Σw + λ), times the learning rate.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.progress import pulse

_LEARNING_RATE, _LEAF_PENALTY = 0.12, 2.0
_SHARE_OF_ROWS, _MOST_CUTTING_ROWS = 0.6, 1_500
_OFFERED = 6  # inputs, at each depth
_SCORE_NOISE = 0.5  # the SD of the logarithm of a factor on each input's gains
_FEW_ROWS = 300
_BINS, _FINE = 32, 8  # a tree's bins are runs of so many ranks, from a start of its own
_TOP_RANK = (_BINS - 1) * _FINE - 1
_LEVEL_PRIOR = 5  # rows
_NEARLY_HALF = 0.4987  # a round number never lies on an edge, where rounding would decide its side


@dataclass(frozen=True, eq=False)
class Ranks:
    """An input's values as ranks from 0 to 247. Levels are ordered by their shrunken mean of y."""

    input: int
    effects: Floats | None  # of each level, and last of any other
    edges: Floats

    def of(self, x: Floats) -> Ints:
        places = self.edges.searchsorted(_ordered(x[:, self.input], self.effects))
        return np.asarray(places * _TOP_RANK // len(self.edges))


def _ordered(values: Floats, effects: Floats | None) -> Floats:
    if effects is None:
        return values
    return effects.take(np.where((values >= 0) & (values < len(effects)), values, -1).astype(int))


def _learn_ranks(x: Floats, index: int, is_category: bool, y: Floats, weights: Floats) -> Ranks | None:
    values, effects = x[:, index], None
    if is_category:
        codes = values.astype(int)
        effects = np.append(np.bincount(codes, weights * y) / (np.bincount(codes, weights) + _LEVEL_PRIOR), 0).round(9)
    ordered = np.sort(_ordered(values, effects))
    below = np.flatnonzero(np.diff(ordered))
    if len(below) > _TOP_RANK:
        below = np.unique(below[below.searchsorted(np.linspace(below[0], below[-1], _TOP_RANK + 2)[1:-1])])
    edges = ordered[below] + _NEARLY_HALF * (ordered[below + 1] - ordered[below])
    return Ranks(index, effects, edges) if len(edges) else None


@dataclass(frozen=True, eq=False)
class Grove:
    inputs: list[Ranks]
    asked: Ints  # (trees, depth): places in `inputs`
    cuts: Ints  # (trees, depth): the lowest rank that answers yes
    leaves: Floats  # (trees, 2^depth), in y's units
    centre: float
    floor: float  # 0 where y is never negative

    def predict(self, x: Floats, counts: list[int]) -> Floats:
        """(counts, rows): the predictions of so many trees."""
        ranks = np.array([each.of(x) for each in self.inputs], np.uint8).reshape(len(self.inputs), len(x))
        leaves = np.zeros((len(self.leaves), len(x)), np.uint8)
        for asked, cuts in zip(self.asked.T, self.cuts.T, strict=True):
            leaves = 2 * leaves + (ranks[asked] >= cuts[:, None])
        steps = np.take_along_axis(self.leaves, leaves, axis=1)
        return np.maximum([self.centre + steps[:count].sum(axis=0) for count in counts], self.floor)


def boost(
    x: Floats,
    y: Floats,
    weights: Floats | None,
    categories: list[int],
    trees: int,
    derivatives: Callable[[Floats], tuple[Floats, Floats]] | None = None,
) -> Grove:
    """`x` is (rows, inputs) with no gaps, and `categories` says which inputs hold the numbers of levels.

    For a loss other than squares, `derivatives` gives each row's wr and w from the sum of the trees so far.
    """
    weights = np.ones(len(y)) if weights is None else weights / weights.mean()
    centre, random = float(weights @ y) / len(y), np.random.RandomState(0)
    scale = float(np.abs(y - centre).max()) or 1.0
    residuals = (y - centre) / scale
    learned = (_learn_ranks(x, index, index in categories, residuals, weights) for index in range(x.shape[1]))
    inputs = [each for each in learned if each]
    depth = 0 if not inputs else 4 if len(y) < _FEW_ROWS else 6
    ranks = np.array([each.of(x) for each in inputs], np.uint8).reshape(len(inputs), len(y))
    asked, cuts = np.zeros((2, trees, depth), int)
    values, uses, added = np.zeros((trees, 2**depth)), np.ones(len(inputs)), np.zeros(len(y))
    cutting, offered = min(int(np.ceil(_SHARE_OF_ROWS * len(y))), _MOST_CUTTING_ROWS), -(-2 * len(inputs) // 3)
    for tree in range(trees):
        pulse()
        rows, start, leaves = random.permutation(len(y))[:cutting], random.randint(_FINE), np.zeros(len(y), int)
        of_rows = derivatives(added) if derivatives else (weights * (residuals - added), weights)
        pulls, masses = (np.tile(each[rows], min(offered, _OFFERED)) for each in of_rows)
        for level in range(depth):
            # Of many inputs, those that have been of use are offered more often.
            waits = random.exponential(size=len(inputs)) / (np.sqrt(uses) if offered > _OFFERED else 1)
            some = np.argsort(waits)[: min(offered, _OFFERED)]
            bins = (ranks[some].take(rows, axis=1) + np.uint8(start)) // _FINE
            gains = _gains(bins, leaves[rows], 2**level, pulls, masses)
            place, last = divmod(int((gains * random.lognormal(0, _SCORE_NOISE, (len(some), 1))).argmax()), _BINS - 1)
            asked[tree, level], cuts[tree, level] = some[place], (last + 1) * _FINE - start
            uses[some[place]] += 1
            leaves = 2 * leaves + (ranks[some[place]] >= cuts[tree, level])
        sums, totals = (np.bincount(leaves, each, 2**depth) for each in of_rows)
        values[tree] = _LEARNING_RATE * sums / (totals + _LEAF_PENALTY)
        added += values[tree, leaves]
    return Grove(
        inputs, asked, cuts, values if derivatives else scale * values, centre, 0.0 if y.min() >= 0 else -np.inf
    )


def _gains(bins: Ints, leaves: Ints, leaf_count: int, pulls: Floats, masses: Floats) -> Floats:
    """(inputs, bins - 1): the fall in penalised squared error from cutting every leaf after each bin."""
    shape = leaf_count, len(bins), _BINS
    slots = (leaves * (len(bins) * _BINS) + np.arange(len(bins))[:, None] * _BINS + bins).ravel()
    sums, totals = (np.bincount(slots, each, leaf_count * len(bins) * _BINS).reshape(shape) for each in (pulls, masses))
    sums, totals = sums.cumsum(axis=2), totals.cumsum(axis=2)
    left = sums**2 / (totals + _LEAF_PENALTY)
    right = (sums[..., -1:] - sums) ** 2 / (totals[..., -1:] - totals + _LEAF_PENALTY)
    explained = (left + right).sum(axis=0)
    return np.asarray(explained[:, :-1] - explained[:, -1:])
