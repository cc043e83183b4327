import numpy as np
import pytest
from PySide6.QtCore import QPoint

from engine.analysis import analyst
from engine.base.wording import rounded
from engine.data.table import Table
from engine.project.edits import with_inputs
from engine.project.project import new_project
from resources import EXAMPLES
from tests.gui.user import example


def tick(user, name):
    inputs = user.bench.data.picker
    index = inputs.inputs.index(inputs.inputs.names.index(name))
    inputs.list.scrollTo(index)
    user.click(inputs.list.viewport(), inputs.list.visualRect(index).center())


def test_the_slider_shows_a_degree_with_no_new_sweep_and_auto_goes_back(student, monkeypatch):
    panel, best = student.bench.model, student.analysis.complexity
    monkeypatch.setattr(analyst, "study_of", lambda *_: pytest.fail("swept again"))
    handle = QPoint(round(panel.slider.width() * best / 10), panel.slider.height() // 2)
    student.drag(panel.slider, handle, QPoint(0, handle.y()))
    assert student.shows("Degree 0") and student.sees("underfits") and not panel.follow.isChecked()
    assert len(student.document.history.past) == 1
    student.click(panel.follow)
    assert student.shows(f"Degree {best}") and panel.slider.value() == best


def test_the_rule_moves_the_choice(student):
    sweep = student.analysis.study.sweep
    assert sweep.one_se < sweep.best
    student.click(student.bench.model.more)
    for rule, degree in (("Best", sweep.best), ("One-SE", sweep.one_se)):
        student.choose(student.bench.model.options.rule, rule)
        assert student.shows(f"Degree {degree}")


def test_the_published_leave_one_out_figures_are_reached_by_the_controls(user):
    user.type(user.bench.validation.test, "0")
    user.choose(user.bench.validation.method, "Leave-one-out")
    user.click(user.bench.model.more)
    user.choose(user.bench.model.options.rule, "Best")
    assert user.shows("Degree 7") and user.sees("no test rows")
    assert not user.bench.validation.shuffle_button.isEnabled() and not user.bench.validation.folds.isVisible()
    assert user.bench.result.scores.values["validation"].text().startswith(rounded(18.83305**0.5))


def test_hold_out_takes_its_share(user):
    user.choose(user.bench.validation.method, "Hold-out")
    user.type(user.bench.validation.share, "25")
    assert user.analysis.study.held_out_count == 98


def test_more_folds_than_rows_is_explained_and_the_result_stays(student):
    headline = student.bench.result.headline.text()
    student.type(student.bench.validation.folds, "99")
    assert student.sees("Use at most 54 folds")
    assert student.bench.result.headline.text() == headline and student.sees("results are from before")
    student.click(student.bench.validation.problem.buttons["Undo the change"])
    assert not student.sees("at most 54") and student.bench.validation.folds.value() == 10


def test_text_as_y_is_explained(user):
    user.choose(user.bench.data.y_choice, "name (text)")
    assert user.sees("has too many different values")
    assert user.analysis.project.target == "mpg"


def test_choosing_y_as_x_swaps_them(user):
    user.choose(user.bench.data.x_choice, "mpg")
    assert user.sees("Predictions of horsepower") and user.bench.data.y_choice.currentText() == "horsepower"


def test_the_generator_follows_its_controls(student):
    generator, first = student.bench.data.generator, student.analysis.study.sample.y
    student.click(generator.new_button)
    assert not np.isin(student.analysis.study.sample.y, first).any()
    student.choose(generator.truth, "Cubic")
    student.type(generator.noise, "0")
    student.type(generator.rows, "200")
    assert student.sees("Degree 3 predicts y exactly") and student.sees("200 rows used")


def test_a_typed_truth_is_used_and_its_mistakes_are_pointed_at(student):
    generator = student.bench.data.generator
    student.choose(generator.truth, "Your own…")
    student.type(generator.noise, "0")
    student.type(generator.formula.line, "x^5 - x")
    assert student.sees("Degree 5 predicts y exactly")
    student.type(generator.formula.line, "sine(x)")
    assert ">sine</b>" in generator.formula.mistake.text()
    student.type(generator.formula.line, "log(x)")
    assert student.sees("undefined or too large")
    student.type(generator.low, "0.5")
    assert student.document.project.truth.truth == "log(x)" and not student.sees("undefined")


def test_own_features_are_fitted_as_they_are_typed(user):
    options = user.bench.model.main
    user.choose(user.bench.model.family, "Your own features")
    user.type(options.controls["features"].line, "log(x), 1/x", finish=False)
    assert "log" in user.bench.result.written.text.text() and user.bench.model.slider.maximum() == 2
    user.type(options.controls["features"].line, "x, <b>", finish=False)
    assert (
        "&lt;" in options.controls["features"].mistake.text() and options.controls["features"].line.text() == "x, <b>"
    )
    user.type(options.controls["features"].line, "log(x - 50)")
    assert user.sees("“log(x - 50)” is undefined or too large in rows")


@pytest.mark.parametrize(
    ("family", "slider", "named"),
    [
        ("Cubic spline", "Knots", "knot"),
        ("Fourier (sines and cosines)", "Harmonics", "harmonic"),
        ("Ridge (penalised)", "Penalty", "Ridge"),
    ],
)
def test_each_family_has_its_own_axis(student, family, slider, named):
    student.choose(student.bench.model.family, family)
    assert (
        student.bench.model.slider_name.text() == slider
        and named.lower() in student.bench.result.details.text().lower()
    )


def test_several_inputs_are_ticked_and_a_date_splits_in_time_order(launch):
    user = launch(example("houses"))
    user.click(user.bench.data.more_inputs)
    tick(user, "sale_date")
    tick(user, "wall")
    assert user.analysis.project.inputs == ("living_area", "sale_date", "wall")
    user.choose(user.bench.fit_bar.along, "sale_date (date)")
    assert user.analysis.profile.variable.name == "sale_date"
    assert user.analysis.study.split.folds.forward
    user.click(user.bench.result.notes.shown["decided-folds"].buttons["Shuffle the rows"])
    assert not user.analysis.study.split.folds.forward
    user.click(user.bench.result.notes.shown["shuffled-dates"].buttons["Split in time order"])
    assert user.bench.validation.method.currentText() == "In time order" and user.analysis.study.split.folds.forward
    assert not user.sees("Shuffled dates")


def test_groups_start_from_a_likely_column(user):
    user.choose(user.bench.validation.method, "By group")
    user.choose(user.bench.validation.column, "origin (text)")
    assert "grouped by “origin”" in user.bench.strip.caption


def test_ten_thousand_columns_can_be_found_ticked_and_screened(launch):
    values = np.random.default_rng(0).normal(size=(10_000, 40))
    table = Table.of_numbers(
        {"y": 3 * values[7777] + np.sin(np.arange(40)), **{f"c{i}": column for i, column in enumerate(values)}}
    )
    user = launch(new_project(table, "wide", "y", ("c0",)))
    inputs = user.bench.data.picker
    user.click(user.bench.data.more_inputs)
    user.type(inputs.search, "C777")
    assert len(inputs.inputs.names) == 11
    inputs.search.clear()
    user.click(inputs.all_button)
    assert user.analysis.study.sweep.unavailable[1] and user.bench.data.x_choice.placeholderText() == "10,000 inputs"
    user.click(user.bench.model.more)
    user.type(user.bench.model.options.form.controls["keep_top"], "1")
    assert user.shows("Degree 1") and "c7777" in user.bench.result.written.text.text()
    assert user.bench.fit_bar.along.itemText(0) == "c7777 (kept by screening)"


def test_a_pinned_model_stays_on_the_plot(student):
    best = student.analysis.complexity
    student.click(student.bench.result.pin_button)
    student.press("Ctrl+,")
    assert f"Degree {best} in x" in [key.text for key in student.bench.fit_plot.legend.keys]
    assert student.window.pages.explain.views["compare"].isVisible()


def test_own_features_start_from_every_numeric_input(launch):
    user = launch(with_inputs(example("houses"), ["living_area", "wall", "year_built"]))
    user.choose(user.bench.model.family, "Your own features")
    assert user.analysis.project.recipe.family.features == "living_area, year_built, living_area^2"


def test_the_metric_is_an_undoable_edit(user):
    user.choose(user.bench.metric_choice, "SSE")
    assert user.document.project.metric == "sse"
    user.click(user.window.top_bar.undo_button)
    assert user.bench.metric_choice.currentText() == "RMSE"


def test_the_list_of_inputs_stays_under_the_mouse(user):
    picker = user.bench.data.picker
    user.click(user.bench.data.more_inputs)
    before = picker.list.mapToGlobal(QPoint()), list(picker.inputs.names)
    for name in ("weight", "year", "origin", "horsepower"):
        tick(user, name)
        assert (picker.list.mapToGlobal(QPoint()), picker.inputs.names) == before
    user.click(picker.none_button)
    assert picker.inputs.ticked_count == 0
    tick(user, "cylinders")
    assert user.analysis.project.inputs == ("cylinders",)


def test_all_ticks_no_column_that_would_mislead(student):
    rows = "".join(f"{900 + 7 * row},{row % 7},{row * row % 11},{row * 5 % 13}\n" for row in range(40))
    student.open(student.write("orders.csv", f"order_id,x,z,y\n{rows}"))
    student.click(student.bench.data.more_inputs)
    student.click(student.bench.data.picker.all_button)
    assert student.analysis.project.inputs == ("x", "z")


def test_a_shape_that_was_chosen_for_the_user_is_named(user):
    user.open(EXAMPLES / "dose-response.csv")
    assert user.bench.model.family_controls["curve"].button.text().startswith("Dose")
