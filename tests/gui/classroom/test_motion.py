"""The frames between two beats."""

import numpy as np
import pytest

from gui.plots.layers import Area, Lines
from gui.plots.points import Points
from tests.gui.classroom.audience import drawn, start


@pytest.fixture
def press(user, monkeypatch):
    """A key, and then the clock held at a share of the motion."""

    def pressed(keys, share):
        monkeypatch.setattr("gui.classroom.views.motion._MOVE_MS", 10**6)
        monkeypatch.setattr("gui.classroom.views.motion._FLIGHT_MS", 10**6)
        clock = user.window.classroom.stage.views.motion.clock
        if keys:
            user.press(keys)
            clock.pause()
        clock.setCurrentTime(round(share * clock.duration()))

    return pressed


def area_of(plot):
    corners = drawn(plot, Area)[0].y.reshape(-1, 5)
    return np.sum((corners[:, 0] - corners[:, 1]) ** 2)


def test_the_line_swings_as_its_squares_shrink_and_page_up_plays_it_back(user, press):
    plot = start(user, "likelihood", "Shrink").views.shown[0]
    areas = [area_of(plot)]
    for keys, share in (("PgDown", 0.25), ("", 0.5), ("", 1)):
        press(keys, share)
        areas.append(area_of(plot))
    assert areas == sorted(set(areas), reverse=True)
    press("PgUp", 0.75)
    assert area_of(plot) == pytest.approx(areas[1])


def test_rows_fly_from_the_plot_into_their_folds(user, press):
    stage = start(user, "k-fold", "Every fold")
    sky, piles = stage.views.motion.sky, stage.views.plot("piles")
    press("PgDown", 0.5)
    (flying,) = sky.layers
    assert sky.isVisible() and (flying.y < piles.y()).any()
    press("", 0.99)
    assert sorted(sky.layers[0].x) == pytest.approx(
        sorted(spot.across for spot in piles.spots().values() if spot.marker)
    )
    assert len(sky.layers[0].x) == 30
    press("", 1)
    assert sky.isHidden()


def test_each_folds_error_flies_to_the_curve(user, press):
    stage = start(user, "k-fold", "every degree")
    curve = stage.views.plot("fold-curve")
    press("PgDown", 0.3)
    assert stage.views.motion.sky.layers[0].y.min() > curve.geometry().center().y() and not any(
        len(own.x) and own.marker.opacity for own in drawn(curve, Points)
    )
    press("", 1)
    assert len(curve.spots()) == 5 and drawn(curve, Points, "model")


def test_new_points_drop_in_and_the_curve_stays(user, press):
    plot = start(user, "overfitting", "perfect").views.shown[0]
    curve = drawn(plot, Lines, "model")[0].y.clip(*plot.spans[1])
    press("PgDown", 0.4)
    falling = drawn(plot, Points, "test")[-1].y
    assert drawn(plot, Lines, "model")[0].y.clip(*plot.spans[1]) == pytest.approx(curve)
    press("", 1)
    landed = drawn(plot, Points, "test")[-1].y
    assert (falling >= landed).all() and (falling > landed + 0.5).any()


def test_with_reduced_motion_a_press_arrives_at_once_and_that_is_remembered(launch, monkeypatch):
    monkeypatch.setattr("gui.classroom.views.motion._MOVE_MS", 10**6)
    monkeypatch.setattr("gui.classroom.stage.prefers_reduced_motion", lambda: True)
    user = launch()
    stage = start(user, "likelihood", "Shrink", 1)
    assert not stage.views.motion.running and area_of(stage.views.shown[0]) == pytest.approx(
        stage.player.moment.result.sse(stage.player.moment.result.line)
    )
    user.press("M")
    assert start(launch(), "likelihood", "Shrink", 1).views.motion.running
