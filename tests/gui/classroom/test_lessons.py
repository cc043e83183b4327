"""The built-in lessons, in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from engine.project.edits import with_cells
from engine.teaching.lessons.catalogue import list_lessons
from resources import LESSONS
from tests.gui.classroom.audience import assert_whole, said, start

ENTRIES = list_lessons(LESSONS)


def test_each_entry_of_the_menu_starts_its_own_lesson(user):
    classroom = user.window.classroom
    for entry in ENTRIES[::4]:
        user.pick(classroom.menu, f". {entry.title}")
        assert classroom.stage.player.lesson.title == entry.title


def test_a_clicker_goes_on_to_the_next_lesson_only_when_asked_twice(user):
    stage = start(user, "likelihood", "More data", -1)
    for keys in ("F5", "D", "PgDown", "PgUp", "PgDown", "PgDown"):
        user.press(keys)
    assert user.window.classroom.stage is stage and user.sees("again for “Least squares as matrices”", stage)
    user.press("PgDown")
    stage = user.window.classroom.stage
    assert stage.player.step.title == "Stack the points" and stage.appearance.theme.dark and user.window.isFullScreen()


def test_the_workbenchs_shortcuts_do_nothing_in_a_lesson(student):
    student.press("Ctrl+.")
    before = student.document.project, student.analysis
    start(student, "matrices")
    for keys in ("Ctrl+R", "Ctrl+L", "Ctrl+,", "Ctrl+K", "Ctrl+T", "Ctrl+]", "Ctrl+B", "Ctrl+Z", "Del"):
        student.press(keys)
        assert (student.document.project, student.analysis) == before, keys


def test_a_degree_that_cannot_be_fitted_says_so(user):
    stage = start(user, "overfitting", 2)
    document = stage.player.document
    document.edit(with_cells(document.project, 1, {"x": -1.0}), "move point")
    user.wait()
    assert user.sees("Degree 7 cannot be fitted", stage) and said(stage).startswith("Degree 6")


def test_a_sentence_follows_the_keys_and_owns_up_when_it_no_longer_holds(user):
    stage = start(user, "overfitting", "That is", 1)
    assert said(stage).startswith("Degree 7 has learned the noise") and "no longer" not in said(stage)
    user.press("Down")
    assert said(stage).startswith("Degree 6") and "no longer so" in said(stage)
    user.press("R")
    assert stage.player.beat == 1 and "no longer" not in said(stage)


def test_folds_play_one_by_one_and_end_on_the_average(user):
    stage = start(user, "leave-one-out", beat=1)
    player, seen = stage.player, []
    user.press("Space")
    while player.remote.animation.playing:
        seen.append(player.document.fold)
        player.remote.animation.advance()
        user.wait()
    assert sorted(set(seen)) == list(range(1, 16)) and player.document.fold is None
    user.press("Shift+Left")
    assert player.document.fold == 15 and player.beat == 1


def test_a_dragged_point_changes_the_matrices_lasts_across_steps_and_can_be_reset(user):
    stage = start(user, "matrices")
    plot, matrices = stage.views.shown
    before, point = matrices.lines, plot.position_of(3, 6).toPoint()
    user.drag(plot.viewport(), point, point + QPoint(0, 90))
    assert matrices.lines != before
    assert matrices.accessibleDescription().startswith("X equals 1 1; 1 2; 1 3; 1 4; 1 5. y equals 4.00; 3.50; ")
    assert [piece.lit for piece in matrices.lines[0][1::2]] == [2, 2]
    for keys in ("PgDown", "PgUp", "PgDown", "PgDown", "PgDown"):
        user.press(keys)
    assert stage.player.index == 1 and stage.player.moment.result.y[2] < 5
    user.press("R")
    assert stage.player.moment.result.y[2] == 6
    for corner in (plot.rect().bottomRight(), plot.rect().topLeft()):  # a point dragged off the plot stays in view
        row = stage.player.moment.result
        user.drag(plot.viewport(), plot.position_of(row.design[2, 1], row.y[2]).toPoint(), corner, steps=1)
        assert len(plot.groups[0].points.visible(plot.frame)) == 5


def test_the_line_is_dragged_by_hand_and_snaps_back(user):
    stage = start(user, "likelihood", "likeliest σ", 1)
    plot, player = stage.views.shown[0], stage.player
    best, (left, right) = player.moment.result.best, plot.handles()
    user.drag(plot.viewport(), right.toPoint(), right.toPoint() + QPoint(0, 60))
    line = player.moment.result.line
    assert line.slope < best.slope and line.sigma == best.sigma
    assert (plot.handles()[0] - left).manhattanLength() < 0.01
    user.click(stage.controls.widgets["snap"])
    assert player.moment.result.line == best


def test_sliders_work_by_keyboard_and_never_swallow_the_clicker(user):
    stage = start(user, "matrices", "Price", 1)
    slider, before = stage.controls.widgets["input1"].slider, stage.player.moment.result.prediction.values[0]
    user.press("Tab")
    assert slider.hasFocus()
    user.press("Right")
    assert "3,100 square feet" in said(stage)
    assert stage.player.moment.result.prediction.values[0] > before
    user.press("PgDown")
    user.press("PgUp")
    assert stage.player.step.title == "Price a new house"


def test_test_rows_stay_open_on_a_step_that_is_about_them(user):
    stage = start(user, "future", 3, 1)
    before = stage.player.document.analysis.assessment.mse
    user.press("Up")
    assert stage.player.document.analysis.assessment.mse != before
    user.press("PgUp")
    assert stage.player.document.analysis.assessment is None


def test_a_long_simulation_fills_in_and_stops_when_the_step_is_left(user, qtbot):
    stage = start(user, "leave-one-out", 4)
    player = stage.player
    player.turn("timed_rows", 10_000)
    qtbot.waitUntil(lambda: player.moment.result.rows == 10_000, timeout=30_000)
    assert player.moment.result.refits < 10_000
    user.press("PgUp")
    assert player.experimenter.found[1].refits < 10_000 and not player.busy


def test_a_simulation_is_kept_across_steps_and_drawn_again_for_a_new_sample(user):
    stage = start(user, "bias-variance", 2)
    first = stage.player.moment.result
    user.press("PgDown")
    user.press("PgDown")
    assert stage.player.moment.result is first
    user.press("N")
    assert not np.array_equal(stage.player.moment.result.variance, first.variance)


def test_an_unknown_lesson_and_a_damaged_file_are_explained(user):
    assert start(user, "calculus") is None
    assert user.sees("no lesson named “calculus”")
    user.open(user.write("bad.lesson", "{"))
    assert user.sees("“bad.lesson” is damaged")


def test_the_line_that_was_dragged_is_the_one_that_is_scored_and_z_takes_it_back(user):
    stage = start(user, "likelihood", beat=-1)
    plot, player = stage.views.shown[0], stage.player
    before, handle = player.moment.result.line, plot.handles()[1].toPoint()
    user.drag(plot.viewport(), handle + QPoint(0, 25), handle - QPoint(0, 80))
    dragged = player.moment.result.line
    user.press("PgDown")
    assert player.moment.result.line == dragged != before
    user.press("Z")
    assert (player.index, player.moment.result.line) == (0, before)


def test_the_one_look_is_spent_on_the_degree_that_was_chosen(user):
    stage = start(user, "recipe", 3, 1)
    stage.player.turn("degree", 3)
    user.wait()
    user.press("PgDown")
    assert "degree 3 is typically off" in said(stage)
    user.press("PgDown")
    assert "the figure to report" in said(stage) and stage.player.document.look_count == 1


def test_a_miss_moves_nothing_and_an_added_point_can_be_removed(user):
    stage = start(user, "overfitting", 2)
    plot, document = stage.views.shown[0], stage.player.document
    spans, empty = plot.spans, plot.position_of(-0.5, 2.5).toPoint()
    for button in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton):
        QTest.mousePress(plot.viewport(), button, pos=empty)
        QTest.mouseMove(plot.viewport(), empty + QPoint(60, 20))
        QTest.mouseRelease(plot.viewport(), button, pos=empty + QPoint(60, 20))
    assert plot.spans == spans
    QTest.mouseDClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=empty)
    user.click(plot.viewport(), empty)
    user.click(plot.viewport(), empty)
    assert len(document.analysis.study.sample) == 9
    user.press("Del")
    assert len(document.analysis.study.sample) == 8


def test_a_change_that_cannot_be_fitted_is_declined_and_blanks_no_step(user):
    stage = start(user, "features", 5)
    document, height = stage.player.document, stage.views.height()
    document.edit(with_cells(document.project, 1, {"x": -0.2}), "move point")
    user.wait()
    assert user.sees("That change is not possible here", stage) and stage.views.height() == height
    stage.player.go(0)
    user.wait()
    document.edit(with_cells(document.project, 1, {"x": -0.2}), "move point")
    user.wait()
    stage.player.go(3)
    user.wait()
    assert_whole(stage)
    assert user.sees("starts from its own points again", stage)


def test_another_split_keeps_the_points(user):
    document = start(user, "k-fold").player.document
    before = document.analysis.study
    user.press("N")
    assert document.project.table is before.project.table
    assert not np.array_equal(document.analysis.study.split.folds.labels, before.split.folds.labels)


def test_the_surface_moves_the_line_and_the_plane_turns(user):
    stage = start(user, "likelihood", "bowl")
    surface = stage.views.shown[1]
    user.click(surface.viewport(), surface.position_of(2, 1).toPoint())
    line = stage.player.moment.result.line
    assert (line.slope, line.offset) == pytest.approx((2, 1), abs=0.03)
    stage = start(user, "matrices", "plane")
    user.drag(stage.views.shown[0].viewport(), QPoint(300, 200), QPoint(400, 200))
    assert stage.player.dial("turn").value > 50
