import numpy as np
import pytest
from PySide6.QtCore import Qt

from engine.data.table import Table
from engine.project.project import new_project
from gui.pages.explain.page import ExplainPage
from gui.state.document import Document
from gui.widgets.theme import Appearance


class Bench:
    """A page on a document of their own, driven as a user would."""

    def __init__(self, qtbot, project, page):
        self.qtbot = qtbot
        self.document = Document(project)
        self.tabs = page(self.document, Appearance())
        qtbot.addWidget(self.tabs)
        self.tabs.resize(900, 400)
        self.tabs.show()
        self.settle()

    def settle(self):
        self.qtbot.waitUntil(lambda: not (self.document.runner.busy or self.tabs.busy), timeout=30_000)

    def open(self, key):
        view = self.tabs.open_view(key)
        self.settle()
        self.tabs.grab()  # so that a fault in painting fails the test
        return view

    def edit(self, project):
        self.document.edit(project, "test")
        self.settle()

    def click(self, widget):
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
        self.settle()

    @staticmethod
    def cells(table):
        """The text on show, by heading."""
        model = table.model()
        return {
            model.headerData(column, Qt.Orientation.Horizontal): [
                model.index(row, column).data() for row in range(model.rowCount())
            ]
            for column in range(model.columnCount())
        }


@pytest.fixture
def parabola():
    random = np.random.default_rng(1)
    x, z = random.uniform(0, 10, (2, 60))
    table = Table.of_numbers({"x": x, "z": z, "y": 3 + 2 * x - 0.5 * x**2 + random.normal(size=60)})
    return new_project(table, "parabola", "y", ("x",))


@pytest.fixture
def page():
    return ExplainPage


@pytest.fixture
def bench(qtbot, parabola, page):
    made = Bench(qtbot, parabola, page)
    yield made
    made.tabs.close()
    made.document.close()
