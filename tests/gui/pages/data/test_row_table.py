import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.user import LEFT, NO_KEYS


def cell(user, position, section):
    table = user.go("data").table
    index = table.rows.index(position, section)
    table.view.scrollTo(index)
    return table.view.visualRect(index).center()


def texts(user, section):
    rows = user.go("data").table.rows
    return [rows.data(rows.index(position, section)) for position in range(len(rows.order))]


def edit(user, position, section, text):
    viewport = user.go("data").table.view.viewport()
    user.click(viewport, cell(user, position, section))
    QTest.mouseDClick(viewport, LEFT, NO_KEYS, cell(user, position, section))
    user.type(QApplication.focusWidget(), text)


def click_heading(user, section):
    top = user.go("data").table.view.horizontalHeader()
    user.click(top.viewport(), QPoint(top.sectionViewportPosition(section) + 20, 8))


def training_row(user):
    return int(user.analysis.study.split.training_rows[0])


def test_each_row_shows_its_role(student):
    roles = texts(student, 0)
    assert roles.count("■ Test") == 6 and len(set(roles)) == 11


def test_an_edited_cell_is_refitted_and_a_bad_one_is_refused(student):
    row = training_row(student)
    edit(student, row, 2, "12,5")
    assert student.analysis.study.sample.y[0] == 12.5
    edit(student, row, 2, "twelve")
    assert student.sees("“twelve” is not a number") and texts(student, 2)[row] == "12.5"
    edit(student, row, 2, "NA")
    assert texts(student, 0)[row] == "Dropped" and student.sees("1 with no value for “y”", student.go("fit"))


def test_sorting_goes_up_down_and_back_and_never_places_a_sealed_row(student):
    unsorted = texts(student, 2)
    for sign in (1, -1):
        click_heading(student, 2)
        shown = texts(student, 2)
        assert shown[-6:] == ["sealed"] * 6 and np.all(sign * np.diff(np.array(shown[:-6], float)) >= 0)
    student.press("Ctrl+L")
    assert texts(student, 2)[-6:] == ["sealed"] * 6
    student.press("Ctrl+Z")
    click_heading(student, 2)
    assert texts(student, 2) == unsorted and not len(student.document.selection)


def test_an_edit_in_a_sorted_table_reaches_the_right_row(student):
    click_heading(student, 2)
    lowest = student.analysis.study.sample.y.argmin()
    edit(student, 0, 2, "7")
    assert student.analysis.study.sample.y[lowest] == 7


def test_selection_is_linked_both_ways(student):
    table, plot, row = student.go("data").table, student.bench.fit_plot, training_row(student)
    student.click(table.view.viewport(), cell(student, row, 1))
    assert list(plot.painted[-1].y) == [student.analysis.study.sample.y[0]]
    student.go("fit")
    top, bottom = plot.frame.top - 0.02, plot.frame.bottom + 0.02
    student.circle(plot, [(0, top), (1.02, top), (1.02, bottom), (0, bottom)], Qt.KeyboardModifier.ShiftModifier)
    right = student.analysis.study.split.training_rows[student.analysis.profile.x > 0]
    assert {index.row() for index in table.view.selectionModel().selectedRows()} == {row, *right}


def test_rows_are_excluded_and_brought_back(student):
    row, before = training_row(student), student.analysis.study.sweep.cv_mse
    student.click(student.go("data").table.view.viewport(), cell(student, row, 1))
    student.press("Ctrl+Shift+X")
    student.press("Return")
    assert (
        student.sees("1 excluded by you", student.go("fit")) and student.bench.fit_plot.groups[-1].title == "Excluded"
    )
    student.press("Ctrl+Shift+B")
    assert np.array_equal(student.analysis.study.sweep.cv_mse, before)


@pytest.mark.parametrize("sorted_first", [False, True])
def test_a_row_is_typed_in_by_keyboard(student, sorted_first):
    if sorted_first:
        click_heading(student, 1)
    student.press("Ctrl+Shift+A")
    student.keys("0.5\t2\n")
    assert student.sees("61 rows used", student.go("fit")) and student.analysis.study.sample.y[-1] == 2


def test_the_cursor_stays_on_its_row_when_the_table_sorts_itself_again(student):
    table = student.go("data").table
    click_heading(student, 2)
    edit(student, 0, 2, "7")
    student.press("Up")
    row = table.rows.order[0]
    student.press("Ctrl+T")
    assert table.view.currentIndex().row() == 59 and table.rows.order[59] == row


@pytest.mark.parametrize("clicks", [0, 1])
def test_a_deleted_row_comes_back_to_its_place(student, clicks):
    for _ in range(clicks):
        click_heading(student, 2)
    before = texts(student, 2)
    side = student.go("data").table.view.verticalHeader()
    student.click(side.viewport(), QPoint(4, side.sectionViewportPosition(3) + 4))
    student.press("Backspace")
    assert texts(student, 2) == before[:3] + before[4:]
    student.press("Ctrl+Z")
    assert texts(student, 2) == before


def test_the_row_being_typed_stays_in_view_when_the_table_shrinks(user):
    view = user.go("data").table.view
    user.press("Ctrl+Shift+A")
    user.keys("1")
    user.window.resize(1280, 660)
    user.wait()
    assert view.viewport().rect().contains(QApplication.focusWidget().geometry().center())
