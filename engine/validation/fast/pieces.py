"""Rows reduced for splines, whatever their knots.

Between two neighbouring knots of any candidate, every candidate is one cubic. So the rows there are reduced once to a
small triangle, and each candidate is solved on the stacked triangles.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...data.sample import Sample
from ...linalg.triangle import triangles_of_runs
from ...models.design import Design
from ...models.splines import BSplines, cubics_of


class Pieces(Struct, frozen=True, eq=False):
    """A piece's columns are the powers of t, which runs from 0 to 1 along it, then the straight ones, then y."""

    lows: Floats
    widths: Floats
    blocks: Floats  # (labels, pieces, rows, columns)
    offset: float  # taken from y

    @classmethod
    def of_rows(cls, sample: Sample, labels: Ints, count: int, design: Design) -> "Pieces":
        """Each row as a piece of its own, where they are too few to reduce. It has no t."""
        offset, rows = sample.mean(sample.y) * design.has_intercept, len(sample)
        own = _columns([], sample, np.arange(rows), design, offset).T
        blocks = (labels == np.arange(count)[:, None])[..., None, None] * own[:, None]
        return cls(sample.x[:, sample.numeric()[0]], np.zeros(rows), blocks, offset)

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
        triangles = triangles_of_runs(_columns([t, t * t, t * t * t], ordered, order, design, offset), runs)
        return cls(lows, widths, triangles.reshape(count, len(sizes), *triangles.shape[1:]), offset)

    def merged(self, labels: Ints) -> Floats:
        """These labels' blocks as one for each piece."""
        blocks = self.blocks[labels]
        _, pieces, rows, columns = blocks.shape
        if rows == 1:
            return np.asarray(blocks.sum(axis=0))
        stacked = blocks.transpose(3, 1, 0, 2).reshape(columns, -1)
        return triangles_of_runs(stacked, np.full(pieces, len(labels) * rows))

    def recombinations(self, designs: Sequence[Design]) -> Floats:
        """(designs, pieces, columns, terms + 1): from a piece's columns to each design's and y. They share a layout."""
        curves = cubics_of([curve_of(design) for design in designs])
        cubics = curves.at(self.lows)[:, :, None] if self.blocks.shape[2] == 1 else curves.about(self.lows, self.widths)
        sources, (powers, splines) = designs[0].layout.factors[:, 0], cubics.shape[2:]
        constant = np.zeros((self.blocks.shape[-1], len(sources) + 1))
        straight = np.flatnonzero(sources >= splines)
        constant[0, :-1], constant[sources[straight] - splines + powers, straight], constant[-1, -1] = sources < 0, 1, 1
        shares, first = np.empty((*cubics.shape[:2], *constant.shape)), int(np.argmax(sources == 0))
        shares[:] = constant
        shares[:, :, :powers, first : first + splines] = cubics
        return shares


def curve_of(design: Design) -> BSplines:
    assert isinstance(design.parts[0], BSplines)
    return design.parts[0]


def cuts_for(ordered: Sample, designs: Sequence[Design]) -> Ints:
    knots = np.concatenate([curve_of(design).knots for design in designs if design.parts])
    return np.unique([0, *ordered.x[:, ordered.numeric()[0]].searchsorted(knots), len(ordered)])


def _columns(powers: list[Floats], sample: Sample, order: Ints, design: Design, offset: float) -> Floats:
    straight = [part.columns(sample.x, len(part.slots)).T.take(order, axis=1) for part in design.parts[1:]]
    return np.vstack([np.ones(len(order)), *powers, *straight, sample.y[order] - offset])
