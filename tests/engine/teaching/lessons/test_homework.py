"""Questions, the students' copy, files of answers, and marks."""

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
from engine.teaching.lessons.answers_file import answers_bytes, answers_from_bytes
from engine.teaching.lessons.copies import student_copy
from engine.teaching.lessons.data import Generated
from engine.teaching.lessons.homework import Answers, assigned
from engine.teaching.lessons.lesson import Ask, Lesson, Step
from engine.teaching.lessons.lesson_file import lesson_bytes, lesson_from_bytes, load_lesson, save_lesson
from engine.teaching.lessons.marks import marks_of
from engine.teaching.lessons.moments import asked_scene, moment_at
from engine.teaching.lessons.questions import Response, as_put, marked
from resources import EXAMPLES, LESSONS
from tests.engine.teaching.lessons.stage import lesson

SINE = Generated(Synthetic(rows=40))
STEP = Step("Q", SINE, question="Well?", views=("fit", "errors"), controls=("degree",), settings={"complexity": 1})
QUIZ = Lesson(
    "Quiz",
    (
        replace(STEP, ask=Ask("choice", "{{if cv_mse > train_mse}}2{{else}}1{{end}}", "At {{cv_mse}}.", ("a", "b"))),
        replace(STEP, ask=Ask("number", "cv_rmse", marks=2), notes="Private."),
        replace(STEP, ask=Ask("sketch", "truth", reveals=("truth",))),
        replace(STEP, ask=Ask("challenge", "cv_rmse < 0.4", at={"degree": 3})),
    ),
    homework=True,
)
X = np.linspace(-1, 1, 30)


def error_of(number, degree=1, given=QUIZ):
    step = assigned(given, Answers("Any", number), EXAMPLES).lesson.steps[1]
    return float(np.sqrt(moment_at(step, asked_scene(step, EXAMPLES)).analysis.study.sweep.cv_mse[degree]))


def stroke(x, y):
    return Response(tuple(np.column_stack([x, y]).ravel().tolist()))


def answered(number, responses, name="A student", given=QUIZ, **more):
    draws = assigned(given, Answers(name, number), EXAMPLES).draws
    return Answers(name, number, {at: replace(own, draw=draws[at]) for at, own in responses.items()}, **more)


def perfect(number, given=QUIZ, **more):
    error = error_of(number, given=given)
    right = Response((2,)), Response((error,)), stroke(X, np.sin(np.pi * X)), Response((), {"degree": 3})
    return answered(number, dict(enumerate(right)), given=given, **more)


def table(capsys, *arguments):
    assert run_command(["grade", *map(str, arguments)], LESSONS) == 0
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


def test_each_kind_is_marked_and_a_missing_answer_is_not_a_wrong_one():
    assert marks_of(QUIZ, perfect("1"), EXAMPLES) == [1, 2, 1, 1]
    wrong = Response((1,)), Response((error_of("1") * 1.06,)), stroke(X, X)
    np.testing.assert_equal(marks_of(QUIZ, answered("1", dict(enumerate(wrong))), EXAMPLES), [0, 0, 0, np.nan])
    short = {1: Response(text="about a half"), 2: stroke(X[:9], np.sin(np.pi * X[:9])), 3: Response((), {"degree": 1})}
    assert marks_of(QUIZ, answered("1", short), EXAMPLES)[1:] == [0, 0, 0]


def test_a_sample_comes_from_the_id_however_that_and_the_name_are_typed():
    assert error_of("ab 12") == error_of(" AB12 ") != error_of("ab13")
    assert marks_of(QUIZ, replace(perfect("7", name="Élève"), student="Eleve"), EXAMPLES) == [1, 2, 1, 1]


def test_a_number_is_marked_against_the_question_and_not_the_slider():
    for said, mark in ((error_of("1"), 2), (error_of("1", 4), 0)):
        assert marks_of(QUIZ, answered("1", {1: Response((said,), {"degree": 4})}), EXAMPLES)[1] == mark
    elsewhere = replace(STEP, question="At degree {{degree}}?", ask=Ask("number", "degree", at={"degree": 4}))
    scene = asked_scene(elsewhere, EXAMPLES)
    assert as_put(elsewhere, scene)[0] == "At degree {{model:4}}?" and marked(elsewhere, scene, Response((4,))).right


def test_an_error_curve_is_marked_by_its_shape_wherever_it_is_lowest():
    step, degrees = lesson("generalisation").steps[2], np.linspace(0, 10, 41)
    scene = asked_scene(step, EXAMPLES)
    for bottom in (2.5, 5, 7):
        assert marked(step, scene, stroke(degrees, 100 + (degrees - bottom) ** 2)).right
    for wrong in (-degrees, degrees, -((degrees - 5) ** 2), np.cos(1.9 * degrees), 0 * degrees):
        assert not marked(step, scene, stroke(degrees, wrong)).right
    assert "only falls, but the curve falls, then rises" in marked(step, scene, stroke(degrees, -degrees)).feedback


def test_rewording_moving_and_retitling_keep_the_answers():
    raw, saved = answers_bytes(QUIZ, perfect("1")), lesson_from_bytes(lesson_bytes(QUIZ))
    steps = [replace(step, question="Put another way?", claims=("rows < 0",)) for step in reversed(saved.steps)]
    corrected = lesson_from_bytes(lesson_bytes(replace(saved, title="Week 3", steps=(STEP, *steps))))
    answers = answers_from_bytes(corrected, raw)
    assert marks_of(corrected, answers, EXAMPLES) == [1, 1, 2, 1] and not answers.note


