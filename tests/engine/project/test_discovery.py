"""Find the formula, from a project to its answer."""

import json
import re

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.seal.looks import Looks
from engine.analysis.search import search
from engine.base.problems import InputError
from engine.base.progress import unreported
from engine.cli.analyze_json import as_fields, as_json
from engine.cli.library import analyze
from engine.data.formulas.parser import parse_formulas
from engine.data.table import Column, Table, text_column
from engine.io.read.reading import read_table
from engine.io.save.project_file import load_project, save_project
from engine.io.typed_cells import with_typed
from engine.models.discover import family
from engine.models.discover.text import typeset
from engine.project import edits
from engine.project.discovery import discovery_of, with_discovery
from engine.project.error_bars import with_error_bars
from engine.project.formula_edits import watched_discoveries, with_formula_as_curve, with_formula_sought
from engine.project.shape_trials import with_curve
from engine.project.sheet import typed_project
from engine.sections.answer import verdict_of
from engine.sections.discovery import Formulas
from engine.sections.findings import Findings
from engine.sections.notes.formula_offer import formula_offer
from engine.sections.parts import Grid
from resources import EXAMPLES


def sought(effort="usual", **columns):
    project = edits.opened_table(Table.of_numbers({name: np.asarray(own, float) for name, own in columns.items()}), "t")
    return edits.with_validation(edits.with_model(with_formula_sought(project), effort=effort), folds=3)


def logs(stray=1, effort="usual"):
    random = np.random.default_rng(0)
    girth, height, moss = random.uniform([[4], [60], [1]], [[20], [90], [9]], (3, 30))
    volume = 0.002 * girth**2 * height * random.normal(1, 0.03, 30)
    volume[4] *= stray
    return sought(effort, girth=girth, height=height, moss=moss, volume=volume)


@pytest.fixture(scope="module")
def found():
    return analyse(logs())


def test_it_finds_the_law_among_all_the_numbers_and_says_its_error(found):
    assert found.project.inputs == ("girth", "height", "moss") and found.project.goal == "estimate"
    result = json.loads(as_json(Findings(found)))
    formula = result["model"]["formula"]
    assert formula.endswith("*girth^2*height")
    assert "girth²·height" in result["verdict"] and re.search(r"has not seen by [23]\.\d%", result["verdict"])
    assert "It has no need of “moss”." in result["verdict"]
    written = parse_formulas(formula, found.project.inputs)[0].values(found.study.sample.x)
    np.testing.assert_allclose(written, found.model.fit.predict(found.study.sample.x), rtol=1e-12)


def test_the_formula_can_be_typed_back_into_a_curve(found):
    formula = discovery_of(found.project).outcome.front[found.complexity].text
    (row,) = analyse(with_curve(found.asked, formula)).model.terms
    assert row.low < 0.002 < row.high


def test_the_winner_becomes_a_curve_with_intervals_on_the_same_terms():
    analysis = analyse(logs(stray=10))
    assert "Row 5 lies far from the rest" in verdict_of(analysis).text
    record = discovery_of(analysis.project)
    project = with_formula_as_curve(with_discovery(analysis.asked, record), analysis.complexity)
    assert (project.inputs, project.weights, list(project.excluded.array)) == (("girth", "height"), "1/volume^2", [4])
    (row,) = analyse(project).model.terms
    assert row.value == pytest.approx(record.outcome.front[analysis.complexity].constants[0][1], rel=3e-3)
    assert row.low < 0.002 < row.high


def test_no_search_that_scores_a_fold_has_seen_its_rows(monkeypatch):
    searched, begin = [], family.Discover.discovery
    monkeypatch.setattr(family.Discover, "discovery", lambda *given: searched.append(given[1].y) or begin(*given))
    study = analyse(edits.with_validation(logs(effort="brief"), folds=10)).study
    record, folds = discovery_of(study.project), study.split.folds
    assert len(searched) == 6
    for fold in range(10):
        outcome = record.outcome_for(study.sample.take(folds.fitting(fold)))
        (rows,) = [y for y, repeat in zip(searched[1:], record.repeats, strict=True) if repeat.outcome is outcome]
        assert not np.isin(study.sample.y[folds.held_out(fold)], rows).any()


