"""Formulas that fit as well as the chosen one, and where they part from it, which is where to measure next."""

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.seeds import Stream, generator
from .candidates import Candidate
from .expressions import inputs_of
from .subsets import basis_of
from .trees import values_of

LONGEST_RIVAL = 7.0  # nats beyond the chosen formula's length: about one more constant and its term
_AS_GOOD = 2.0  # nats of misfit, which a likelihood-ratio test at 5% cannot tell from none
_MOST_RIVALS = 3
_WIDENINGS = (0, 0.25, 0.5, 1, 2)  # of each input's range, as shares of it
_PROBES = 200
_PLAIN = 4  # times the scatter of one row: a single measurement then tells them apart


class Parting(Struct, frozen=True):
    inputs: tuple[tuple[int, float], ...]  # those that either formula reads, with their values
    chosen: float
    rival: float


def rivals_of(chosen: Candidate, others: Iterable[Candidate]) -> Iterator[tuple[Candidate, Parting]]:
    """Likeliest first. Each differs somewhere from the chosen formula, and from the rivals before it."""
    shown: list[Candidate] = []
    for each in sorted(others, key=lambda each: each.length):
        if each.length > chosen.length + LONGEST_RIVAL or len(shown) == _MOST_RIVALS:
            return
        fits_as_well = each.misfit < chosen.misfit + _AS_GOOD or each.length < chosen.length + _AS_GOOD
        if not fits_as_well or (each.misfit > chosen.misfit - _AS_GOOD and _contains(each, chosen)):
            continue
        if (place := parting(chosen, each)) and all(parting(other, each) for other in shown):
            shown.append(each)
            yield each, place


def _contains(wider: Candidate, other: Candidate) -> bool:
    """Whether other constants would make it the other formula, to first order. Then it is no second theory."""
    gap, basis = wider.residuals - wider.noise.residuals(other.fitted), basis_of(wider.jacobian)
    return bool(np.linalg.norm(gap - basis @ (gap @ basis)) < 0.05 * np.linalg.norm(gap))


def parting(chosen: Candidate, rival: Candidate) -> Parting | None:
    """The nearest place where they differ plainly. None if they agree even well beyond the rows."""
    x, noise = chosen.x, chosen.noise
    read = sorted(inputs_of(chosen.formula) | inputs_of(rival.formula))
    for widening in _WIDENINGS:
        probes = _probes(x, widening)
        own, other = values_of(chosen.formula, probes), values_of(rival.formula, probes)
        gaps = np.nan_to_num(np.abs(noise.transformed(own) - noise.transformed(other)), posinf=0)
        if gaps[at := int(gaps.argmax())] > _PLAIN * noise.scatter(chosen.residuals):
            where = tuple((index, float(f"{probes[at, index]:.12g}")) for index in read)
            return Parting(where, float(own[at]), float(other[at]))
    return None


def _probes(x: Floats, widening: float) -> Floats:
    """Round points in a box, many on its faces. An input that is never negative stays so."""
    low, high = x.min(axis=0), x.max(axis=0)
    reach = widening * (high - low)
    lowest = np.where(low >= 0, np.maximum(low - reach, low / (1 + 2 * widening)), low - reach)
    shares = np.clip(generator(0, Stream.DISCOVERY).uniform(-0.15, 1.15, (_PROBES, x.shape[1])), 0, 1)
    points = lowest + shares * (high + reach - lowest)
    points[:, high == low] = low[high == low]
    for at, column in enumerate(x.T):
        if len(levels := np.unique(column)) == 2:  # a switch has nothing between or beyond
            points[:, at] = levels[(shares[:, at] > 0.5).astype(int)]
    steps = 10.0 ** np.floor(np.log10(np.fmin(np.abs(points), high - low) / 10 + 1e-300))
    return np.where(points == 0, 0, np.round(points / steps) * steps)
