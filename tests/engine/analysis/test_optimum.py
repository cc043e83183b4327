import itertools

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from engine import analyze
from engine.analysis.analyst import analyse
from engine.analysis.optimum.optimum import optimum_of
from engine.analysis.seal.looks import Looks
from engine.analysis.study import study_key
from engine.base.problems import InputError
from engine.io.read.frames import table_of_frame
from engine.io.save.project_file import load_project, save_project
from engine.project import columns, edits
from engine.project.surfaces import as_designed, with_aim, with_held, with_map_axes

CORNERS = np.array(list(itertools.product([-1.0, 1.0], repeat=2)))
COMPOSITE = np.vstack([CORNERS, 1.414 * np.eye(2), -1.414 * np.eye(2), np.zeros((5, 2))])
GRID = np.array(list(itertools.product([-1.0, 0.0, 1.0], repeat=2)) * 2)
QUADRATIC = {"degree": 2, "interactions": True}


def hill(a, b):
    return 10 - (a - 0.4) ** 2 - 2 * (b + 0.3) ** 2 + 0.8 * (a - 0.4) * (b + 0.3)


def runs(surface=hill, settings=COMPOSITE, noise=0.1, seed=0):
    a, b = settings.T
    return {"a": a, "b": b, "y": surface(a, b) + noise * np.random.default_rng(seed).normal(size=len(a))}


def opened(frame):
    return as_designed(edits.opened_table(table_of_frame(frame), "runs"))


def terms(a, b):
    return np.column_stack([np.ones_like(a), a, b, a * a, a * b, b * b])


def said(result):
    return str(result.sections["optimum"]) + result.verdict


def test_the_peak_and_its_interval_are_the_textbooks():
    frame = runs()
    design = terms(frame["a"], frame["b"])
    c, sse = np.linalg.lstsq(design, frame["y"])[:2]
    peak = np.linalg.solve([[2 * c[3], c[4]], [c[4], 2 * c[5]]], -c[1:3])
    at = terms(*peak[:, None])[0]
    margin = stats.t.ppf(0.975, 7) * np.sqrt(sse[0] / 7 * at @ np.linalg.solve(design.T @ design, at))
    found = analyze(frame, "y", ["a", "b"], seek="max", errors="classical", **QUADRATIC).optimum
    assert list(found.inputs.values()) == pytest.approx(peak, abs=1e-7)
    assert (found.low, found.high) == pytest.approx((at @ c - margin, at @ c + margin))
    assert not (found.on_edge or found.saddle or found.far_from_rows)
    held = analyze(frame, "y", ["a", "b"], seek="max", hold={"b": 1}, **QUADRATIC).optimum
    assert held.inputs == pytest.approx({"a": -(c[1] + c[4]) / (2 * c[3]), "b": 1})


def test_a_parabolas_limits_are_fiellers():
    x = np.linspace(-2, 2, 15)
    y = (x - 0.5) ** 2 + 0.6 * np.random.default_rng(1).normal(size=15)
    (c, b, _), covariance = np.polyfit(x, y, 2, cov=True)
    t2 = stats.t.ppf(0.975, 12) ** 2
    limits = np.roots(
        [4 * (c * c - t2 * covariance[0, 0]), 4 * (b * c - t2 * covariance[0, 1]), b * b - t2 * covariance[1, 1]]
    )
    found = analyze({"x": x, "y": y}, "y", "x", seek="min", degree=2, errors="classical").optimum.settings["x"]
    assert [found.low, found.high] == pytest.approx(sorted(limits), abs=1e-3)


def test_by_default_an_experiment_gets_intervals_that_cover():
    covered = []
    for seed in range(100):
        found = optimum_of(analyse(with_aim(opened(runs(noise=0.3, seed=seed)), "max")))
        a, b = found.settings
        covered.append([found.low <= hill(*found.case) <= found.high, a.low <= 0.4 <= a.high, b.low <= -0.3 <= b.high])
    assert np.all(np.mean(covered, axis=0) >= 0.9) and np.mean(covered) <= 0.985


