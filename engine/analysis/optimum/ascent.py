"""A global search that needs only predictions, and gives the same answer each time.

The best of the rows and of many scattered points each climb by grid searches along one input at a time, which steps
and categories do not stop. A quasi-Newton method then takes the best few to their stationary points.
"""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Floats
from ...base.problems import InputError
from ...base.progress import pulse
from ...base.seeds import Stream, generator
from ..explain.what_if import Input, varied
from .space import Space, values_of

Score = Callable[[Floats], Floats]  # of each case; higher is better

_SCATTERED, _STARTS, _POLISHED = 1_000, 16, 3
_FEWEST_POINTS, _MOST_POINTS, _POINTS_A_SWEEP, _MOST_SWEEPS = 21, 101, 600, 6
_STEP = 1e-5  # of an input's range, for a derivative
_MOST_ITERATIONS, _LENGTHS = 60, np.append(0, 2.0 ** np.arange(-14, 6))
_BISECTED, _HALVINGS = 64, 45


def candidates(space: Space, rows: Floats) -> Floats:
    """The typical case, then the rows' own settings, then scattered ones."""
    random = generator(0, Stream.EXPLANATION)
    scattered = space.at(space.case, random.random((_SCATTERED, len(space.numbers))))
    for item in space.choices:
        scattered[:, item.index] = random.choice(values_of(item), _SCATTERED)
    own = np.tile(space.case, (len(rows), 1))
    own[:, space.free] = np.where(np.isnan(rows), own, rows)[:, space.free]
    return np.vstack([space.case, own, scattered])


def highest(space: Space, score: Score, tried: Floats) -> Floats:
    """The case with the highest score. `tried` are the `candidates`."""

    def defined(x: Floats) -> Floats:
        pulse()
        return np.nan_to_num(score(x), nan=-np.inf, neginf=-np.inf)

    scores = defined(tried)
    if not np.isfinite(scores).any():
        raise InputError("The model has no prediction at these settings. Hold the inputs at other values.")
    spread = float(np.ptp(scores[np.isfinite(scores)]))
    cases = _climbed(space, defined, _starts(space, tried, scores), 1e-9 * spread)
    scores = defined(cases)
    if space.numbers and spread:
        best = np.unique(scores, return_index=True)[1][::-1][:_POLISHED]
        polished = [_polished(space, defined, case, spread) for case in cases[best]]
        cases = np.vstack([cases[best], *polished])
        scores = defined(cases)
    return np.asarray(cases[scores.argmax()])


