"""A button that opens a panel over the page, so that nothing moves to make room."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from .controls import described
from .icons import icon
from .layouts import Card
from .theme import GAP, TIGHT


class Panel(Card):
    def __init__(self, body: QWidget, button: "Popover") -> None:
        super().__init__(body)
        self._button = button
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setParent(button)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            self._button.place()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._button.setChecked(False)
        else:
            event.ignore()


class Popover(QPushButton):
    """Esc, a click elsewhere or tabbing out closes it. `lines` is the panel's width, in line heights."""

    def __init__(self, text: str, name: str, tip: str, body: QWidget, icon_name: str = "", lines: int = 21) -> None:
        super().__init__(text, autoDefault=True)
        self.setCheckable(True)
        described(self, name, tip)
        if icon_name:
            self.setIcon(icon(icon_name))
        if not text:
            self.setFixedWidth(2 * self.fontMetrics().height())
        self._lines, self._corner = lines, QPoint()
        self.panel = Panel(body, self)
        self.panel.hide()
        self.toggled.connect(self._toggled)

    def place(self) -> None:
        """Under the button or, without room there, over it."""
        page, panel = self._page(), self.panel
        width = max(self._lines * self.fontMetrics().height(), panel.minimumSizeHint().width())
        height = panel.heightForWidth(width) if panel.hasHeightForWidth() else panel.sizeHint().height()
        corner = self._corner
        below, above = page.height() - GAP - TIGHT - corner.y() - self.height(), corner.y() - GAP - TIGHT
        height = min(height, max(below, above))
        top = corner.y() + self.height() + TIGHT if height <= below else corner.y() - TIGHT - height
        panel.setGeometry(max(GAP, corner.x() - width), top, width, height)

    def hideEvent(self, event: QHideEvent) -> None:
        self.setChecked(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """It watches the whole program, but only while it is open."""
        if watched is self._page() and event.type() == QEvent.Type.Resize:
            self.setChecked(False)
        elif isinstance(watched, QWidget) and watched.window() is self.window() and not self._holds(watched):
            pressed = isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress
            if pressed or event.type() == QEvent.Type.FocusIn:
                self.setChecked(False)
        return False

    def _holds(self, widget: QWidget) -> bool:
        return widget in (self, self.panel) or self.panel.isAncestorOf(widget)

    def _page(self) -> QWidget:
        widget: QWidget = self
        while not widget.inherits("Page") and (parent := widget.parentWidget()):
            widget = parent
        return widget

    def _toggled(self, is_open: bool) -> None:
        application, panel = QApplication.instance(), self.panel
        assert application is not None
        if is_open:
            panel.setParent(self._page())
            self._corner = self.mapTo(self._page(), QPoint(self.width(), 0))  # it stays, though an edit moves us
            panel.show()
            self.place()
            panel.raise_()
            panel.setFocus()
            panel.focusNextChild()
            application.installEventFilter(self)
        else:
            application.removeEventFilter(self)
            if (focused := QApplication.focusWidget()) and self._holds(focused):
                self.setFocus()
            panel.hide()
