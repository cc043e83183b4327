import xml.etree.ElementTree as ET

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPointF
from scipy import stats

from engine.analysis.analyst import analyse
from engine.base.problems import InputError
from engine.project import edits
from engine.project.figure_style import AxisStyle, FigureStyle, SeriesStyle
from gui.plots.figure import Figure
from gui.plots.fit_figure import FitFigure
from gui.plots.inset import Inset
from gui.plots.layers import ErrorBars, Lines, flattened
from gui.plots.points import Points
from tests.engine.projects import column, project_of

DOSES = np.repeat([1.0, 2, 4, 8, 16, 32], 3)


def assay(groups=1):
    random, x = np.random.default_rng(0), np.tile(DOSES, groups)
    group = np.repeat(np.arange(groups), len(DOSES))
    y = 10 * x / (2 + group + x) + random.normal(0, 0.2, len(x))
    project = project_of(("x",), x=x, y=y, enzyme=np.array([f"E{each:02}" for each in group]))
    project = edits.with_model(edits.with_family(project, "curve"), curve="michaelis-menten")
    return edits.with_groups(project, "enzyme") if groups > 1 else project


def figure_of(project, **style):
    return Figure(FitFigure(analyse(project)), FigureStyle(**style))


def drawn(figure, kind, part=0):
    layout, layers = figure.parts()[part]
    return [each for each in flattened(layers, layout.frame) if isinstance(each, kind)]


def words(figure):
    svg = ET.fromstring(figure.content("svg"))
    return [(each.text or "").strip() for each in svg.iter("{http://www.w3.org/2000/svg}text")]


def test_a_measurement_shows_its_result_and_no_validation():
    said = " ".join(words(figure_of(assay())))
    assert "Data" in said and "Km = " in said and "95% confidence" in said
    assert not any(word in said for word in ("Training", "fold", "Extrapolation"))
    predicting = " ".join(words(figure_of(project_of(("x",), 0.2, x=DOSES, y=np.log(DOSES) + np.arange(18) % 3))))
    assert "Training" in predicting and "fold" in predicting and " = " not in predicting


def test_the_label_of_a_line_gives_its_slope_and_interval():
    y = 2 * DOSES + np.random.default_rng(1).normal(0, 3, len(DOSES))
    (inset,) = drawn(figure_of(replace(project_of(x=DOSES, y=y), complexity=1), result=True), Inset)
    line = stats.linregress(DOSES, y)
    margin = stats.t.ppf(0.975, len(y) - 2) * line.stderr
    assert inset.lines[0] == f"slope = {line.slope:.2f} ({line.slope - margin:.2f} to {line.slope + margin:.2f})"


def test_the_label_names_a_group_whose_value_the_rows_leave_open():
    x, noise = np.tile(DOSES, 2), np.random.default_rng(0).normal(0, 0.2, 36)
    y = np.append(10 * DOSES / (2 + DOSES), 100 * DOSES / (900 + DOSES)) + noise
    project = edits.with_family(project_of(("x",), x=x, y=y, enzyme=np.repeat(["a", "b"], 18)), "curve")
    project = edits.with_groups(edits.with_model(project, curve="michaelis-menten"), "enzyme")
    (inset,) = drawn(figure_of(project, result=True), Inset)
    assert inset.lines[0].startswith("a: Km = ") and inset.lines[1].startswith("b: Km: ")


def test_the_label_covers_no_point_even_where_every_corner_has_some():
    x, y = np.random.default_rng(0).uniform(size=(2, 400))
    figure = figure_of(replace(project_of(x=x, y=y), complexity=1), result=True)
    (inset,), frame = drawn(figure, Inset), figure.parts()[0][0].frame
    assert frame.contains(x, y).all()
    assert not any(inset.area.contains(QPointF(*place)) for place in zip(frame.across(x), frame.down(y), strict=True))


@pytest.mark.parametrize(("points", "spread"), [("sd", stats.tstd), ("sem", stats.sem)])
def test_means_have_the_bars_that_they_name(points, spread):
    project = assay(2)
    figure, cells = figure_of(project, points=points), project.table.column("y").values.reshape(2, 6, 3)
    for bars, own in zip(drawn(figure, ErrorBars), cells, strict=True):
        assert bars.y == pytest.approx(own.mean(axis=1))
        assert bars.y_high - bars.y == pytest.approx(spread(own, axis=1)) == bars.y - bars.y_low
    assert f"Mean ± {points.upper()} of 3 replicates." in figure.plate.chart.note


