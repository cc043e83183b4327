"""From a search to its answer: the best formula of each size, the one to choose, and its rivals."""

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats
from ...base.seeds import Stream, generator
from ...data.sample import Sample
from .candidates import NUMERICAL_FAILURES, Candidate, Fitter
from .digits import rounded
from .expressions import Sum, inputs_of, outline
from .readable import readable
from .rivals import LONGEST_RIVAL, Parting, rivals_of
from .search import Search
from .trees import size_of, tree_of, values_of

SEARCHED_ROWS = 300
_JUDGED_ROWS = 2_000  # on more than these, every flaw in a short formula would seem worth another term
_LONGER = 3  # formulas kept beyond the chosen one
_EVIDENCE = 5.5  # nats of likelihood that any law must gain over a constant


class Found(Struct, frozen=True):
    formula: Sum  # readable, and rounded
    size: int
    noise: str
    typical_error: float  # on the rows that it was fitted to, in y's units


class Rival(Struct, frozen=True):
    found: Found
    parting: Parting


class Findings(Struct, frozen=True):
    front: tuple[Found, ...]  # by size; each fits better than all before it. The first is a constant
    chosen: int
    rivals: tuple[Rival, ...]
    steps: int  # that the search had taken. One that is stopped after as many finds the same
    searched_rows: int

    @property
    def has_law(self) -> bool:
        return self.chosen > 0


class Discovery:
    """A search of these rows, which are numbers without gaps. It can be asked for its findings at any step."""

    def __init__(self, sample: Sample, functions: Collection[str], effort: float = 1, seed: int = 0) -> None:
        order = generator(seed, Stream.DISCOVERY).permutation(len(sample))
        searched, judged = (
            sample if len(sample) <= most else sample.take(np.sort(order[:most]))
            for most in (SEARCHED_ROWS, _JUDGED_ROWS)
        )
        with np.errstate(all="ignore"):
            self._search = Search(searched, functions, effort)
            self._judge = self._search.fitter if judged is searched else Fitter(judged)
            self._whole = self._judge if sample is judged else Fitter(sample)
        self._polished: dict[Candidate, Candidate | None] = {}
        self._steps = 0

    def steps(self) -> Iterator[float]:
        """Runs it, and yields the share that is done after each formula tried. That share falls after a gain."""
        steps = self._search.run()
        while True:
            with np.errstate(all="ignore"):
                if next(steps, StopIteration) is StopIteration:
                    return
            self._steps += 1
            yield self._search.share_done

    def findings(self) -> Findings:
        with np.errstate(all="ignore"):
            constant = self._polish(self._search.constant) or self._search.constant
            shortlist = {outline(each.formula): each for each in filter(None, map(self._polish, self._shortlist()))}
            laws = [each for each in shortlist.values() if _is_a_law(each, constant) and _size(each) > 1]
            chosen = min(laws, key=lambda each: each.length, default=constant)
            front = _front(constant, chosen, shortlist.values())
            rivals = tuple(Rival(self._found(each), place) for each, place in rivals_of(chosen, laws))
            found = tuple(map(self._found, front))
        return Findings(found, front.index(chosen), rivals, self._steps, len(self._search.fitter.sample))

    def _shortlist(self) -> list[Candidate]:
        """The shortest descriptions, and those that fit better than any that costs less."""
        candidates = [each for each in self._search.candidates.values() if each is not self._search.constant]
        best, record, front = self._search.best, math.inf, []
        for each in sorted(candidates, key=lambda each: (round(each.cost), each.misfit)):
            if each.misfit < record - 0.3 and each.cost < best.cost + 25:
                front.append(each)
                record = each.misfit
        leaders = sorted(candidates, key=lambda each: each.length)[:14]
        return [*front, *(each for each in reversed(leaders) if each.length < best.length + LONGEST_RIVAL)]

    def _polish(self, candidate: Candidate) -> Candidate | None:
        """Written readably, and fitted to the rows that judge. It keeps the cost of its cheapest spelling."""
        if candidate not in self._polished:
            self._polished[candidate] = None
            with suppress(*NUMERICAL_FAILURES):
                if fitted := _refitted(self._judge, readable(candidate.formula, candidate.x), candidate):
                    self._polished[candidate] = replace(fitted, cost=self._judge.cost(candidate.formula))
        return self._polished[candidate]

    def _found(self, candidate: Candidate) -> Found:
        sample = self._whole.sample
        if not inputs_of(candidate.formula):  # whatever the noise, the constant to report is the mean
            candidate = self._whole.mean()
        elif self._whole is not self._judge:
            candidate = _refitted(self._whole, candidate.formula, candidate) or candidate
        formula = rounded(candidate)
        error = math.sqrt(sample.mean((sample.y - values_of(formula, sample.x)) ** 2))
        return Found(formula, _size(candidate), candidate.noise.name, error)


def _refitted(fitter: Fitter, formula: Sum, like: Candidate) -> Candidate | None:
    noise = next((own for own in fitter.noises if own.name == like.noise.name), fitter.noises[0])
    fitted = fitter.fit(formula, noise, 15, values_of(formula, fitter.sample.x))
    return fitted and fitter.settled(fitted)


def _size(candidate: Candidate) -> int:
    return size_of(tree_of(candidate.formula))


def _is_a_law(candidate: Candidate, constant: Candidate) -> bool:
    """It must pay for itself without the one row that helps it most, since a formula can bend to a stray row."""

    def misfits_without_each(residuals: Floats) -> Floats:
        squares = residuals**2 + 1e-300
        return np.asarray(len(squares) / 2 * np.log(np.maximum(1 - squares / squares.sum(), 1e-12)))

    changes = misfits_without_each(constant.residuals) - misfits_without_each(candidate.residuals)
    gain = constant.misfit - candidate.misfit + float(changes.min())
    of_zero = constant.noise.misfit_at(np.zeros(len(constant.x)))  # noise about zero needs not even a constant
    price = candidate.cost - min(constant.cost, of_zero - constant.misfit)
    return gain > max(price - 0.5, _EVIDENCE) and candidate.length < constant.length


def _front(constant: Candidate, chosen: Candidate, others: Iterable[Candidate]) -> list[Candidate]:
    front = [constant]
    for each in sorted({chosen, *others} - {constant}, key=lambda each: (_size(each), each.misfit, each.cost)):
        is_gain = _size(each) > _size(front[-1]) and each.misfit < front[-1].misfit - 0.3
        if each is chosen or (is_gain and _size(each) != _size(chosen)):
            front.append(each)
    return front[: front.index(chosen) + 1 + _LONGER]
