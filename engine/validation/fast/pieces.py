"""Rows reduced for splines, whatever their knots.

Between two neighbouring knots of any candidate, every candidate is one cubic. So the rows there are reduced once to a
small R factor, and each candidate is solved on the stacked R factors: if its columns there are P·T, for the
piece's powers P, then R(P)·T stands for those rows.
"""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct

from ...base.arrays import Bools, Floats, Ints
from ...data.sample import Sample
from ...linalg.cubics import Cubics
from ...linalg.qr import r_factors_of_runs, root_weighted
from ...models.design import Design
from ...models.layout import Layout
from ...models.splines import BSplines


class Pieces(Struct, frozen=True, eq=False):
    """A piece's columns are the powers of t, which runs from 0 to 1 along it, then the linear ones, then y."""

    lows: Floats
    widths: Floats
    blocks: Floats  # (labels, pieces, rows, columns)
    offset: float  # taken from y

    @classmethod
    def between(cls, cuts: Ints, ordered: Sample, labels: Ints, count: int, design: Design) -> "Pieces":
        """The rows ascend in x, and are cut at these places."""
        x, sizes = ordered.x[:, ordered.numeric()[0]], np.diff(cuts)
        offset, lows = ordered.mean(ordered.y) * design.has_intercept, x[cuts[:-1]]
        widths = x[cuts[1:] - 1] - lows
        along = (x - np.repeat(lows, sizes)) / np.repeat(np.where(widths > 0, widths, 1), sizes)
        order = np.argsort(labels.astype(np.int16), kind="stable")  # a label's rows fall into a run for each piece
        runs = np.bincount(labels * len(sizes) + np.repeat(np.arange(len(sizes)), sizes), minlength=count * len(sizes))
        t = along[order]
        r_factors = r_factors_of_runs(_columns([t, t * t, t * t * t], ordered, order, design, offset), runs)
        return cls(lows, widths, r_factors.reshape(count, len(sizes), *r_factors.shape[1:]), offset)

    def merged(self, labels: Ints) -> Floats:
        """These labels' blocks as one for each piece."""
        blocks = self.blocks[labels]
        _, pieces, rows, columns = blocks.shape
        stacked = blocks.transpose(3, 1, 0, 2).reshape(columns, -1)
        return r_factors_of_runs(stacked, np.full(pieces, len(labels) * rows))

    def recombinations(self, curves: Cubics, layout: Layout) -> Floats:
        """(curves, pieces, columns, terms + 1): from a piece's columns to those of each curve's design, and y."""
        cubics = curves.about(self.lows, self.widths)
        sources, (powers, splines) = layout.factors[:, 0], cubics.shape[2:]
        constant = np.zeros((self.blocks.shape[-1], len(sources) + 1))
        linear = np.flatnonzero(sources >= splines)
        constant[0, :-1], constant[sources[linear] - splines + powers, linear], constant[-1, -1] = sources < 0, 1, 1
        transforms, first = np.empty((*cubics.shape[:2], *constant.shape)), int(np.argmax(sources == 0))
        transforms[:] = constant
        transforms[:, :, :powers, first : first + splines] = cubics
        return transforms


class FoldPieces:
    """The pieces of each fold's fitting rows. `fitted` is (folds, labels), and fold i holds out label i."""

    def __init__(self, pieces: Pieces, fitted: Bools) -> None:
        self._pieces, self.offset = pieces, pieces.offset
        self._fitted = np.array([pieces.merged(np.flatnonzero(labels)) for labels in fitted])

    def under(self, curves: Cubics, layout: Layout) -> tuple[Floats, Callable[[Floats], Floats]]:
        """A curve for each fold gives (folds, rows, terms + 1), and the held-out SSE of (folds, terms + 1, 1)."""
        transforms = self._pieces.recombinations(curves, layout)
        stacked = len(transforms), -1, transforms.shape[-1]

        def held_out_sse(fits: Floats) -> Floats:
            along = (transforms.reshape(stacked) @ fits).reshape(*transforms.shape[:3], 1)
            return np.asarray(np.square(self._pieces.blocks @ along).sum(axis=(1, 2, 3)))

        return (self._fitted @ transforms).reshape(stacked), held_out_sse


class FoldRows:
    """The same, for rows that are too few to reduce."""

    def __init__(self, sample: Sample, labels: Ints, fitted: Bools, design: Design) -> None:
        self._x, self.offset = sample.x[:, sample.numeric()[0]], sample.mean(sample.y) * design.has_intercept
        self._columns, self._weights = (
            _columns([], sample, np.arange(len(sample)), design, self.offset).T,
            sample.weights,
        )
        self._fitted, self._held = fitted[:, labels, None].astype(float), labels == np.arange(len(fitted))[:, None]

    def under(self, curves: Cubics, layout: Layout) -> tuple[Floats, Callable[[Floats], Floats]]:
        cubics, sources = curves.at(self._x), layout.factors[:, 0]
        splines, first = cubics.shape[2], int(np.argmax(sources == 0))
        matrices = np.empty((*cubics.shape[:2], len(sources) + 1))
        matrices[:] = self._columns[:, [*np.maximum(sources - splines + 1, 0), -1]]
        matrices[..., first : first + splines] = root_weighted(cubics.mT, self._weights).mT
        return matrices * self._fitted, lambda fits: np.square((matrices @ fits)[..., 0]).sum(axis=1, where=self._held)


def curve_of(design: Design) -> BSplines:
    assert isinstance(design.parts[0], BSplines)
    return design.parts[0]


def cuts_for(ordered: Sample, designs: Sequence[Design]) -> Ints:
    knots = np.concatenate([curve_of(design).knots for design in designs if design.parts])
    return np.unique([0, *ordered.x[:, ordered.numeric()[0]].searchsorted(knots), len(ordered)])


def _columns(powers: list[Floats], sample: Sample, order: Ints, design: Design, offset: float) -> Floats:
    linear = [part.columns(sample.x, len(part.slots)).T.take(order, axis=1) for part in design.parts[1:]]
    columns = np.vstack([np.ones(len(order)), *powers, *linear, sample.y[order] - offset])
    return root_weighted(columns, None if sample.weights is None else sample.weights[order])
