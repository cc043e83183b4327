"""From a mouse move to the plots repainted, beside a bare pyqtgraph window."""

import time
from statistics import median

import numpy as np
import pyqtgraph as pg
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtTest import QTest

from engine.data.synthetic import Synthetic
from engine.project.edits import with_family, with_model, with_validation
from engine.project.project import synthetic_project

from .figure import Figure, seconds
from .live import run_until, window_on

ROUNDS, FRAMES = 5, 40
BARE = "bare pyqtgraph"
LEFT = Qt.MouseButton.LeftButton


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


def bare_frames(size):
    """100 points and one curve, with pyqtgraph's defaults."""
    x, y = (column.values for column in Synthetic(rows=100).table().columns)
    grid, view = np.linspace(-1, 1, 200), pg.PlotWidget()
    points, curve = pg.ScatterPlotItem(), pg.PlotCurveItem()
    view.addItem(points)
    view.addItem(curve)
    view.setRange(xRange=(-1, 1), yRange=(-2, 2))
    view.resize(size)
    view.show()
    QTest.qWaitForWindowExposed(view)

    def frame(step):
        y[0] = np.sin(step)
        points.setData(x, y)
        curve.setData(grid, np.sin(np.pi * grid) + y[0] / 100)
        for _ in range(2):  # the scene's update, then its paint
            run_until(lambda: True)

    times = [seconds(lambda step=step: frame(step)) for step in range(FRAMES)]
    view.close()
    view.deleteLater()
    return times


def compared(work, window, frames, at_most):
    ours, bare = [], []
    for _ in range(ROUNDS):
        ours += frames()
        bare += bare_frames(window.size())
    return Figure(work, median(ours), BARE, median(bare), at_most)


def plots_of(window):
    from gui.plots.error_plot import ErrorPlot
    from gui.plots.fit_plot import FitPlot

    return [plot for kind in (FitPlot, ErrorPlot) for plot in window.findChildren(kind) if plot.isVisible()]


def drag_frames(window):
    plots = plots_of(window)
    painted, points, viewport = Painted(plots), plots[0].groups[0].points, plots[0].viewport()
    start = plots[0].position_of(points.x[0], points.y[0]).toPoint()
    QTest.mousePress(viewport, LEFT, pos=start)
    places = [start + QPoint(0, 5 + 2 * (step % 20)) for step in range(FRAMES - 1)] + [start]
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


def sample(rows, **simulation):
    project = synthetic_project(Synthetic(rows=rows, **simulation))
    return with_validation(with_model(project, max_complexity=15), test_fraction=0)


def measure():
    with window_on(sample(100)) as (window, _):
        yield compared("Drag a point: 100 rows, degrees 0 to 15, 10 folds", window, lambda: drag_frames(window), 3)
        window.classroom.present()
        QTest.qWait(500)
        yield compared("The same in presenter mode", window, lambda: drag_frames(window), 3)
    curve = with_model(with_family(sample(100, truth="4 / (1 + exp(-6*x))"), "curve"), curve="logistic")
    splines = with_model(with_family(sample(100), "spline"), max_complexity=10)
    for name, project in (("0 to 10 knots", splines), ("a logistic curve", curve)):
        with window_on(project) as (window, _):
            dragged = compared(f"Drag a point with {name}", window, lambda: drag_frames(window), None)
            yield dragged
            yield replace(
                dragged, work="The same frame", baseline="a 60th of a second", baseline_value=1 / 60, at_most=1
            )
    with window_on(sample(1_000_000)) as (window, _):
        yield compared("Move the degree slider: 1,000,000 rows", window, lambda: slider_frames(window), 5)
