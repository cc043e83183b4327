"""From an instructor's lesson, through a student's hands, to a gradebook."""

import csv
import shutil

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from engine.teaching.lessons.answers_file import load_answers
from engine.teaching.lessons.copies import student_copy
from engine.teaching.lessons.lesson_file import lesson_id, load_lesson, save_lesson
from resources import EXAMPLES
from tests.engine.teaching.lessons.test_homework import QUIZ, error_of
from tests.engine.teaching.lessons.test_released_formats import SAMPLES
from tests.gui.classroom.audience import assert_whole, said, start
from tests.gui.user import LEFT


def begin(user, path, name="Student 7", number="s007"):
    user.open(path)
    stage = user.window.classroom.stage
    assert not stage.header.next.isEnabled()
    stage.name_bar.name.setText(name)
    user.type(stage.name_bar.id, number)
    return stage


def draw_a_sine(user, stage):
    plot, pad = stage.views.shown[0], stage.answer_bar.sketchpad
    path = [plot.position_of(x, np.sin(np.pi * x)).toPoint() for x in np.linspace(-1, 1, 20)]
    QTest.mousePress(pad, LEFT, pos=path[0])
    for place in path:
        QTest.mouseMove(pad, place)
    QTest.mouseRelease(pad, LEFT, pos=path[-1])
    user.wait()


def offered(user):
    return [
        action.text().replace("&", "") for action in user.window.classroom.hand_out_menu.actions() if action.isVisible()
    ]


def test_homework_from_the_students_copy_to_the_gradebook(launch, tmp_path, monkeypatch):
    save_lesson(tmp_path / "quiz.lesson", QUIZ)
    teacher = launch()
    teacher.pick(teacher.window.classroom.menu, "Edit my lesson")
    teacher.chosen_file = tmp_path / "quiz.lesson"
    teacher.click(teacher.window.classroom.editor.buttons["Open…"])
    teacher.chosen_file = tmp_path / "copy.lesson"
    teacher.pick(teacher.window.classroom.hand_out_menu, "Student's copy…")

    user = launch()
    stage = begin(user, tmp_path / "copy.lesson", "Élève 7")
    assert_whole(stage)
    assert offered(user) == ["Slides…", "Worksheet…"] and user.sees("s007", stage.header)
    for keys in ("A", "1", "R", "2"):  # nothing shows the answer, and the last choice stands
        user.press(keys)
    assert stage.player.asking and "Not quite" not in said(stage)
    user.press("Right")
    user.press("Up")  # the slider is left elsewhere, and Enter is never pressed
    user.type(
        stage.answer_bar.number,
        f"{error_of('s007', given=stage.player.source):.3f}".replace(".", ",") + "0",
        finish=False,
    )
    (folder := tmp_path / "in").mkdir()
    user.chosen_file = folder / "mine"
    user.press("Ctrl+S")
    assert user.sees("2 of 4 answers", stage)
    user.press("Esc")

    shutil.copy(folder / "mine.answers", tmp_path)
    (tmp_path / "quiz.lesson").rename(own := folder.parent / "quiz.kept")
    user = launch()
    user.window.classroom._settings.clear()  # as on another computer
    user.open(tmp_path / "mine.answers")
    stage = user.window.classroom.stage
    assert stage.player.index == 1 and stage.answer_bar.number.text().startswith("0,")
    user.press("PgDown")
    draw_a_sine(user, stage)
    for keys in ("PgDown", "Up", "Up"):
        user.press(keys)
    user.chosen_file = folder / "mine.answers"
    user.press("Ctrl+Return")
    assert user.sees("4 of 4 answers", stage) and stage.player.asking and not user.questions

    save_lesson(tmp_path / "quiz.lesson", load_lesson(own))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    teacher.pick(teacher.window.classroom.hand_out_menu, "Mark a folder")
    marks = teacher.window.classroom.handouts.marks
    assert [marks.students.item(0, column).text() for column in range(6)] == ["s007", "Élève 7", "5", "5", "1", "(2) b"]
    user.chosen_file = tmp_path / "moodle.csv"
    teacher.click(marks.buttons["moodle"])
    (row,) = csv.DictReader(user.chosen_file.read_text(encoding="utf-8-sig").splitlines())
    assert (row["ID number"], row["Quiz"]) == ("s007", "5")


def test_feedback_comes_with_handing_in_and_only_then_are_answers_fixed(launch, tmp_path):
    save_lesson(tmp_path / "copy.lesson", student_copy(QUIZ, False, EXAMPLES))
    user = launch()
    stage = begin(user, tmp_path / "copy.lesson")
    user.press("1")
    user.chosen_file, user.answer = tmp_path / "mine.answers", QMessageBox.StandardButton.Yes
    user.click(stage.header.homework)
    assert "3 questions still to answer" in user.questions[0] and said(stage).startswith("Not quite. At 0.")
    user.press("2")
    user.press("Esc")
    assert load_answers(QUIZ, user.chosen_file).handed_in
    stage = begin(launch(), tmp_path / "copy.lesson", "student seven", "S007")
    assert stage.player.quiz.responses[0].values == (1,) and not stage.player.asking


def test_practice_in_homework_is_checked_at_once_and_not_handed_in(user):
    stage = start(user, "overfitting")
    user.click(stage.header.homework)
    user.type(stage.name_bar.name, "Student 1")
    user.type(stage.name_bar.id, "1")
    stage.player.go(1)
    user.wait()
    user.press("3")
    assert said(stage).startswith("Right.") and not stage.player.quiz.answers.responses


def test_answers_that_the_release_kept_on_this_computer_carry_on(user):
    lesson, kept = (
        load_lesson(SAMPLES / "version-3.lesson"),
        (SAMPLES / "answers-1" / "right.answers").read_text("utf-8"),
    )
    user.window.classroom._settings.setValue(f"homework/{lesson_id(lesson)}-{'élève 1'.encode().hex()}", kept)
    stage = begin(user, SAMPLES / "version-3.lesson", "Élève 1", "1")
    user.chosen_file, user.answer = user.folder / "mine.answers", QMessageBox.StandardButton.Yes
    user.click(stage.header.homework)
    assert len(load_answers(lesson, user.chosen_file).responses) == 4 and said(stage).startswith("Right.")
