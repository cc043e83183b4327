"""Intervals beyond the rows."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.inference.prediction import predict
from engine.project import edits
from tests.engine.projects import project_of

BEYOND = np.array([[10, 0], [11, 0], [15, 0], [50, 0.0]])


def model_of(family, intervals="auto"):
    random = np.random.default_rng(0)
    a, b = np.linspace(0, 10, 80)[random.permutation(80)], random.normal(size=80)
    project = project_of(a=a, b=b, y=2.5 * a + 0.2 * b + random.normal(0, 0.3, 80))
    project = edits.with_validation(edits.with_family(project, family), folds=3)
    return analyse(replace(project, intervals=intervals, below_zero=True)).model


@pytest.mark.parametrize("family", ["polynomial", "spline", "ridge", "lasso", "additive", "kernel", "trees", "blend"])
def test_they_widen_with_distance_and_hold_a_trend_that_goes_on(family):
    found = predict(model_of(family), BEYOND)
    assert (np.diff(found.margin) > 0).all()
    assert found.low[2] < 37.5 < found.high[2]
    assert found.low[3] < 125 < found.high[3]


def test_within_the_rows_nothing_is_added():
    model = model_of("additive")
    assert not model.distance.margins(model.sample.x, model.fitted, np.ones(model.rows)).any()


def test_the_textbooks_interval_stays_the_textbooks():
    assert predict(model_of("polynomial", "classical"), BEYOND).margin[3] < 2
