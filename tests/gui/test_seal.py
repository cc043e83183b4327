import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analyst import analyse
from engine.data.table import Table
from engine.project.edits import with_cells, with_inputs, with_model, with_validation
from engine.project.project import new_project
from gui.plots.points import Points
from tests.gui.user import example

WARNING = "no longer a clean estimate"


def drawn_targets(user):
    return np.concatenate([layer.y for layer in user.bench.fit_plot.layers if isinstance(layer, Points)])


def table_text(user, row):
    rows = user.window.pages.data.table.rows
    return rows.data(rows.index(int(np.argmax(rows.order == row)), 2))


def test_test_rows_are_hidden_until_revealed(student):
    scores, rows = student.bench.result.scores, student.analysis.study.split.test_rows
    y = student.document.project.table.column("y").values[rows]
    assert not np.isin(y, drawn_targets(student)).any() and not scores.values["test"].text()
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
    assert any("peeking" in key.text for key in student.bench.error_plot.legend.keys)
    assert student.sees("11 models have been scored")


def test_excluding_a_test_row_does_not_open_it(student):
    row = student.analysis.study.split.test_rows[0]
    student.document.select(np.array([row]))
    student.press("Ctrl+Shift+X")
    student.press("Return")
    assert student.document.project.excluded == {row} and table_text(student, row) == "sealed"
    assert student.document.project.table.column("y").values[row] not in drawn_targets(student)


def test_refit_on_all_rows_is_offered_only_after_assessment(student):
    refit = student.bench.result.scores.refit
    assert not refit.isVisible()
    student.press("Ctrl+T")
    before = student.bench.result.scores.values["test"].text(), student.bench.result.written.text.text()
    student.click(refit)
    assert student.analysis.model.rows == 60
    assert student.bench.result.scores.values["test"].text() == before[0]
    assert student.bench.result.written.text.text() != before[1]


def test_editing_a_revealed_test_row_seals_them_and_makes_a_new_look(student):
    student.press("Ctrl+T")
    row = student.analysis.study.split.test_rows[0]
    student.document.edit(with_cells(student.document.project, row, {"y": 0.5}), "edit")
    student.wait()
    assert student.analysis.assessment is None
    student.press("Ctrl+T")
    assert student.sees(WARNING)


@pytest.mark.parametrize("split", [{}, {"method": "time"}, {"method": "group", "group_column": "x"}])
def test_a_gap_in_another_input_does_not_open_a_test_row(launch, split):
    x = np.arange(200.0) // 2
    table = Table.of_numbers({"x": x, "y": np.sin(x), "extra": np.where(np.arange(200) % 2, x**2, np.nan)})
    user = launch(with_validation(new_project(table, "gaps", "y", ("x",)), **split))
    rows = user.analysis.study.split.test_rows
    user.document.edit(with_inputs(user.document.project, ["x", "extra"]), "edit")
    user.wait()
    assert (rows % 2 == 0).any() and {table_text(user, row) for row in rows} == {"sealed"}


def test_test_rows_that_were_once_trained_on_are_not_called_fresh(student):
    student.type(student.bench.validation.test, "0")
    assert student.document.look_count == 0
    student.press("Ctrl+Z")
    assert student.document.look_count == 1 and student.sees("shown among the training rows and then sealed again")
    student.press("Ctrl+T")
    assert student.sees("test rows were changed after") and not student.sees("No other model")
    assert student.sees(WARNING)


def test_a_drawn_canvas_can_have_test_rows_and_the_next_canvas_starts_afresh(user):
    plot = user.bench.fit_plot
    user.press("Ctrl+Alt+N")
    assert not user.bench.data.problem.isVisible()
    user.drag(plot.viewport(), plot.position_of(1, 1).toPoint(), plot.position_of(9, 9).toPoint(), steps=9)
    user.type(user.bench.validation.test, "20")
    assert user.sees("2 test rows are sealed")
    user.press("Ctrl+T")
    user.press("Ctrl+Alt+N")
    assert user.document.look_count == 0


@pytest.mark.parametrize("split", [{}, {"method": "time"}, {"method": "group", "group_column": "x"}])
def test_a_project_that_opens_without_a_model_keeps_its_test_rows_sealed(launch, split):
    x = np.arange(200.0) // 2
    project = with_validation(new_project(Table.of_numbers({"x": x, "y": np.sin(x)}), "t", "y", ("x",)), **split)
    user = launch(with_model(project, family="features", features="log(x - 50)"))
    assert user.analysis is None
    sealed = [row for row in range(200) if table_text(user, row) == "sealed"]
    assert sealed == analyse(project).study.split.test_rows.tolist()


def test_text_as_the_target_does_not_open_the_test_rows(launch):
    project = example("houses")
    user = launch(replace(project, target="wall"))
    assert user.analysis is None
    assert {table_text(user, row) for row in analyse(project).study.split.test_rows} == {"sealed"}
