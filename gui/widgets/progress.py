"""Progress and Cancel for a runner's long jobs."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QProgressBar, QWidget

from ..state.runner import Runner
from .controls import button, described

BUSY = "Another file is still being read or written. Wait for it, or cancel it."
_PATIENCE_MS = 500
_STEPS = 1000


class ProgressStrip(QWidget):
    """Hidden until a job has run for half a second. `cancel` is the runner's own, unless given."""

    shown_changed = Signal(bool)

    def __init__(self, runner: Runner, text: str, cancel: Callable[[], None] | None = None) -> None:
        super().__init__()
        self._runner = runner
        self.bar = described(QProgressBar(textVisible=False), text, "How much of the work is done.")
        self.bar.setFixedSize(120, 6)
        self.cancel_button = button("Cancel", "Stop, and keep what was there before.", cancel or runner.cancel)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (QLabel(text), self.bar, self.cancel_button):
            layout.addWidget(widget)
        self._patience = QTimer(self, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._waited)
        runner.busy_changed.connect(self.restart)
        runner.progressed.connect(self._progressed)
        self.restart()

    def restart(self) -> None:
        """Call this when a result arrives, since a drag keeps a runner busy with quick jobs."""
        self.hide()
        self.shown_changed.emit(False)
        self.bar.setRange(0, 0)
        if self._runner.busy:
            self._patience.start()
        else:
            self._patience.stop()

    def _waited(self) -> None:
        self.setVisible(self._runner.busy)
        self.shown_changed.emit(self._runner.busy)

    def _progressed(self, share: float) -> None:
        """A job that cannot tell how far it has come keeps the moving bar: a still one would look hung."""
        self.bar.setRange(0, _STEPS if 0 < share < 1 else 0)
        self.bar.setValue(round(share * _STEPS))
