"""Cases whose inputs are each in range, but do not go together as they do in the fitted rows.

Each input is predicted from the others by a linear model, and its miss is compared with those of held-out rows. With
P the inverse covariance of the standardised inputs z, the miss of an input's columns B is inv(P_BB) · (P z)_B.
"""

from collections.abc import Collection

import numpy as np
from msgspec import Struct

from ...base.arrays import Bools, Floats, Ints
from ...base.progress import batches, pulse
from ...data.sample import Sample, Variable
from ..inference.model import FittedModel
from .encoding import Encoding, leading_inputs, some_positions

_MOST_INPUTS, _MOST_ROWS, _FEWEST_ROWS, _FOLDS = 120, 4000, 20, 5
_LEAST_EXPLAINED = 0.4  # where the others say less than this about a column, none of its values is at odds with them
_LEEWAY = 1.3  # times the miss that 1 real row in 200 exceeds
_USUAL_MISSES = 4  # a small table has too few rows to show how large a rare miss is
_LEAST_MISS = 0.25  # in standard deviations, so that rounding in an exact relation is let pass
_LEAST_LEVEL_MISS = 0.85  # of an indicator's 1


class Oddity(Struct, frozen=True):
    input: Variable
    chiefly_with: Variable
    is_low: bool  # for what the other inputs say of it
    has_others: bool  # besides those two


class Plausibility(Struct, frozen=True, eq=False):
    positions: Ints  # of `rows`, in the model's sample
    rows: Sample
    encoding: Encoding
    to_misses: Floats  # (columns, columns), in units of the largest miss that is let pass

    @classmethod
    def of(cls, model: FittedModel) -> "Plausibility":
        """At most about 1 in 100 of the fitted rows would itself be flagged."""
        positions = some_positions(len(model.sample), _MOST_ROWS)
        rows, used = model.sample.take(positions), model.inputs
        if len(used) > _MOST_INPUTS:
            used = leading_inputs(model.fit.predict, rows, _MOST_INPUTS)
        encoding = Encoding.of(rows, used)
        matrix = encoding.matrix(rows.x)
        if len(rows) < _FEWEST_ROWS or len(encoding.blocks) < 2:
            return cls(positions, rows, encoding, np.zeros((matrix.shape[1],) * 2))
        misses, fold_of = np.empty_like(matrix), np.arange(len(rows)) % _FOLDS
        for fold in range(_FOLDS):
            misses[fold_of == fold] = matrix[fold_of == fold] @ _to_misses(matrix[fold_of != fold], encoding)
        least = np.where(np.isnan(encoding.levels), _LEAST_MISS, _LEAST_LEVEL_MISS / encoding.spreads)
        unexplained, rare = np.mean(misses**2, axis=0), np.quantile(np.abs(misses), 0.995, axis=0)
        limits = np.max([_LEEWAY * rare, _USUAL_MISSES * np.sqrt(unexplained), least], axis=0)
        weights = (unexplained < 1 - _LEAST_EXPLAINED) / limits
        weights /= max(1, np.quantile(np.abs(misses * weights).max(axis=1), 0.99))
        return cls(positions, rows, encoding, _to_misses(matrix, encoding) * weights)

    def flags(self, x: Floats) -> Bools:
        """(rows, inputs) -> which rows are implausible."""
        parts = batches(len(x), len(self.to_misses))
        return np.concatenate([(np.abs(self._misses(x[rows])) > 1).any(axis=1) for rows in parts])

    def oddity(self, case: Floats, typed: Collection[int] = ()) -> Oddity | None:
        """Why one case is implausible, if it is. Of the inputs at odds, one that was `typed` comes first."""
        misses = self._misses(case[None])[0]
        odd = np.flatnonzero(np.abs(misses) > 1).tolist()
        if not odd:
            return None
        inputs, variables = self.encoding.inputs, self.rows.variables
        column = max(odd, key=lambda at: (inputs[at] in typed, abs(misses[at])))
        pulls = np.abs(self.to_misses[:, column]) * (inputs != inputs[column])
        one, other = variables[inputs[column]], variables[inputs[pulls.argmax()]]
        return Oddity(one, other, bool(misses[column] < 0), len(self.encoding.blocks) > 2)

    def most_alike(self, case: Floats, inputs: Collection[int]) -> int:
        """Which fitted row is nearest the case in these inputs. Among near equals, the nearest in all the others."""
        gaps = (self.encoding.matrix(self.rows.x) - self.encoding.matrix(case[None])) ** 2
        given = np.isin(self.encoding.inputs, list(inputs))
        distances = gaps[:, given].sum(axis=1) + 0.01 * gaps.sum(axis=1) / max(len(given), 1)
        return int(self.positions[distances.argmin()])

    def _misses(self, x: Floats) -> Floats:
        """A case with a gap is judged on the columns that do not lean on it."""
        gaps = np.isnan(x[:, self.encoding.inputs])
        misses = self.encoding.matrix(x) @ self.to_misses
        if gaps.any():
            misses = np.sign(misses) * np.maximum(np.abs(misses) - 2 * (gaps @ np.abs(self.to_misses)), 0) * ~gaps
        return misses


def _to_misses(matrix: Floats, encoding: Encoding) -> Floats:
    pulse()
    rows, columns = matrix.shape
    precision = np.linalg.inv(matrix.T @ matrix / rows + (1e-4 + 0.1 * columns / rows) * np.eye(columns))
    to_misses = np.empty_like(precision)
    for block in encoding.blocks.values():
        to_misses[:, block] = precision[:, block] @ np.linalg.inv(precision[np.ix_(block, block)])
    return to_misses
