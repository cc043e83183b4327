"""Starts for a typed formula: a global search, seeded so that it repeats."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.seeds import Stream, generator
from ...data.sample import Sample
from .descent import descend, screened
from .draws import drawn
from .form import Form
from .marquardt import Points, Rows, together
from .pursuit import pursued

_DRAWN_ROWS, _PURSUED_ROWS = 200, 1_000
_MOST_DRAWN = 9  # nonlinear parameters; with more, draws add nothing to a pursuit


class _Effort(NamedTuple):
    draws: int
    followed: int
    patience: int  # rounds without a gain


# By the number of nonlinear parameters.
_EFFORTS = [
    _Effort(*each) for each in ((1, 1, 0), (150, 5, 0), (600, 12, 1), (900, 16, 1), (1000, 20, 2), (1000, 20, 3))
]


def searched(form: Form, sample: Sample) -> tuple[Floats, Floats]:
    """The best starts as (1, starts, parameters), and the typical size of each parameter."""
    random, some = generator(0, Stream.CURVE_STARTS), some_rows(sample, _DRAWN_ROWS)
    effort = _EFFORTS[min(len(form.nonlinear), len(_EFFORTS) - 1)]
    draws = drawn(form, some, effort.draws, {}, random)
    sizes, starts = np.median(np.abs(np.nan_to_num(draws)), axis=0), []
    if found := pursued(form, some_rows(sample, _PURSUED_ROWS), random):
        values, leaves_noise = found
        if leaves_noise or len(form.nonlinear) > _MOST_DRAWN:
            return values[None, None], sizes
        starts.append(values[None, None])
    starts.append(_evolved(form, Rows.of([some], form.first), draws, effort, random).values)
    return np.hstack(starts), sizes


def _evolved(form: Form, rows: Rows, draws: Floats, effort: _Effort, random: np.random.RandomState) -> Points:
    """Follow the best draws a few steps down. Then redraw parts of the leaders, until that has stopped gaining."""

    def explored(starts: Floats) -> Points:
        return descend(form, rows, screened(form, rows, starts[None]).best(effort.followed).values, 12, 1e-2)

    found, idle = explored(draws).best(effort.followed), 0
    for _ in range(5 * effort.patience):
        sse = found.sse[0]
        leaders = np.flatnonzero(np.append(True, sse[1:] > 1.01 * sse[:-1]))[:3]  # one for each optimum
        parents = found.values[0, random.choice(leaders, len(draws) // 2)]
        parts = form.parts[random.randint(len(form.parts), size=(2, len(parents)))]
        redrawn = parts[0] | (parts[1] & (random.uniform(size=(len(parents), 1)) < 0.3))
        children = np.where(redrawn, random.permutation(draws)[: len(parents)], parents)
        # A child that only matches its parent would crowd out those that could beat it in a few steps.
        near = parents * (1 + 0.2 * random.normal(size=parents.shape))
        lucky = np.concatenate([children[: effort.followed // 2], near[: effort.followed // 4]])
        found = together([found, explored(children), descend(form, rows, lucky[None], 12, 1e-2)])
        found = found.best(3 * effort.followed)
        idle = 0 if found.sse[0, 0] < 0.999 * sse[0] else idle + 1
        if idle == effort.patience:
            break
    return found.best(3 + effort.patience * 2)


def some_rows(sample: Sample, count: int) -> Sample:
    """At random, since every tenth row could hide a wave."""
    if len(sample) <= count:
        return sample
    return sample.take(np.sort(np.random.default_rng(0).choice(len(sample), count, replace=False)))