def test_residuals_lie_under_their_points():
    project = replace(project_of(x=DOSES, y=np.sqrt(DOSES)), complexity=1)
    figure = figure_of(project, residuals=True, x=AxisStyle("x", low=0, high=40))
    (upper, _), (lower, _) = figure.parts()
    (points,) = drawn(figure, Points, 1)
    assert points.y == pytest.approx(np.sqrt(DOSES) - np.polyval(np.polyfit(DOSES, np.sqrt(DOSES), 1), DOSES))
    assert (upper.inside.left(), upper.frame.across(40)) == (lower.inside.left(), lower.frame.across(40))
    assert upper.inside.bottom() < lower.inside.top() and len(lower.y_ruler.ticks) > 1


def test_twelve_groups_get_a_panel_each_or_else_a_colour_and_a_symbol_each():
    project = assay(12)
    figure, y = figure_of(project), project.table.column("y").values.reshape(12, -1)
    assert [panel.title for panel in figure.plate.panels] == [f"E{each:02}" for each in range(12)]
    for part, own in enumerate(y, 1):
        (points,), (curve,) = drawn(figure, Points, part), drawn(figure, Lines, part)
        assert np.array_equal(points.y, own) and np.interp(DOSES, curve.x, curve.y) == pytest.approx(own, abs=0.7)
    markers = [points.marker for points in drawn(figure_of(project, panels=False), Points)]
    assert len({marker.role for marker in markers}) == len({marker.symbol for marker in markers}) == 12


def test_no_curve_has_an_edge_that_cuts_the_points():
    assert [curve.role for curve in drawn(figure_of(assay(2)), Lines)] == ["level1", "level0"]


def test_a_key_restyles_its_points_bars_curve_and_result_and_no_others():
    series = SeriesStyle("E00", text="Wild type", colour="#123456", symbol="ring", pattern="dotted")
    figure = figure_of(assay(3), points="sd", series=(series, SeriesStyle("E02", hidden=True)))
    assert [(each.marker.role, each.marker.symbol) for each in drawn(figure, Points)] == [
        ("#123456", "ring"),
        ("level1", "square"),
    ]
    assert [each.role for each in drawn(figure, ErrorBars)] == ["#123456", "level1"]
    assert {each.role: each.pattern for each in drawn(figure, Lines)} == {"#123456": "dotted", "level1": None}
    said = " ".join(words(figure))
    assert said.count("Wild type") == 2 and "E00" not in said and "E02" not in said


def test_limits_are_in_the_datas_units_and_bad_ones_are_refused():
    project, title = replace(assay(), log_x=True), "x, log scale"
    frame = figure_of(project, x=AxisStyle(title, low=0.1, high=100)).parts()[0][0].frame
    assert (frame.left, frame.right) == (-1, 2)
    for limits, reason in (({"low": 0}, "logarithmic"), ({"low": 5, "high": 5}, "no room"), ({"low": 1e3}, "no room")):
        with pytest.raises(InputError, match=reason):
            figure_of(project, x=AxisStyle(title, **limits))


def test_a_label_chosen_for_another_column_is_not_used():
    chart = figure_of(assay(), title="Old", x=AxisStyle("x", "Dose"), y=AxisStyle("rate", "Rate", 50, 60)).plate.chart
    assert (chart.title, chart.x_axis.title, chart.y_axis.title) == ("", "Dose", "y") and chart.spans[1][1] < 20


def test_the_label_gives_what_groups_share_and_the_check_of_their_error_bars():
    project = edits.with_model(assay(2), share="vmax")
    table = replace(project.table, columns=(*project.table.columns, column("dy", np.full(36, 0.2))))
    figure = figure_of(replace(project, table=table, y_error="dy"), result=True)
    (inset,) = drawn(figure, Inset)
    assert [line.split(" = ")[0] for line in inset.lines[:4]] == ["E00: Km", "E01: Km", "shared Vmax", "χ²"]
    assert inset.lines[3].endswith("33 degrees of freedom")
