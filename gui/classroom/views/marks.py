"""What experiments add to the fit plot."""

import numpy as np

from engine.teaching.lessons.facts import Moment
from engine.teaching.simulations.future import Forecasts
from engine.teaching.simulations.geometry import Pull
from engine.teaching.simulations.held_out import NewRows

from ...plots.frame import Frame, Layer
from ...plots.layers import InView, Lines, Sticks
from ...plots.legend import Key
from ...plots.points import Marker, Points
from .marked_fit import Marks


def nothing(_moment: Moment) -> Marks:
    return [], []


def new_rows(moment: Moment) -> Marks:
    rows: NewRows = moment.result
    if "new_rows" not in moment.drawn:
        return [], []
    misses = [Sticks(rows.x, rows.y, rows.predictions, "test", 1, 0.6)] if "new_misses" in moment.drawn else []
    return [*misses, Points(rows.x, rows.y, Marker("test", 7, opacity=0.8))], [Key("New points", "test")]


def shuffled_fold(moment: Moment) -> Marks:
    found: Forecasts = moment.result
    if "scores" not in moment.drawn:
        return [], []
    x, y = moment.analysis.profile.x[found.first_fold], moment.analysis.study.sample.y[found.first_fold]
    return [Points(x, y, Marker("validation", 14))], [Key("One shuffled fold", "validation")]


def pull(moment: Moment) -> Marks:
    found: Pull = moment.result

    def without(frame: Frame) -> list[Layer]:
        ends = np.array([frame.left, frame.right])
        return [Lines(ends, found.without[0] + found.without[1] * ends, "truth", dashed=True)]

    ring = Points(np.array([found.x]), np.array([found.y]), Marker("validation", 20, "ring"))
    return [InView(without), ring], [Key("This point", "validation", "ring"), Key("Without it", "truth", "dashed")]
