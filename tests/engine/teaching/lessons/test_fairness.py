"""Every student's sample suits the lesson, so the same answer earns the same mark.

Searching for 500 students' samples takes three minutes, so a few are searched unless FOLDLAB_NAMES=500 is set.
"""

import os
from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from engine.data.synthetic import Synthetic
from engine.teaching.lessons.captions import Writer
from engine.teaching.lessons.catalogue import list_lessons
from engine.teaching.lessons.checking import step_problems
from engine.teaching.lessons.claims import broken_claims
from engine.teaching.lessons.data import Generated, project_of
from engine.teaching.lessons.fairness import suitable_redraw
from engine.teaching.lessons.homework import Answers, assigned, on_draw, suitable_draw
from engine.teaching.lessons.lesson import Ask, Lesson, Step
from engine.teaching.lessons.marks import marks_of
from engine.teaching.lessons.moments import asked_scene, moment_at, opening_scene
from engine.teaching.lessons.questions import AS_WRITTEN, Response
from resources import EXAMPLES, LESSONS
from tests.engine.teaching.lessons.stage import lesson

NAMES = [entry.name for entry in list_lessons(LESSONS)]
CLASS = [Answers(f"Student {number}", f"s{number:04}") for number in range(500)]
SEARCHED = int(os.environ.get("FOLDLAB_NAMES", "10"))
DEGREES = np.linspace(0, 10, 21)


def said(number):
    return Response((number,))


def left(**controls):
    return Response((), controls)


def sketch(heights):
    return Response(tuple(np.column_stack([DEGREES, heights]).ravel().tolist()))


@cache
def draw_of(name, data, number):
    """Searched for once, however many questions and tests use it."""
    return suitable_draw([step for step in lesson(name).steps if step.data is data], CLASS[number], EXAMPLES)


def least_squares(step):
    slope, offset = np.polyfit(*(column.values for column in project_of(step.data, EXAMPLES).table.columns), 1)
    return left(offset=round(offset, 2), slope=round(slope, 2))


# For each question in turn, a right answer and a wrong one. Only the best line differs from student to student.
KEY = {
    "likelihood": [(least_squares, left(offset=2, slope=1))],
    "matrices": [(said(3), said(2))],
    "features": [(said(2), said(1))],
    "overfitting": [(said(7), said(8)), (said(3), said(1)), (said(2), said(3))],
    "generalisation": [(said(3), said(2)), (sketch((DEGREES - 5) ** 2), sketch(-DEGREES))],
    "train-validate-test": [(said(2), said(1))],
    "k-fold": [(said(3), said(5))],
    "leave-one-out": [(said(16), said(15))],
    "estimates": [(said(1), said(3))],
    "bias-variance": [(said(3), said(5))],
    "future": [(said(2), said(1))],
    "leakage": [(said(2), said(3))],
    "penalties": [(left(degree=13), left(degree=6)), (said(0), said(1))],
    "splines": [(left(degree=9), left(degree=0)), (said(3), said(1))],
    "more-data": [(said(2), said(1)), (said(1), said(2))],
    "outliers": [(said(2), said(1)), (left(last_y=4), left(last_y=13))],
    "double-descent": [(said(14), said(13)), (said(3), said(1))],
}


def test_the_key_has_every_built_in_question():
    assert {name: len(lesson(name).asked) for name in NAMES if lesson(name).asked} == {n: len(KEY[n]) for n in KEY}


@pytest.mark.parametrize("name", KEY)
def test_right_answers_are_right_and_wrong_ones_wrong_under_500_names(name):
    whole = lesson(name)
    for at, (right, wrong) in zip(whole.asked, KEY[name], strict=True):
        step = replace(whole.steps[at], ask=replace(whole.steps[at].ask, marks=1))  # practice too
        alone = Lesson(name, (step,))
        is_constant = step.ask.answer.isdigit()  # then no sample can matter, and none is searched for
        for number, student in enumerate(CLASS if is_constant else CLASS[:SEARCHED]):
            draw = 1 if is_constant else draw_of(name, step.data, number)
            own = right(*on_draw([step], student, draw)) if callable(right) else right
            sets = (replace(student, responses={0: replace(each, draw=draw)}) for each in (own, wrong))
            assert [marks_of(alone, each, EXAMPLES) for each in sets] == [[1], [0]], (step.title, student.id)
            assert draw != AS_WRITTEN


@pytest.mark.parametrize("name", NAMES)
def test_every_beat_holds_on_the_lessons_own_sample_and_on_a_students(name):
    begun = {at: Response(draw=draw_of(name, step.data, 0)) for at, step in enumerate(lesson(name).steps)}
    for own in (lesson(name), assigned(lesson(name), replace(CLASS[0], responses=begun), EXAMPLES).lesson):
        for step in own.steps:
            assert step_problems(step, opening_scene(step, EXAMPLES))[0] == [], step.title


def test_an_authors_hidden_curve_has_its_shape_for_everyone_with_no_claim_written():
    data, ask = Generated(Synthetic(rows=30, seed=1)), Ask("sketch", "validation_error")
    quiz = Lesson("", (Step("", data, views=("errors",), ask=ask, settings={"max_complexity": 10}),))
    draws = [assigned(quiz, student, EXAMPLES).draws[0] for student in CLASS[:20]]
    answers = [
        replace(s, responses={0: replace(sketch((DEGREES - 5) ** 2), draw=d)})
        for s, d in zip(CLASS, draws, strict=False)
    ]
    assert max(draws) > 1 and [marks_of(quiz, each, EXAMPLES) for each in answers] == [[1]] * 20


def test_claims_that_no_sample_meets_leave_the_authors_own(monkeypatch):
    monkeypatch.setattr("engine.teaching.lessons.homework.MOST_DRAWS", 20)
    step = Step("", Generated(Synthetic(rows=8)), claims=("rows > 8",))
    assert assigned(Lesson("", (step,)), CLASS[0], EXAMPLES).draws == (AS_WRITTEN,)
    assert "does not hold" in step_problems(step, opening_scene(step, EXAMPLES))[0][0]


def test_a_half_typed_claim_is_a_broken_one_and_no_exception():
    step = Step("", Generated(Synthetic(rows=8)), claims=("rows >", "rows = 8"))
    (broken,) = broken_claims(Writer(step, moment_at(step, opening_scene(step, EXAMPLES))))
    assert "“rows >” does not compare two numbers" in broken


def test_a_new_sample_keeps_the_lessons_claims():
    steps = lesson("k-fold").steps
    rows = project_of(steps[0].data, EXAMPLES)
    for _ in range(5):
        seed, rows = rows.truth.seed, suitable_redraw(steps, rows, EXAMPLES)
        scene = replace(asked_scene(steps[3], EXAMPLES), project=steps[3].project(rows, rows))
        assert rows.truth.seed > seed and moment_at(steps[3], scene).analysis.study.sweep.best == 3


def test_an_answer_read_off_the_authors_own_sample_is_pointed_out():
    step = Step("", Generated(Synthetic()), "It is {{cv_rmse}}.", "How large?", ask=Ask("number", "cv_rmse"))
    scene = opening_scene(step, EXAMPLES)
    analysis = moment_at(step, scene).analysis
    read_off = Ask("number", f"{analysis.study.sweep.cv_mse[analysis.complexity] ** 0.5:.3f}")
    assert step_problems(step, scene)[0] == []
    assert step_problems(replace(step, ask=read_off), scene)[0][0].endswith("wrong for them. Write cv_rmse.")
