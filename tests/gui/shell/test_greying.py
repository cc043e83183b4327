import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from engine.analysis.analyst import Analyst, analyse
from tests.gui.user import LEFT


def test_old_numbers_are_grey_until_a_slow_fit_ends(user, qtbot, monkeypatch):
    free, slowed = threading.Event(), Analyst.analyse
    monkeypatch.setattr(Analyst, "analyse", lambda *given: free.wait(30) and slowed(*given))
    user.document.show_complexity(5)
    assert user.bench.result.graphicsEffect() is None
    qtbot.waitUntil(lambda: user.bench.result.graphicsEffect() is not None)
    assert user.window.top_bar.fitting.isVisible()
    free.set()
    user.wait()
    assert user.shows("Degree 5") and not user.bench.result.graphicsEffect().isEnabled()


@pytest.fixture
def held(student, monkeypatch):
    """A point is being dragged, on a model whose analysis counts as slow."""
    monkeypatch.setattr(Analyst, "cost", property(lambda _: 1.0, lambda *_: None), raising=False)
    start = student.point(student.analysis.study.split.training_rows[0])
    QTest.mousePress(student.bench.fit_plot.viewport(), LEFT, pos=start)
    return start + QPoint(0, 30)


def assert_fresh(user):
    fresh, plot = analyse(user.document.project), user.bench.fit_plot
    assert np.array_equal(user.analysis.study.sweep.cv_mse, fresh.study.sweep.cv_mse)
    assert plot.analysis is user.document.current and not user.bench.result.graphicsEffect().isEnabled()


@pytest.mark.parametrize("is_released", [True, False])
def test_a_slow_analysis_waits_in_grey_until_the_mouse_rests_or_is_released(student, held, qtbot, is_released):
    plot, before, seen = student.bench.fit_plot, student.analysis, []
    student.document.previewed.connect(
        lambda: seen.append((plot.analysis, student.analysis, student.bench.result.graphicsEffect().isEnabled()))
    )
    QTest.mouseMove(plot.viewport(), held)
    qtbot.waitUntil(lambda: bool(seen))
    drawn, numbers, is_grey = seen[0]
    assert drawn.asked == student.document.project and numbers is before and is_grey
    if is_released:
        QTest.mouseRelease(plot.viewport(), LEFT, pos=held)
    student.wait()
    assert_fresh(student)
    QTest.mouseRelease(plot.viewport(), LEFT, pos=held)
