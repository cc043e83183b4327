import numpy as np
import pyqtgraph as pg
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.data.synthetic import Synthetic
from engine.project import edits
from engine.project.columns import with_kind
from engine.project.project import synthetic_project
from gui.plots.layers import Band, Sticks
from tests.engine.projects import mixed, project_of
from tests.gui.user import LEFT, NO_KEYS


def layers(plot):
    return plot.chart.layers_in(plot.frame)


def lone_row(user):
    """A training row with no neighbour on the plot."""
    rows = user.analysis.study.split.training_rows
    places = np.array([user.point(row).toTuple() for row in rows])
    return int(rows[np.sort(np.linalg.norm(places[:, None] - places, axis=2), axis=1)[:, 1].argmax()])


def test_dragging_a_point_refits_before_the_mouse_is_released_and_is_one_undo_step(student):
    plot, row, before = student.bench.fit_plot, lone_row(student), student.analysis
    start, frame, during = student.point(row), student.bench.fit_plot.frame, []
    student.drag(plot.viewport(), start, start + QPoint(-30, 40), midway=lambda: during.append(student.analysis))
    assert during[0].study.sweep.cv_mse[3] != before.study.sweep.cv_mse[3]
    assert (student.point(row) - start - QPoint(-30, 40)).manhattanLength() <= 2 and plot.frame == frame
    student.press("Ctrl+Z")
    assert student.analysis.asked == before.asked


def test_a_double_click_adds_a_training_point_and_delete_removes_it(student):
    plot, test_rows = student.bench.fit_plot, student.analysis.study.split.test_rows
    QTest.mouseDClick(plot.viewport(), LEFT, NO_KEYS, plot.position_of(-0.5, 1.0).toPoint())
    QTest.mouseRelease(plot.viewport(), LEFT, NO_KEYS, plot.position_of(-0.5, 1.0).toPoint())
    student.wait()
    assert student.sees("61 rows used") and student.analysis.study.sample.y[-1] == pytest.approx(1, abs=0.02)
    assert np.array_equal(student.analysis.study.split.test_rows, test_rows)
    student.click(plot.viewport(), student.point(60))
    student.press("Del")
    assert student.sees("60 rows used")


def test_no_point_is_added_while_y_is_a_category_that_cannot_be_fitted(student):
    project, plot = student.document.project, student.bench.fit_plot
    student.document.edit(with_kind(project, project.table.column(project.target).as_category()), "kind")
    student.wait()
    assert student.document.problem
    QTest.mouseDClick(plot.viewport(), LEFT, NO_KEYS, plot.position_of(-0.5, 1.0).toPoint())
    QTest.mouseRelease(plot.viewport(), LEFT, NO_KEYS, plot.position_of(-0.5, 1.0).toPoint())
    assert student.document.project.table.row_count == 60


def test_points_are_painted_on_a_blank_canvas(user):
    plot = user.bench.fit_plot
    user.press("Ctrl+Alt+N")
    assert "add points" in plot.message
    user.drag(plot.viewport(), plot.position_of(1, 1).toPoint(), plot.position_of(9, 9).toPoint(), steps=12)
    assert user.sees("13 rows used") and user.analysis.model.fit.predict(np.array([[5.0]])) == pytest.approx(5, abs=0.1)
    user.press("Ctrl+Z")
    assert not sum(len(group.rows) for group in plot.groups)


def test_hovering_reads_a_point(student):
    plot, row = student.bench.fit_plot, lone_row(student)
    QTest.mouseMove(plot.viewport(), student.point(row) + QPoint(1, 1))
    QTest.mouseMove(plot.viewport(), student.point(row))
    assert student.sees(f"Row {row + 1}, training", plot)


