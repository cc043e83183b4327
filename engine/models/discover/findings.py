"""From a search to its answer: the best formula of each size, the one to choose, and its rivals."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats, Ints
from ...base.seeds import Stream, generator
from ...data.sample import Sample
from .candidates import NUMERICAL_FAILURES, Candidate, Fitter
from .digits import rounded
from .expressions import Sum, inputs_of, outline
from .noise import NoiseName
from .origins import from_zero, origins_of
from .readable import readable
from .rivals import LONGEST_RIVAL, Parting, rivals_of
from .search import Search
from .strays import lie_far, price_of, strays_in
from .trees import values_of

SEARCHED_ROWS = 300
_JUDGED_ROWS = 2_000  # on more than these, every flaw in a short formula would seem worth another term
_EARLY = 50  # steps
_LONGER = 3  # formulas kept beyond the chosen one
_EVIDENCE = 5.5  # nats of likelihood that any law must gain over a constant


class Found(Struct, frozen=True):
    formula: Sum  # readable, and rounded
    size: int
    noise: NoiseName
    knee: float | None


class Rival(Struct, frozen=True):
    found: Found
    parting: Parting


class Findings(Struct, frozen=True):
    front: tuple[Found, ...]  # by size; each fits better than all before it. The first is a constant
    chosen: int
    rivals: tuple[Rival, ...]
    strays: tuple[int, ...]  # rows that were left out
    steps: int  # that the search had taken. One that is stopped after as many finds the same

    @property
    def has_law(self) -> bool:
        return self.chosen > 0


class Discovery:
    """A search of these rows, which are numbers without gaps. It can be asked for its findings at any step.

    Its formulas are also defined at the extremes of `domain`, the inputs of any rows that it must go on to predict.
    """

    def __init__(
        self, sample: Sample, functions: Collection[str], effort: float = 1, seed: int = 0, domain: Floats | None = None
    ) -> None:
        self._origins = origins_of(sample)
        x = (sample.x if domain is None else domain) - self._origins
        self._extremes = x[np.concatenate([x.argmin(axis=0), x.argmax(axis=0), np.abs(x).argmin(axis=0)])]
        self._sample = replace(sample, x=sample.x - self._origins)
        self._functions, self._effort, self._seed, self._steps = functions, effort, seed, 0
        with np.errstate(all="ignore"):
            self._adopt(Search(self._some(SEARCHED_ROWS), functions, effort), ())

    def _some(self, most: int) -> Sample:
        """At random, since every tenth row could hide a wave."""
        if len(self._sample) <= most:
            return self._sample
        return self._sample.take(np.sort(generator(self._seed, Stream.DISCOVERY).permutation(len(self._sample))[:most]))

    def _adopt(self, search: Search, strays: tuple[int, ...]) -> None:
        """Among many rows a few strays do little harm, so there they are kept out of the search alone."""
        self._search, self._judge, self._whole, self._strays = search, search.fitter, search.fitter, strays
        if len(self._sample) > SEARCHED_ROWS:
            self._judge, self._strays = Fitter(self._some(_JUDGED_ROWS)), ()
            self._whole = Fitter(self._sample) if len(self._sample) > _JUDGED_ROWS else self._judge
        self._polished: dict[Candidate, Candidate | None] = {}

    def steps(self) -> Iterator[float]:
        """Runs it, and yields the share that is done after each formula tried. That share falls after a gain."""
        shares = self._run()
        while True:
            with np.errstate(all="ignore"):
                if (share := next(shares, None)) is None:
                    return
            self._steps += 1
            yield share

    def _run(self) -> Iterator[float]:
        """A lone stray is looked for early too, or the search would spend its whole budget on explaining that row."""
        first = self._search
        for step, _ in enumerate(first.run()):
            yield first.share_done
            if step == _EARLY and len(strays := self._suspects()) == 1:
                yield from self._search_without(strays)
                if self._search is not first:
                    return
        if len(strays := self._suspects()):
            yield from self._search_without(strays)

    def _suspects(self) -> Ints:
        return strays_in(self._search.fitter.sample, self._shortlist(), self._search.best.length)

    def _search_without(self, strays: Ints) -> Iterator[float]:
        """It takes the first search's place if it describes all the rows more briefly, and they still lie far off."""
        rows = self._search.fitter.sample
        second = Search(rows.take(np.delete(np.arange(len(rows)), strays)), self._functions, self._effort)
        yield from (second.share_done for _ in second.run())
        is_shorter = second.best.length + price_of(rows, strays) < self._search.best.length
        if is_shorter and lie_far(rows, second.best)[strays].all():
            self._adopt(second, tuple(strays.tolist()))
        yield 1

    def findings(self) -> Findings:
        with np.errstate(all="ignore"):
            constant = self._polish(self._search.constant) or self._search.constant
            shortlist = {outline(each.formula): each for each in filter(None, map(self._polish, self._shortlist()))}
            laws = [each for each in shortlist.values() if _is_a_law(each, constant) and each.size > 1]
            chosen = min(laws, key=lambda each: each.length, default=constant)
            front = _front(constant, chosen, shortlist.values())
            rivals = tuple(self._rival(each, place) for each, place in rivals_of(chosen, laws))
            found = tuple(map(self._found, front))
        return Findings(found, front.index(chosen), rivals, self._strays, self._steps)

    def _rival(self, candidate: Candidate, place: Parting) -> Rival:
        inputs = tuple((at, value + float(self._origins[at])) for at, value in place.inputs)
        return Rival(self._found(candidate), replace(place, inputs=inputs))

    def _shortlist(self) -> list[Candidate]:
        """The shortest descriptions, and those that fit better than any that costs less or is smaller."""
        candidates = [each for each in self._search.candidates.values() if each is not self._search.constant]
        best = self._search.best
        near = [each for each in candidates if each.cost < best.cost + 25]
        front = [*_undominated(near, lambda each: round(each.cost)), *_undominated(near, lambda each: each.size)]
        leaders = sorted(candidates, key=lambda each: each.length)[:14]
        return [*front, *(each for each in reversed(leaders) if each.length < best.length + LONGEST_RIVAL)]

    def _polish(self, candidate: Candidate) -> Candidate | None:
        """Written readably, and fitted to the rows that judge. It keeps the cost of its cheapest spelling."""
        if candidate not in self._polished:
            self._polished[candidate] = None
            with suppress(*NUMERICAL_FAILURES):
                fitted = self._judge.refitted(readable(candidate.formula, candidate.x), candidate.noise)
                if fitted and np.isfinite(values_of(fitted.formula, self._extremes)).all():
                    self._polished[candidate] = replace(fitted, cost=self._judge.cost(candidate.formula))
        return self._polished[candidate]

    def _found(self, candidate: Candidate) -> Found:
        if is_constant := not inputs_of(candidate.formula):  # whatever the noise, the constant to report is the mean
            candidate = self._whole.mean()
        elif self._whole is not self._judge:
            candidate = self._whole.refitted(candidate.formula, candidate.noise) or candidate
        formula, noise = from_zero(rounded(candidate, 2 if is_constant else 0), self._origins), candidate.noise
        return Found(formula, candidate.size, noise.name, noise.knee if noise.knee < math.inf else None)


def _undominated(candidates: list[Candidate], price: Callable[[Candidate], int]) -> Iterator[Candidate]:
    record = math.inf
    for each in sorted(candidates, key=lambda each: (price(each), each.misfit)):
        if each.misfit < record - 0.3:
            record = each.misfit
            yield each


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
    for each in sorted({chosen, *others} - {constant}, key=lambda each: (each.size, each.misfit, each.cost)):
        is_gain = each.size > front[-1].size and each.misfit < front[-1].misfit - 0.3
        if each is chosen or (is_gain and each.size != chosen.size):
            front.append(each)
    return front[: front.index(chosen) + 1 + _LONGER]
