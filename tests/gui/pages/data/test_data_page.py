import numpy as np
import pytest

from engine.project import columns
from tests.gui.user import example


@pytest.fixture
def page(user):
    return user.go("data")


def steps(page):
    return [page.steps.list.item(at).text() for at in range(page.steps.list.count())]


def test_a_heading_shows_the_shape_of_the_rows_that_are_not_sealed(user, page):
    weights = user.document.project.table.column("weight")
    shown = np.delete(weights.values, user.analysis.study.split.sealed_rows)
    shape, counts = page.table.rows.shape_of(weights), np.histogram(shown, 16)[0]
    np.testing.assert_allclose(shape.bars, counts / counts.max())
    assert shape.spread == f"{shown.min():.0f} to {shown.max():.0f}" and shape.gaps == 0


def test_a_search_lists_matching_rows_but_never_a_sealed_one(user, page):
    origin, sealed = user.document.project.table.column("origin"), user.analysis.study.split.sealed_rows
    user.type(page.search, origin.levels[1][:3].upper())
    expected = np.setdiff1d(np.flatnonzero(origin.values == 1), sealed)
    assert set(expected) <= set(page.table.rows.order) and not set(sealed) & set(page.table.rows.order)
    user.type(page.search, "Weight")
    assert page.column.current == "weight" and len(page.table.rows.order) == len(origin.values)


def test_a_filter_is_built_from_choices_and_taken_back(user, page):
    user.click(page.filter_button)
    user.choose(page.filter.column, "weight")
    user.choose(page.filter.test, "is under")
    user.type(page.filter.value.lineEdit(), "heavy", finish=False)
    user.click(page.filter.keep)
    assert user.sees("“heavy” is not a number") and not user.document.project.filter
    user.type(page.filter.value.lineEdit(), "3000", finish=False)
    user.click(page.filter.keep)
    light = np.count_nonzero(user.document.project.table.column("weight").values < 3000)
    assert user.analysis.study.usable.used_count == light and "weight < 3000" in steps(page)[0]
    page.steps.list.setCurrentRow(0)
    user.click(page.steps.take_back)
    assert not user.document.project.filter and not steps(page)


def test_a_typed_mistake_is_pointed_at_and_nothing_is_lost(user, page):
    user.click(page.filter_button)
    user.type(page.filter.formula.line, "weight > 3000 and wieght < 4000")
    assert ">wieght</b>" in page.filter.formula.mistake.text() and "wieght" in page.filter.formula.line.text()
    assert user.document.problem is None and user.document.project.filter.startswith("weight > 3000")


def test_a_column_is_computed_from_choices_and_made_an_input(user, page):
    user.click(page.computed_button)
    user.choose(page.computed.first, "horsepower")
    user.choose(page.computed.second, "weight")
    user.type(page.computed.name, "power ratio")
    user.choose(page.column.role, "An input (x)")
    power, weight, ratio = map(user.document.project.table.column, ("horsepower", "weight", "power ratio"))
    assert user.analysis.project.inputs == ("horsepower", "power ratio")
    np.testing.assert_allclose(ratio.values, power.values / weight.values)


def test_a_number_becomes_a_category_but_a_y_of_many_values_is_then_refused(user, page):
    user.choose(page.column.kind, "Category")
    assert "has 127 classes" in str(user.document.problem)
    user.press("Ctrl+Z")
    assert user.document.current and page.column.kind.currentText() == "Number"
    user.choose(page.column.choice, "cylinders")
    user.choose(page.column.kind, "Category")
    assert user.document.project.table.column("cylinders").levels == ("3", "4", "5", "6", "8")


def test_a_name_that_is_taken_is_refused(user, page):
    user.type(page.column.name, "weight")
    assert user.sees("already a column named") and page.column.name.text() == "mpg"


def test_replicates_are_stacked(user):
    user.open(user.write("plate.csv", "dose,a,b\n" + "".join(f"{i},{2 * i},{2 * i + 1}\n" for i in range(9))))
    page = user.go("data")
    user.click(page.stack_button)
    for at in (1, 2):
        user.click(page.stack.list.viewport(), page.stack.list.visualItemRect(page.stack.list.item(at)).center())
    user.click(page.stack.stack)
    assert user.analysis.study.sample.y.tolist() == list(range(18)) and "Stacked" in steps(page)[0]


def test_appending_says_what_does_not_match(launch):
    user = launch(columns.with_name(example("auto-mpg"), "mpg", "economy"))
    page, before = user.go("data"), user.analysis.study.split.test_rows
    user.chosen_file = user.write("more.csv", "MPG,horsepower,colour\n20,100,red\n30,171,blue\n")
    user.pick(page.update_menu, "Append")
    assert user.sees("Not appended: “colour”") and user.analysis.study.sample.y[-2:].tolist() == [20, 30]
    assert np.array_equal(user.analysis.study.split.test_rows, before)


def test_cancel_has_room_under_the_sheet(user, page):
    page.task.show()
    user.wait()
    assert page.task.cancel_button.visibleRegion().boundingRect() == page.task.cancel_button.rect()
