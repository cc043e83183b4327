import numpy as np

from gui.plots.points import Points

WARNING = "no longer a clean estimate"


def drawn_targets(user):
    return np.concatenate([layer.y for layer in user.bench.fit_plot.layers if isinstance(layer, Points)])


def table_text(user, row):
    rows = user.bench.data.table.rows
    return rows.data(rows.index(int(np.argmax(rows.order == row)), 2))


def test_test_rows_are_hidden_until_revealed(student):
    scores, rows = student.bench.result.scores, student.analysis.study.split.test_rows
    y = student.document.project.table.column("y").values[rows]
    assert not np.isin(y, drawn_targets(student)).any() and not scores.values["test"].isVisible()
    assert {table_text(student, row) for row in rows} == {"sealed"}
    student.click(scores.reveal_button)
    assert np.isin(y, drawn_targets(student)).all() and scores.values["test"].isVisible()
    assert np.allclose([float(table_text(student, row)) for row in rows], y, rtol=1e-5)


def test_changing_the_model_seals_them_again_and_going_back_does_not_reveal(student):
    student.press("Ctrl+T")
    student.press("Ctrl+,")
    assert student.bench.result.scores.reveal_button.isVisible()
    student.press("Ctrl+Z")
    assert student.analysis.assessment is None


def test_the_second_look_warns_and_neither_undo_nor_shuffle_erases_it(student):
    student.press("Ctrl+T")
    assert not student.sees(WARNING)
    student.press("Ctrl+,")
    student.press("Ctrl+T")
    assert student.sees("2 models have been scored") and student.sees(WARNING)
    student.press("Ctrl+Z")
    student.click(student.bench.validation.shuffle_button)
    assert student.sees("2 models have been scored")


def test_the_same_model_twice_is_one_look(student):
    student.press("Ctrl+T")
    student.pick(student.window.menus.seal.parent(), "Seal")
    student.press("Ctrl+T")
    assert student.document.look_count == 1


def test_reopening_the_example_keeps_its_count(user):
    user.press("Ctrl+T")
    user.pick(user.window.menus.examples, "House prices")
    assert user.document.look_count == 0
    user.pick(user.window.menus.examples, "Car fuel")
    assert user.sees("One model has been scored")


def test_peeking_is_labelled_and_counts_every_model(student):
    student.pick(student.window.menus.peek.parent(), "Peek")
    assert any("peeking" in key.text for key in student.bench.views.error_plot.legend.keys)
    assert student.sees("11 models have been scored")


def test_excluding_a_test_row_does_not_open_it(student):
    row = student.analysis.study.split.test_rows[0]
    student.document.select(np.array([row]))
    student.press("Ctrl+Shift+X")
    assert student.document.project.excluded == {row} and table_text(student, row) == "sealed"
    assert student.document.project.table.column("y").values[row] not in drawn_targets(student)


def test_refit_on_all_rows_is_offered_only_after_assessment(student):
    refit = student.bench.result.scores.refit
    assert not refit.isVisible()
    student.press("Ctrl+T")
    before = student.bench.result.scores.values["test"].text(), student.bench.result.equation.text()
    student.click(refit)
    assert student.analysis.model.fit.rows == 60
    assert student.bench.result.scores.values["test"].text() == before[0]
    assert student.bench.result.equation.text() != before[1]
