"""Shared parameters, and groups compared, against one scipy fit and by simulation."""

import re

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.optimize import curve_fit

from engine import InputError, analyze
from engine.analysis.inference.model import FittedModel
from engine.analysis.measure.comparisons import comparisons_of
from engine.analysis.study import study_of
from engine.project import edits
from tests.engine.projects import project_of

DOSES = np.tile(np.repeat(10 ** np.arange(0, 4.1, 0.5), 2), 3)
GROUP = np.repeat([0, 1, 2], 18)
NAMES = np.array(["A", "B", "C"])[GROUP]
TRUTH = [5, 100, 20, 60, 900, 1, 1.3, 0.9]
HOURS = np.array([0.25, 0.5, 1, 2, 3.5, 5, 7, 9, 12, 24])


def plate(x, bottom, top, *own):
    return bottom + (top - bottom) / (1 + (x / np.take(own[:3], GROUP)) ** np.take(own[3:], GROUP))


def responses(seed):
    return plate(DOSES, *TRUTH) + np.random.default_rng(seed).normal(0, 4, len(DOSES))


def compared(y, **options):
    return analyze({"dose": DOSES, "y": y, "drug": NAMES}, "y", "dose", by="drug", curve="dose-response", **options)


def test_sharing_is_one_least_squares_fit():
    theirs, covariance = curve_fit(plate, DOSES, y := responses(0), TRUTH, xtol=1e-13, ftol=1e-13)
    by = compared(y, share="top,bottom", errors="classical").by
    ours = [by.levels["C"].parameters[name] for name in ("bottom", "top", "ec50", "hill")]
    expected = np.array([theirs, np.sqrt(np.diag(covariance))]).T[[0, 1, 4, 7]]
    np.testing.assert_allclose([(each.value, each.standard_error) for each in ours], expected, rtol=1e-5)
    gradient, first = np.array([-1 / theirs[2], 1 / theirs[3]]), by.comparisons[0]
    margin = 2.0129 * np.sqrt(gradient @ covariance[2:4, 2:4] @ gradient)
    assert (first.parameter, first.level, first.against) == ("ec50", "B", "A")
    assert (first.low, first.high) == pytest.approx(theirs[3] / theirs[2] * np.exp([-margin, margin]), rel=1e-4)


def test_sharing_is_tested_and_needs_known_names_and_groups():
    assert compared(responses(0), share="top").by.sharing_p_value > 0.05
    assert "reject sharing the IC50" in compared(responses(0), share="ec50").by.verdict
    with pytest.raises(InputError, match="names no parameter"):
        compared(responses(0), share="tip")
    with pytest.raises(InputError, match="no groups are named"):
        analyze({"x": DOSES, "y": responses(0)}, "y", "x", curve="dose-response", share="top")


@pytest.mark.parametrize("share", ["", "top, bottom"])
def test_a_flat_compound_leaves_the_others_standing(share):
    y = np.where(GROUP == 0, 100 + np.random.default_rng(3).normal(0, 4, len(DOSES)), responses(1))
    result = compared(y, share=share)
    assert result.by.levels["C"].parameters["ec50"].value == pytest.approx(900, rel=0.5)
    assert [(each.level, each.against) for each in result.by.comparisons if each.parameter == "ec50"] == [("C", "B")]


@pytest.mark.parametrize("share", ["top, bottom", ""])
def test_shared_derived_and_compared_intervals_cover(share):
    project = project_of(("dose",), dose=DOSES, drug=NAMES, y=responses(0))
    project = edits.with_model(edits.with_groups(project, "drug"), family="curve", curve="dose-response", share=share)
    first = replace(
        FittedModel.of(study_of(project).evaluation, 0, "y"), derive="half = (top + bottom)/2", errors="auto"
    )
    covered = []
    for seed in range(150):
        model = first.refitted(replace(first.sample, y=responses(seed)))
        own, ratio = {row.name: row for row in model.levels["B"].terms}, comparisons_of(model)
        found = [own[name] for name in ("top", "ec50", "ec90", "half")]
        found += [next(each for each in ratio if (each.parameter, each.level) == ("ec50", "B"))]
        truths = [100, 60, 60 * 9 ** (1 / 1.3), 52.5, 3]
        covered.append([each.low < truth < each.high for each, truth in zip(found, truths, strict=True)])
    assert np.mean(covered, axis=0).min() > 0.9 and 0.93 < np.mean(covered) < 0.975


def subjects(curve):
    random = np.random.default_rng(0)
    ke, ka = random.uniform(0.06, 0.12, 8), random.uniform(0.8, 4, 8)
    y = 12 * (np.exp(-ke[:, None] * HOURS) - np.exp(-ka[:, None] * HOURS)) + random.normal(0, 0.3, (8, 10))
    table = {"t": np.tile(HOURS, 8), "y": y.ravel(), "subject": np.repeat(np.arange(1, 9), 10)}
    return ke, ka, analyze(table, "y", "t", by="subject", curve=curve)


def test_each_subject_has_a_half_life_and_an_area_and_they_are_summarised():
    ke, ka, result = subjects("oral-dose")
    found = np.array([[own.derived[name].value for name in ("half_life", "auc")] for own in result.by.levels.values()])
    np.testing.assert_allclose(found.T, [np.log(2) / ke, 12 * (1 / ke - 1 / ka)], rtol=0.2)
    summary = {each.parameter: each for each in result.by.summary}["auc"]
    assert (summary.mean, summary.sd) == pytest.approx((found[:, 1].mean(), found[:, 1].std(ddof=1)))


def test_a_few_wild_held_out_rows_are_not_the_typical_miss():
    result = subjects("two-exponentials")[2]
    assert float(re.search(r"held-out rows? by (?:under )?([0-9.]+[0-9])", result.verdict)[1]) < 1
