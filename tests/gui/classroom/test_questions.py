"""Asking in the hall, and answering alone."""

from PySide6.QtCore import QPoint

from tests.gui.classroom.audience import said, start


def options(stage):
    return [button.option for button in stage.answer_bar.options if button.isVisible()]


def test_a_show_of_hands_stays_beside_the_answer_and_so_does_the_question(user):
    stage = start(user, "generalisation", beat=-1)
    user.press("F5")
    user.press("H")
    user.type(stage.answer_bar.hands, "4 20 5")
    user.press("3")
    plot = stage.views.shown[0]
    place = plot.geometry(), plot.position_of(0, 0)
    assert [(own.hands, own.right) for own in options(stage)] == [(4, None), (20, None), (6, None)]
    for keys in ("PgDown", "PgDown", "PgUp"):
        user.press(keys)
    assert [(own.hands, own.right) for own in options(stage)] == [(4, False), (20, False), (6, True)]
    assert "how will it do on new points" in said(stage) and (plot.geometry(), plot.position_of(0, 0)) == place


def test_a_lessons_title_is_withheld_while_it_could_answer_the_question(user):
    stage = start(user, "leakage", 2)
    assert stage.header.titles.lesson == ""
    user.press("A")
    assert "before splitting" in stage.header.titles.lesson


def test_overfitting_is_learned_alone_by_keyboard_with_a_hint_and_another_try(user):
    stage = start(user, "overfitting")
    assert "Right arrow key goes on" in said(stage)
    for _ in range(3):
        user.press("Right")
    assert stage.answer_bar.number.hasFocus()
    for keys in ("8", "Return"):
        user.press(keys)
    assert said(stage).startswith("Not quite. A line, of degree one") and stage.player.asking
    for keys in ("7", "Return"):
        user.press(keys)
    assert said(stage).startswith("Right.") and stage.player.moment.analysis.complexity == 7
    for keys in ("Right", "1"):
        user.press(keys)
    assert "between the points" in said(stage) and [own.right for own in options(stage)] == [False, None, None]
    for keys in ("3", "Right", "Right"):
        user.press(keys)
    assert "that is overfitting" in said(stage)


def test_a_curve_is_sketched_with_the_arrow_keys(user):
    stage = start(user, "generalisation", "only falls", -1)
    errors = stage.views.shown[1]
    place = errors.position_of(3, 0)
    for keys in ("Right", "Right", "Down", "Right", "Down", "Down", "Right", "Down", "Return"):
        user.press(keys)
    assert said(stage).startswith("Right. Your sketch falls, then rises") and errors.position_of(3, 0) == place
    user.press("Right")
    assert stage.player.step.title.endswith("U-shaped")


def test_the_overview_jumps_the_pen_draws_and_the_speaker_has_notes(user):
    stage = start(user, "likelihood")
    user.press("S")
    assert user.sees("Let the class steer", stage.speaker) and user.sees("Next: Suppose that", stage.speaker)
    assert stage.childAt(stage.speaker.geometry().topLeft()) is stage.speaker  # in front, on the one screen
    for keys in ("S", "O", "Down", "Down", "Down", "Return", "P"):
        user.press(keys)
    assert stage.player.index == 3
    user.drag(stage.ink, QPoint(200, 200), QPoint(300, 260))
    user.press("PgDown")
    assert len(stage.ink.strokes) == 1
    for keys in ("PgUp", "PgUp"):
        user.press(keys)
    assert not stage.ink.strokes
    for keys in ("PgDown", "E", "Esc"):
        user.press(keys)
    assert not stage.ink.strokes and stage.ink.isHidden() and user.window.classroom.stage is stage


def test_learn_carries_on_where_a_lesson_was_left(user):
    start(user, "features", 3)
    user.press("Esc")
    user.click(user.go("learn").tiles["features"])
    assert user.window.classroom.stage.player.index == 2
