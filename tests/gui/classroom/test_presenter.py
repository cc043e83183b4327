"""Presenter mode, on the user's own work and on a lesson."""

import json
import os
import subprocess
import sys

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest

from engine.project.edits import with_validation
from engine.project.project import blank_project
from engine.sections.answer import verdict_of
from resources import FOLDER
from tests.gui.classroom.audience import assert_whole, said, start


def present(user):
    user.press("F5")
    return user.window.classroom.stage


def test_the_users_own_data_is_presented_and_worked_on(user):
    stage, degree = present(user), user.analysis.complexity
    assert user.window.isFullScreen() and not user.window.menuBar().isVisible()
    assert said(stage) == verdict_of(user.analysis).text
    user.press("Down")
    user.press("Right")
    assert (user.analysis.complexity, user.analysis.fold.index) == (degree - 1, 0)
    user.press("T")
    assert user.analysis.assessment and user.document.look_count == 1
    assert said(stage).endswith(f"it is typically off by {user.analysis.assessment.mse**0.5:.1f}.")
    user.press("PgDown")
    assert "horsepower" in stage.views.shown[1].text()
    user.press("Z")
    assert user.analysis.complexity == degree
    user.press("Esc")
    assert not user.window.isFullScreen() and user.window.menuBar().isVisible() and user.bench.isVisible()
    user.document.step_complexity(-1)  # the stage that is gone must not hear of this
    user.wait()


def test_reset_returns_to_the_work_as_it_was_presented(student):
    before = student.document.project
    present(student)
    for keys in ("N", "Up", "Right"):
        student.press(keys)
    assert student.document.project.truth.seed == before.truth.seed + 1
    student.press("R")
    assert (student.document.project, student.document.fold) == (before, None)


def test_rows_in_time_order_offer_no_shuffle(user):
    user.document.edit(project := with_validation(user.document.project, method="time"), "validation setting")
    user.wait()
    assert "sample" not in present(user).controls.widgets
    user.press("N")
    assert user.document.project == project


def test_the_workbenchs_overlays_are_kept(student):
    student.bench.fit_plot.show_overlays(residuals=True, truth=False)
    assert present(student).views.shown[0].overlays == student.bench.fit_plot.overlays


def test_escape_leaves_full_screen_before_it_leaves_a_lesson(user):
    stage = start(user, "features", 3)
    assert present(user) is stage
    user.press("Esc")
    assert stage.isVisible() and stage.player.index == 2 and not user.window.isFullScreen()
    user.press("Esc")
    assert user.bench.isVisible()


def test_keys_are_listed_and_the_screen_can_be_blanked(user):
    stage = start(user, "features")
    QTest.keyClick(stage, Qt.Key.Key_Question, Qt.KeyboardModifier.ShiftModifier)
    assert user.sees("new sample", stage) and stage.rect().contains(stage.help.geometry())
    user.press("Esc")
    assert stage.isVisible() and not stage.help.isVisible()
    user.press("B")
    assert stage.grab().toImage().pixelColor(30, 30).name() == "#000000"
    user.press("PgDown")
    assert stage.player.index == 0 and not stage.blank.isVisible()


def test_one_setting_enlarges_everything_and_is_remembered(launch):
    user = launch()
    stage = start(user, "likelihood", "bowl")
    before = stage.appearance.theme.scale, stage.caption.text_pixels
    user.press("=")
    user.press("D")
    theme = stage.views.shown[0].theme
    assert theme.dark and theme.scale > before[0] and stage.caption.text_pixels > before[1]
    assert user.window.appearance.theme.scale == 1 and not user.window.appearance.theme.dark
    assert_whole(stage)
    assert start(launch(), "features").appearance.theme.scale == theme.scale


def test_work_that_cannot_be_fitted_says_why(launch):
    user = launch(blank_project())
    stage = present(user)
    for keys in ("Up", "Right", "Space", "T", "N", "PgDown"):
        user.press(keys)
    assert user.sees("no usable rows", stage)


def test_launch_loads_no_lesson_machinery():
    code = (
        "import sys, gui.classroom.classroom; print(sorted(m for m in sys.modules if 'lessons.' in m or 'simul' in m))"
    )
    loaded = subprocess.run([sys.executable, "-c", code], cwd=FOLDER.parent, capture_output=True, text=True).stdout
    assert loaded.strip() == "['engine.teaching.lessons.catalogue']"


def test_a_notice_shows_its_words(user):
    stage = start(user, "features")
    stage.say("Words that can be read.")
    user.wait()
    label = stage.message.label
    area = QRect(label.mapTo(stage, QPoint()), label.size())
    picture = (
        user.window.screen()
        .grabWindow(user.window.winId())
        .toImage()
        .copy(area.translated(stage.mapTo(user.window, QPoint())))
    )
    darkest = min(picture.pixelColor(x, y).lightness() for x in range(area.width() // 4) for y in range(area.height()))
    assert label.updatesEnabled() and label.height() >= label.fontMetrics().height() and darkest < 80


_TWO_SCREENS = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
app = QApplication(["foldlab", "-platform", "offscreen:configfile=screens.json"])
from engine.project.project import blank_project
from gui.shell.window import MainWindow
window = MainWindow(blank_project(), QSettings("settings.ini", QSettings.Format.IniFormat), Path("recovery"))
window.show()
window.classroom.start("features")
window.classroom.present()
app.processEvents()
notes = window.classroom.stage.speaker
print(window.screen().name(), notes.screen().name(), notes.isVisible())
window.close()
"""


def test_with_two_screens_the_lesson_goes_to_the_projector_and_the_notes_stay(tmp_path):
    sizes = {"y": 0, "width": 1280, "height": 720}
    screens = [{"name": "laptop", "x": 0, **sizes}, {"name": "projector", "x": 1280, **sizes}]
    (tmp_path / "screens.json").write_text(json.dumps({"screens": screens}))
    environment = os.environ | {"PYTHONPATH": str(FOLDER.parent)}
    done = subprocess.run(
        [sys.executable, "-c", _TWO_SCREENS], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.stdout.split() == ["projector", "laptop", "True"], done.stderr
