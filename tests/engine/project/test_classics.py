import numpy as np
import pandas as pd
import pytest

from engine.analysis.analyst import analyse
from engine.io.read.frames import table_of_frame
from engine.project.classics import anova, logistic_regression, poisson_regression
from engine.project.edits import opened_table
from engine.sections.answer import verdict_of


def opened(**columns):
    return opened_table(table_of_frame(pd.DataFrame(columns)), "table")


@pytest.mark.parametrize("order", [("band", "holders"), ("holders", "band")])
def test_poisson_regression_finds_the_exposure_without_which_the_sign_is_wrong(order):
    band = np.tile([1.0, 2, 3, 4], 16)
    columns = {"band": band, "holders": (np.random.default_rng(1).uniform(400, 4000, 64) / band**2).round()}
    claims = np.random.default_rng(2).poisson(0.1 * columns["holders"] * 1.2**band)
    project = poisson_regression(opened(**{name: columns[name] for name in order}, claims=claims))
    assert (project.exposure, project.inputs) == ("holders", ("band",))
    assert np.exp(analyse(project).model.terms[1].value) == pytest.approx(1.2, abs=0.05)


def test_logistic_regression_takes_an_outcome_from_the_edge_of_the_table_and_not_sex():
    flag, number = np.arange(40) % 2, np.arange(40.0) ** 1.5
    sex = np.where(flag, "f", "m")
    assert logistic_regression(opened(low=flag, age=number, smoke=flag[::-1], mass=-number, sex=sex)).target == "low"


def test_a_t_test_takes_groups_coded_0_and_1():
    treated = np.arange(40) % 2
    project = anova(opened(treated=treated, score=np.random.default_rng(0).normal(3 * treated)))
    assert verdict_of(analyse(project)).headline.startswith("treated = 1, rather than 0, is associated with higher")
