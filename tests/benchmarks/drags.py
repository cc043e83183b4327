"""Every drag in every lesson's steps and in every goal, in the processor time of all threads."""

import time
from contextlib import ExitStack
from functools import partial
from statistics import median

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QObject, QPoint, QSignalBlocker, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider

from engine.data.table import Table
from engine.io.examples import list_examples
from engine.project.edits import with_model
from engine.project.goals import with_question
from engine.project.project import new_project
from engine.teaching.lessons.catalogue import list_lessons
from engine.teaching.lessons.controls import CONTROLS
from resources import EXAMPLES, LESSONS

from .figure import Figure
from .frames import sample, yes_or_no
from .live import run_until, window_on

FRAMES, TURNS = 7, 2
LEFT = Qt.MouseButton.LeftButton


def frame_after(act, runners):
    """Until every result that the move asked for has been painted."""
    began = time.process_time()
    act()
    run_until(lambda: not any(runner.busy for runner in runners))
    QApplication.processEvents()
    return time.process_time() - began


def paces_of(window):
    """The timers that bring text, and numbers that are slow to find, up to date a few times a second."""
    return [own._pace for own in window.findChildren(QObject) if hasattr(own, "_pace")]


def point_moves(plot):
    """Up from a point in the middle, or sideways for a yes or no."""
    points = next(group.points for group in plot.groups if group.role != "test")
    seen, response = points.visible(plot.frame), plot.analysis.response
    at = seen[np.argsort(points.x[seen])[len(seen) // 2]]
    start = plot.position_of(points.x[at], points.y[at]).toPoint()
    yield from mouse_moves(plot, start, QPoint(5, 0) if response and response.yes else QPoint(0, -5))


def mouse_moves(plot, start, step):
    QTest.mousePress(plot.viewport(), LEFT, pos=start)
    for count in [*range(1, FRAMES + 1), 0]:
        yield partial(QTest.mouseMove, plot.viewport(), start + step * count)
    QTest.mouseRelease(plot.viewport(), LEFT, pos=start)


def slider_moves(slider):
    """Through the stops around its own, and back."""
    start = slider.value()
    low = max(slider.minimum(), min(start - FRAMES // 2, slider.maximum() - FRAMES))
    stops = [stop for stop in range(low, min(low + FRAMES, slider.maximum()) + 1) if stop != start]
    slider.setSliderDown(True)
    for stop in [*stops, start]:
        yield partial(slider.setValue, stop)
    slider.setSliderDown(False)


def fold_moves(strip):
    """The strip is stepped through with a key, so each of its frames sets all the text too."""
    return (partial(QTest.keyClick, strip, key) for key in [Qt.Key.Key_Right] * FRAMES + [Qt.Key.Key_Left] * FRAMES)


def moves_on(page):
    """Each thing on show that can be dragged, by name."""
    from gui.classroom.views.hand_line import HandLine
    from gui.classroom.views.picture import PicturePlot
    from gui.plots.fit_plot import FitPlot
    from gui.plots.split_strip import SplitStrip

    def shown(kind):
        return [widget for widget in page.findChildren(kind) if widget.isVisible() and widget.isEnabled()]

    for plot in shown(FitPlot):
        if plot.analysis and plot.groups and plot.editor.enabled:
            yield "a point", partial(point_moves, plot)
    for plot in shown(HandLine):
        if plot.handles():
            yield "the line", partial(mouse_moves, plot, plot.handles()[0].toPoint(), QPoint(0, -3))
    for plot in shown(PicturePlot):
        if plot.picture and (plot.picture.drags or plot.picture.turns):
            yield "the picture", partial(mouse_moves, plot, plot.rect().center(), QPoint(5, 2))
    for slider in shown(QSlider):
        if slider.maximum() > slider.minimum():
            yield f"the slider “{slider.accessibleName()}”", partial(slider_moves, slider)
    for strip in shown(SplitStrip):
        yield "the folds", partial(fold_moves, strip)


def median_frame(window, moves, simulator):
    from gui.state.runner import Runner

    runners = [own for own in window.findChildren(Runner) if own is not simulator]
    with ExitStack() as held:  # or a busy machine would put more of their work into each frame
        for pace in paces_of(window):
            held.enter_context(QSignalBlocker(pace))
        times = [frame_after(move, runners) for move in moves()]
    run_until(lambda: not window.busy)
    return median(times)


def drags_on(window, page, place, simulator=None):
    """(name, seconds). A drag that restarts a simulation is left to `lessons`, which times how that fills in."""
    run_until(lambda: not window.busy)
    for name, moves in moves_on(page):
        started = simulator and simulator.submitted
        first = median_frame(window, moves, simulator)
        if started == (simulator and simulator.submitted):
            yield f"{name} in {place}", min(first, *(median_frame(window, moves, None) for _ in range(TURNS - 1)))


def lesson_drags(names=()):
    """Each step as its last beat leaves it, and again with each of its switches thrown."""
    with window_on(sample(20)) as (window, _):
        for entry in list_lessons(LESSONS):
            if entry.path.suffix != ".lesson" or (names and entry.name not in names):
                continue
            window.classroom.start(entry.name)
            stage = window.classroom.stage
            player, stage.views.motion.reduced = stage.player, True
            for index, step in enumerate(player.lesson.steps):
                player.go(index, at_end=True)
                run_until(lambda: not window.busy)
                player.tell()
                player.remote.stop()
                place = f"`{entry.name}`, step {index + 1}"
                yield from drags_on(window, stage, place, player.experimenter.runner)
                for switch in (name for name in step.controls if name in CONTROLS and CONTROLS[name].switch):
                    player.remote.flip(switch)
                    yield from drags_on(window, stage, f"{place}, with `{switch}` thrown", player.experimenter.runner)


def goals():
    """The worked examples, and what they lack."""
    yield from ((f"the example `{example.key}`", example.worked()) for example in list_examples(EXAMPLES))
    random = np.random.default_rng(0)
    x = np.linspace(1, 10, 100)
    bars = random.uniform(0.2, 0.6, len(x))
    table = Table.of_numbers(
        {"x": x, "y": 2 + x / 2 + random.normal(0, bars), "bar": bars, "visits": random.poisson(np.exp(x / 4))}
    )
    measured = with_question(new_project(table, "measurements", "y", ("x",)), "measure")
    yield "100 rows with error bars", replace(measured, y_error="bar")
    yield "100 counts", replace(new_project(table, "visits", "visits", ("x",)), outcome="count")
    yield "100 rows of a yes or no", yes_or_no(100)
    yield "a robust fit to 100 rows", with_model(sample(100), loss="huber")


def goal_drags(names=()):
    for place, project in goals():
        if names and not any(name in place for name in names):
            continue
        with window_on(project) as (window, _):
            window.document.set_editing(True)
            yield from drags_on(window, window.pages.fit, place)
            window.pages.turn_to("predict")
            yield from drags_on(window, window.pages.predict, place)
            if window.document.analysis.chances:
                window.pages.explain_with("calls")
                yield from drags_on(window, window.pages.explain, place)


def measure():
    """The median drag, the slowest, and any other that misses."""
    for kind, drags in (("lessons", lesson_drags), ("goals", goal_drags)):
        found = sorted(drags(), key=lambda drag: -drag[1])
        shown = [(f"The median of {len(found)} drags in the {kind}", median(seconds for _, seconds in found))]
        shown += [(f"Drag {name}", seconds) for at, (name, seconds) in enumerate(found) if not at or seconds > 1 / 60]
        yield from (Figure(work, seconds, "a 60th of a second", 1 / 60, at_most=1) for work, seconds in shown)
