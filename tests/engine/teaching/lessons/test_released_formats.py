"""Lessons and answers as each release wrote them, with the marks that it gave."""

import csv
import io
import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from engine.cli.commands import run_command
from engine.teaching.lessons.answers_file import answers_bytes, answers_from_bytes, load_answers
from engine.teaching.lessons.checking import step_problems
from engine.teaching.lessons.lesson_file import lesson_bytes, lesson_from_bytes, load_lesson, save_lesson
from engine.teaching.lessons.marks import marks_of
from engine.teaching.lessons.moments import opening_scene
from resources import EXAMPLES, LESSONS
from tests.engine.teaching.lessons.stage import lesson

SAMPLES = Path(__file__).parent / "samples"
# Right answers that the release marked wrong, by the student's number: a U, the degree that everyone else had, and
# the penalty that meets the challenge on the lesson's own sample.
UNFAIR = {("generalisation", 1): {1, 2, 3, 5, 6}, ("k-fold", 0): {1}, ("penalties", 0): {1}}


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_every_version_of_a_lesson_opens_plays_and_saves(version):
    own = load_lesson(path := SAMPLES / f"version-{version}.lesson")
    assert json.loads(path.read_bytes())["version"] == version
    assert [problem for step in own.steps for problem in step_problems(step, opening_scene(step, EXAMPLES))[0]] == []
    again = lesson_from_bytes(lesson_bytes(own))
    assert [replace(step, data=None) for step in again.steps] == [replace(step, data=None) for step in own.steps]


@pytest.mark.parametrize("resaved", [False, True])
def test_version_1_answers_keep_their_marks_and_their_columns(resaved, tmp_path, capsys):
    path = SAMPLES / "version-3.lesson"
    if resaved:
        save_lesson(path := tmp_path / "again.lesson", load_lesson(SAMPLES / "version-3.lesson"))
    assert run_command(["grade", str(path), str(SAMPLES / "answers-1")], LESSONS) == 0
    released = list(csv.reader((SAMPLES / "marks-1.csv").read_text("utf-8").splitlines()))
    released[2][3] = released[2][6] = "2"  # the right number, given with the slider left elsewhere
    assert [row[: len(released[0])] for row in csv.reader(io.StringIO(capsys.readouterr().out))] == released


def test_version_1_answers_to_the_built_in_lessons_keep_their_marks_unless_those_were_unfair():
    for case in map(json.loads, (SAMPLES / "built-in-answers-1.jsonl").read_text("utf-8").splitlines()):
        own, number = lesson(case["lesson"]), int(case["file"]["student"].split()[1])
        answers = answers_from_bytes(own, json.dumps(case["file"]).encode())
        again = answers_from_bytes(own, answers_bytes(own, answers))
        marks = dict(zip(own.asked, marks_of(own, again, EXAMPLES), strict=True))
        fair = [1 if number in UNFAIR.get((case["lesson"], at), ()) else mark for at, mark in enumerate(case["marks"])]
        assert ([marks[at] for at in own.marked], answers.note) == (fair, ""), case


def test_a_version_3_lesson_that_was_reworded_by_hand_still_marks_and_says_so():
    reworded = lesson_from_bytes((SAMPLES / "version-3.lesson").read_bytes().replace(b"Well?", b"Well, then?"))
    answers = load_answers(reworded, SAMPLES / "answers-1" / "right.answers")
    assert marks_of(reworded, answers, EXAMPLES) == [1, 2, 1, 1] and "another version" in answers.note


def test_version_2_answers_keep_their_marks():
    own = load_lesson(SAMPLES / "version-4.lesson")
    assert marks_of(own, load_answers(own, SAMPLES / "version-2.answers"), EXAMPLES) == [2]
