"""What the window asks of each page."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGraphicsOpacityEffect, QWidget

from ..plots.plot import Plot
from ..state.document import Document
from ..state.runner import Runner
from ..widgets.theme import Appearance

_FADED = 0.4


class Page(QWidget):
    """It is built on first use, and redraws from the Document. It stops the Runners among its children."""

    reported = Signal(str)  # a passing remark, for the top bar
    refused = Signal(str, object)  # a problem and its remedies, or None, to float over the page
    page_requested = Signal(str)

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.document, self.appearance = document, appearance

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self.findChildren(Runner))

    @property
    def writing(self) -> bool:
        """Whether a file is being written, which the window waits for before it closes."""
        return False

    @property
    def write_failed(self) -> bool:
        """Whether the page shows why a write failed, which keeps a closing window open."""
        return False

    def results(self) -> list[QWidget]:
        """The parts that show the analysis."""
        return []

    def grey_results(self, outdated: bool) -> None:
        """They are faded and not disabled, so that the keyboard stays where it is."""
        for part in self.results():
            if outdated and part.graphicsEffect() is None:
                part.setGraphicsEffect(QGraphicsOpacityEffect(part, opacity=_FADED))
            if effect := part.graphicsEffect():
                if effect.isEnabled() or outdated:
                    for plot in part.findChildren(Plot):  # a graphics view paints itself past the effect
                        plot.fade(1 - _FADED if outdated else 0)
                effect.setEnabled(outdated)

    def plots(self) -> dict[str, Plot]:
        """Those that can be exported, by title."""
        return {}

    def close(self) -> bool:
        for runner in self.findChildren(Runner):
            runner.close()
        return super().close()
