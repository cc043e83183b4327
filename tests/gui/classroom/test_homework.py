"""From a lesson file to marks; and asking, jumping, drawing and printing in the hall."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from engine.teaching.lessons.lesson_file import save_lesson
from tests.engine.teaching.lessons.test_homework import QUIZ, error_of
from tests.gui.classroom.audience import assert_whole, said, start
from tests.gui.user import LEFT


def pages_in(path):
    return len(re.findall(rb"/Type /Page\b", path.read_bytes()))


def begin(user, name):
    user.open(user.folder / "quiz.lesson")
    stage = user.window.classroom.stage
    user.type(stage.name_bar.name, name)
    return stage


def test_homework_from_opening_to_marks(launch, tmp_path, monkeypatch):
    save_lesson(tmp_path / "quiz.lesson", QUIZ)
    user = launch()
    stage = begin(user, "Student 7")
    assert_whole(stage)
    user.press("A")
    assert stage.player.asking  # in homework, nothing shows the answer first
    user.press("1")
    assert "Not quite. The answer is “b”. At 0." in said(stage)
    for keys in ("R", "2", "PgDown"):
        user.press(keys)
    user.type(stage.answer_bar.number, f"{error_of('Student 7'):.3f}".replace(".", ",") + "0")
    assert "Right. You said" in said(stage)
    user.press("Esc")

    user = launch()
    stage = begin(user, "student 7")
    assert stage.player.index == 1 and "Right." in said(stage)
    user.press("PgDown")
    plot, pad = stage.views.shown[0], stage.answer_bar.sketchpad
    path = [plot.position_of(x, np.sin(np.pi * x)).toPoint() for x in np.linspace(-1, 1, 20)]
    QTest.mousePress(pad, LEFT, pos=path[0])
    for place in path:
        QTest.mouseMove(pad, place)
    QTest.mouseRelease(pad, LEFT, pos=path[-1])
    assert not plot.overlays.truth
    user.click(stage.answer_bar.commit_button)
    assert "Right. Your sketch" in said(stage) and plot.overlays.truth
    for keys in ("PgDown", "Up", "Up"):
        user.press(keys)
    user.click(stage.answer_bar.commit_button)
    assert "Right. The goal is under 0.400, and you reached" in said(stage)
    (folder := tmp_path / "in").mkdir()
    user.chosen_file = folder / "mine"
    user.click(stage.header.homework)
    assert user.sees("It has 4 of 4 answers", stage)

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    user.chosen_file = tmp_path / "marks.csv"
    user.pick(user.window.classroom.hand_out_menu, "Mark a folder")
    (row,) = csv.DictReader(user.chosen_file.read_text(encoding="utf-8-sig").splitlines())
    assert [float(row[key]) for key in ("step 1", "step 2", "step 3", "step 4", "total", "out of")] == [
        0,
        2,
        1,
        1,
        4,
        5,
    ]
    assert user.sees("no proof against cheating", stage)


def test_a_clicker_reveals_a_guess_and_a_derivation_before_it_moves_on(user):
    stage = start(user, "k-fold", "Guess")
    errors, index = stage.views.shown[1], stage.player.index
    user.press("F5")
    assert "validation" in errors.hidden_series
    user.press("PgDown")
    assert stage.player.index == index and "validation" not in errors.hidden_series and "It is 3." in said(stage)
    stage = start(user, "likelihood", "From the likelihood")
    view = stage.views.shown[0]
    assert "the product" in view.accessibleDescription() and "logarithm" not in view.accessibleDescription()
    user.press("PgDown")
    assert "logarithm" in view.accessibleDescription()


def test_the_overview_jumps_the_pen_draws_and_the_speaker_has_notes(user):
    stage = start(user, "likelihood")
    user.press("S")
    assert user.sees("Let the class steer", stage.speaker) and user.sees("Next: The likelihood", stage.speaker)
    for keys in ("S", "O", "Down", "Down", "Down", "Return", "P"):
        user.press(keys)
    assert stage.player.index == 3
    user.drag(stage.ink, QPoint(200, 200), QPoint(300, 260))
    assert len(stage.ink.strokes) == 1
    user.press("PgUp")
    assert not stage.ink.strokes
    for keys in ("PgDown", "E", "Esc"):
        user.press(keys)
    assert not stage.ink.strokes and stage.ink.isHidden() and user.window.classroom.stage is stage


def test_learn_carries_on_where_a_lesson_was_left(user):
    start(user, "features", 3)
    user.press("Esc")
    user.click(user.go("learn").tiles["features"])
    assert user.window.classroom.stage.player.index == 2


@pytest.mark.parametrize(
    ("entry", "pages"), [("Slides", range(5, 6)), ("Worksheet", range(2, 5)), ("key", range(2, 5))]
)
def test_a_lesson_is_printed_from_the_window(user, entry, pages):
    stage = start(user, "outliers")
    user.chosen_file = user.folder / "out.pdf"
    user.pick(user.window.classroom.hand_out_menu, entry)
    assert pages_in(user.chosen_file) in pages and user.sees("Saved out.pdf", stage)


def test_slides_need_no_display(tmp_path):
    command = [sys.executable, str(Path(__file__).parents[3] / "main.py"), "slides", "double-descent"]
    subprocess.run([*command, str(tmp_path / "out.pdf")], check=True, env=os.environ | {"DISPLAY": ""})
    assert pages_in(tmp_path / "out.pdf") == 4
