"""Every fold from one pass over the rows, for a family whose span does not depend on which rows it learns from.

Powers and formulas are only rescaled and recombined by what they learn, which changes no fitted value. So one basis
serves every fold: each fold's rows are reduced to a triangle once, and a fold is solved on the others' triangles.
"""

from collections.abc import Iterator

import numpy as np

from ...base.progress import Progress
from ...data.sample import Sample
from ...linalg.triangle import triangle_of
from ...models.family import Family
from ...models.nested import WELL_CONDITIONED, NestedSolution, solve_triangle
from ..folds import NEVER_HELD_OUT, Folds

_MOST_CELLS = 20_000_000


def solve_on_one_basis(
    family: Family, sample: Sample, folds: Folds, progress: Progress
) -> Iterator[tuple[int | None, NestedSolution]]:
    """The fit to all rows, as fold None, and the folds that this way solves as well as a refit would."""
    (stage,) = family.stages
    design, matrix = stage.learn(sample, sample.numeric())
    offset, width = float(sample.y.mean()) if design.has_intercept else 0.0, matrix.shape[1] + 1
    if folds.count * width**2 > min(_MOST_CELLS, len(sample) * width / 4):
        triangle = triangle_of(matrix, sample.y - offset)
        yield None, solve_triangle(design, triangle, offset, len(sample), stage.candidates)
        return
    labels = np.arange(NEVER_HELD_OUT, folds.count)
    triangles = np.zeros((len(labels), width, width))
    for label, triangle in zip(labels, triangles, strict=True):
        progress((label + 1) / len(labels))
        rows = np.flatnonzero(folds.labels == label)
        reduced = triangle_of(matrix.T.take(rows, axis=1).T, sample.y[rows] - offset)
        triangle[: len(reduced)] = reduced
    whole = solve_triangle(design, triangle_of(triangles.reshape(-1, width)), offset, len(sample), stage.candidates)
    yield None, whole
    for fold in range(folds.count):
        stacked = triangles[labels < fold if folds.forward else labels != fold].reshape(-1, width)
        count = int(np.count_nonzero(folds.fitting(fold)))
        solution = solve_triangle(design, triangle_of(stacked), offset, count, stage.candidates)
        # The basis suits a fold badly if it holds out a far point or a whole level. That fold learns its own.
        if not solution.left_out and np.isfinite(solution.sse).all() and solution.condition < WELL_CONDITIONED:
            yield fold, solution
