import re
import threading
import xml.etree.ElementTree as ET

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from engine.project.figure_style import FigureStyle
from gui.plots.axis import Axis
from gui.plots.chart import Chart
from gui.plots.figure import Figure
from gui.plots.heat_map import HeatMap
from gui.plots.layers import Band, ErrorBars, Label, Lines
from gui.plots.legend import Key
from gui.plots.plot import Plot
from gui.plots.points import Marker, Points
from gui.state.runner import Runner
from gui.widgets.theme import Appearance, Theme

UNIT = (0.0, 1.0), (0.0, 1.0)


def chart_of(*layers, spans=UNIT, keys=(), x="x"):
    return Chart(Axis(x), Axis("y"), spans, layers, keys)


def dot(x, y, role="test"):
    return Points(np.array([x]), np.array([y]), Marker(role, 10))


@pytest.fixture
def plot(qtbot):
    made = Plot(Appearance())
    qtbot.addWidget(made)
    made.resize(500, 360)
    made.show()
    return made


def shown(plot, chart):
    plot.show_chart(chart)
    return plot.grab().toImage()


def items(plot, kind):
    return [item for item in plot.scene().items() if isinstance(item, kind) and item.isVisible()]


def test_a_chart_is_pyqtgraph_items_that_the_next_frame_reuses(plot):
    x = np.linspace(0, 1, 5)
    layers = Band(x, x - 0.1, x + 0.1, "model"), Lines(x, x, "model"), dot(0.5, 0.5), ErrorBars(x, x, "model", 0 * x, x)
    shown(plot, chart_of(*layers, keys=[Key("Fit", "model", "line")]))
    kinds = pg.FillBetweenItem, pg.PlotCurveItem, pg.ScatterPlotItem, pg.ErrorBarItem, pg.LegendItem, pg.PlotItem
    assert [len(items(plot, kind)) for kind in kinds] == [1] * 6
    assert plot.box.geometry() == plot.arrangement.inside
    (curve,) = items(plot, pg.PlotCurveItem)
    shown(plot, chart_of(Lines(x, 1 - x, "truth")))
    assert [item for kind in kinds[:5] for item in items(plot, kind)] == [curve]


@pytest.mark.parametrize(("low", "reach"), [(0, 1), (1.7e9, 0.01), (0, 1e-14), (-1e30, 3e30)])
def test_a_point_lies_at_its_value_on_screen_and_in_figures_at_any_magnitude(plot, low, reach):
    x, y, colour = low + 0.25 * reach, low + 0.75 * reach, Theme().colour("test")
    chart = chart_of(dot(x, y), spans=((low, low + reach),) * 2)
    assert shown(plot, chart).pixelColor(plot.position_of(x, y).toPoint()) == colour
    figure = Figure(chart, FigureStyle(dpi=200))
    png, layout = figure.image(), figure.parts()[0][0]
    svg = QImage(png.size(), png.format())
    with QPainter(svg) as painter:
        QSvgRenderer(figure.content("svg")).render(painter)
    place = layout.inside.topLeft() + QPointF(0.25 * layout.frame.width, 0.25 * layout.frame.height)
    for image in (png, svg):
        assert image.pixelColor((place * png.width() / layout.width).toPoint()) == colour


def test_a_figure_has_the_ticks_of_its_own_range_and_keeps_text_as_text():
    keys = [Key("p<0.05 & <b>", "model", "line")]
    chart = chart_of(Label(15, 0.15, "<i>"), spans=((10, 20), (0, 0.3)), keys=keys, x="a<b")
    svg = ET.fromstring(Figure(chart, FigureStyle()).content("svg"))
    texts = {(each.text or "").strip() for each in svg.iter("{http://www.w3.org/2000/svg}text")}
    assert {"10", "20", "0.30", "p<0.05 & <b>", "a<b", "<i>"} <= texts