def centred(space: Space, case: Floats) -> tuple[Floats, list[Input]]:
    """With each number in the middle of the step that it stands on. Also those that change nothing."""
    case, idle = case.copy(), []
    for item in space.numbers:
        grid = np.linspace(item.low, item.high, _MOST_POINTS)
        grid = np.insert(grid, at := grid.searchsorted(case[item.index]), case[item.index])
        values = space.predict(varied(case, item.index, grid))
        is_same = np.abs(values - values[at]) <= 1e-13 * abs(values[at])
        steps = np.cumsum(~is_same)
        own = np.flatnonzero(is_same & (steps == steps[at]))
        if is_same.all():
            case[item.index] = space.case[item.index]
            idle.append(item)
        elif len(own) > 3:
            case[item.index] = grid[own[len(own) // 2]]
    return case, idle


def nearest_root(space: Space, target: float, tried: Floats, found: Floats, tolerance: float) -> Floats:
    """Of the cases that hit the target, as `found` may, one that is near the typical case."""
    tried = np.vstack([found, tried])
    middles = tried.copy()
    middles[:, space.along] = space.case[space.along]
    sides = np.sign(space.predict(middles) - target)
    crossing = np.flatnonzero(sides * (space.predict(tried) - target) <= 0)
    crossing = crossing[np.argsort(_distances(space, tried[crossing]), kind="stable")[:_BISECTED]]
    near, far = middles[crossing], tried[crossing]
    for _ in range(_HALVINGS if len(crossing) else 0):
        pulse()
        halfway = (near + far) / 2
        is_short = (sides[crossing] * (space.predict(halfway) - target) > 0)[:, None]
        near, far = np.where(is_short, halfway, near), np.where(is_short, far, halfway)
    roots = np.vstack([found, far])
    hits = roots[np.abs(space.predict(roots) - target) <= tolerance]
    return np.asarray(hits[_distances(space, hits).argmin()]) if len(hits) else found


def _distances(space: Space, x: Floats) -> Floats:
    return np.asarray(((space.shares(x) - space.shares(space.case)) ** 2).sum(axis=1))


def _starts(space: Space, tried: Floats, scores: Floats) -> Floats:
    """The best few, and then good ones that lie far from those, so that a second peak is climbed too."""
    order = np.argsort(-scores, kind="stable")[: len(tried) // 2 + 1]
    places = np.column_stack([space.shares(tried[order]), tried[order][:, [item.index for item in space.choices]]])
    chosen, gaps = list[int](), np.full(len(order), np.inf)
    for turn in range(_STARTS):
        chosen.append(int((gaps > 0.01).argmax() if turn < _STARTS / 2 else gaps.argmax()))
        gaps = np.minimum(gaps, (np.minimum(np.abs(places - places[chosen[-1]]), 1) ** 2).sum(axis=1))
    return np.asarray(tried[order[list(dict.fromkeys(chosen))]])


def _climbed(space: Space, score: Score, cases: Floats, tolerance: float) -> Floats:
    """Each sweep shifts its grid, so that a narrow step is not missed twice."""
    scores = score(cases)
    points = min(max(_POINTS_A_SWEEP // max(len(space.numbers), 1), _FEWEST_POINTS), _MOST_POINTS)
    for sweep in range(_MOST_SWEEPS):
        before = scores.copy()
        shares = np.append(0, np.minimum((np.arange(points) + 1 - sweep * 0.618 % 1) / (points - 1), 1))
        grids = [(item.index, (1 - shares) * item.low + shares * item.high) for item in space.numbers]
        for index, grid in [*((item.index, values_of(item)) for item in space.choices), *grids]:
            x = np.repeat(cases, len(grid), axis=0)
            x[:, index] = np.tile(grid, len(cases))
            found = score(x).reshape(len(cases), len(grid))
            better = found.max(axis=1) > scores + tolerance
            cases[better, index], scores[better] = grid[found.argmax(axis=1)][better], found.max(axis=1)[better]
        if np.array_equal(scores, before):
            break
        distinct = np.unique(cases, axis=0, return_index=True)[1]
        kept = np.sort(distinct[np.argsort(-scores[distinct], kind="stable")[: max(_STARTS >> sweep, _POLISHED)]])
        cases, scores = cases[kept], scores[kept]
    return cases


def _polished(space: Space, score: Score, case: Floats, spread: float) -> Floats:
    """Projected BFGS. Each gradient and each line search is one batch of predictions."""
    shares, steps = space.shares(case), _STEP * np.eye(len(space.numbers))

    def gradient_at(shares: Floats) -> Floats:
        up, down = np.minimum(shares + steps, 1), np.maximum(shares - steps, 0)
        above, below = np.split(score(space.at(case, np.vstack([up, down]))) / spread, 2)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.nan_to_num((above - below) / (up - down).diagonal(), posinf=0, neginf=0))

    gradient, curvature = gradient_at(shares), np.eye(len(shares))
    for _ in range(_MOST_ITERATIONS):
        free = ~(((shares <= 0) & (gradient < 0)) | ((shares >= 1) & (gradient > 0)))
        direction = np.zeros(len(shares))
        direction[free] = np.linalg.lstsq(curvature[np.ix_(free, free)], gradient[free])[0]
        trials = np.clip(shares + _LENGTHS[:, None] * direction, 0, 1)
        if not (best := score(space.at(case, trials)).argmax()):
            break
        move, shares, before = trials[best] - shares, trials[best], gradient
        fall = before - (gradient := gradient_at(shares))
        if fall @ move > 1e-10 * np.linalg.norm(fall) * np.linalg.norm(move):
            bent = curvature @ move
            curvature += np.outer(fall, fall) / (fall @ move) - np.outer(bent, bent) / (move @ bent)
    return space.at(case, shares[None])
