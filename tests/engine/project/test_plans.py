import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analysis import Request
from engine.analysis.analyst import Analyst, analyse
from engine.project import edits
from engine.project.plans import with_plan
from engine.sections.forecast.words import worth_sentences
from tests.engine.projects import project_of
from tests.engine.series import chain, months, sales

RANDOM = np.random.default_rng(0)
OFFERS = np.append(1.0 * (RANDOM.random(60) < 0.3), [0, 1, 0])


def promoted(y=None, **columns):
    y = sales(60) + 40 * OFFERS[:60] if y is None else y
    table = {"day": months(63), **(columns or {"offer": OFFERS}), "y": np.append(y, [np.nan] * 3)}
    return edits.with_family(project_of(("day",), **table, test_fraction=0), "forecast")


def planned(project, step, name, value, groups=(0,)):
    found = analyse(project).forecast
    return with_plan(project, found.placing, found.time.values[step], groups, name, value)


def test_a_column_with_values_in_the_rows_to_come_is_taken_up_and_validated():
    project = promoted(offer=OFFERS, row=np.arange(63), note=np.append(RANDOM.normal(size=60), [np.nan] * 3))
    assert project.inputs == ("day", "offer") and project.recipe.family.horizon == 3
    analysis, without = analyse(project), analyse(edits.with_inputs(project, ["day"]))
    [worth] = analysis.forecast.worths
    assert worth.low < 44 and worth.high > 40 and worth.high - worth.low < 15 and not analysis.notices
    assert analysis.forecast.record.rmse[2] < without.forecast.record.rmse[2] / 2
    assert "“offer” adds 4" in worth_sentences(analysis, analysis.forecast)[0]


def test_typing_a_plan_moves_that_step_by_about_its_worth_and_adds_a_row_only_if_there_is_none():
    project = edits.with_model(promoted(), forecast=5)
    before, edited, added = project, planned(project, 0, "offer", 1), planned(project, 4, "offer", 1)
    found = [analyse(each).forecast for each in (before, edited, added)]
    assert [each.table.row_count for each in (before, edited, added)] == [63, 63, 64]
    assert found[2].members[0].assumed.ravel().tolist() == [False, False, False, True, False]
    for after, step in ((found[1], 0), (found[2], 4)):
        moved = after.overall.values - found[0].overall.values
        np.testing.assert_allclose(moved, found[0].worths[0].value * (np.arange(5) == step), rtol=0.15)


def test_with_no_plan_an_offer_is_off_and_a_price_or_a_law_stays_and_it_says_so():
    prices = np.append(np.where(np.arange(60) < 57, 9.0, 11), [np.nan] * 3)
    project = promoted(offer=np.append([*OFFERS[:59], 1], [np.nan] * 3), price=prices, law=prices // 10)
    analysis = analyse(edits.with_inputs(project, ["day", "offer", "price", "law"]))
    assert analysis.forecast.members[0].x[0, 1:].tolist() == [0, 11, 1]
    assert [notice.code for notice in analysis.notices].count("unplanned-inputs") == 3


def test_each_level_of_a_category_is_worth_something_against_the_first():
    kinds = RANDOM.choice(["a none", "b flyer", "c radio"], 63)
    y = sales(60) + np.select([kinds == "b flyer", kinds == "c radio"], [20, 60])[:60]
    flyer, radio = analyse(promoted(y, kind=kinds)).forecast.worths
    assert (flyer.value, radio.value) == pytest.approx((20, 60), rel=0.2)


def test_a_plan_for_one_store_moves_that_store_even_under_a_filter():
    project = replace(edits.with_inputs(chain(), ["day", "offer", "store"]), filter='store != "s0"')
    before, after = analyse(project).forecast, analyse(planned(project, 1, "offer", 1, [2])).forecast
    assert before.worths[0].value == pytest.approx(20 * 13, rel=0.2)
    assert np.array_equal(before.groups[0].values, after.groups[0].values)
    np.testing.assert_allclose(after.overall.values - before.overall.values, 200 * (np.arange(6) == 1), rtol=0.25)


def test_a_step_whose_input_is_missing_is_kept():
    project = promoted(offer=np.where(np.isin(np.arange(63), [20, 59]), np.nan, OFFERS))
    found = analyse(edits.with_model(project, fill_gaps=None)).forecast
    assert found.time.values[0] == months(61)[-1] and not np.isnan(found.overall.past).any()
    assert found.worths[0].value == pytest.approx(40, rel=0.15)


def test_a_typed_plan_refits_nothing_and_a_changed_past_does():
    analyst, project = Analyst(), edits.with_model(promoted(), forecast=5)
    typed = planned(project, 4, "offer", 1)
    first, second = (analyst.analyse(Request(each)) for each in (project, typed))
    assert second.study.evaluation is first.study.evaluation
    assert second.forecast.overall.values.tolist() == analyse(second.asked).forecast.overall.values.tolist()
    third = analyst.analyse(Request(edits.with_cells(second.asked, 3, {"offer": 1 - OFFERS[3]})))
    assert third.study.evaluation is not first.study.evaluation
