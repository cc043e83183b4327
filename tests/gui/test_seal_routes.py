"""A look belongs to the rows that were seen and the model that was scored, by whatever route."""

import numpy as np
from PySide6.QtWidgets import QMessageBox

from engine.data.synthetic import Synthetic
from engine.project.edits import with_model, with_target, with_validation
from engine.project.project import synthetic_project

RANDOM = np.random.default_rng(0)
X, NOISE = RANDOM.uniform(1, 9, 120), RANDOM.normal(size=120)
COLUMNS = {"x": X, "y": np.sin(X) + NOISE / 4}


def open_table(user, columns=COLUMNS, name="rows.csv"):
    lines = [",".join(columns), *(",".join(map(str, row)) for row in zip(*columns.values(), strict=True))]
    user.window.opener.open(user.write(name, "\n".join(lines)))
    user.wait()
    return user


def change(user, edit, *arguments, **changes):
    user.document.edit(edit(user.document.project, *arguments, **changes), "edit")
    user.wait()


def reveal(user, *complexities):
    for complexity in complexities:
        user.document.show_complexity(complexity)
        user.wait()
        user.press("Ctrl+T")


def test_own_features_and_back_is_the_same_look(student):
    reveal(student, 3)
    change(student, with_model, family="features", features="x, x^3")
    change(student, with_model, family="polynomial")
    reveal(student, 3)
    assert student.analysis.assessment and student.document.look_count == 1


def test_looks_follow_the_rows_into_a_rearranged_file_but_not_to_new_rows(user):
    reveal(open_table(user), 1, 2, 3)
    open_table(user, {"y": COLUMNS["y"], "extra": NOISE**2, "x": X}, "wider.csv")
    assert user.sees("3 models have been scored") and not user.window.isWindowModified()
    reveal(user, 2)
    assert user.document.look_count == 3
    open_table(user, {name: values[::-1].round(5) for name, values in COLUMNS.items()}, "reversed.csv")
    assert user.document.look_count == 3
    open_table(user, {"x": X, "y": np.sin(X) + NOISE[::-1] / 4}, "new.csv")
    assert user.document.look_count == 0


def test_looks_are_found_once_their_target_is_chosen_and_stay_when_it_changes(user):
    reveal(open_table(user, {"x": X, "price": COLUMNS["y"]}), 1, 2)
    open_table(user, {"x": X, "price": COLUMNS["y"], "last": NOISE**2}, "wider.csv")
    for target in ("price", "last", "price"):
        change(user, with_target, target)
        assert user.document.look_count == 2


def test_discarding_the_work_keeps_its_looks(launch):
    first = open_table(launch())
    reveal(first, 1, 2, 3)
    first.answer = QMessageBox.StandardButton.Discard
    assert first.window.close() and first.questions
    assert open_table(launch()).sees("3 models have been scored")


def test_two_windows_count_each_others_looks_before_either_closes(launch):
    first, second = open_table(launch()), open_table(launch())
    reveal(first, 1)
    reveal(second, 2)
    assert second.document.look_count == 2


def test_rows_that_were_opened_in_discarded_work_are_not_fresh_next_time(launch):
    first = open_table(launch())
    change(first, with_validation, test_fraction=0)
    assert first.window.close()
    assert open_table(launch()).sees("sealed again")


def test_rows_that_were_opened_in_a_saved_project_are_not_fresh_on_another_computer(launch, tmp_path):
    first = open_table(launch())
    change(first, with_validation, test_fraction=0)
    first.chosen_file = tmp_path / "open.foldlab"
    first.press("Ctrl+S")
    assert first.window.close()
    (tmp_path / "looks.jsonl").unlink()
    second = launch()
    second.window.opener.open(tmp_path / "open.foldlab")
    second.wait()
    change(second, with_validation, test_fraction=0.1)
    assert second.document.look_count == 1


def test_rows_that_are_opened_while_there_is_no_model_count_too(launch):
    user = launch(with_model(synthetic_project(Synthetic()), family="features", features="log(x - 50)"))
    change(user, with_validation, test_fraction=0)
    user.press("Ctrl+Z")
    assert user.analysis is None and user.document.look_count == 1


def test_opening_a_table_records_nothing_and_examples_start_afresh(launch, tmp_path):
    user = launch()
    user.press("Ctrl+T")
    open_table(user)
    assert user.window.close()
    assert not (tmp_path / "looks.jsonl").exists() and launch().document.look_count == 0
