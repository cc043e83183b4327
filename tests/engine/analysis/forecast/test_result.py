import contextlib
import io
import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from engine.analysis.analyst import analyse
from engine.analysis.checks.resampling import learning_curve
from engine.analysis.forecast.record import compared
from engine.analysis.forecast.span import span_of
from engine.analysis.inference.prediction import predict
from engine.analysis.seal.assessment import assessed
from engine.base.problems import InputError
from engine.cli.commands import run_command
from engine.data.table import date_text
from engine.io.export.script import write_script
from engine.project import edits
from engine.sections.answer import verdict_of
from engine.sections.notes.forecast_offer import forecast_offer
from engine.sections.notes.notes import notes_on
from engine.validation.rolling import rolling_folds
from tests.engine.projects import project_of, values, with_values
from tests.engine.series import chain, forecasting, months, sales, walk


def codes(analysis):
    return {notice.code for notice in analysis.notices}


def test_folds_are_one_horizon_long_and_end_at_the_last_step():
    assert rolling_folds(np.arange(14), 3, 2, None).labels.tolist() == [-1] * 5 + [0] * 3 + [1] * 3 + [2] * 3
    gappy = np.array([13, 0, 1, 2, 3, 4, 5, 6, 7, 7, 11])
    assert rolling_folds(gappy, 3, 2, None).labels.tolist() == [1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 1]
    assert rolling_folds(np.arange(14), 24, 1, None).labels.tolist() == [-1] * 4 + [0] * 10
    with pytest.raises(InputError, match="at least 4"):
        rolling_folds(np.arange(3), 1, 1, None)


def test_the_record_is_what_a_hand_calculation_gives():
    y = sales(72)
    analysis = analyse(forecasting(y))
    found, years = analysis.forecast, y.reshape(6, 12)
    by_hand = [np.sqrt(np.mean((years[2:] - guess) ** 2)) for guess in (years[1:-1, -1:], years[1:-1])]
    np.testing.assert_allclose(found.record.rmse[:2], by_hand)
    assert found.record.rmse[2] < found.record.rmse[1] and found.record.wins.sum() == 4
    assert np.sqrt(np.mean((found.record.forecasts - y[24:]) ** 2)) == pytest.approx(found.record.rmse[2])
    assert found.time.values.tolist() == months(84)[72:].tolist()
    assert (found.overall.high > found.overall.values).all() and (found.overall.low < found.overall.values).all()


