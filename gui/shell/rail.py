"""The rail: one button for each page."""

from functools import partial

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame

from ..widgets.controls import described
from ..widgets.icons import icon
from ..widgets.layouts import column
from ..widgets.theme import RADIUS, TIGHT, Appearance
from .pages import PAGES, Pages

_ICON = 22


class RailButton(QAbstractButton):
    def __init__(self, name: str, appearance: Appearance) -> None:
        super().__init__()
        self._name, self._appearance = name, appearance
        self.setText(name.capitalize())
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance("Explain") + 3 * TIGHT, _ICON + metrics.height() + 5 * TIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        ink = theme.colour("accent" if self.isChecked() else "muted")
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen("accent") if self.hasFocus() else Qt.PenStyle.NoPen)
            painter.setBrush(
                theme.colour("tint" if self.isChecked() else "hover" if self.underMouse() else "background")
            )
            painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)
            icon(self._name, ink).paint(painter, QRect(0, 2 * TIGHT, self.width(), _ICON))
            painter.setPen(ink)
            below = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
            painter.drawText(self.rect().adjusted(0, 0, 0, -2 * TIGHT), below, self.text())


class Rail(QFrame):
    def __init__(self, pages: Pages, appearance: Appearance) -> None:
        super().__init__()
        self.buttons = {name: RailButton(name, appearance) for name in PAGES}
        for number, (name, button) in enumerate(self.buttons.items(), 1):
            described(button, f"{button.text()} page", f"{PAGES[name]} (Ctrl+{number})")
            button.clicked.connect(partial(pages.turn_to, name))
        column(*self.buttons.values(), None, holder=self, margin=TIGHT, spacing=TIGHT)
        pages.turned.connect(self._follow)
        self._follow(pages.current)

    def _follow(self, name: str) -> None:
        self.buttons[name].setChecked(True)