def test_an_svg_clips_the_data_to_the_axes_and_nothing_else():
    """Qt's own reader ignores clips, so a picture made with it would not show a wrong one."""
    x = np.array([-1.0, 2.0])
    figure = Figure(chart_of(Lines(x, x, "test"), keys=[Key("Key", "truth", "line")]), FigureStyle())
    svg, name = ET.fromstring(figure.content("svg")), "{http://www.w3.org/2000/svg}"

    def clips_of(role):
        lines = f"{name}g[@stroke='{Theme().colour(role).name()}']/*"
        drawn = [
            group for group in svg.iter(f"{name}g") if any(each.tag != f"{name}text" for each in group.findall(lines))
        ]
        return {group.get("clip-path") for group in drawn}

    assert clips_of("truth") == clips_of("muted") == {None}
    (clip,) = clips_of("test")
    outline = svg.find(f".//{name}clipPath[@id='{clip[5:-1]}']/*").get("d")
    corners = np.array(re.findall(r"([\d.]+),([\d.]+)", outline), float)
    assert (*corners.min(axis=0), *corners.max(axis=0)) == figure.parts()[0][0].inside.getCoords()


def test_error_bars_reach_their_ends_and_are_capped(plot):
    x, y, ends = np.array([0.5, 0.9]), np.array([0.5, 0.9]), np.array([[0.4, np.nan], [0.8, np.nan]])
    shown(plot, chart_of(ErrorBars(x, y, "model", *ends, *(ends - 0.2))))
    sideways, upright = sorted((item.path.boundingRect() for item in items(plot, pg.ErrorBarItem)), key=lambda r: r.x())
    frame = plot.frame
    assert (upright.top(), upright.bottom(), upright.width()) == pytest.approx((frame.down(0.8), frame.down(0.4), 7))
    assert (sideways.left(), sideways.right()) == pytest.approx((frame.across(0.2), frame.across(0.6)))


def test_a_heat_map_has_the_colour_that_its_bar_gives_each_value(plot):
    x, y = np.array([0, 0.3, 0.8]), np.array([0.0, 1.0])
    heat_map = HeatMap(x, y, 10 * x + 2 * y[:, None], "height")
    image, bar = shown(plot, chart_of(heat_map)), plot.arrangement.colour_bar.area
    assert heat_map.span == (0, 10) and bar.left() > plot.arrangement.inside.right()
    colours = set()
    for across, up in ((0.1, 0.25), (0.1, 0.75), (0.7, 0.25)):
        on_bar = QPointF(bar.center().x(), bar.bottom() - bar.height() * (10 * across + 2 * up) / 10)
        colours.add(colour := image.pixelColor(on_bar.toPoint()).name())
        assert image.pixelColor(plot.position_of(across, up).toPoint()).name() == colour
    assert len(colours) == 3 and image.pixelColor(plot.position_of(0.9, 0.5).toPoint()).name() == "#ffffff"


def test_closing_does_not_wait_for_a_worker_that_waits_to_draw():
    runner, started, results = Runner(), threading.Event(), []

    def work(_):
        figure = Figure(chart_of(dot(0.5, 0.5)), FigureStyle())
        started.set()
        return figure.image()

    runner.submit(work, results.append, results.append)
    assert started.wait(10)
    runner.close()
    assert not results


def test_bands_that_overlap_leave_no_hole_beside_a_group_of_one_row(plot):
    x = np.array([0, 1, np.nan, 0.5, np.nan, 0, 1, np.nan])
    low = np.repeat([0.1, 0.2, 0.3], [3, 2, 3])
    shown(plot, chart_of(Band(x, low, low + 0.6, "model")))
    path = items(plot, pg.FillBetweenItem)[0].path()
    inside = path.boundingRect().adjusted(2, 2, -2, -2)
    assert all(map(path.contains, (inside.center(), inside.topLeft(), inside.topRight(), inside.bottomRight())))
