import errno
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QMessageBox

from engine.storage.project_file import load_project

Button = QMessageBox.StandardButton
NOISY = "x,y\n" + "".join(f"{i},{i * i + i * 7 % 11}\n" for i in range(40))

KILLED_WHILE_SAVING = """
import os, sys
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from gui.window import MainWindow
from tests.gui.user import User, example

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
    assert user.window.isWindowModified()
    user.window.close()
    assert not list((tmp_path / "recovery").iterdir())


def test_a_running_windows_work_is_not_offered_to_another(launch, qtbot):
    first = launch()
    first.press("Ctrl+L")
    qtbot.waitUntil(lambda: bool(list(first.folder.glob("recovery/*/*.foldlab"))))
    second = launch()
    second.window.offer_recovery()
    assert not second.window.recovery_offer.isVisible()