def test_a_students_copy_holds_no_key_and_marks_nobody(tmp_path, capsys):
    own, copy = tmp_path / "quiz.lesson", tmp_path / "copy.lesson"
    save_lesson(own, QUIZ)
    assert run_command(["homework", str(own), str(copy)], LESSONS) == 0
    assert not any(secret in copy.read_text() for secret in ("cv_mse > train_mse", "Private", '"cv_rmse"', "At {{"))
    assert run_command(["grade", str(copy), str(tmp_path)], LESSONS) == 2
    assert run_command(["homework", str(own), str(own)], LESSONS) == 2 and not load_lesson(own).student_copy
    assert "student's copy" in capsys.readouterr().err
    handed_in = answers_bytes(load_lesson(copy), perfect("1", given=load_lesson(copy)))
    assert marks_of(QUIZ, answers_from_bytes(QUIZ, handed_in), EXAMPLES) == [1, 2, 1, 1]
    assert student_copy(QUIZ, False, EXAMPLES).steps[0].ask.why


def test_a_copy_has_no_claim_or_step_that_tells_and_still_suits_every_student():
    own = lesson("k-fold")
    raw = lesson_bytes(student_copy(own, True, EXAMPLES))
    assert not any(secret in raw for secret in (b"best = 3", b"picks degree", b'"degree": 3'))
    copy = lesson_from_bytes(raw)
    assert [step.title for step in copy.steps] == [step.title for step in own.steps[:4]]
    by_sample = {}
    for number in range(500):
        dealt = assigned(copy, student := Answers("Any", f"u{number}"), EXAMPLES)
        by_sample[dealt.lesson.steps[3].data.source.seed] = student, dealt.draws[3]
    assert len(by_sample) == 50
    for student, draw in by_sample.values():
        raw = answers_bytes(copy, replace(student, responses={3: Response((3,), draw=draw)}))
        assert marks_of(own, answers_from_bytes(own, raw), EXAMPLES) == [1]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    save_lesson(root / "quiz.lesson", QUIZ)
    (folder := root / "in" / "site").mkdir(parents=True)
    for number in range(5):
        answers = perfect(f"{number:04}", name=f"Student {number}", saved="2030-01-02")
        (folder / f"{number}.answers").write_bytes(answers_bytes(QUIZ, answers))
    files = {
        "cut": answers_bytes(QUIZ, perfect("40"))[:90],
        "foreign": answers_bytes(lesson("k-fold"), Answers("Student 41", "41")),
        "impossible": answers_bytes(QUIZ, answered("42", {3: Response((), {"degree": 99})})),
        "earlier": answers_bytes(QUIZ, Answers("Stüdent 3", "0003", saved="2030-01-01")),
        "formula": answers_bytes(QUIZ, answered("43", {0: Response((1,)), 1: Response(text="=A1")}, "=1+1")),
    }
    for name, raw in files.items():
        (folder.parent / f"{name}.answers").write_bytes(raw)
    return root / "quiz.lesson", folder.parent


def test_a_folder_is_marked_and_a_bad_file_stops_nothing(course, capsys):
    rows = {row["file"].removesuffix(".answers"): row for row in table(capsys, *course)}
    assert len(rows) == 10 and all(rows[f"site/{number}"]["total"] == "5" for number in range(5))
    assert [rows[name]["total"] for name in ("cut", "foreign", "impossible")] == [""] * 3
    assert "damaged" in rows["cut"]["note"] and "k-fold cross-validation" in rows["foreign"]["note"]
    assert rows["earlier"]["note"] == "Another file has the same ID in it. The one that counts is site/3.answers."
    assert [rows["formula"][name] for name in ("student", "answer 1", "answer 2")] == ["'=1+1", "(1) a", "'=A1"]


def test_the_marks_say_which_questions_were_missed(course, capsys):
    first, *_, last = table(capsys, *course, "--table", "questions")
    assert list(first.values()) == ["1", "Well?", "83", "5", "1", "0", "(1) a (1)"] and last["unanswered"] == "1"


def test_a_gradebook_gets_one_line_for_each_student_by_id(course, capsys):
    totals = {"43": "0", **{f"{number:04}": "5" for number in range(5)}}
    moodle = table(capsys, *course, "--table", "moodle")
    assert {row["ID number"]: row["Quiz"] for row in moodle} == totals and len(moodle) == 6
    assert moodle[0]["Quiz (Feedback)"].startswith("Question 1: wrong. Question 2: wrong. Question 3: no answer.")
    possible, *canvas = table(capsys, *course, "--table", "canvas")
    assert list(possible) == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz"]
    assert list(possible.values()) == ["Points Possible", "", "", "", "", "5"]
    assert {row["SIS User ID"]: row["Quiz"] for row in canvas} == totals and not any(row["ID"] for row in canvas)


_JUNK = st.none() | st.floats() | st.integers() | st.text(max_size=3) | st.lists(st.floats(), max_size=5)


@settings(max_examples=150)
@given(
    st.integers(0, 3),
    st.sampled_from(["question", "values", "controls", "draw"]),
    _JUNK | st.dictionaries(st.just("degree"), _JUNK),
)
def test_any_damage_to_an_answer_is_marked_or_refused(at, field, junk):
    root = json.loads(answers_bytes(QUIZ, Answers("Student 1", "1", {at: Response((1,))})))
    root["answers"][0][field] = junk
    try:
        marks = marks_of(QUIZ, answers_from_bytes(QUIZ, json.dumps(root).encode()), EXAMPLES)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert np.nansum(marks) <= 2
