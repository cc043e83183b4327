import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from engine.analysis.analyst import Analyst, analyse
from engine.io.examples import list_examples
from gui.pages.fit import groups
from gui.pages.predict import case
from resources import EXAMPLES
from tests.gui.user import LEFT


def darkest(plot):
    image = plot.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return int(np.frombuffer(image.constBits(), np.uint8).min())


def test_old_numbers_are_grey_until_a_slow_fit_ends(user, qtbot, monkeypatch):
    free, slowed = threading.Event(), Analyst.analyse
    monkeypatch.setattr(Analyst, "analyse", lambda *given: free.wait(30) and slowed(*given))
    clear = darkest(user.bench.error_plot)
    user.document.show_complexity(5)
    assert user.bench.result.graphicsEffect() is None
    qtbot.waitUntil(lambda: user.bench.result.graphicsEffect() is not None)
    assert user.window.top_bar.fitting.isVisible() and darkest(user.bench.error_plot) > clear + 100
    free.set()
    user.wait()
    assert user.shows("Degree 5") and not user.bench.result.graphicsEffect().isEnabled()
    assert darkest(user.bench.error_plot) < clear + 20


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


def stalled(monkeypatch, module, name):
    """Until the event is set, the job only waits to be cancelled."""
    free, work = threading.Event(), getattr(module, name)

    def waiting(*given):
        while not free.wait(0.01):
            given[-1](0.0)
        return work(*given)

    monkeypatch.setattr(module, name, waiting)
    return free


def test_a_slow_comparison_of_groups_drops_its_old_numbers_and_can_be_cancelled(launch, qtbot, monkeypatch):
    user = launch(next(own for own in list_examples(EXAMPLES) if own.key == "origins").worked())
    panel, free = user.bench.groups, stalled(monkeypatch, groups, "_compared")
    assert panel.forms.model().rowCount() == 3
    user.document.show_complexity(2)
    qtbot.waitUntil(panel.task.isVisible)
    assert panel.forms.model().rowCount() == 0 and panel.task.bar.maximum() == 0
    user.click(panel.task.cancel_button)
    free.set()
    user.click(panel.again_button)
    assert panel.forms.model().rowCount() == 3


def test_a_slow_case_keeps_its_fields_and_can_be_cancelled(user, qtbot, monkeypatch):
    view = user.go("predict").case
    free, field = stalled(monkeypatch, case, "answer_for"), view.form.fields[0]
    field.slider.setValue(3)
    qtbot.waitUntil(view.task.isVisible)
    assert field.isVisible() and view.headline.text() == "Working…" and not view.interval.text()
    user.click(view.task.cancel_button)
    free.set()
    user.click(view.warning.buttons["Start again"])
    assert view.interval.text()
