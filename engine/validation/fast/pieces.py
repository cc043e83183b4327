"""Every number of knots from one pass over the rows.

Between two neighbouring knots of any candidate, every candidate is one cubic, so it is fixed by its values at four
points. The rows there are reduced once to a small triangle, and each candidate is solved on the stacked triangles.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...base.arrays import Floats
from ...data.sample import Sample
from ...linalg.triangle import triangle_of
from ...models.design import Design
from ...models.family import Family
from ...models.nested import NestedSolution, solve_triangle
from ...models.screening import screened
from ...models.splines import BSplines

_CHEBYSHEV = (1 - np.cos(np.pi * np.arange(4) / 3)) / 2  # on 0..1, where interpolating magnifies no rounding


def solve_piecewise(family: Family, sample: Sample) -> list[NestedSolution]:
    """The solutions of the leading stages that these rows can determine. It is quickest on rows sorted by x."""
    assert family.piecewise is not None
    inputs = screened(sample, family.keep_top)
    designs = [design for design in family.piecewise(sample, inputs) if design.parts]
    curves = [part for design in designs if isinstance(part := design.parts[0], BSplines)]
    if not curves:
        return []
    along = sample.x[:, inputs[0]]
    if (along[1:] < along[:-1]).any():
        sample = sample.take(np.argsort(along))
        along = sample.x[:, inputs[0]]
    offset = float(sample.y.mean()) if designs[0].has_intercept else 0.0
    knots = np.concatenate([curve.knots for curve in curves])
    cuts = np.unique([0, *along.searchsorted(knots), len(sample)])
    if len(cuts) * (len(designs[0].products) + 1) > len(sample):  # the triangles would be no smaller than the rows
        return []
    pieces = [_reduced(sample, slice(*ends), inputs[0], designs[0], offset) for ends in pairwise(cuts.tolist())]
    points = np.zeros((4 * len(pieces), len(sample.variables)))
    points[:, inputs[0]] = np.concatenate([nodes for nodes, _ in pieces])
    triangles = np.array([triangle for _, triangle in pieces])
    solutions = []
    for design, curve in zip(designs, curves, strict=True):
        width = len(curve.slots)
        at_nodes = np.column_stack([np.ones(len(points)), curve.columns(points, width)]).reshape(len(pieces), 4, -1)
        pool = np.concatenate([triangles[:, :, :4] @ at_nodes, triangles[:, :, 4:]], axis=2)
        pool = pool.reshape(-1, pool.shape[2])  # ones, then each part's columns, then y
        triangle = triangle_of(pool[:, design.layout.factors[:, 0] + 1], pool[:, -1])
        named = replace(design, screened_to=tuple(inputs)) if family.keep_top else design
        solutions.append(solve_triangle(named, triangle, offset, len(sample), 1))
    return solutions


def _reduced(sample: Sample, rows: slice, along: int, design: Design, offset: float) -> tuple[Floats, Floats]:
    """Four values of x, and the square R of their Lagrange polynomials, the straight columns and y on these rows."""
    x, y = sample.x[rows], sample.y[rows] - offset
    low, high = x[0, along], x[-1, along]
    nodes = np.unique(np.append(low + (high - low) * _CHEBYSHEV[:3], high))
    lagrange, gaps = np.zeros((4, len(y))), x[:, along] - nodes[:, None]
    lagrange[: len(nodes)] = 1
    for own, node in enumerate(nodes):
        for other in np.flatnonzero(nodes != node):
            lagrange[own] *= gaps[other] / (node - nodes[other])
    straight = (part.columns(x, len(part.slots)).T for part in design.parts[1:])
    triangle = triangle_of(np.vstack([lagrange, *straight]).T, y)
    return np.resize(nodes, 4), np.pad(triangle, ((0, triangle.shape[1] - len(triangle)), (0, 0)))
