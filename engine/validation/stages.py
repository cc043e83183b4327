"""Learning a stage's design from some rows, and solving it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.progress import pulse
from ..data.sample import Sample
from ..models.categories import alone_in_category
from ..models.design import Design
from ..models.family import Family, Learned, Stage
from ..models.fit import Solution
from ..models.nested import solve_nested
from ..models.ridge import solve_ridge
from ..models.screening import screened, screened_without_each_row


def solve(stage: Stage, learned: Learned, y: Floats) -> Solution:
    if stage.penalties:
        return solve_ridge(*learned, y, stage.penalties)
    return solve_nested(*learned, y, stage.candidates)


def solve_stage(family: Family, index: int, sample: Sample) -> Solution:
    stage, inputs = family.stages[index], screened(sample, family.keep_top)
    design, matrix = stage.learn(sample, inputs)
    if family.keep_top:
        design = replace(design, screened_to=tuple(inputs))
    return solve(stage, (design, matrix), sample.y)


def shared_designs(family: Family, index: int, sample: Sample) -> Iterator[tuple[Ints, Solution, Floats]]:
    """Sets of rows such that leaving out any one of them learns the same design.

    Each comes with that design's solution and matrix on all rows. A row that shares with no other is in no set.
    """
    stage, alone = family.stages[index], alone_in_category(sample)
    for inputs, alike in screened_without_each_row(sample, family.keep_top):
        alike = alike[~alone[alike]]
        labels = stage.signature(sample, inputs)[alike] if stage.signature else np.zeros(len(alike))
        pulse()
        width = 0
        for label, count in zip(*np.unique(labels, return_counts=True), strict=True):
            if count == 1:
                continue
            rows = alike[labels == label]
            if stage.signature:
                width = width or len(stage.learn(sample, inputs)[0].products)
                design, rows = _learned_without_one(stage, sample, inputs, rows, width)
                if len(rows) < 2:
                    continue
                matrix = design.matrix(sample.x)
            else:
                design, matrix = stage.learn(sample, inputs)
            yield rows, solve(stage, (design, matrix), sample.y), matrix


def _learned_without_one(
    stage: Stage, sample: Sample, inputs: list[int], rows: Ints, width: int
) -> tuple[Design, Ints]:
    """A row that takes a column with it, as the only 1 among 0s does, cannot stand for the others: it is dropped."""
    while True:
        design, _ = stage.learn(sample.take(np.arange(len(sample)) != rows[0]), inputs)
        if len(design.products) == width or len(rows) < 2:
            return design, rows
        rows = rows[1:]
