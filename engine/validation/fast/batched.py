"""A small table's spline folds, solved side by side: one at a time, the calls cost far more than the arithmetic."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...base.progress import pulse
from ...data.sample import Sample
from ...models.family import Family
from ...models.nested import WELL_CONDITIONED, NestedSolution
from ...models.screening import screened
from ..folds import Folds

MOST_CELLS = 50_000  # folds × rows × inputs
_MOST_COLUMNS = 60


def solve_side_by_side(
    family: Family, sample: Sample, folds: Folds
) -> Iterator[tuple[int | None, int, NestedSolution, Floats]]:
    """Fold (None for all rows), stage, solution, and its residual on every row. Awkward ones are left to refits."""
    assert family.piecewise is not None
    masks = np.array([*map(folds.fitting, range(folds.count)), np.ones(len(sample), bool)])
    by_fold = []
    for mask in masks:
        rows = sample.take(mask)
        inputs = screened(rows, family.keep_top)
        learned = family.piecewise(rows, inputs)
        by_fold.append([replace(one, screened_to=tuple(inputs)) for one in learned] if family.keep_top else learned)
    counts = masks.sum(axis=1)
    offsets = masks @ sample.y / counts * by_fold[-1][0].has_intercept
    y, one = sample.y - offsets[:, None], np.ones(1, int)
    for stage, designs in enumerate(zip(*by_fold, strict=True)):
        pulse()
        width = len(designs[-1].products)
        if not 0 < width < min(counts.min(), _MOST_COLUMNS) or any(len(d.products) != width for d in designs):
            continue
        matrices = np.array([design.matrix(sample.x) for design in designs])
        triangles = np.asarray(np.linalg.qr(np.where(masks[:, :, None], np.dstack([matrices, y]), 0), mode="r"))
        squares, coordinates = triangles[:, :width, :width], triangles[:, :width, width]
        sizes = np.sqrt(np.maximum((squares**2).sum(axis=1), counts[:, None]))
        if not np.isfinite(matrices).all() or (np.abs(squares.diagonal(0, 1, 2)) * WELL_CONDITIONED < sizes).any():
            continue
        roots = np.linalg.inv(squares)
        conditions = (sizes[:, None] @ np.abs(roots)).max(axis=(1, 2))
        with np.errstate(over="ignore", invalid="ignore"):
            residuals = y - (matrices @ (roots @ coordinates[:, :, None]))[:, :, 0]
        for at in np.flatnonzero(conditions < WELL_CONDITIONED).tolist():
            found = roots[at], coordinates[at], float(offsets[at]), width * one, triangles[at, width, width:] ** 2
            solution = NestedSolution(designs[at], *found, int(counts[at]), condition=float(conditions[at]))
            yield at if at < folds.count else None, stage, solution, residuals[at]
