"""Drives the real window with clicks, keys and drags."""

import faulthandler
import sys
import time
import warnings

from PySide6.QtCore import QMimeData, QObject, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QLabel, QMessageBox

from engine.io.examples import list_examples
from engine.sections.answer import verdict_of
from resources import EXAMPLES

LEFT = Qt.MouseButton.LeftButton
NO_KEYS = Qt.KeyboardModifier.NoModifier


def example(key):
    return next(example for example in list_examples(EXAMPLES) if example.key == key).project()


def busy_parts(window):
    faulthandler.dump_traceback(sys.__stderr__)
    return [(part, part.parent()) for part in window.findChildren(QObject) if getattr(part, "busy", None) is True]


class User:
    def __init__(self, window, folder):
        self.window, self.folder = window, folder
        self.document, self.bench = window.document, window.pages.fit
        self.questions, self.answer = [], QMessageBox.StandardButton.Discard
        self.chosen_file = ""
        window.show()
        window.activateWindow()
        self.wait()

    @property
    def analysis(self):
        return self.document.analysis

    def go(self, name):
        """Click a page on the rail, and return it."""
        self.click(self.window.rail.buttons[name])
        return getattr(self.window.pages, name)

    def wait(self):
        deadline, quiet = time.monotonic() + 120, 0
        while quiet < 3:
            QApplication.processEvents()
            quiet = 0 if self.window.busy else quiet + 1
            time.sleep(0 if quiet else 0.001)
            assert time.monotonic() < deadline, f"the window never became idle: {busy_parts(self.window)}"

    def drop(self, path, place):
        contents, target = QMimeData(), self.window.windowHandle()
        contents.setUrls([QUrl.fromLocalFile(str(path))])
        how = Qt.DropAction.CopyAction, contents, LEFT, NO_KEYS
        with warnings.catch_warnings(action="ignore"):  # Qt 6.12 deprecates the only form that 6.8 has
            QApplication.sendEvent(target, QDragEnterEvent(place, *how))
        QApplication.sendEvent(target, QDropEvent(QPointF(place), *how))
        self.wait()

    def sees(self, text, widget=None):
        labels = (widget or self.window).findChildren(QLabel)
        return any(text in label.text() for label in labels if label.isVisible())

    def shows(self, model):
        """Whether the answer and the plot are both about this model."""
        keys = [key.text for key in self.bench.fit_plot.keys]
        return self.document.current is not None and model in keys and self.sees(verdict_of(self.analysis).headline)

    def click(self, widget, position=None, modifier=NO_KEYS):
        assert widget.isVisible() and widget.isEnabled()
        middle = QPoint(8, widget.height() // 2) if isinstance(widget, QCheckBox) else widget.rect().center()
        QTest.mouseClick(widget, LEFT, modifier, middle if position is None else position)
        self.wait()

    def press(self, keys):
        if not self.window.isActiveWindow():
            self.window.activateWindow()
            self.wait()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self.wait()

    def type(self, widget, text, finish=True):
        assert widget.isVisible() and widget.isEnabled()
        widget.setFocus()
        QTest.keyClick(widget, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClicks(widget, text)
        if finish:
            QTest.keyClick(widget, Qt.Key.Key_Return)
        self.wait()

    def keys(self, text):
        """Into whatever has the focus, with Tab and Enter where the text has them."""
        for character in text:
            key = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return}.get(character, character)
            QTest.keyClick(QApplication.focusWidget(), key)
        self.wait()

    def choose(self, choice, text):
        assert choice.isVisible() and choice.findText(text) >= 0
        choice.showPopup()
        view = choice.view()
        view.setCurrentIndex(view.model().index(choice.findText(text), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.wait()

    def pick(self, menu, text):
        (entry,) = [action for action in menu.actions() if text in action.text().replace("&", "")]
        assert entry.isEnabled()
        entry.trigger()
        self.wait()

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text, encoding="utf-8")
        return path

    def open(self, path):
        self.chosen_file = path
        self.press("Ctrl+O")

    def report(self, name):
        """Save a report with every section, in the format that the name ends in."""
        self.chosen_file = self.folder / name
        self.press("Ctrl+E")
        dialog = self.window.menus.export.report_dialog
        dialog.format.show_value(self.chosen_file.suffix)
        self.click(dialog.save_button)
        return self.chosen_file

    def point(self, row):
        """Where a table row lies on the fit plot."""
        project = self.document.project
        x, y = (project.table.column(name).values[row] for name in (project.plotted_input, project.target))
        return self.bench.fit_plot.position_of(x, y).toPoint()

    def drag(self, widget, start, end, modifier=NO_KEYS, steps=4, midway=None):
        QTest.mousePress(widget, LEFT, modifier, start)
        for step in range(1, steps + 1):
            QTest.mouseMove(widget, start + (end - start) * step / steps)
            self.wait()
        if midway:
            midway()
        QTest.mouseRelease(widget, LEFT, modifier, end)
        self.wait()

    def circle(self, plot, corners, modifier=NO_KEYS):
        """Drag around these places in the plot's data."""
        path = [plot.position_of(*corner).toPoint() for corner in corners]
        QTest.mousePress(plot.viewport(), LEFT, modifier, path[0])
        for place in [*path[1:], path[0]]:
            QTest.mouseMove(plot.viewport(), place)
        QTest.mouseRelease(plot.viewport(), LEFT, modifier, path[0])
        self.wait()
