"""What can be seen of the stage."""

from msgspec.structs import replace
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QLabel, QSlider

from gui.plots.plot import Plot
from tests.engine.teaching.lessons.stage import number_of


def start(user, name, step=1, beat=0):
    """At a step, by its number or a part of its title. Beat -1 is the last."""
    user.window.classroom.start(str(name))
    user.wait()
    if stage := user.window.classroom.stage:
        stage.player.go((step if isinstance(step, int) else number_of(name, step)) - 1)
        user.wait()
        for _ in range(beat % (stage.player.written.last_beat + 1)):
            user.press("PgDown")
    return stage


def drawn(plot, kind=object, role=None):
    """The layers that are being painted."""
    layers = replace(plot.chart, layers=plot.painted).layers_in(plot.frame)
    return [layer for layer in layers if isinstance(layer, kind) and role in (None, role_of(layer))]


def role_of(layer):
    return getattr(getattr(layer, "marker", layer), "role", None)


def said(stage):
    return stage.caption.accessibleDescription()


def assert_whole(stage):
    """Every part is drawn, inside the stage, with room for its text."""
    where = f"{stage.player.lesson.title}: {stage.player.step.title}"
    assert not stage.player.problem, where
    assert not any(mark in said(stage) for mark in ("{{", "}}", "…", "–")), where
    for view in stage.views.shown:
        assert view.isVisible() and view.updatesEnabled(), where
        is_plot = isinstance(view, Plot) and view is not stage.views.plot("piles")
        assert not is_plot or view.box.geometry() == view.arrangement.inside, where
        assert not is_plot or (view.frame.height > 120 and not view.message), where
    parts = [widget for kind in (QAbstractButton, QLabel, QSlider) for widget in stage.findChildren(kind)]
    for part in (part for part in (stage.caption, *stage.views.shown, *parts) if part.isVisible()):
        assert stage.rect().contains(QRect(part.mapTo(stage, QPoint()), part.size())), where
        if isinstance(part, QAbstractButton | QSlider):
            assert part.accessibleName() and part.toolTip(), where
            assert part.width() >= min(part.sizeHint().width(), 60 if isinstance(part, QSlider) else 1000), where
    assert stage.caption.isHidden() or stage.caption.text_pixels >= stage.height() / 42, where
    assert not stage.player.step.formula or stage.caption.formula_pixels >= stage.height() / 42, where