def test_zoom_pan_and_reset(student):
    plot, whole = student.bench.fit_plot, student.bench.fit_plot.frame
    place = plot.position_of(-0.5, 1.0)
    wheel = QWheelEvent(
        place,
        QPointF(plot.viewport().mapToGlobal(place)),
        QPoint(),
        QPoint(0, 240),
        Qt.MouseButton.NoButton,
        NO_KEYS,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(plot.viewport(), wheel)
    zoomed = plot.frame
    assert zoomed.right - zoomed.left < 0.7 * (whole.right - whole.left)
    QTest.mousePress(plot.viewport(), Qt.MouseButton.RightButton, NO_KEYS, place.toPoint())
    QTest.mouseMove(plot.viewport(), place.toPoint() + QPoint(80, 0))
    QTest.mouseRelease(plot.viewport(), Qt.MouseButton.RightButton, NO_KEYS, place.toPoint() + QPoint(80, 0))
    assert plot.frame.left < zoomed.left
    student.press("Ctrl+0")
    assert plot.frame.left == whole.left and plot.frame.top == whole.top


def test_sticks_and_bands_come_on_request(student):
    plot, menu = student.bench.fit_plot, student.bench.fit_bar.show_menu
    assert not [layer for layer in layers(plot) if isinstance(layer, Sticks | Band)]
    for text in ("Residual", "Confidence", "Prediction"):
        student.pick(menu, text)
    (sticks,) = [layer for layer in layers(plot) if isinstance(layer, Sticks)]
    assert np.sum((sticks.start - sticks.end) ** 2) == pytest.approx(student.analysis.model.sse)
    outer, inner = (layer for layer in layers(plot) if isinstance(layer, Band))
    assert np.all((outer.low < inner.low) & (inner.high < outer.high))


def test_many_rows_are_a_density_image_until_zoomed_in(launch):
    user = launch(synthetic_project(Synthetic(rows=50_000)))
    plot = user.bench.fit_plot
    points = plot.groups[0].points
    assert points.visible(plot.frame) is None
    user.press("Ctrl+,")
    assert plot.groups[0].points is points
    for _ in range(9):
        user.press("Ctrl+=")
    assert len(points.visible(plot.frame)) > 0


def test_a_density_image_is_moved_during_a_pan_and_made_again_after_it(launch):
    plot, right = launch(synthetic_project(Synthetic(rows=50_000))).bench.fit_plot, Qt.MouseButton.RightButton
    start, area = plot.arrangement.inside.center().toPoint(), plot.frame.area

    def picture():
        plot.grab()
        (item,) = [item for item in plot.scene().items() if isinstance(item, pg.ImageItem)]
        return item.mapRectToParent(item.boundingRect()).left()

    QTest.mousePress(plot.viewport(), right, NO_KEYS, start)
    assert picture() == area.left()
    QTest.mouseMove(plot.viewport(), start + QPoint(80, 0))
    assert picture() == pytest.approx(80)
    QTest.mouseRelease(plot.viewport(), right, NO_KEYS, start + QPoint(80, 0))
    assert picture() == area.left()


def test_a_fold_is_chosen_by_click_and_stepped_by_key(student):
    strip, study = student.bench.strip, student.analysis.study
    student.click(strip, strip.areas()[2].center().toPoint())
    held = next(group for group in student.bench.fit_plot.groups if group.role == "validation")
    assert np.array_equal(held.rows, study.split.training_rows[study.split.folds.labels == 2])
    assert strip.caption.startswith("Fold 3 of 10")
    student.press("Right")
    assert strip.caption.startswith("Fold 4 of 10")
    student.press("Esc")
    assert strip.caption == "10 shuffled folds on 54 rows"


def test_a_wild_prediction_neither_flattens_the_data_nor_leaves_the_axes_stretched(student):
    plot, before = student.bench.fit_plot, student.bench.fit_plot.frame
    student.document.set_probe(np.array([50.0]))
    assert before.right < plot.frame.right < 5 and plot.frame.top - plot.frame.bottom < 3 * (before.top - before.bottom)
    student.document.set_probe(np.array([0.5]))
    assert (plot.frame.right, plot.frame.bottom, plot.frame.top) == (before.right, before.bottom, before.top)


def test_the_keyboard_pans(student):
    before = student.bench.fit_plot.frame
    student.press("Alt+Right")
    assert student.bench.fit_plot.frame.left == pytest.approx(before.left + 0.2 * (before.right - before.left))


def test_a_spline_says_which_of_several_inputs_it_bends_along(launch):
    user = launch(replace(edits.with_family(mixed(inputs=("a", "b")), "spline"), along="b"))
    assert "bends only along a," in user.bench.fit_plot.note
    user.document.edit(replace(user.document.project, along="a"), "plotted input")
    user.wait()
    assert "bends" not in user.bench.fit_plot.note


@pytest.mark.parametrize(("spread", "trends"), [(0.1, 0), (5, 3)])
def test_a_level_gets_its_own_trend_only_if_it_spreads_along_x(launch, spread, trends):
    random, site = np.random.default_rng(0), np.arange(60) % 3
    x = 10 * site + random.uniform(0, spread, 60)
    project = project_of(("x",), x=x, y=x + random.normal(size=60), site=site.astype(str))
    assert len(launch(replace(project, colour_by="site")).bench.fit_plot.cloud.guides) == trends