@pytest.mark.parametrize(("count", "origins"), [(36, 2), (60, 3), (72, 4), (84, 5)])
def test_the_last_value_is_said_to_be_beaten_only_from_enough_origins(count, origins):
    analysis = analyse(forecasting(100 + np.tile([0, 6], count // 2) + np.random.default_rng(0).normal(0, 3, count)))
    assert analysis.forecast.record.origins == origins
    assert analysis.forecast.record.comparison == ("better" if origins >= 5 else "cannot tell")
    assert ("cannot tell" in verdict_of(analysis).text) == (origins < 5)
    assert codes(analysis) == ({"few-origins"} if origins < 3 else set())


def test_a_far_smaller_error_shows_from_few_origins():
    y = 100 + 30 * np.sin(np.pi * np.arange(48) / 6) + np.random.default_rng(0).normal(size=48)
    analysis = analyse(forecasting(y))
    assert (analysis.forecast.record.origins, analysis.forecast.record.comparison) == (2, "better")
    assert "“Same as last year” was off by 1." in verdict_of(analysis).text


@pytest.mark.parametrize("make", [sales, walk])
def test_the_interval_of_all_steps_together_covers_their_sum(make):
    spans = []
    for y in (make(66, seed) for seed in range(30)):
        found = analyse(forecasting(y[:60], horizon=6)).forecast
        total, low, high = span_of(found.overall, found.record)
        assert total == pytest.approx(found.overall.values.sum()) and high < found.overall.high.sum()
        spans.append(low < y[60:].sum() < high)
    assert sum(spans) >= 26


def test_monthly_totals_of_steady_days_follow_the_length_of_the_month():
    lengths = np.diff(months(28))
    found = analyse(forecasting((60 * lengths + np.random.default_rng(0).normal(0, 20, 27))[:24], horizon=3)).forecast
    np.testing.assert_allclose(found.overall.values, 60 * lengths[24:], rtol=0.012)  # a leap year's February too
    assert np.all(found.overall.high - found.overall.low < 180)


def test_zeros_for_the_months_to_come_can_be_left_out_at_a_click():
    analysis = analyse(forecasting(np.append(sales(43), np.zeros(5))))
    [note] = [note for note in notes_on(analysis, {}) if note.kind == "closing-zeros"]
    assert analyse(note.remedy).forecast.time.values[0] == months(44)[-1]


@pytest.mark.parametrize(("start", "every", "named"), [("2010-01", 3, "Q1 2016"), ("2010-01", 12, "2034")])
def test_quarters_and_years_are_not_named_as_months(start, every, named):
    assert f" for {named}: " in verdict_of(analyse(forecasting(sales(24), months(24, start, every), 2))).headline


@pytest.mark.parametrize("seed", range(6))
def test_the_comparison_is_scipys_paired_t_test(seed):
    gains = np.random.default_rng(seed).normal(0.7, 1, 6)
    assert (compared(gains) == "better") == (stats.ttest_1samp(gains, 0, alternative="greater").pvalue < 0.05)


def test_a_history_shorter_than_the_horizon_gets_a_simple_forecast_with_a_wide_interval():
    short, long = (analyse(forecasting(sales(96)[-count:])) for count in (7, 96))
    widths = [np.mean(each.forecast.overall.high - each.forecast.overall.low) for each in (short, long)]
    assert widths[0] > 3 * widths[1] and short.forecast.horizon == 12 and short.forecast.record.horizon == 4
    assert "cannot tell" in verdict_of(short).text and "few-origins" in codes(short)


def test_on_a_random_walk_nothing_beats_the_last_value():
    analyses = [analyse(forecasting(walk(80, seed), 19_000 + np.arange(80), 5)) for seed in range(20)]
    said = [each for each in analyses if "no clear gain on the last value" in verdict_of(each).text]
    assert len(said) >= 18 and all("no-better-than-last-value" in codes(each) for each in said)
    assert {each.complexity for each in analyses} == {2}  # the combination, whatever these origins say


def test_the_order_of_rows_does_not_matter_and_repeats_and_gaps_are_disclosed():
    y, day = sales(48), months(48)
    rows = np.random.default_rng(0).permutation(np.append(np.arange(48), [3, 40]))
    plain, shuffled = analyse(forecasting(y, horizon=4)), analyse(forecasting(y[rows], day[rows], 4))
    assert not codes(plain) and "repeated-times" in codes(shuffled)
    np.testing.assert_allclose(shuffled.forecast.overall.values, plain.forecast.overall.values)
    assert "missing-steps" in codes(analyse(forecasting(np.delete(y, 9), np.delete(day, 9), 4)))


def test_sealed_values_move_nothing_until_they_are_revealed():
    project = forecasting(sales(60), horizon=4, test_fraction=0.1)
    sealed, other = analyse(project), analyse(with_values(project, "y", slice(54, None), 5.0))
    assert sealed.forecast.withheld == 6 and sealed.forecast.time.values[0] == values(project, "day")[54]
    for part in ("values", "low", "high"):
        assert np.array_equal(getattr(sealed.forecast.overall, part), getattr(other.forecast.overall, part))
    revealed = assessed(sealed, refit=True).forecast
    assert revealed.withheld == 0 and revealed.time.values[0] == months(61)[-1]


def test_another_horizon_is_the_same_model_and_so_no_new_look():
    near, far = (analyse(forecasting(sales(80), horizon=count, test_fraction=0.1)) for count in (6, 12))
    assert near.fingerprint == far.fingerprint and assessed(near).assessment.mse == assessed(far).assessment.mse


def test_a_prediction_for_a_coming_date_is_the_forecast():
    analysis = analyse(forecasting(sales(48), horizon=4))
    found = predict(analysis.model, np.c_[[months(51)[-1] + 14, np.nan, 1e7]])
    assert (found.values[0], found.low[0]) == pytest.approx(
        (analysis.forecast.overall.values[2], analysis.forecast.overall.low[2])
    )
    assert np.isnan(found.values[1]) and np.isfinite(found.values[2])


def test_a_season_can_be_given_where_the_times_have_none():
    project = edits.with_family(project_of(t=np.arange(60), y=sales(60)), "forecast")
    plain, told = analyse(project), analyse(edits.with_model(project, season=12))
    assert "no season" in plain.study.sweep.unavailable[1]
    assert told.forecast.record.rmse[-1] < plain.forecast.record.rmse[-1] / 2


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda p: edits.with_validation(p, method="kfold"), "In time order"),
        (lambda p: edits.with_validation(p, time_column="other"), "In time order"),
        (lambda p: edits.with_model(edits.with_groups(p, "half"), grouping="shifted"), "forecast of its own"),
        (lambda p: edits.with_model(edits.with_inputs(p, ["other"]), step="month"), "holds numbers"),
        (lambda p: edits.with_model(p, forecast=0), "steps ahead is 0"),
    ],
)
def test_what_cannot_be_forecast_is_refused(change, words):
    project = project_of(("day",), day=months(40), other=-np.arange(40), half=np.arange(40) % 2, y=sales(40))
    with pytest.raises(InputError, match=words):
        analyse(change(edits.with_family(project, "forecast")))