@pytest.mark.parametrize(
    ("surface", "settings", "words"),
    [
        (lambda a, b: 2 * a - b**2, GRID, "on an edge, at the highest “a”"),
        (lambda a, b: a**2 - b**2 + 0.1 * a, GRID, "saddle"),
        (lambda a, b: -(a**2), GRID, "where “b” is best: the surface is nearly flat"),
        (lambda a, b: a + b, COMPOSITE, "No row has settings like these"),
    ],
)
def test_it_says_what_is_doubtful(surface, settings, words):
    assert words in said(analyze(runs(surface, settings), "y", ["a", "b"], seek="max", **QUADRATIC))


def test_a_value_is_hit_near_the_middle_or_said_to_be_out_of_reach():
    hit, missed = (analyze(runs(), "y", ["a", "b"], seek=value) for value in (9, 50))
    assert hit.optimum.value == pytest.approx(9) and np.hypot(*hit.optimum.inputs.values()) < 0.4
    assert not missed.optimum.reached and "No settings in range give 50" in missed.verdict
    assert missed.optimum.inputs == pytest.approx({"a": 0.4, "b": -0.3}, abs=0.1)


def test_the_higher_of_two_peaks_is_found_far_from_the_typical_case():
    x = np.linspace(0, 10, 200)
    y = (
        np.exp(-((x - 5) ** 2))
        + 1.3 * np.exp(-(((x - 9) / 0.3) ** 2))
        + 0.01 * np.random.default_rng(0).normal(size=200)
    )
    assert analyze({"x": x, "y": y}, "y", "x", seek="max", curve="peaks").optimum.inputs["x"] == pytest.approx(
        9, abs=0.02
    )


def test_a_step_is_stood_on_in_its_middle(few_trees):
    x = np.linspace(0, 10, 300)
    found = analyze({"x": x, "y": 3.0 * (abs(x - 7) < 1) + (x < 2)}, "y", "x", seek="max", family="trees").optimum
    assert found.inputs["x"] == pytest.approx(7, abs=0.5) and found.low <= found.value <= found.high


def test_each_level_of_a_category_is_tried_at_its_own_best_settings():
    x, kind = np.tile(np.linspace(0, 1, 20), 3), np.repeat([0, 1, 2], 20)
    y = np.array([1, 2, 2.005])[kind] - (x - np.array([0.5, 0.2, 0.8])[kind]) ** 2
    frame = {"x": x, "kind": np.array(list("pqr"))[kind], "y": y + 0.03 * np.random.default_rng(2).normal(size=60)}
    for options in ({"x": ["x", "kind"], **QUADRATIC}, {"x": "x", "by": "kind", "degree": 2}):
        found = analyze(frame, "y", seek="max", **options).optimum
        assert {found.inputs["kind"], *found.settings["kind"].rivals} == {"q", "r"}
        held = analyze(frame, "y", seek="max", hold="kind=Q", **options).optimum
        assert held.inputs["x"] == pytest.approx(0.2, abs=0.08)


def test_a_computed_input_follows_its_formula():
    x = np.linspace(0, 4, 30)
    frame = {"x": x, "y": 3 * x - x**2}
    found = analyze(frame, "y", ["x", "square"], add="square = x^2", degree=1, seek="max").optimum
    assert found.inputs == pytest.approx({"x": 1.5})


def test_the_best_chance_stays_a_chance():
    random = np.random.default_rng(3)
    x = random.uniform(-2, 2, 600)
    frame = {"x": x, "y": 1.0 * (random.random(600) < 1 / (1 + np.exp(2 * (x - 0.5) ** 2 - 2)))}
    result = analyze(frame, "y", "x", seek="max", degree=2)
    found = result.optimum
    assert found.settings["x"].low < 0.5 < found.settings["x"].high and 0.75 < found.low < found.high < 1
    assert "%" in result.verdict
    for typed in (0.6, 60, "60%"):
        assert analyze(frame, "y", "x", seek=typed, degree=2).optimum.value == pytest.approx(0.6)


