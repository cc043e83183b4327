"""Every beat of every lesson, by Page Down alone: what it says is so of what is on the screen."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect

from engine.teaching.lessons.captions import Writer
from engine.teaching.lessons.catalogue import list_lectures, list_lessons
from engine.teaching.lessons.claims import broken_claims
from gui.classroom.views.marked_fit import MarkedFit
from gui.plots.layers import Area, Lines
from gui.plots.plot import Plot
from gui.plots.points import Points
from resources import LESSONS
from tests.engine.teaching.lessons.stage import lesson
from tests.gui.classroom.audience import assert_whole, drawn, role_of, said, start

_TAUGHT = {step.title for step in lesson("model-evaluation").steps}
FURTHER = [entry.name for entry in list_lessons(LESSONS) if lesson(entry.name).steps[0].title not in _TAUGHT]
# Each error that a sentence can quote, with the colours of its points and of its curve.
ERRORS = {
    "train_mse": (("training", "validation"), "model"),
    "new_mse": (("test",), "model"),
    "test_mse": (("test",), "model"),
    "fold_mse": (("validation",), "validation"),
}


def measured(plot, point_roles, curve_role):
    """The mean squared gap from the points to the curve, as they are painted."""
    points, curves = [p for role in point_roles for p in drawn(plot, Points, role)], drawn(plot, Lines, curve_role)
    if points and curves:
        return np.mean(np.concatenate([own.y - np.interp(own.x, curves[-1].x, curves[-1].y) for own in points]) ** 2)
    return None


def assert_true_of_the_screen(stage):
    player, checked = stage.player, 0
    step, plots = player.step, [view for view in stage.views.shown if isinstance(view, Plot)]
    writer, where = Writer(step, player.moment), f"{step.title}, beat {player.beat}"
    sentence = step.ask.why if player.answer_shown else step.caption
    assert player.answer_shown or (broken_claims(writer) == [] and "no longer" not in said(stage)), where
    if plots and not step.derivation:  # words in a colour name something that is drawn in it
        named = set(re.findall(r"\{\{(\w+):", sentence)) - {"model"}
        assert named <= {role_of(layer) for plot in plots for layer in drawn(plot)}, where
    quoted = " ".join([sentence, *(() if player.answer_shown else step.claims)])
    for plot in (plot for plot in plots if isinstance(plot, MarkedFit)):
        for name, roles in ERRORS.items():
            if re.search(rf"\b{name}", quoted) and (error := measured(plot, *roles)) is not None:
                assert error == pytest.approx(writer.value(name), rel=0.03, abs=2e-3), where
                checked += 1
        for squares in drawn(plot, Area) if re.search(r"\bsse", quoted) else ():
            corners = squares.y.reshape(-1, 5)
            assert np.sum((corners[:, 0] - corners[:, 1]) ** 2) == pytest.approx(writer.value("sse")), where
            checked += 1
    return checked


def sight(stage):
    """What is on show, apart from the sentence. It is read from the screen, so that nothing is painted twice."""
    window, views = stage.window(), stage.views
    place = QRect(views.mapTo(window, QPoint()), views.size())
    return window.screen().grabWindow(window.winId(), *place.getRect()).toImage(), [
        button.option for button in stage.answer_bar.options
    ]


def play(user, name, looking=True):
    stage, checked, places, before = start(user, name), 0, {}, None
    user.window.menuBar().hide()
    stage.set_presenting(True)
    user.wait()
    while not user.sees("That was the end", stage):
        player = stage.player
        assert_whole(stage)
        checked += assert_true_of_the_screen(stage)
        edges = [
            (view.geometry(), view.arrangement.inside.top()) for view in stage.views.shown if isinstance(view, Plot)
        ]
        assert places.setdefault(player.index, edges) == edges, f"the plots moved in {player.step.title}"
        if looking:
            now = sight(stage)
            assert now != before or player.beat == 0, f"nothing moved in {player.step.title}"
            before = now
        user.press("PgDown")
    assert list(places) == list(range(len(lesson(name).steps)))
    return checked


@pytest.mark.parametrize("name", [entry.name for entry in list_lectures(LESSONS)])
def test_a_lecture_is_given_with_page_down_alone_and_the_work_is_untouched(user, name):
    before = user.document.project, user.analysis, user.document.look_count
    assert play(user, name, looking=name == "model-evaluation") >= 15
    user.press("Esc")
    assert (user.document.project, user.analysis, user.document.look_count) == before


def test_the_further_lessons_play_on_a_small_projector(user):
    user.window.resize(1024, 768)
    assert sum(play(user, name, looking=False) for name in FURTHER) >= 2


def test_page_up_plays_every_press_back(user):
    stage, seen = start(user, "k-fold"), []
    while stage.player.index < 4:
        seen.append((stage.player.index, said(stage)))
        user.press("Right")
    for place in reversed(seen):
        user.press("Left")
        assert (stage.player.index, said(stage)) == place
