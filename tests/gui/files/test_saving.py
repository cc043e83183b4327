import errno
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QMessageBox

from engine.io.save.project_file import load_project
from engine.project.edits import with_model

Button = QMessageBox.StandardButton
NOISY = "x,y\n" + "".join(f"{i},{i * i + i * 7 % 11}\n" for i in range(40))

KILLED_WHILE_SAVING = """
import os, sys
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from gui.shell.window import MainWindow
from tests.gui.user import User
from tests.gui.user import example

folder, application = Path(sys.argv[1]), QApplication([])
user = User(MainWindow(example("auto-mpg"), QSettings(), folder / "recovery"), folder)
user.window.saver.path = folder / "work.foldlab"
user.press("Ctrl+S")
user.press("Ctrl+L")
user.press("Ctrl+T")
user.window.recovery.keep_now()
user.wait()
os.fsync = lambda _: os._exit(9)
user.press("Ctrl+S")
"""


def test_a_project_reopens_to_the_same_numbers_without_its_source(launch):
    first = launch()
    source = first.write("source.csv", NOISY)
    first.open(source)
    first.document.select(first.analysis.study.split.training_rows[:2])
    for keys in ("Ctrl+Shift+X", "Ctrl+L", "Ctrl+T", "Ctrl+.", "Ctrl+T", "Ctrl+S"):
        first.press(keys)  # the dialog's answer is still the source file
    assert source.read_text() == NOISY and not first.window.isWindowModified()
    assert first.window.close() and first.questions == []
    source.unlink()
    second = launch()
    second.open(first.folder / "source.csv.foldlab")
    assert np.array_equal(second.analysis.study.sweep.cv_mse, first.analysis.study.sweep.cv_mse)
    assert second.sees("2 models have been scored") and second.analysis.assessment is None


def test_closing_asks_about_unsaved_work(user):
    user.press("Ctrl+L")
    user.answer = Button.Cancel
    assert not user.window.close()
    user.answer, user.chosen_file = Button.Save, ""
    assert not user.window.close()
    user.chosen_file = user.folder / "kept.foldlab"
    user.window.close()
    user.wait()
    assert not user.window.isVisible() and load_project(user.chosen_file)[0].validation.seed == 1
    assert len(user.questions) == 3


def test_opening_over_edited_rows_asks_first(student):
    student.document.select(np.array([0]))
    student.press("Del")
    student.answer = Button.Cancel
    student.open(student.write("other.csv", NOISY))
    assert student.document.project.deleted == {0} and len(student.questions) == 1


def test_a_full_disk_keeps_the_old_file_and_the_window(user, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    user.chosen_file = user.folder / "work.foldlab"
    user.press("Ctrl+S")
    before = user.chosen_file.read_bytes()
    user.press("Ctrl+L")
    monkeypatch.setattr(os, "fsync", full)
    user.answer = Button.Save
    user.window.close()
    user.wait()
    assert user.window.isVisible() and user.sees("Free some space") and user.chosen_file.read_bytes() == before


def test_a_kill_during_a_save_leaves_the_old_file_and_offers_the_work_back(launch, tmp_path):
    root = Path(__file__).parents[3]
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, tmp_path], cwd=root, env=environment)
    assert killed.returncode == 9 and load_project(tmp_path / "work.foldlab")[0].validation.seed == 0
    user = launch()
    user.window.offer_recovery()
    user.click(user.window.recovery_offer.buttons["Recover it"])
    assert user.analysis.project.validation.seed == 1 and user.document.look_count == 1
    assert user.window.isWindowModified() and user.window.saver.path == tmp_path / "work.foldlab"
    user.window.close()
    assert not list((tmp_path / "recovery").iterdir())


def test_a_running_windows_work_is_not_offered_to_another(launch, qtbot):
    first = launch()
    first.press("Ctrl+L")
    qtbot.waitUntil(lambda: bool(list(first.folder.glob("recovery/*/*.foldlab"))))
    second = launch()
    second.window.offer_recovery()
    assert not second.window.recovery_offer.isVisible()


def test_reopening_the_open_project_and_saving_first_keeps_the_new_work(user):
    path = user.chosen_file = user.folder / "work.foldlab"
    user.press("Ctrl+S")
    user.press("Ctrl+L")
    user.answer = Button.Save
    user.open(path)
    assert user.analysis.project.validation.seed == 1 and len(user.questions) == 1
    assert not user.window.isWindowModified()


def test_a_look_that_the_file_lacks_is_unsaved_work(user):
    path = user.chosen_file = user.folder / "work.foldlab"
    user.press("Ctrl+S")
    user.press("Ctrl+T")
    user.open(path)
    assert user.document.look_count == 1 and user.window.isWindowModified()


def test_an_undone_shuffle_is_still_saved_as_a_change_of_test_rows(user):
    user.chosen_file = user.folder / "work.foldlab"
    for keys in ("Ctrl+S", "Ctrl+L", "Ctrl+Z"):
        user.press(keys)
    assert user.window.isWindowModified()
    user.press("Ctrl+S")
    project, looks = load_project(user.chosen_file)
    assert looks.was_redealt(project) and not user.window.isWindowModified()


