import re
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import Qt

import resources
from engine.data.table import Table
from engine.io.examples import list_examples
from engine.project.edits import with_model
from engine.project.project import new_project
from gui.pages.predict.answer import digits_for
from gui.pages.predict.form import MOST_FIELDS, PredictForm
from gui.state.document import Document

HOUSES = next(example for example in list_examples(resources.EXAMPLES) if example.key == "houses").project()
HOUSES = with_model(replace(HOUSES, inputs=("living_area", "sale_date", "garage"), complexity=1), max_complexity=2)


@pytest.fixture
def form(qtbot):
    document = Document(HOUSES)
    form = PredictForm(document)
    qtbot.addWidget(form)
    form.setFixedWidth(245)
    form.show()
    settle(qtbot, form)
    yield form
    form.close()
    document.close()


def settle(qtbot, form):
    qtbot.waitUntil(lambda: not (form.document.runner.busy or form.busy), timeout=30_000)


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
    area, date, garage = form.fields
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
    assert (form.document.probe.tolist(), form.warning.isVisible()) == (typed, False)


def test_extrapolation_names_the_input(qtbot, form):
    type_in(qtbot, form, form.fields[1].line, "2030-01-01")
    assert form.warning.text().startswith("⚠ Extrapolation: sale_date is outside the fitted 1993-01-0")
    assert form.headline.isVisible()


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
    line, error = form.fields[field].line, form.fields[field].error
    type_in(qtbot, form, line, text)
    assert said in error.text()
    assert (line.text(), form.headline.isVisible(), form.document.probe) == (text, False, None)
    type_in(qtbot, form, line, "1995")
    assert (error.isVisible(), form.headline.isVisible()) == (False, True)


def test_an_undefined_feature_is_explained(qtbot, form):
    project = with_model(replace(HOUSES, inputs=("living_area",)), family="features", features="log(living_area)")
    form.document.edit(project, "test")
    settle(qtbot, form)
    type_in(qtbot, form, form.fields[0].line, "-5")
    assert "undefined" in form.warning.text()
    assert form.document.probe is None


def test_typed_values_outlive_the_model_but_not_the_data(qtbot, form):
    type_in(qtbot, form, form.fields[0].line, "2000")
    before = figures(form)
    form.document.edit(replace(HOUSES, inputs=("bedrooms", "living_area")), "test")
    settle(qtbot, form)
    assert [field.line.text() for field in form.fields if field.isVisible()] == ["3", "2000"]
    assert figures(form) != before
    x = np.arange(9.0)
    form.document.load(new_project(Table.of_numbers({"living_area": x, "y": x % 3}), "other", "y", ("living_area",)))
    assert not form.headline.isVisible()
    settle(qtbot, form)
    assert form.fields[0].line.text() == "4"


def test_a_hidden_form_leaves_no_mark_and_does_no_work(qtbot, form):
    assert form.document.probe is not None
    form.hide()
    form.document.show_complexity(2)
    qtbot.waitUntil(lambda: not form.document.runner.busy)
    assert (form.document.probe, form.busy) == (None, False)


def test_hundreds_of_inputs_share_a_few_fields(qtbot, form):
    values = np.random.default_rng(0).normal(size=(300, 40))
    table = Table.of_numbers({f"gene {index}": column for index, column in enumerate(values)} | {"y": 5 * values[25]})
    project = new_project(table, "genes", "y", tuple(table.by_name)[-2::-1])
    form.document.load(replace(with_model(project, keep_top=1, max_complexity=1), complexity=1))
    settle(qtbot, form)
    assert [field.name for field in form.fields if field.isVisible()] == ["gene 25"]
    assert not form.search.isVisible()
    form.document.edit(with_model(form.document.project, keep_top=12), "test")
    settle(qtbot, form)
    type_in(qtbot, form, form.search, "gene 25")
    assert (len(form.fields), form.fields[0].label.text()) == (MOST_FIELDS, "gene 25")
    type_in(qtbot, form, form.fields[0].line, "0.5")
    type_in(qtbot, form, form.search, "")
    assert figures(form)[0] == pytest.approx(2.5)
    assert "You set 1" in form.unlisted.text()


def test_the_button_asks_for_a_table(qtbot, form):
    with qtbot.waitSignal(form.table_requested):
        qtbot.mouseClick(form.table_button, Qt.MouseButton.LeftButton)


@pytest.mark.parametrize(("value", "margin", "digits"), [(23.6, 8.6, 3), (2_450_000.5, 0.02, 11), (0, 1, 3), (5, 0, 6)])
def test_enough_digits_are_shown_to_tell_the_intervals_ends_apart(value, margin, digits):
    assert digits_for(value, margin) == digits


def test_the_first_field_takes_the_focus_once_it_is_built(qtbot):
    form = PredictForm(document := Document(HOUSES))
    qtbot.addWidget(form)
    form.show()
    form.focus_first_field()
    settle(qtbot, form)
    line = form.fields[0].line
    assert (form.focusWidget(), line.selectedText()) == (line, line.text())
    form.table_button.setFocus()
    form.focus_first_field()
    assert form.focusWidget() is line
    form.close()
    document.close()


def test_the_plot_is_marked_only_once_typing_pauses(qtbot, form):
    marks = []
    form.document.probe_changed.connect(lambda: marks.append(form.document.probe))
    form._typing.setInterval(60_000)
    form.fields[0].line.selectAll()
    for key in "2000":
        qtbot.keyClicks(form.fields[0].line, key)
        qtbot.waitUntil(lambda: not form.runner.busy)
    form._typing.start(0)
    settle(qtbot, form)
    assert [mark[0] for mark in marks] == [2000]
