import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt

from engine.data.table import Table
from engine.project.edits import with_cells, with_validation
from engine.project.project import new_project
from gui.pages.explain import shuffles
from gui.plots.layers import Label, Lines
from gui.plots.points import Points


def drawn(plot, kind):
    return [layer for layer in plot.layers if isinstance(layer, kind)]


def training(bench):
    rows, table = bench.document.analysis.study.split.training_rows, bench.document.project.table
    return rows, table.column("x").values[rows], table.column("y").values[rows]


def test_residuals_are_those_of_the_shown_degree_and_a_click_selects_the_row(qtbot, bench, parabola):
    plot = bench.open("residuals").plot
    bench.edit(replace(parabola, complexity=1))
    rows, x, y = training(bench)
    fitted = np.polyval(np.polyfit(x, y, 1), x)
    (points,) = drawn(plot, Points)
    np.testing.assert_allclose([points.x, points.y], [fitted, y - fitted], atol=1e-9)
    worst = int(np.argmin(points.y))
    place = plot.position_of(points.x[worst], points.y[worst]).toPoint()
    qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert bench.document.selection.tolist() == [rows[worst]]
    assert plot.painted[-1].y.tolist() == [points.y[worst]]


def test_the_means_residuals_stand_in_one_column(bench, parabola):
    bench.edit(replace(parabola, complexity=0))
    plot = bench.open("residuals").plot
    assert np.ptp(plot.frame.across(drawn(plot, Points)[0].x)) < 0.01


def test_an_outlier_leaves_the_q_q_line(bench, parabola):
    plot = bench.open("qq").plot
    assert np.abs(drawn(plot, Points)[0].y - drawn(plot, Points)[0].x).max() < 1
    bench.edit(replace(with_cells(parabola, int(training(bench)[0][0]), {"y": 100.0}), complexity=2))
    assert drawn(plot, Points)[0].y[-1] > 5


def test_test_rows_are_plotted_only_while_revealed(bench):
    plot = bench.open("actual").plot
    _, _, y = training(bench)
    assert [points.x.tolist() for points in drawn(plot, Points)] == [y.tolist()] * 2
    bench.document.reveal()
    bench.settle()
    assert [(points.marker.role, len(points.x)) for points in drawn(plot, Points)][-1] == ("test", 6)
    bench.document.seal()
    bench.settle()
    assert [key.text for key in plot.legend.keys] == ["Training", "Held out", "Perfect"]


def test_a_wild_held_out_prediction_becomes_an_arrow(bench, parabola):
    bench.edit(replace(with_cells(parabola, int(training(bench)[0][0]), {"x": 40.0}), complexity=6))
    plot = bench.open("actual").plot
    assert plot.frame.top - plot.frame.bottom < 4 * (plot.frame.right - plot.frame.left)
    assert plot.legend.keys[-1].text == "Off scale"


@pytest.mark.parametrize("key", ["residuals", "qq", "learning"])
def test_an_exact_fit_is_explained_instead_of_plotting_rounding(bench, key):
    x = np.arange(20.0)
    bench.document.load(new_project(Table.of_numbers({"x": x, "y": 0.1 * x + 1}), "line", "y", ("x",)))
    bench.settle()
    plot = bench.open(key).plot
    assert not plot.layers
    assert plot.message.startswith("This model")


def test_the_learning_curves_meet_near_the_noise_and_follow_the_metric(bench, parabola):
    bench.edit(replace(parabola, complexity=2))
    plot = bench.open("learning").plot
    fitted, held_out = (10**line.y for line in drawn(plot, Lines))
    assert fitted[0] < fitted[-1] < held_out[-1] < 1.3 < held_out[0]
    bench.edit(replace(parabola, complexity=2, metric="mse"))
    assert 10 ** drawn(plot, Lines)[1].y[-1] == pytest.approx(held_out[-1] ** 2)


def test_shuffles_fill_in_as_they_finish(qtbot, bench, monkeypatch):
    def unending(study, count, progress):
        for done in range(1, 10**9):
            yield shuffles.Wins(*np.eye(11, dtype=int)[[3, 1, 2]] * done, done)

    monkeypatch.setattr(shuffles, "wins_over_shuffles", unending)
    view = bench.tabs.open_view("shuffles")
    qtbot.waitUntil(lambda: view.hint.text().startswith("Degree 2 is chosen in"))
    assert view.busy


def test_every_shuffle_is_counted_and_fixed_folds_are_explained(bench, parabola):
    view = bench.open("shuffles")
    assert sum(int(label.text) for label in drawn(view.plot, Label)) == 100
    assert "of 100 shuffles" in view.hint.text()
    bench.edit(with_validation(parabola, method="loo"))
    assert "not random" in view.plot.message
    assert "100" not in view.hint.text()
