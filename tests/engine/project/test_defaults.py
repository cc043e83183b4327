"""What Foldlab decides when no setting is touched, and that the user's own choices outlast it."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.analysis.explain.effects import effect_of
from engine.analysis.inference.prediction import predict
from engine.cli.library import analyze
from engine.io.examples import list_examples
from engine.io.read.later_files import arrival_of, read_for_project
from engine.project import edits
from engine.project.arrivals import with_appended, with_replaced
from engine.project.goals import with_question
from engine.project.misleading import safe_inputs
from engine.project.sealed import sealed_rows_of
from engine.project.shape_trials import with_curve
from engine.sections.answer import verdict_of
from engine.sections.drivers import effect_sentence
from engine.sections.findings import Findings
from engine.sections.notes.decisions import decisions_on
from engine.sections.registry import printed_sections
from resources import EXAMPLES
from tests.engine.projects import table_of, untouched


@pytest.fixture
def random():
    return np.random.default_rng(0)


def decided(analysis):
    return " ".join(note.sentence for note in decisions_on(analysis))


def subjects(random, name="subject"):
    """Thirty of them, six rows each. Their traits mean nothing."""
    of_row = np.repeat(np.arange(30), 6)
    a, b, own = random.normal(size=(3, 30))[:, of_row]
    return {name: [f"S{each}" for each in of_row], "a": a, "b": b, "y": own + 0.2 * random.normal(size=180)}


def doses(random):
    x = np.repeat(10 ** np.arange(-2, 2.1, 0.5), 3)
    return {"x": x, "y": 10 + 90 / (1 + x / 1.5) + random.normal(0, 3, len(x))}


def test_a_curve_stays_near_the_rows_between_doses(random):
    analysis, between = analyse(untouched(**doses(random))), np.geomspace(0.01, 100, 200)
    np.testing.assert_allclose(analysis.model.fit.predict(between[:, None]), 10 + 90 / (1 + between / 1.5), atol=4)
    assert "whole values are held out" in decided(analysis) and "dose-response curve" in decided(analysis)


def test_sizes_that_span_decades_get_a_logarithm_but_a_line_stays_a_line(random):
    x, noise = random.lognormal(0, 1.5, 300), random.normal(size=300)
    assert "logarithmic" in decided(analyse(untouched(x=x, y=3 * np.log(x) + noise)))
    line = analyse(untouched(x=x, y=3 * x + noise))
    assert (line.model.name, decided(line)) == ("degree 1", "")
    assert "wild" not in verdict_of(line).text


def test_a_curve_does_not_pass_through_the_mean_of_every_visit(random):
    age, tree = np.tile([120.0, 480, 660, 1000, 1230, 1370, 1580], 12), np.repeat(np.arange(12), 7)
    seasons = np.tile([0, -6, 8, 5, -9, 7, -5], 12)
    y = 0.1 * age + seasons + random.normal(0, 12, 12)[tree] + random.normal(size=84)
    analysis = analyse(untouched(("age",), age=age, tree=tree, y=y))
    assert (analysis.project.validation.method, analysis.study.sweep.best, analysis.complexity) == ("group", 6, 1)


@pytest.mark.parametrize("name", ["subject", "code"])
def test_subjects_stay_whole_and_their_traits_predict_nothing(random, name):
    columns = subjects(random, name)
    analysis = analyse(untouched(("a", "b"), **columns))
    split, labels = analysis.study.split, np.array(columns[name])
    assert not set(labels[split.test_rows]) & set(labels[split.training_rows])
    assert len(set(zip(labels[split.training_rows], split.folds.labels, strict=True))) == 27
    assert f"Rows share a “{name}”" in decided(analysis)
    assert verdict_of(analysis).headline == "Nothing here predicts y."
    assert "drivers" not in [section.key for section in printed_sections(Findings(analysis, ranks_inputs=True))]


def test_each_decision_has_a_way_back(random):
    for project in (untouched(("a", "b"), **subjects(random)), untouched(**doses(random))):
        for note in decisions_on(analyse(project)):
            assert note.sentence not in decided(analyse(note.remedy))


def test_a_category_that_the_user_chose_is_no_reason_to_split_by_it(random):
    analysis = analyse(untouched(**subjects(random, "postcode")))
    assert analysis.project.validation.column is None


def test_a_count_of_customers_is_an_input_and_no_label(random):
    customers, x = random.integers(20, 50, 400), random.normal(size=400)
    project = untouched(("x",), x=x, customers=customers, y=x + customers + random.normal(size=400))
    assert analyse(project).project.validation.method == "kfold"
    assert safe_inputs(project, sealed_rows_of(project)) == ("x", "customers")


def test_the_time_is_the_column_of_years_and_not_the_first_input(random):
    price, year = random.normal(size=60), np.arange(1950, 2010)
    analysis = analyse(untouched(price=price, year=year, y=price + 0.1 * year + random.normal(size=60)))
    assert (analysis.project.validation.method, analysis.project.validation.column) == ("time", "year")
    assert analysis.study.split.test_rows.tolist() == list(range(54, 60))


def test_duplicates_stay_together(random):
    x, y = np.tile(random.normal(size=(2, 60)), 2)
    analysis = analyse(untouched(x=x, y=x + y))
    labels = analysis.study.split.folds.labels
    assert np.array_equal(*np.split(labels, 2)) and analysis.model.error_kind == "clustered"


def test_no_label_and_nothing_that_gives_y_away_is_made_an_input(random):
    cost, margin, size = random.uniform(1, 9, (3, 120))
    y, rows = cost + margin, np.arange(120)
    labels = {"order_id": 500 + 7 * rows, "name": [f"n{row}" for row in rows], "patient": rows // 4}
    places = {"site": [f"s{row % 12}" for row in rows]}
    project = untouched(("size",), **labels, **places, size=size, cost=cost, margin=margin, y=y)
    assert safe_inputs(project, sealed_rows_of(project)) == ("site", "size")
    project = untouched(("size",), size=size, cents=100 * y, y=y)
    assert safe_inputs(project, sealed_rows_of(project)) == ("size",)


def test_rows_with_gaps_are_kept_for_a_prediction_and_not_for_an_estimate(random):
    a, b, noise = random.normal(size=(3, 80))
    project = untouched(a=a, b=np.where(np.arange(80) % 4, b, np.nan), y=a + b + noise)
    assert analyse(project).study.usable.used_count == 80
    assert analyse(with_question(project, "measure")).model.rows == 60


def test_eight_clean_points_give_what_a_spreadsheet_gives():
    x, y = np.arange(1.0, 9), np.array([0.11, 0.19, 0.33, 0.39, 0.52, 0.58, 0.72, 0.79])
    (slope, _), covariance = np.polyfit(x, y, 1, cov=True)
    said = f"The slope is {slope:.3g}, with a standard error of {covariance[0, 0] ** 0.5:.3g}."
    assert said in verdict_of(analyse(untouched(x=x, y=y))).details


def test_a_weak_slope_is_kept(random):
    for x, noise in random.normal(size=(10, 2, 1000)):
        assert analyse(untouched(x=x, y=0.2 * x + noise)).complexity == 1


def test_a_robust_fit_is_judged_by_its_own_loss(random):
    x, noise = random.uniform(-1, 1, 150), random.normal(0, 0.1, 150)
    y = x**2 + noise + 60 * (np.arange(150) % 25 == 0) * random.normal(size=150)
    analysis = analyse(edits.with_model(untouched(x=x, y=y), loss="huber"))
    assert analysis.complexity == 2
    assert verdict_of(analysis).headline.startswith("Half of the predictions of y are within 0.0")


def test_ridge_finds_its_degree_and_fourier_its_period(random):
    x, noise = random.uniform(0, 30, 200), random.normal(0, 0.2, 200)
    for y, degree in ((x, 1), (x**2 / 30, 2)):
        ridge = analyse(edits.with_family(untouched(x=x, z=noise[::-1], y=y + noise), "ridge"))
        assert ridge.project.recipe.family.ridge_degree == degree
    waves = analyse(edits.with_family(untouched(x=x, y=np.sin(2 * np.pi * x / 7.3) + noise), "fourier"))
    assert waves.project.recipe.family.period == pytest.approx(7.3, rel=0.01)


def test_a_weighted_error_pools_the_folds(random):
    x = np.repeat([1.0, 2, 5, 10, 20, 50, 100, 200], 3)
    study = analyse(replace(untouched(x=x, y=24 * x + x * random.normal(size=24)), weights="1/x^2")).study
    residuals = study.evaluation.held_out_residuals(1)
    assert study.sweep.cv_mse[1] == pytest.approx(np.average(residuals**2, weights=x**-2))


def test_log_y_stays_unbiased_where_its_scatter_changes(random):
    x = random.uniform(0, 1, 8000)
    variance = 0.05 + 0.8 * x
    project = edits.with_model(
        untouched(x=x, y=np.exp(2 * x + np.sqrt(variance) * random.normal(size=8000))), scale="log"
    )
    at = np.array([0.05, 0.5, 0.95])
    found = predict(analyse(project).model, at[:, None])
    np.testing.assert_allclose(found.values, np.exp(2 * at + (0.05 + 0.8 * at) / 2), rtol=0.05)


@pytest.mark.parametrize("intervals", ["auto", "classical"])
def test_a_prediction_lies_inside_its_own_interval(random, intervals):
    x = random.uniform(0, 1, 300)
    project = edits.with_model(untouched(x=x, y=np.exp(x + 4.5 * random.normal(size=300))), scale="log")
    found = predict(analyse(replace(project, intervals=intervals)).model, x[:, None])
    assert np.all((found.low <= found.values) & (found.values <= found.high))


def test_an_effect_that_changes_sign_says_so(random):
    a, side = random.uniform(0, 1, 400), np.resize(["new", "old"], 400)
    y = np.where(side == "new", 3, -2) * a + random.normal(0, 0.1, 400)
    analysis = analyse(edits.with_model(untouched(a=a, side=side, y=y), interactions=True, max_complexity=2))
    assert "changes sign with “side”" in effect_sentence(analysis, effect_of(Findings(analysis).what_if, 0))


def test_an_effect_follows_no_groups_curve_past_its_rows(random):
    x, side = np.r_[random.uniform(0, 10, 100), random.uniform(0, 4, 100)], np.repeat(["far", "near"], 100)
    project = edits.with_groups(untouched(("x",), x=x, side=side, y=x + random.normal(0, 0.5, 200)), "side")
    what_if = Findings(analyse(replace(project, complexity=4))).what_if
    along, between = effect_of(what_if, 0), effect_of(what_if, 1)
    assert along.span[1] <= 4 and along.average.value == pytest.approx(np.ptp(along.span), abs=0.5)
    assert abs(between.average.value) < 0.3


def test_the_words_claim_no_more_than_is_known(random):
    x, noise = random.uniform(0, 10, 40), random.normal(size=40)
    bent = edits.with_model(untouched(x=x, y=x**2 + noise), max_complexity=1)
    assert "a more complex one may do better" in verdict_of(analyse(bent)).text
    unclear = analyse(with_question(untouched(arm=np.resize(["a", "b"], 40), y=noise), "effect"))
    assert "cannot tell" in verdict_of(unclear).text


def test_a_chosen_degree_outlasts_other_inputs(random):
    project = replace(untouched(("a",), a=random.normal(size=27), **doses(random)), complexity=3)
    for inputs in (("a", "x"), ("x",)):
        assert analyse(edits.with_inputs(project, inputs)).model.name == "degree 3"


@pytest.mark.parametrize("family", ["ridge", "spline", "additive", "forecast"])
def test_visiting_another_family_loses_nothing(random, family):
    project = untouched(("x",), x=np.arange(1.0, 61), arm=np.resize(["a", "b"], 60), y=random.uniform(1, 2, 60))
    project = replace(edits.with_model(edits.with_groups(project, "arm"), loss="huber", scale="log"), weights="1/x")
    back = edits.with_family(edits.with_family(project, family), "polynomial")
    assert replace(back, auto_family=True, remembered=()) == project


def arrival(project, folder, x, y):
    (folder / "later.csv").write_text(
        "x,y\n" + "".join(f"{a!r},{b!r}\n" for a, b in zip(x.tolist(), y.tolist(), strict=True))
    )
    return arrival_of(project, read_for_project(project, folder / "later.csv"), "later.csv")


def test_appending_seals_no_rows_that_were_fitted(random, tmp_path):
    x, y = random.normal(size=(2, 100))
    project = untouched(x=x[:20], y=y[:20])
    assert not len(sealed_rows_of(with_appended(project, arrival(project, tmp_path, x[20:], y[20:]))[0]))


@pytest.mark.parametrize("update", [with_appended, with_replaced])
def test_a_longer_file_keeps_the_sealed_rows_sealed(random, tmp_path, update):
    x, y = random.normal(size=(2, 150))
    project = untouched(x=x[:100], y=y[:100])
    longer = update(project, arrival(project, tmp_path, x[::-1], y[::-1]))[0]
    sealed = longer.table.column("y").values[sealed_rows_of(longer)]
    assert longer.table.row_count == 150 and set(sealed) & set(y[:100]) == set(y[sealed_rows_of(project)])


def test_readings_are_not_read_off_the_next_plate(random, tmp_path):
    project = replace(with_curve(untouched(**doses(random)), "dose-response"), readings=(50.0,))
    replaced, said = with_replaced(project, arrival(project, tmp_path, **doses(random)))
    assert replaced.readings == () and "Cleared 1 reading" in " ".join(said)


def test_saving_over_a_project_keeps_its_looks_and_a_refit_reopens_as_it_was(random, tmp_path):
    x, noise = random.normal(size=(2, 100))
    table, path = {"x": x, "y": x + noise}, tmp_path / "kept.foldlab"
    analyze(table, "y", "x", degree=2, assess=True, save=str(path))
    second = analyze(table, "y", "x", degree=1, assess=True, refit=True, save=str(path))
    reopened = analyze(path)
    assert (second.test_looks, reopened.test_looks, reopened.model.rows) == (2, 2, 100)
    assert reopened.model.coefficients == second.model.coefficients


def test_the_user_is_not_warned_of_a_test_share_that_the_defaults_made(random):
    x, tree = random.normal(size=60), np.arange(60) // 12
    analysis = analyse(untouched(("x",), x=x, tree=tree, y=x + 3 * (tree % 2) + random.normal(size=60)))
    assert (len(analysis.study.split.test_rows), analysis.notices) == (12, ())


def test_a_gain_too_small_to_see_buys_no_degree(random):
    """Each country's own level is in every model's error, so the rows are very sure of the ripple."""
    year, country = np.tile(np.linspace(-1, 1, 40), 60), np.repeat(np.arange(60), 40)
    y = 9 * year**2 + 0.3 * np.sin(5 * year) + random.normal(0, 10, 60)[country] + random.normal(0, 0.2, 2400)
    analysis = analyse(untouched(("x",), x=year, country=country, y=y))
    assert analysis.complexity == 2 < analysis.study.sweep.best


def test_a_label_is_not_the_first_guess_at_x(random):
    table = table_of(Tree=np.arange(35) // 7, age=random.uniform(1, 9, 35), girth=random.uniform(1, 9, 35))
    assert edits.opened_table(table, "trees").inputs == ("age",)


def test_a_few_mansions_do_not_make_the_price_fall_with_size():
    houses = next(each for each in list_examples(EXAMPLES) if each.key == "houses").project()
    analysis = analyse(edits.with_inputs(houses, ["living_area", "year_built", "wall"]))
    assert (analysis.study.sweep.best, analysis.complexity) == (3, 1)


def test_a_table_too_large_for_ten_degrees_gets_fewer_and_no_refusal(random, monkeypatch):
    for module in ("engine.project.defaults.model", "engine.models.linear"):
        monkeypatch.setattr(f"{module}.MAX_CELLS", 20_000)
    columns = {f"v{at}": random.normal(size=400) for at in range(8)}
    analysis = analyse(untouched(**columns, y=columns["v0"] ** 2 + random.normal(size=400)))
    assert (len(analysis.study.axis) - 1, analysis.complexity) == (3, 2)
    assert any(note.sentence.startswith("No degree above 3 is tried") for note in decisions_on(analysis))
