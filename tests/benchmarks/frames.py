"""From a mouse move to the plots repainted, beside a 60th of a second."""

import time
from statistics import median

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtTest import QTest

from engine.data.synthetic import Synthetic
from engine.data.table import Table
from engine.project.edits import with_family, with_model, with_validation
from engine.project.project import new_project, synthetic_project

from .figure import Figure
from .live import run_until, window_on

ROUNDS, FRAMES = 5, 40
LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


class Painted(QObject):
    """Notes the analysis that each plot showed when it was last painted."""

    def __init__(self, plots):
        super().__init__()
        self.document = plots[0].document
        self.shown = dict.fromkeys(plot.viewport() for plot in plots)
        for viewport in self.shown:
            viewport.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.shown[watched] = self.document.current
        return False

    def frame_after(self, act):
        before, start = self.document.analysis, time.perf_counter()
        act()
        run_until(lambda: all(shown and shown is not before for shown in self.shown.values()))
        return time.perf_counter() - start


def timed(work, frames):
    times = [each for _ in range(ROUNDS) for each in frames()]
    return Figure(work, median(times), "a 60th of a second", 1 / 60, at_most=1)


def plots_of(window):
    from gui.plots.error_plot import ErrorPlot
    from gui.plots.fit_plot import FitPlot

    return [plot for kind in (FitPlot, ErrorPlot) for plot in window.findChildren(kind) if plot.isVisible()]


def drag_frames(window, sideways=False):
    plots = plots_of(window)
    painted, points, viewport = Painted(plots), plots[0].groups[0].points, plots[0].viewport()
    start = plots[0].position_of(points.x[0], points.y[0]).toPoint()
    QTest.mousePress(viewport, LEFT, pos=start)
    way = QPoint(1, 0) if sideways else QPoint(0, 1)
    places = [start + way * (5 + 2 * (step % 20)) for step in range(FRAMES - 1)] + [start]
    times = [painted.frame_after(lambda place=place: QTest.mouseMove(viewport, place)) for place in places]
    QTest.mouseRelease(viewport, LEFT, pos=start)
    return times


def slider_frames(window):
    painted, slider, study = Painted(plots_of(window)), window.pages.fit.model.slider, window.document.analysis.study
    slider.setSliderDown(True)
    degrees = [(slider.value() + 1 + step) % 16 for step in range(FRAMES)]
    times = [painted.frame_after(lambda degree=degree: slider.setValue(degree)) for degree in degrees]
    slider.setSliderDown(False)
    assert window.document.analysis.study is study, "the slider caused a new sweep"
    return times


def stroke_frames(window, button):
    """To and fro across the fit plot: the right button pans, and the left one circles points."""
    plot = plots_of(window)[0]
    painted, viewport = Painted([plot]), plot.viewport()
    start = plot.arrangement.inside.topLeft().toPoint() + QPoint(20, 20)

    def frame(place):
        painted.shown[viewport], began = None, time.perf_counter()
        QTest.mouseMove(viewport, place)
        run_until(lambda: painted.shown[viewport])
        return time.perf_counter() - began

    QTest.mousePress(viewport, button, pos=start)
    steps = [*range(1, FRAMES // 2), *range(FRAMES // 2, -1, -1)]
    times = [frame(start + QPoint(6 * step, step**2 // 4)) for step in steps]
    QTest.mouseRelease(viewport, button, pos=start)
    return times


def sample(rows, **simulation):
    project = synthetic_project(Synthetic(rows=rows, **simulation))
    return with_validation(with_model(project, max_complexity=15), test_fraction=0)


def yes_or_no(rows):
    random = np.random.default_rng(0)
    x = np.append(0, random.uniform(-3, 3, rows - 1))
    table = Table.of_numbers({"x": x, "y": random.random(rows) < 1 / (1 + np.exp(-x))})
    return with_validation(new_project(table, "chances", "y", ("x",)), test_fraction=0)


def measure():
    with window_on(sample(100)) as (window, _):
        yield timed("Drag a point: 100 rows, degrees 0 to 15, 10 folds", lambda: drag_frames(window))
        window.classroom.present()
        QTest.qWait(500)
        yield timed("The same in presenter mode", lambda: drag_frames(window))
    curve = with_model(with_family(sample(100, truth="4 / (1 + exp(-6*x))"), "curve"), curve="logistic")
    splines = with_model(with_family(sample(100), "spline"), max_complexity=10)
    for name, project in (("0 to 10 knots", splines), ("a logistic curve", curve)):
        with window_on(project) as (window, _):
            yield timed(f"Drag a point with {name}", lambda: drag_frames(window))
    with window_on(yes_or_no(100)) as (window, _):
        window.document.set_editing(True)
        yield timed("Drag a point of a yes or no: 100 rows", lambda: drag_frames(window, sideways=True))
    for rows in (4000, 1_000_000):  # the most that are drawn as markers, and a density image
        with window_on(sample(rows)) as (window, _):
            yield timed(f"Move the degree slider: {rows:,} rows", lambda: slider_frames(window))
            yield timed(f"Pan: {rows:,} rows", lambda: stroke_frames(window, RIGHT))
            yield timed(f"Circle points: {rows:,} rows", lambda: stroke_frames(window, LEFT))
