"""Best-subset regression among thousands of columns: a beam search with pairs and swaps."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...base.arrays import Floats
from .costs import EXTRA_TERM, FITTED_COEFFICIENT
from .library import Pieces

Subset = tuple[int, ...]

_BEAM = 3
_PAIRED = 180  # every pair is tried among this many of the first columns
_DEPENDENT = 1e-10  # a column with no more of its square than this outside a basis adds nothing to it


def basis_of(columns: Floats) -> Floats:
    """Orthonormal columns with the same span."""
    columns = columns / (np.abs(columns).max(axis=0) + 1e-300)
    left, singular, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, singular > 1e-7 * singular.max(initial=0)]


def left_over(sse: Floats | float, along: Floats, squares: Floats, spanned: Floats) -> Floats:
    """The SSE once a column v joins a basis Q whose residuals are r: rᵀr − (vᵀr)² / (vᵀv − |Qᵀv|²)."""
    gains = along**2 / np.maximum(squares - spanned, _DEPENDENT * squares + 1e-300)
    return np.maximum(sse - gains, 1e-13 * sse)


class Subsets:
    """Weighted regressions of a target on a few pieces, beside some columns that are always in."""

    def __init__(self, pieces: Pieces, target: Floats, roots: Floats, always: Floats) -> None:
        self._pieces, self._roots, self._target = pieces, roots, target * roots
        self._always = always * roots  # (columns, rows)
        self._squares = pieces.squares @ roots**2
        self._costs = pieces.costs + FITTED_COEFFICIENT + EXTRA_TERM
        self._lengths: dict[Subset, float] = {}
        self._extended: set[Subset] = set()

    def best(self, most: int = 4) -> Iterator[Subset]:
        """The best two of each size, so long as they describe the target more briefly than a smaller one did."""
        beams: list[list[Subset]] = [[()]]
        record = np.inf
        for size in range(1, min(most, len(self._roots) // 3, len(self._pieces) - 1) + 1):
            self._extend(beams[-1])
            if size >= 2:  # greedy steps miss terms that only help together. The constant often is one
                with_constant = tuple(sorted({0, *beams[max(size - 3, 0)][0]}))
                for subset in {beams[-2][0], with_constant}:
                    if len(subset) == size - 2:
                        self._add_pairs(subset)
                for _ in range(3):
                    leader = self._leaders(size)[0]
                    self._extend([leader[:at] + leader[at + 1 :] for at in range(size)])
            beams.append(self._leaders(size))
            yield from (subset for subset in beams[-1][:2] if self._lengths[subset] < record + 3)
            record = min(record, self._lengths[beams[-1][0]])

    def solved(self, subset: Subset) -> tuple[Floats, float]:
        """The coefficients, with those of the columns that are always in first; and the SSE."""
        columns = self._columns(subset)
        norms = np.linalg.norm(columns, axis=0) + 1e-300
        coefficients = np.linalg.lstsq(columns / norms, self._target)[0] / norms
        residuals = self._target - columns @ coefficients
        coefficients[len(self._always) :] /= self._pieces.peaks[list(subset)]
        return coefficients, float(residuals @ residuals)

    def _columns(self, subset: Subset) -> Floats:
        return np.concatenate([self._always, self._pieces.values[list(subset)] * self._roots]).T

    def _leaders(self, size: int) -> list[Subset]:
        return sorted((subset for subset in self._lengths if len(subset) == size), key=self._lengths.__getitem__)[
            :_BEAM
        ]

    def _extend(self, subsets: Sequence[Subset]) -> None:
        """Scores each of them with every one further piece. They are of one size."""
        if not (subsets := [subset for subset in subsets if subset not in self._extended]):
            return
        self._extended.update(subsets)
        bases = np.linalg.qr(np.array([self._columns(subset) for subset in subsets]))[0].mT
        residuals = self._target - ((bases @ self._target)[:, None] @ bases)[:, 0]
        stacked = np.concatenate([residuals[:, None], bases], axis=1) * self._roots
        products = (stacked.reshape(-1, len(self._roots)) @ self._pieces.values.T).reshape(*stacked.shape[:2], -1)
        sse = np.vecdot(residuals, residuals)[:, None]
        left = left_over(sse, products[:, 0], self._squares, (products[:, 1:] ** 2).sum(axis=1))
        for subset, lengths in zip(subsets, self._misfits(left) + self._costs, strict=True):
            lengths[list(subset)] = np.inf
            for at in np.argpartition(lengths, min(_BEAM, len(lengths) - 1))[:_BEAM].tolist():
                self._record(subset, (at,), lengths[at])

    def _add_pairs(self, subset: Subset) -> None:
        basis = np.linalg.qr(self._columns(subset))[0]
        residuals = self._target - basis @ (self._target @ basis)
        columns = self._pieces.values[:_PAIRED] * self._roots
        columns -= columns @ basis @ basis.T
        columns /= np.sqrt(np.vecdot(columns, columns) + _DEPENDENT * self._squares[:_PAIRED] + 1e-300)[:, None]
        cosines, along = columns @ columns.T, columns @ residuals
        after_one = np.maximum(residuals @ residuals - along**2, 0)[:, None]
        left = left_over(after_one, along - cosines * along[:, None], np.ones(1), cosines**2)
        lengths = self._misfits(left) + self._costs[:_PAIRED] + self._costs[:_PAIRED, None]
        partners = lengths.argmin(axis=1)
        for first in np.argsort(lengths.min(axis=1))[: 2 * _BEAM].tolist():
            self._record(subset, (first, int(partners[first])), lengths[first, partners[first]])

    def _record(self, subset: Subset, added: Subset, length: float) -> None:
        whole = tuple(sorted({*subset, *added}))
        if len(whole) == len(subset) + len(added):
            self._lengths[whole] = float(length + self._costs[list(subset)].sum())

    def _misfits(self, sse: Floats) -> Floats:
        return len(self._roots) / 2 * np.log(sse + 1e-22 * (self._target @ self._target) + 1e-300)