def test_typed_features_on_an_example_are_not_dropped_unasked(user):
    user.document.edit(with_model(user.document.project, family="features", features="x, sqrt(x), x^3"), "edit")
    user.answer = Button.Cancel
    user.pick(user.window.menus.examples, "House prices")
    assert user.analysis.project.recipe.family.features == "x, sqrt(x), x^3"


def test_values_still_being_typed_are_saved(student):
    student.chosen_file = student.folder / "work.foldlab"
    student.type(student.bench.validation.seed, "7", finish=False)
    student.press("Ctrl+S")
    assert load_project(student.chosen_file)[0].validation.seed == 7
    student.press("Ctrl+Shift+A")
    student.keys("0.25")
    student.press("Ctrl+S")
    assert load_project(student.chosen_file)[0].table.column("x").values[-1] == 0.25


def test_closing_asks_about_a_value_still_being_typed(user):
    user.type(user.bench.validation.seed, "7", finish=False)
    user.answer = Button.Cancel
    assert not user.window.close()


@pytest.mark.parametrize("name", ["work.foldlab", "rows.csv"])
@pytest.mark.parametrize("folder", [".", "missing"])
def test_closing_waits_for_a_write_and_stays_open_if_it_fails(user, name, folder):
    user.chosen_file = user.folder / folder / name
    user.window.menus.export.save_rows() if name == "rows.csv" else user.window.saver.save()
    assert not user.window.close()
    user.wait()
    assert user.chosen_file.exists() == user.window.isHidden() == (folder == ".")


def test_closing_does_not_wait_for_a_read(user):
    user.window.opener.open(user.write("other.csv", NOISY))
    assert user.window.close()


def two_windows_on_one_project(launch):
    first, second = launch(), launch()
    path = second.chosen_file = first.folder / "work.foldlab"  # the dialogs answer for the latest window
    first.press("Ctrl+S")
    second.open(path)
    first.press("Ctrl+T")
    first.press("Ctrl+S")
    second.document.edit(with_model(second.document.project, max_complexity=4), "edit")
    second.press("Ctrl+S")
    assert second.sees("changed by another window") and second.window.isWindowModified()
    assert load_project(path)[0].recipe == first.document.project.recipe
    return second, path


def test_an_outside_change_can_be_left_alone(launch):
    user, path = two_windows_on_one_project(launch)
    before, user.chosen_file = path.read_bytes(), path.with_stem("copy")
    user.click(user.window.banner.buttons["Save a copy…"])
    assert path.read_bytes() == before and load_project(user.chosen_file)[0].recipe == user.document.project.recipe


def test_replacing_an_outside_change_keeps_its_looks(launch):
    user, path = two_windows_on_one_project(launch)
    user.click(user.window.banner.buttons["Replace it"])
    project, looks = load_project(path)
    assert project.recipe == user.document.project.recipe and len(looks.at(project)) == 1


def test_a_job_that_panics_does_not_block_a_save(user, monkeypatch):
    class Panic(BaseException):
        pass

    def panic(*_):
        raise Panic

    reported = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: reported.append(kind))
    monkeypatch.setattr("gui.files.opening.read_table", panic)
    user.open(user.write("other.csv", NOISY))
    user.chosen_file = user.folder / "work.foldlab"
    user.press("Ctrl+S")
    assert reported == [Panic] and user.chosen_file.exists()


def crashed(user):
    """Leave its recovery copy behind, as a window that was killed would."""
    user.window.recovery.keep_now()
    user.wait()
    user.window.recovery.shelf.release()


def test_every_crashed_copy_is_offered_in_turn(launch):
    for user in (launch(), launch()):
        user.press("Ctrl+L")
        crashed(user)
    user = launch()
    user.window.offer_recovery()
    for _ in range(2):
        user.click(user.window.recovery_offer.buttons["Discard it"])
    assert not user.window.recovery_offer.isVisible()


def test_a_recovery_copy_that_failed_is_tried_again(user, monkeypatch, qtbot):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("gui.files.shelf._RETRY_MS", 10)
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        user.press("Ctrl+L")
        qtbot.waitUntil(lambda: user.sees("save often"))
    qtbot.waitUntil(user.window.recovery.shelf.copy.exists)


@pytest.mark.parametrize("typed", [{"readings": (20.0,)}, {"weights": "1/x"}, {"title": "Mine"}], ids=str)
def test_what_was_typed_on_an_example_is_not_dropped_without_a_question(user, typed):
    user.document.edit(replace(user.document.project, **typed), "typing")
    user.wait()
    user.answer = Button.Cancel
    assert not user.window.close()
    user.pick(user.window.menus.examples, "House prices")
    assert len(user.questions) == 2 and user.document.project.target == "mpg"