def test_a_saved_search_is_not_run_again_until_the_rows_change(found, tmp_path, monkeypatch):
    save_project(tmp_path / "kept.foldlab", with_discovery(found.asked, discovery_of(found.project)), Looks())
    project, _ = load_project(tmp_path / "kept.foldlab")
    monkeypatch.setattr(family.Discover, "discovery", None)
    np.testing.assert_array_equal(analyse(project).study.sweep.cv_mse, found.study.sweep.cv_mse)
    with pytest.raises(TypeError, match="not callable"):
        analyse(edits.with_excluded(project, [0]))


def test_a_stopped_search_keeps_its_formulas_and_claims_no_error():
    project = logs()
    record = next(each for each in watched_discoveries(project, unreported) if each.outcome.chosen)
    verdict = verdict_of(analyse(with_discovery(project, replace(record, stage="stopped"))))
    assert "girth²·height" in verdict.headline and "its error is not known" in verdict.text


def test_an_input_that_gives_y_exactly_is_no_leak_where_a_law_is_sought():
    idle, mass, speed = np.random.default_rng(3).uniform(1, 9, (3, 40))
    assert sought(idle=idle, mass=mass, speed=speed, energy=mass * speed**2 / 2).inputs == ("idle", "mass", "speed")
    assert sought(idle=idle, mass=mass, weight=9.81 * mass).inputs == ("idle", "mass")


def test_find_the_best_model_offers_it_on_a_few_numbers():
    project = edits.with_family(edits.with_inputs(logs(), ["girth", "height"]), "polynomial")
    assert not list(formula_offer(analyse(project)))
    board = next(each for each in search(project) if each.complete)
    (note,) = formula_offer(analyse(edits.with_board(project, board)))
    assert (note.remedy.recipe.family.tag(), note.remedy.inputs) == ("discover", ("girth", "height"))


def test_noise_is_called_no_law():
    x, y = np.random.default_rng(1).uniform(1, 9, (2, 60))
    analysis = analyse(sought(x=x, y=y))
    assert verdict_of(analysis).headline == "There is no law in these rows."
    assert float(json.loads(as_json(Findings(analysis)))["model"]["formula"]) == pytest.approx(y.mean(), abs=0.05)


def test_few_rows_cannot_rule_a_law_out():
    assert "With only 6 rows" in verdict_of(analyse(sought(x=[1, 2, 3, 4, 5, 7], y=[8, 10, 19, 16, 15, 20]))).text


def test_it_says_where_the_additive_model_does_far_better():
    x = np.linspace(0, 10, 150)
    y = np.interp(x, np.arange(11), [0, 5, 1, 2, 9, 8, 3, 7, 7, 1, 4]) + np.random.default_rng(2).normal(0, 0.1, 150)
    verdict = verdict_of(analyse(sought("brief", x=x, y=y)))
    assert "The additive model, which has no short formula, misses by only" in verdict.text
    assert verdict.headline == "No short formula fits these rows well."


def test_a_formula_that_fits_is_named_even_if_the_repeats_do_worse(found):
    record, sweep = discovery_of(found.project), found.study.sweep
    additive_mse = 1.01 * sweep.train_mse[found.complexity]
    astray = tuple(replace(each, outcome=replace(each.outcome, chosen=0)) for each in record.repeats)
    verdict = verdict_of(
        analyse(with_discovery(found.asked, replace(record, repeats=astray, additive_mse=additive_mse)))
    )
    assert "girth²·height" in verdict.headline and "The additive model" in verdict.text


def test_rows_with_gaps_are_left_out_and_text_is_refused():
    project = edits.with_cells(logs(effort="brief"), 2, {"height": np.nan})
    assert analyse(project).study.usable.dropped == 1
    project = replace(project, table=Table((*project.table.columns, text_column("kind", ["oak", "ash"] * 15))))
    with pytest.raises(InputError, match="“kind” holds text, and a formula takes numbers"):
        analyse(edits.with_inputs(project, ["girth", "kind"]))
    assert with_formula_sought(edits.with_inputs(project, ["girth", "kind"])).inputs == ("girth",)


def test_the_blank_column_of_a_typed_sheet_is_no_input():
    rows = [[f"{x}", f"{365 * x**1.5:.1f}"] for x in (0.4, 0.7, 1, 1.5, 2.8, 5.2, 9.5, 19, 30, 39)]
    project = with_typed(typed_project(), np.arange(0), 0, [["distance", "year"], *rows])
    assert with_formula_sought(project).inputs == edits.for_search(project).inputs == ("distance",)


