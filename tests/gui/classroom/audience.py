"""What can be seen of the stage."""

from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QLabel, QSlider

from gui.plots.plot import Plot
from tests.engine.teaching.lessons.stage import number_of


def start(user, name, step=1):
    user.window.classroom.start(str(name))
    user.wait()
    stage = user.window.classroom.stage
    while stage and stage.player.index < (step if isinstance(step, int) else number_of(name, step)) - 1:
        user.press("PgDown")
    return stage


def said(stage):
    return stage.caption.accessibleDescription()


def assert_whole(stage):
    """Every part is drawn, inside the stage, with room for its text."""
    where = f"{stage.player.lesson.title}: {stage.player.step.title}"
    assert not stage.player.problem, where
    assert not any(mark in said(stage) for mark in ("{{", "}}", "…", "–")), where
    for view in stage.views.shown:
        assert view.isVisible() and view.updatesEnabled(), where
        assert not isinstance(view, Plot) or (view.layers and view.frame.height > 120), where
    parts = [widget for kind in (QAbstractButton, QLabel, QSlider) for widget in stage.findChildren(kind)]
    for part in (stage.caption, *stage.views.shown, *(part for part in parts if part.isVisible())):
        assert stage.rect().contains(QRect(part.mapTo(stage, QPoint()), part.size())), where
        if isinstance(part, QAbstractButton | QSlider):
            assert part.accessibleName() and part.toolTip(), where
            assert part.width() >= min(part.sizeHint().width(), 60 if isinstance(part, QSlider) else 1000), where
    assert stage.caption.text_pixels >= stage.height() / 42, where
    assert not stage.player.step.formula or stage.caption.formula_pixels >= stage.height() / 42, where
