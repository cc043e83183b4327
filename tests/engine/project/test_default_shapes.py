"""What someone who asks to measure gets, with no model chosen."""

import re

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.measure.groups import difference_p, groups_of
from engine.project import edits
from engine.project.shape_trials import with_curve
from engine.sections.answer import verdict_of
from engine.sections.check_words import without_row_sentence
from engine.sections.method import remarks
from engine.sections.notes.decisions import decisions_on
from tests.engine.projects import untouched

X = np.linspace(0, 10, 120)
PEAKS = np.exp(-2 * (X - 3) ** 2) + 0.6 * np.exp(-2 * (X - 6) ** 2)


def measuring(inputs=None, **columns):
    return replace(untouched(inputs, **columns), goal="estimate")


def noise(size, seed=0):
    return np.random.default_rng(seed).normal(size=size)


@pytest.mark.parametrize(
    ("y", "name"),
    [
        (PEAKS, "2 peaks"),
        (np.exp(-0.2 * X) * np.cos(5 * X), "the damped wave"),
        (0.2 + np.exp(-0.8 * X), "the exponential curve"),
        (1 + 0.1 * X, "degree 1"),
        (0.02 * (X - 4) ** 2, "degree 2"),
    ],
)
def test_rows_that_follow_a_shape_get_it(y, name):
    analysis = analyse(measuring(x=X, y=y + 0.02 * noise(len(X))))
    assert analysis.model.name == name and not analysis.project.log_x


def test_each_subject_gets_an_oral_dose_curve():
    time, subject = np.tile([0, 0.25, 0.5, 1, 2, 3.5, 5, 7, 9, 12, 24], 3), np.repeat(list("abc"), 11)
    y = np.repeat([8, 10, 13], 11) * (np.exp(-0.09 * time) - np.exp(-1.5 * time)) + 0.2 * noise(33)
    analysis = analyse(edits.with_groups(measuring(("time",), time=time, subject=subject, y=y), "subject"))
    assert "The half-life runs from" in verdict_of(analysis).headline


def test_noise_that_wanders_is_no_shape():
    assert all(analyse(measuring(x=X, y=noise(120, seed).cumsum())).model.has_terms for seed in range(4))


def test_times_that_double_have_no_ic50():
    time = np.repeat(2.0 ** np.arange(-2, 5), 3)
    analysis = analyse(measuring(time=time, y=1 / (1 + time) + 0.01 * noise(21)))
    assert "IC50" not in verdict_of(analysis).text


def test_eight_points_on_a_line_seldom_get_a_bend():
    x = np.arange(1.0, 9)
    analyses = [analyse(replace(measuring(x=x, y=x + 0.1 * noise(8, seed)), auto_family=False)) for seed in range(100)]
    bent = sum(each.complexity > 1 for each in analyses)
    assert bent <= 7 and bent < sum(each.study.comparison.choice(1) > 1 for each in analyses)


def test_a_hump_is_not_called_no_association():
    analysis = analyse(measuring(x=X, y=-((X - 5) ** 2) + noise(120)))
    assert analysis.model.name == "degree 2" and "y rises by" in verdict_of(analysis).headline


def test_peaks_that_were_not_tried_do_not_blame_the_rows():
    assert remarks(analyse(measuring(x=X, y=PEAKS + 0.02 * noise(120))))[4].startswith("Not tried")


@pytest.mark.parametrize(("heading", "unit"), [("Dose (nM)", " nM"), ("Dose [pg/mL]", " pg/mL"), ("Dose (given)", "")])
def test_a_unit_in_a_heading_goes_with_the_result(heading, unit):
    dose = np.repeat(np.geomspace(0.1, 1000, 9), 2)
    analysis = analyse(measuring(**{heading: dose}, y=5 + 90 / (1 + dose / 12) + noise(18)))
    assert re.match(rf"The IC50 is [\d.]+{unit}, with", verdict_of(analysis).headline)


def test_a_row_that_alone_decides_a_rate_is_said_to():
    time = np.tile([0, 0.3, 1, 2, 3.5, 5, 7, 9, 12, 24], 2)
    y = 9 * (np.exp(-0.09 * time) - np.exp(-np.repeat([1.5, 8], 10) * time)) + 0.05 * noise(20)
    y[12] += 0.5  # above the line of elimination, so that nothing later shows any absorption
    project = with_curve(measuring(("time",), time=time, subject=np.repeat(["a", "b"], 10), y=y), "oral-dose")
    analysis = analyse(edits.with_groups(project, "subject"))
    assert without_row_sentence(analysis, 11) == "Without it, ka for b cannot be determined."


@pytest.mark.parametrize("name", ["log[Agonist], M", "log dose", "log10 concentration"])
def test_the_logarithm_of_a_dose_gets_its_dose_response_curve(name):
    x = np.repeat(np.arange(-9, -4.4, 0.5), 3)
    project = measuring(**{name: x}, y=5 + 95 / (1 + 10 ** (-7 - x)) + 3 * noise(30))
    assert analyse(project).project.recipe.family.curve == "log-dose-response"


def test_a_shape_that_misses_part_of_the_pattern_gives_way_to_a_spline():
    x = np.sort(np.random.default_rng(0).uniform(0, 10, 120))
    dip, rebound = -np.exp(-((x - 4) ** 2)), 0.3 * np.exp(-((x - 6) ** 2))
    plain, bounced = (analyse(measuring(x=x, y=y + 0.13 * noise(120, 1))) for y in (dip, dip + rebound))
    assert plain.model.name == "the Gaussian peak" and bounced.model.name.startswith("the spline")
    assert decisions_on(bounced)[0].sentence.endswith("so a spline is fitted.")


def test_a_smooth_series_that_wanders_is_no_row_of_peaks():
    y = np.convolve(noise(127, 5).cumsum(), np.ones(8), "valid")
    assert "peak" not in analyse(measuring(x=X, y=y)).model.name


@pytest.mark.parametrize(
    ("shift", "tilt", "opening", "detail"),
    [
        (0, 0, "The groups do not clearly differ", "The difference, b less a, is"),
        (2, 0, "The groups differ", "The slope itself does not clearly differ"),
        (0, 0.5, "The groups differ", "The difference, b less a, is 0.5"),
    ],
)
def test_a_headline_by_group_says_whether_they_differ(shift, tilt, opening, detail):
    is_b = np.arange(120) % 2
    y = X + is_b * (shift + tilt * X) + (0.1 + 0.05 * X) * noise(120, 3)
    analysis = analyse(edits.with_groups(measuring(("x",), x=X, g=np.array(["a", "b"])[is_b], y=y), "g"))
    verdict = verdict_of(analysis)
    assert verdict.headline.startswith(opening) and verdict.details[0].startswith(detail)
    assert difference_p(analysis) == pytest.approx(groups_of(analysis).p_value, rel=1e-6, abs=0)


def test_a_standard_curve_has_no_half_life():
    conc = np.repeat(1000 / 2.0 ** np.arange(8), 2)
    y = 2.1 * (1 - np.exp(-conc / 300)) + 0.03 * noise(16)
    assert analyse(measuring(u=conc, y=y)).model.name == "the exponential curve"
    assert analyse(measuring(conc=conc, y=y)).model.name == "the dose-response curve"