def test_error_bars_and_sparse_columns_are_inputs_only_by_choice():
    length, mass, bars, sparse = np.random.default_rng(4).uniform(1, 9, (4, 30))
    sparse[5:] = mass[0] = np.nan
    project = sought(L=length, dL=bars, mass=mass, sparse=sparse, period=2 * np.sqrt(length))
    assert project.inputs == ("L", "mass")
    assert with_formula_sought(edits.with_inputs(project, ["dL", "sparse"])).inputs == ("dL", "sparse")


def test_a_power_law_does_not_open_as_a_dose_response_curve():
    project = edits.opened_table(read_table(EXAMPLES / "planets.csv").table, "t")
    project = edits.with_inputs(edits.with_target(project, "distance"), ["year"])
    assert analyse(project).model.name == "the power curve"


@pytest.mark.parametrize(
    "broke",
    [Column("broke", "category", np.arange(12.0) % 2, ("no", "yes")), Column("broke", "number", np.arange(12.0) % 2)],
)
def test_a_yes_or_no_is_refused_by_name(broke):
    table = Table((Column("load", "number", np.arange(12.0) ** 2), broke))
    project = edits.with_inputs(edits.with_target(edits.opened_table(table, "t"), "broke"), ["load"])
    with pytest.raises(InputError, match="“broke” is a yes or no"):
        analyse(with_formula_sought(project))


def test_rows_that_crowd_into_a_corner_are_drawn_on_logarithmic_axes():
    wide, narrow = np.geomspace(0.01, 1000, 20), np.linspace(1, 9, 20)
    assert (project := sought(x=wide, y=wide**0.75)).log_x and project.log_y
    assert not (project := sought(x=narrow, y=np.exp(narrow))).log_x and not project.log_y


def test_where_scatter_is_relative_the_table_gives_each_miss_as_a_share(found):
    grid = next(part for part in Formulas().parts(Findings(found)) if isinstance(part, Grid))
    (shares,) = [field.column.values for field in grid.fields if field.column.name == "Validation miss, %"]
    assert 2 < shares[found.complexity] < 4 < shares[0]


def pendulum(bar):
    length = np.linspace(0.2, 1.5, 16)
    period = 2.006 * np.sqrt(length) + np.random.default_rng(5).normal(0, 0.02, 16)
    return sought("brief", L=length, dL=np.full(16, 0.02), T=period, dT=np.full(16, bar))


@pytest.mark.parametrize(("bar", "said"), [(0.02, "agrees with the error bars"), (0.005, "more than their bars allow")])
def test_error_bars_check_the_formula_by_chi_squared(bar, said):
    analysis = analyse(with_error_bars(pendulum(bar), "dT"))
    roots, y = np.sqrt(analysis.study.sample.x), analysis.study.sample.y
    (least,) = np.linalg.lstsq(roots / bar, y / bar)[1]
    text = verdict_of(analysis).text
    assert said in text
    assert float(re.search(r"χ² = ([\d.]+) for 15 degrees", text)[1]) == pytest.approx(least, rel=0.02)
    model = as_fields(Findings(analysis, ranks_inputs=False))["model"]
    assert model["chi_squared"] == pytest.approx(least, rel=0.02)
    assert (model["chi_squared_p_value"] < 0.05) == (bar < 0.02)


def test_powers_are_raised_where_a_plain_line_can():
    assert typeset("2*a^(3/2)*b^12/c^(-1) - d^1.5*[e^2]") == "2·a³⁄²·b¹²/c⁻¹ − d^1.5·[e^2]"


def test_error_bars_in_x_do_not_show_a_fold_the_formulas_of_all_the_rows():
    with_both, with_y = (analyse(with_error_bars(pendulum(0.02), "dT", x)).study.sweep for x in ("dL", ""))
    np.testing.assert_allclose(with_both.cv_mse, with_y.cv_mse)


def test_a_search_that_is_stopped_early_does_not_deny_a_law():
    x, y = np.random.default_rng(1).uniform(1, 9, (2, 30))
    project = sought(x=x, y=y)
    record = replace(next(watched_discoveries(project, unreported)), stage="stopped")
    verdict = verdict_of(analyse(with_discovery(project, record)))
    assert verdict.headline == "The search was stopped before it found a formula."


def test_the_command_saves_the_formulas_that_it_found(tmp_path):
    x = np.arange(1.0, 9)
    analyze({"x": x, "y": 3 * x**2}, "y", "x", family="discover", effort="brief", save=tmp_path / "law.foldlab")
    assert discovery_of(load_project(tmp_path / "law.foldlab")[0]).stage == "done"
