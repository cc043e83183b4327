"""Questions, each student's own sample, and marks."""

import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.base.problems import InputError
from engine.cli.commands import run_command
from engine.data.synthetic import Synthetic
from engine.teaching.lessons.catalogue import list_lessons
from engine.teaching.lessons.data import Generated
from engine.teaching.lessons.homework import Answers, answers_bytes, answers_from_bytes, for_student, marks_of
from engine.teaching.lessons.lesson import Ask, Lesson, Step
from engine.teaching.lessons.lesson_file import lesson_bytes, lesson_from_bytes, save_lesson
from engine.teaching.lessons.moments import moment_at, opening_scene
from engine.teaching.lessons.questions import Response, marked, step_problems
from resources import EXAMPLES, LESSONS
from tests.engine.teaching.lessons.stage import lesson

SINE = Generated(Synthetic(rows=40))
STEP = Step("Q", SINE, question="Well?", views=("fit", "errors"), controls=("degree",), settings={"complexity": 1})
QUIZ = Lesson(
    "Quiz",
    (
        replace(STEP, ask=Ask("choice", "{{if cv_mse > train_mse}}2{{else}}1{{end}}", "At {{cv_mse}}.", ("a", "b"))),
        replace(STEP, ask=Ask("number", "cv_rmse", marks=2)),
        replace(STEP, ask=Ask("sketch", "truth", reveals=("truth",))),
        replace(STEP, ask=Ask("challenge", "cv_rmse < 0.4")),
    ),
    homework=True,
)
X = np.linspace(-1, 1, 30)


def error_of(student):
    step = for_student(QUIZ, student).steps[1]
    return float(np.sqrt(moment_at(step, opening_scene(step, EXAMPLES)).analysis.model.cv_mse))


def stroke(x, y):
    return Response(tuple(np.column_stack([x, y]).ravel().tolist()))


def perfect(student):
    given = Response((2,)), Response((error_of(student),)), stroke(X, np.sin(np.pi * X)), Response((), {"degree": 3})
    return Answers(student, dict(enumerate(given)))


def test_each_kind_is_marked_and_a_missing_answer_is_not_a_wrong_one():
    assert marks_of(QUIZ, perfect("Student 1"), EXAMPLES) == [1, 2, 1, 1]
    wrong = Response((1,)), Response((error_of("Student 1") * 1.06,)), stroke(X, X)
    np.testing.assert_equal(marks_of(QUIZ, Answers("Student 1", dict(enumerate(wrong))), EXAMPLES), [0, 0, 0, np.nan])
    short = {2: stroke(X[:9], np.sin(np.pi * X[:9])), 3: Response((), {"degree": 1})}
    assert marks_of(QUIZ, Answers("Student 1", short), EXAMPLES)[2:] == [0, 0]


def test_a_name_gives_one_sample_however_it_is_typed():
    assert error_of("Student 1") == error_of(" STUDENT   1 ") != error_of("Student 2")


def test_an_error_curve_is_marked_by_its_shape_at_any_height():
    step, degrees = lesson("generalisation").steps[3], np.arange(11)
    scene = opening_scene(step, EXAMPLES)
    assert marked(step, scene, stroke(degrees, 100 + (degrees - 3.5) ** 2)).right
    falling = marked(step, scene, stroke(degrees, -degrees))
    assert not falling.right and "yours is lowest at 10, and the curve at 3" in falling.feedback


@pytest.mark.parametrize("entry", list_lessons(LESSONS), ids=lambda entry: entry.name)
def test_every_built_in_question_can_be_marked_for_any_student(entry):
    for student in ("Student 1", "Student 2"):
        for step in (step for step in for_student(lesson(entry.name), student).steps if step.ask):
            assert step_problems(step, opening_scene(step, EXAMPLES))[0] == []


def test_a_lesson_with_questions_survives_its_file():
    for original in (QUIZ, lesson("likelihood"), lesson("outliers"), lesson("more-data")):
        again = lesson_from_bytes(lesson_bytes(original))
        assert [replace(step, data=None) for step in again.steps] == [
            replace(step, data=None) for step in original.steps
        ]
        assert again.homework == original.homework


def test_a_folder_is_marked_and_a_bad_file_stops_nothing(tmp_path, capsys):
    save_lesson(tmp_path / "quiz.lesson", QUIZ)
    (folder := tmp_path / "in" / "site").mkdir(parents=True)
    for number in range(30):
        (folder / f"{number:02}.answers").write_bytes(answers_bytes(QUIZ, perfect(f"Student {number}")))
    files = {
        "cut": answers_bytes(QUIZ, perfect("Student 40"))[:90],
        "foreign": answers_bytes(lesson("k-fold"), Answers("Student 41", {})),
        "impossible": answers_bytes(QUIZ, Answers("Student 42", {3: Response((), {"degree": 99})})),
        "twice": answers_bytes(QUIZ, Answers("student 3", {})),
        "formula": answers_bytes(QUIZ, Answers("=1+1", {})),
    }
    for name, raw in files.items():
        (folder.parent / f"{name}.answers").write_bytes(raw)
    assert run_command(["grade", str(tmp_path / "quiz.lesson"), str(folder.parent)], LESSONS) == 0
    rows = {row["file"].removesuffix(".answers"): row for row in csv.DictReader(io.StringIO(capsys.readouterr().out))}
    assert len(rows) == 35 and all(float(rows[f"site/{number:02}"]["step 2"]) == 2 for number in range(30))
    assert [rows[name]["total"] for name in ("cut", "foreign", "impossible")] == [""] * 3
    assert "damaged" in rows["cut"]["note"] and "k-fold cross-validation" in rows["foreign"]["note"]
    assert "same name" in rows["twice"]["note"] and rows["formula"]["student"] == "'=1+1"


_JUNK = st.none() | st.floats() | st.integers() | st.text(max_size=3) | st.lists(st.floats(), max_size=5)


@settings(max_examples=150)
@given(
    st.integers(0, 3),
    st.sampled_from(["step", "values", "controls"]),
    _JUNK | st.dictionaries(st.just("degree"), _JUNK),
)
def test_any_damage_to_an_answer_is_marked_or_refused(at, field, junk):
    root = json.loads(answers_bytes(QUIZ, Answers("Student 1", {at: Response((1,))})))
    root["answers"][0][field] = junk
    try:
        marks = marks_of(QUIZ, answers_from_bytes(QUIZ, json.dumps(root).encode()), EXAMPLES)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert np.nansum(marks) <= 2
