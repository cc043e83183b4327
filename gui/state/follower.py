"""Keeps a dragged point's curve up with the mouse, however long the whole analysis takes."""

import threading

from PySide6.QtCore import QObject, QTimer, Signal

from engine.analysis.analysis import Analysis, Request
from engine.analysis.analyst import Analyst
from engine.analysis.preview import preview_of
from engine.base.progress import Progress, pulsing

_LIVE_SECONDS = 0.007  # painting takes the rest of a 60th of a second
_BRIEF_SECONDS = 0.035
_CATCH_UP_MS = 100


class Follower(QObject):
    """A quick analysis follows every move. A slower one leaves the moves to previews, and catches up now and then.

    That is ten times a second if it is brief, and otherwise whenever the mouse rests.
    """

    due = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._is_due = threading.Event()  # a later move may replace the job that was to catch up
        self._pace = QTimer(self, singleShot=True, interval=_CATCH_UP_MS)
        self._pace.timeout.connect(self._fall_due)

    @property
    def waiting(self) -> bool:
        return self._pace.isActive()

    @staticmethod
    def waits_for_rest(analyst: Analyst) -> bool:
        return analyst.cost > _BRIEF_SECONDS

    def moved(self, analyst: Analyst) -> None:
        if self.waits_for_rest(analyst):
            self._is_due.clear()
            self._pace.start()

    def previewed(self) -> None:
        if not self.waiting:
            self._pace.start()

    def stop(self) -> None:
        self._pace.stop()

    def follow(self, analyst: Analyst, earlier: Analysis, request: Request, progress: Progress) -> Analysis:
        """On the worker."""
        if analyst.cost > _LIVE_SECONDS and not self._is_due.is_set():
            with pulsing(progress):
                if preview := preview_of(earlier, request):
                    return preview
        self._is_due.clear()
        return analyst.analyse(request, progress)

    def _fall_due(self) -> None:
        self._is_due.set()
        self.due.emit()
