"""The menu of examples."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from engine.data.synthetic import TRUTHS, Synthetic
from engine.io.examples import list_examples
from engine.project.project import blank_project, synthetic_project
from resources import EXAMPLES

from ..widgets.controls import action
from ..widgets.texts import menu_text
from .opening import Opener


class ExamplesMenu(QMenu):
    def __init__(self, opener: Opener, parent: QWidget) -> None:
        super().__init__("E&xamples", parent, toolTipsVisible=True)
        for example in list_examples(EXAMPLES):
            action(
                self, menu_text(example.title), example.description, "", partial(opener.open_example, example.worked)
            )
        self.addSeparator()
        for name, truth in TRUTHS.items():
            make = partial(synthetic_project, Synthetic(truth))
            tip = f"y = {truth}, plus noise. The truth is known, so the true error is shown too."
            action(self, f"Simulated: {name}", tip, "", partial(opener.open_example, make))
        self.addSeparator()
        tip = "Start with no rows, and click or paint your own points."
        self.blank = action(self, "&Blank Canvas", tip, "Ctrl+Alt+N", partial(opener.open_example, blank_project))
