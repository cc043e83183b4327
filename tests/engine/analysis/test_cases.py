"""What is said about one case: whether it is plausible, and why it got its prediction."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.explain.contributions import contributions_of
from engine.analysis.explain.plausibility import Plausibility
from engine.project import edits
from engine.sections.case_words import oddity_sentence
from tests.engine.projects import project_of


def model_of(project, degree=1, **settings):
    return analyse(replace(edits.with_model(project, max_complexity=degree, **settings), complexity=degree)).model


def houses(seed, rows=500):
    random = np.random.default_rng(seed)
    ground, upper = random.uniform(500, 2000, rows), random.uniform(0, 1500, rows)
    living, age = ground + upper + random.normal(0, 30, rows), random.uniform(0, 90, rows)
    return project_of(ground=ground, upper=upper, living=living, age=age, y=living + random.normal(0, 99, rows))


def test_inputs_that_are_each_in_range_can_be_at_odds():
    plausibility = Plausibility.of(model := model_of(houses(0)))
    odd, sound = np.array([1200.0, 700, 3200, 40]), np.array([1900.0, 1300, 3200, 89])
    assert plausibility.flags(np.array([odd, sound])).tolist() == [True, False]
    assert oddity_sentence(plausibility.oddity(odd, [2])).startswith(
        "“living” is very high for the other inputs, chiefly"
    )
    assert oddity_sentence(plausibility.oddity(odd, [0])).startswith("“ground” is very low")
    assert oddity_sentence(plausibility.oddity(sound)) == ""
    alike = model.sample.x[plausibility.most_alike(odd, [2])]
    assert (alike[2], oddity_sentence(plausibility.oddity(alike))) == (pytest.approx(3200, abs=60), "")


@pytest.mark.parametrize("rows", [25, 500])
def test_new_rows_like_the_fitted_ones_are_seldom_flagged(rows):
    fresh = model_of(houses(99)).sample.x
    assert np.mean([Plausibility.of(model_of(houses(seed, rows))).flags(fresh).mean() for seed in range(5)]) < 0.02


def test_a_category_can_be_at_odds_with_a_number_but_a_gap_is_not():
    random = np.random.default_rng(0)
    large = np.arange(200) % 2
    mass = 3 + 3 * large + random.normal(0, 0.3, 200)
    project = project_of(kind=np.where(large, "big", "small"), mass=mass, y=mass + random.normal(size=200))
    flags = Plausibility.of(model_of(project)).flags(np.array([[0, 6], [1, 6], [1, np.nan], [np.nan, 6]]))
    assert flags.tolist() == [False, True, False, False]


def test_unrelated_inputs_go_with_anything():
    a, b, y = np.random.default_rng(0).uniform(size=(3, 100))
    assert not Plausibility.of(model_of(project_of(a=a, b=b, y=y))).flags(np.array([[0.0, 1], [1, 1]])).any()


def test_a_sum_is_parted_exactly_and_a_product_equally():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 80))
    model = model_of(project_of(a=a, b=b, c=c, d=d, y=1 + 5 * a + b * c + d), 2, interactions=True)
    found = contributions_of(model, np.zeros(4), np.array([-1.0, 2, 3, 0]))
    assert (found.start, dict(found.shares)) == (pytest.approx(1), pytest.approx({0: -5, 1: 3, 2: 3}))
    assert (found.first(1).shares[0][0], found.first(1).rest, found.first(1).unlisted) == (0, pytest.approx(6), 2)


def test_the_shares_of_hundreds_of_inputs_still_add_up():
    values = np.random.default_rng(0).normal(size=(300, 60))
    project = project_of(**{f"x{index}": column for index, column in enumerate(values)}, y=9 * values[250])
    model = analyse(edits.with_model(project, family="ridge", ridge_degree=1)).model
    found = contributions_of(model, np.zeros(300), case := np.ones(300))
    assert (found.shares[0][0], len(found.shares) + found.unlisted) == (250, 300)
    assert found.start + sum(dict(found.shares).values()) + found.rest == pytest.approx(
        model.fit.predict(case[None])[0]
    )