def test_of_many_inputs_those_that_matter_are_searched():
    random = np.random.default_rng(4)
    x = random.uniform(size=(400, 70))
    frame = {f"x{at}": x[:, at] for at in range(70)} | {"y": 5 * x[:, 69] - 4 * x[:, 3] + 0.1 * random.normal(size=400)}
    result = analyze(frame, "y", all_x=True, degree=1, seek="max")
    assert (result.optimum.inputs["x69"], result.optimum.inputs["x3"]) == (x[:, 69].max(), x[:, 3].min())
    assert "mattering least: 20 other inputs" in said(result)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"seek": "most"}, "Give max, min, or a value"),
        ({"hold": "a=1"}, "Add --seek"),
        ({"seek": "max", "hold": "y=1"}, "not an input"),
        ({"seek": "max", "hold": "a=warm"}, "not a number"),
        ({"seek": "max", "degree": 0}, "the same whatever the inputs"),
    ],
)
def test_a_mistake_is_named(options, words):
    with pytest.raises(InputError, match=words):
        analyze(runs(), "y", ["a", "b"], **options)


def test_what_is_sought_is_saved_follows_a_column_and_needs_no_new_study(tmp_path):
    plain = opened(runs())
    project = with_map_axes(with_held(with_aim(plain, 9.0), "b", 0.5), "b", "a")
    assert study_key(project) == study_key(plain)
    save_project(tmp_path / "runs.foldlab", columns.with_name(project, "b", "heat"), Looks())
    again = load_project(tmp_path / "runs.foldlab")[0]
    assert again.seek == replace(project.seek, held=(("heat", "0.5"),), axes=("heat", "a"))
    assert optimum_of(analyse(again)).case[1] == 0.5
    without = columns.on_columns(again, table_of_frame({"a": [1, 2], "y": [3, 4]}))
    assert (without.seek.held, without.seek.axes) == ((), ())


def test_an_experiment_opens_with_its_factors_and_not_its_run_order_or_other_responses():
    frame = {"run": np.arange(13) + 1, **runs(), "purity": np.random.default_rng(0).normal(size=13)}
    for kept in (slice(None), slice(1, None)):  # a run may have been lost
        analysis = analyse(opened({name: values[kept] for name, values in frame.items()}))
        assert analysis.project.inputs == ("a", "b") and analysis.complexity == 2
        assert analysis.project.recipe.family.interactions


def test_the_response_may_stand_first():
    frame = runs()
    project = opened({"yield": frame["y"], "a": frame["a"], "b": frame["b"]})
    assert (project.target, project.inputs) == ("yield", ("a", "b"))


def test_blocks_shift_the_surface():
    settings = np.vstack([CORNERS, np.zeros((3, 2)), COMPOSITE[4:11]])
    frame = {"block": np.repeat([1, 2], 7), **runs(settings=settings)}
    frame["y"] += 5 * frame["block"]
    found = optimum_of(analyse(with_aim(opened(frame), "max")))
    assert found.case[:2] == pytest.approx([0.4, -0.3], abs=0.1) and found.high - found.low < 0.5


def test_observed_whole_numbers_are_no_experiment():
    random = np.random.default_rng(5)
    frames = (
        {"rooms": random.poisson(2, 60), "cars": random.poisson(1, 60), "y": random.random(60)} for _ in range(30)
    )
    assert not any(opened(frame).surface for frame in frames)


def test_the_interval_of_the_best_of_a_flat_surface_holds_the_truth():
    """The textbook's interval, whose lower limit mirrors the upper, misses about a third of the time."""
    runs = dict(zip("abc", np.array(list(itertools.product([-1.0, 0.0, 1.0], repeat=3))).T, strict=True))
    settings = QUADRATIC | {"seek": "max", "errors": "classical"}
    noises = np.random.default_rng(1).normal(size=(15, 27))
    found = [analyze(runs | {"y": noise}, "y", list("abc"), **settings).optimum for noise in noises]
    assert sum(each.low > 0 for each in found) <= 1
    assert sum(2 * each.value - each.high > 0 for each in found) >= 3
