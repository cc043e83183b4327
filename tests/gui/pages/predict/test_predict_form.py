import re

import numpy as np
import pytest
import statsmodels.api as sm
from msgspec.structs import replace
from PySide6.QtCore import Qt

import resources
from engine.data.phrases import digits_for
from engine.data.table import Table
from engine.io.examples import list_examples
from engine.project.edits import with_model
from engine.project.project import new_project
from gui.pages.predict.case import SIMILAR, CaseView
from gui.state.document import Document
from gui.widgets.theme import Appearance

HOUSES = next(example for example in list_examples(resources.EXAMPLES) if example.key == "houses").project()
HOUSES = replace(
    HOUSES, inputs=("living_area", "sale_date", "garage"), complexity=1, intervals="classical", errors="classical"
)
HOUSES = with_model(HOUSES, max_complexity=2)


@pytest.fixture
def form(qtbot):
    document = Document(HOUSES)
    form = CaseView(document, Appearance())
    qtbot.addWidget(form)
    form.resize(1100, 600)
    form.show()
    settle(qtbot, form)
    yield form
    form.runner.close()
    document.close()


def settle(qtbot, form):
    qtbot.waitUntil(lambda: not (form.document.runner.busy or form.runner.busy), timeout=30_000)


def type_in(qtbot, form, line, text):
    qtbot.keyClick(line, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClick(line, Qt.Key.Key_Delete)
    qtbot.keyClicks(line, text)
    settle(qtbot, form)


def figures(form):
    text = f"{form.headline.text()} {form.interval.text().removeprefix('95%')}".replace("−", "-").replace(",", "")
    return [float(number) for number in re.findall(r"-?[0-9.]+", text)]


def test_a_typed_house_gets_the_price_and_interval_of_statsmodels(qtbot, form):
    sample = form.document.analysis.study.sample
    area, date, garage = form.form.fields
    assert float(area.line.text()) == pytest.approx(np.median(sample.x[:, 0]), abs=0.5)
    type_in(qtbot, form, area.line, "2000")
    type_in(qtbot, form, date.line, "1 Mar 1997")
    qtbot.keyClicks(garage.choice, "att")
    settle(qtbot, form)
    typed = [2000, np.datetime64("1997-03-01").astype(float), sample.variables[2].levels.index("attached")]
    x = np.vstack([sample.x, typed])
    design = np.column_stack([x[:, :2], x[:, [2]] == np.unique(x[:, 2])])
    expected = sm.OLS(sample.y, design[:-1]).fit().get_prediction(design[-1:])
    assert figures(form) == pytest.approx([*expected.predicted_mean, *expected.conf_int(obs=True)[0]], abs=0.51)
    assert (form.answer.values.tolist(), form.warning.isVisible()) == (typed, False)


def test_extrapolation_names_the_input(qtbot, form):
    type_in(qtbot, form, form.form.fields[1].line, "2030-01-01")
    assert form.warning.text().startswith("Extrapolation: “sale_date” is outside the fitted 1993-01-0")
    assert form.answer.headline


@pytest.mark.parametrize(
    ("field", "text", "said"),
    [
        (0, "big", "is not a number"),
        (0, "", "Type a number"),
        (0, "1,200", "two numbers"),
        (1, "1/2/1995", "two dates"),
    ],
)
def test_a_mistake_shows_beside_its_field_and_withdraws_the_prediction(qtbot, form, field, text, said):
    line, error = form.form.fields[field].line, form.form.fields[field].remark
    type_in(qtbot, form, line, text)
    assert said in error.text()
    assert (line.text(), form.headline.text()) == (text, "No prediction")
    type_in(qtbot, form, line, "1995")
    assert "⚠" not in error.text() and form.answer.headline


def test_an_undefined_feature_is_explained(qtbot, form):
    project = with_model(replace(HOUSES, inputs=("living_area",)), family="features", features="log(living_area)")
    form.document.edit(project, "test")
    settle(qtbot, form)
    type_in(qtbot, form, form.form.fields[0].line, "-5")
    assert "undefined" in form.warning.text()
    assert not form.answer.headline


def test_typed_values_outlive_the_model_but_not_the_data(qtbot, form):
    type_in(qtbot, form, form.form.fields[0].line, "2000")
    before = figures(form)
    form.document.edit(replace(HOUSES, inputs=("bedrooms", "living_area")), "test")
    settle(qtbot, form)
    assert [field.line.text() for field in form.form.fields if field.isVisible()] == ["3", "2000"]
    assert figures(form) != before
    x = np.arange(9.0)
    form.document.load(new_project(Table.of_numbers({"living_area": x, "y": x % 3}), "other", "y", ("living_area",)))
    assert not form.answer.headline
    settle(qtbot, form)
    assert form.form.fields[0].line.text() == "4"


def test_a_hidden_form_does_no_work(form):
    form.hide()
    asked = form.runner.submitted
    form.document.show_complexity(2)
    assert form.runner.submitted == asked


def test_hundreds_of_inputs_share_a_few_fields(qtbot, form):
    values = np.random.default_rng(0).normal(size=(300, 40))
    table = Table.of_numbers({f"gene {index}": column for index, column in enumerate(values)} | {"y": 5 * values[25]})
    project = new_project(table, "genes", "y", tuple(table.by_name)[-2::-1])
    form.document.load(replace(with_model(project, keep_top=1, max_complexity=1), complexity=1))
    settle(qtbot, form)
    assert [field.name for field in form.form.fields if field.isVisible()] == ["gene 25"]
    assert not form.form.search.isVisible()
    form.document.edit(with_model(form.document.project, keep_top=12), "test")
    settle(qtbot, form)
    type_in(qtbot, form, form.form.search, "gene 25")
    assert form.form.fields[0].label.text() == "gene 25"
    type_in(qtbot, form, form.form.fields[0].line, "0.5")
    type_in(qtbot, form, form.form.search, "")
    assert figures(form)[0] == pytest.approx(2.5)
    assert "You set 1" in form.origin.text()


@pytest.mark.parametrize(("value", "margin", "digits"), [(23.6, 8.6, 3), (2_450_000.5, 0.02, 11), (0, 1, 3), (5, 0, 6)])
def test_enough_digits_are_shown_to_tell_the_intervals_ends_apart(value, margin, digits):
    assert digits_for(value, margin) == digits


def test_a_slider_changes_the_case_and_the_account_adds_up(qtbot, form):
    before = figures(form)[0]
    qtbot.keyClick(form.form.fields[0].slider, Qt.Key.Key_PageUp)
    settle(qtbot, form)
    start, step, total = form.answer.account
    assert step.name.startswith("living_area") and figures(form)[0] > before
    assert [start.end, total.end] == pytest.approx([before, figures(form)[0]], abs=0.51)


def test_inputs_that_do_not_go_together_are_flagged_and_a_similar_row_is_offered(qtbot, form):
    size, noise = np.random.default_rng(0).uniform(0, 1, (2, 200))
    table = Table.of_numbers({"area": 100 + 900 * size, "rooms": 1 + 9 * size + noise / 2, "y": size + noise})
    form.document.load(replace(new_project(table, "flats", "y", ("area", "rooms")), complexity=1))
    settle(qtbot, form)
    type_in(qtbot, form, form.form.fields[0].line, "950")
    assert "“area” is very high for “rooms”" in form.warning.text()
    qtbot.mouseClick(form.warning.buttons[SIMILAR], Qt.MouseButton.LeftButton)
    settle(qtbot, form)
    assert not form.warning.isVisible() and form.answer.values[1] > 9
