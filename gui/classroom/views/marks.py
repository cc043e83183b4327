"""What experiments add to the fit plot."""

from engine.teaching.lessons.facts import Moment
from engine.teaching.simulations.future import Forecasts
from engine.teaching.simulations.held_out import NewRows

from ...plots.legend import Key
from ...plots.points import Marker, Points
from .marked_fit import Marks


def nothing(_moment: Moment) -> Marks:
    return [], []


def new_rows(moment: Moment) -> Marks:
    rows: NewRows = moment.result
    return [Points(rows.x, rows.y, Marker("test", 7, opacity=0.7))], [Key("New points", "test")]


def shuffled_fold(moment: Moment) -> Marks:
    found: Forecasts = moment.result
    x, y = moment.analysis.profile.x[found.first_fold], moment.analysis.study.sample.y[found.first_fold]
    return [Points(x, y, Marker("validation", 14))], [Key("One shuffled fold", "validation")]
