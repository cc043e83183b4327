"""A blank sheet, by keyboard alone."""

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication


@pytest.fixture
def typist(user):
    user.press("Ctrl+N")
    return user


def cells(user):
    return np.column_stack([column.values for column in user.document.project.table.columns]).tolist()


def test_tab_and_enter_fill_rows_and_words_name_the_columns(typist):
    typist.keys("I (mA)\tV\tdV\n1\t2.5\t0.1\n2\t4,5\t0.2\n")
    table = typist.document.project.table
    assert [column.title for column in table.columns] == ["I (mA)", "V", "dV"]
    assert cells(typist) == [[1, 2.5, 0.1], [2, 4.5, 0.2]]


def test_enter_goes_down_and_a_slip_keeps_the_cursor(typist):
    typist.keys("1\n2\n3..\n")
    assert typist.sees("“3..” is not a number")
    typist.keys("3\n")
    assert [row[0] for row in cells(typist)] == [1, 2, 3]


def test_a_block_is_pasted_cleared_and_undone_in_one_step_each(typist):
    QGuiApplication.clipboard().setText("1\t5\t0.1\tA\n2\t6\t0.1\tB\n")
    typist.press("Ctrl+V")
    assert (
        cells(typist) == [[1, 5, 0.1, 0], [2, 6, 0.1, 1]] and typist.document.project.table.columns[3].levels[1] == "B"
    )
    for keys in ("Right", "Shift+Down", "Ctrl+X"):
        typist.press(keys)
    assert QGuiApplication.clipboard().text() == "5\n6\n" and np.isnan(cells(typist))[:, 1].all()
    typist.press("Ctrl+Z")
    assert cells(typist)[1][1] == 6


@pytest.mark.parametrize(
    ("typed", "series"), [("7\n", [7] * 5), ("0.1\n0.2\n", [0.1, 0.2, 0.3, 0.4, 0.5]), ("1\n3\n9\n", [1, 3, 9, 27, 81])]
)
def test_fill_copies_a_value_or_continues_a_series(typist, typed, series):
    typist.keys(typed)
    for keys in (*["Up"] * 3, *["Shift+Down"] * 4, "Ctrl+D"):
        typist.press(keys)
    assert [row[0] for row in cells(typist)] == series


def test_replicates_typed_side_by_side_are_all_fitted(typist):
    typist.keys("t\ty1\ty2\n1\t2\t2.1\n2\t4\t4.1\n3\t6\t5.9\n4\t8\t8.2\n")
    typist.go("fit")
    assert sorted(typist.analysis.study.sample.y) == [2, 2.1, 4, 4.1, 5.9, 6, 8, 8.2]


def test_a_table_with_headings_is_still_opened_as_new_work(user):
    view = user.go("data").table.view
    user.click(view.viewport())
    QGuiApplication.clipboard().setText("a\tb\n" + "".join(f"{at}\t{at * at}\n" for at in range(12)))
    user.press("Ctrl+V")
    assert user.document.project.target == "b"
