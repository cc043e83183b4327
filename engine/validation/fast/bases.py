"""The orthonormal bases behind a path of least-squares or ridge fits. Reweighting the rows keeps their span."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...linalg.ridge import RidgeSolution
from ...models.by_group import SeparatePath, rows_by_level
from ...models.family import Path
from ...models.linear import LinearPath
from ...models.predictor import Predictor

_WORST_CONDITION = 1e6  # past this, the weights could decide whether a candidate can be fitted at all
_MOST_CELLS = 20_000_000


class Basis(Struct, frozen=True, eq=False):
    """Nested candidates. It has a block of columns for each group that is fitted by itself, or else one block."""

    largest: Predictor
    candidates: list[int]
    sizes: Ints  # (candidates, blocks): how many leading columns each uses
    ridges: tuple[RidgeSolution, ...] = ()  # each block's

    @property
    def penalties(self) -> Floats | None:
        """(candidates, blocks, columns)."""
        if not self.ridges:
            return None
        found = np.zeros((*self.sizes.shape, self.sizes.max()))
        for block, ridge in enumerate(self.ridges):
            found[:, block, : self.sizes[0, block]] = ridge.basis_penalties
        return found

    def blocks(self, x: Floats) -> Iterator[tuple[Ints | slice, Floats]]:
        """Each block's rows of x, with its values there, shaped (columns, rows)."""
        if (levels := self.largest.levels) and levels.independent:
            members, rest = dict(rows_by_level(x[:, levels.group])), levels.others.apply(x)
            for block, (code, fit) in enumerate(levels.fits.items()):
                rows = members.get(code, np.zeros(0, int))
                yield rows, self._columns(block, fit, rest[rows])
        else:
            yield slice(None), self._columns(0, self.largest, x)

    def _columns(self, block: int, fit: Predictor, x: Floats) -> Floats:
        return self.ridges[block].basis(fit.linear.design.matrix(x)) if self.ridges and fit.linear else fit.basis(x).T

    @np.errstate(over="ignore", invalid="ignore")
    def combined(self, coefficients: Floats, x: Floats) -> Floats:
        """(fits, blocks, columns) -> (fits, rows). Far from the data, a column that a fit lacks may be infinite."""
        found = np.full((len(coefficients), len(x)), np.nan)
        for own, (rows, columns) in zip(coefficients.swapaxes(0, 1), self.blocks(x), strict=True):
            own, is_finite = own[:, : len(columns)], np.isfinite(columns)
            if is_finite.all():
                found[:, rows] = own @ columns
            else:
                found[:, rows] = np.where((own != 0) @ ~is_finite, np.nan, own @ np.where(is_finite, columns, 0))
        return found


class Combination(Predictor, Struct, frozen=True, eq=False):
    """It only predicts."""

    span: Basis
    coefficients: Floats  # (blocks, columns)

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.span.combined(self.coefficients[None], x)[0])


def bases_of(path: Path, is_nested: bool, total_weight: float) -> list[Basis]:
    """A candidate is in none of them if it is ill conditioned, or too large, or if some group has no fit of its own."""
    fitted = [at for at, reason in enumerate(path.reasons) if not reason and at < path.distinct]
    blocks = path.paths.values() if isinstance(path, SeparatePath) else [path]
    solutions = [own.solution if isinstance(own, LinearPath) else None for own in blocks]
    if ridges := tuple(own for own in solutions if isinstance(own, RidgeSolution)):
        sizes = np.tile([len(ridge.singular) + ridge.intercept for ridge in ridges], (len(fitted), 1))
        is_whole = len(ridges) == len(blocks) and not any(any(own.reasons) for own in blocks)
        bases = [Basis(path.predictor(0), fitted, sizes, ridges)] if is_whole else []
    else:
        fits = {at: path.predictor(at) for at in fitted}
        if is_nested and isinstance(path, LinearPath) and fitted and _sizes(fits[fitted[-1]], total_weight):
            found = {at: [int(fit.parameters)] for at, fit in fits.items()}  # its first columns are no worse
        else:
            found = {at: own for at, fit in fits.items() if (own := _sizes(fit, total_weight))}
        runs = [list(found)] if is_nested and found else [[at] for at in found]
        bases = [Basis(fits[run[-1]], run, np.array([found[at] for at in run])) for run in runs]
    return [basis for basis in bases if 0 < basis.sizes.size * int(basis.sizes.max()) ** 2 <= _MOST_CELLS]


def _sizes(fit: Predictor, total_weight: float) -> list[int] | None:
    blocks = [fit]
    if not fit.linear and (levels := fit.levels) and levels.independent:
        if levels.unfitted:
            return None
        blocks = list(levels.fits.values())
    roots = (block.linear.estimate.root for block in blocks if block.linear)
    is_sound = all(np.abs(root).max(initial=0) * total_weight**0.5 < _WORST_CONDITION for root in roots)
    return [int(block.parameters) for block in blocks] if is_sound else None