def test_a_pinned_forecast_is_not_scored_on_shuffled_folds():
    project = edits.with_family(edits.with_pin(forecasting(sales(40)), 2), "polynomial")
    assert analyse(project).pins[0].unavailable is None
    assert "In time order" in analyse(edits.with_validation(project, method="kfold")).pins[0].unavailable


@pytest.mark.parametrize("count", [5, 6, 9, 13, 20, 25])
@pytest.mark.parametrize("make", [sales, np.zeros, lambda count: np.arange(count) % 5 // 4 * 1e40])
def test_short_and_flat_series_get_a_finite_forecast(make, count):
    analysis = analyse(forecasting(make(count), horizon=max(count // 3 - 1, 1)))
    own = analysis.forecast.overall
    assert (own.low <= own.values).all() and (own.values <= own.high).all() and verdict_of(analysis).text


def test_a_forecast_is_offered_only_for_a_series():
    def offers(**columns):
        return [note.action for note in forecast_offer(analyse(project_of(tuple(columns)[:1], **columns, y=sales(60))))]

    assert offers(day=months(60)) == ["Forecast 12 months"] and offers(when=np.arange(1950, 2010)) == [
        "Forecast 5 years"
    ]
    assert offers(day=months(20).repeat(3), store=list("abc") * 20) == ["Forecast 6 months"]
    assert not offers(x=np.arange(60)) and not offers(day=months(20).repeat(3))
    assert not offers(day=19_000 + np.cumsum(np.random.default_rng(0).exponential(0.1, 60)))


@pytest.mark.parametrize(
    "project",
    [
        lambda: forecasting(sales(50), test_fraction=0.1),
        lambda: forecasting(sales(50), test_fraction=0.1, scale="log", season=6),
        lambda: edits.with_model(forecasting(sales(400), 19_000 + np.arange(400), 3), step="month", combine="sum"),
        lambda: edits.with_inputs(chain(count=30), ["day", "offer", "weather", "store"]),
    ],
)
def test_the_script_repeats_the_errors_and_the_forecast(project, tmp_path):
    analysis = analyse(project())
    analysis = assessed(analysis, refit=True) if analysis.unfitted_rows else analysis
    write_script(tmp_path / "repeat.py", analysis)
    with contextlib.redirect_stdout(io.StringIO()):
        found = runpy.run_path(str(tmp_path / "repeat.py"))
    scored, every = analysis.study.sweep.cv_mse, [member.projection for member in analysis.forecast.members]
    np.testing.assert_allclose(list(found["errors"].values()), scored[np.isfinite(scored)], rtol=1e-6)
    expected = np.hstack([[own.values, own.low, own.high] for own in every])
    np.testing.assert_allclose(found["forecast"][["value", "low", "high"]].to_numpy().T, expected, rtol=1e-6)
    assert str(found["forecast"].index[0].date()) == date_text(analysis.forecast.time.values[0])


def test_the_learning_curve_shortens_the_history():
    y = sales(96)
    study = analyse(forecasting(y)).study
    seasonal, combined = (learning_curve(study, method) for method in (1, 2))
    # Any run of a year or more that ends at an origin holds the same last year; scattered rows would not.
    np.testing.assert_allclose(seasonal.cv_mse[seasonal.rows >= 12], np.mean((y[60:] - y[48:-12]) ** 2))
    assert combined.rows[-1] == 60 and combined.cv_mse[-1] < combined.cv_mse[0] / 4


def test_the_flag_reveals_once_and_a_saved_project_opens_with_the_same_numbers(tmp_path, capsys):
    def run(*words):
        assert run_command(["analyze", *map(str, words), "--json"], Path()) == 0
        return json.loads(capsys.readouterr().out)

    lines = [f"{date_text(day)},{value}" for day, value in zip(months(60), sales(60), strict=True)]
    (tmp_path / "sales.csv").write_text("\n".join(["when,sold", *lines]))
    first = run(
        tmp_path / "sales.csv",
        "--x",
        "when",
        "--y",
        "sold",
        "--forecast",
        6,
        "--test-fraction",
        0.1,
        "--save",
        tmp_path / "p.foldlab",
    )
    assert [row["time"] for row in first["forecast"]] == [f"2015-0{month}-01" for month in range(1, 7)]
    assert first["test_looks"] == 1 and first["model"]["refitted"] and first["rows"]["test_rows"] == [*range(54, 60)]
    again = run(tmp_path / "p.foldlab")
    assert again["forecast"] == first["forecast"] and again["test_looks"] == 1
