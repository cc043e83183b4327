"""A control that moves through its stops by itself."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from engine.teaching.lessons.controls import Dial

_RUN_MS, _QUICKEST_MS, _SLOWEST_MS = 10_000, 120, 1_200  # a whole run, and the bounds on one move


class Animation(QObject):
    moved = Signal(float)
    paused = Signal()

    def __init__(self, dial: Callable[[], Dial | None], lagging: Callable[[], bool], parent: QObject) -> None:
        super().__init__(parent)
        self._dial, self._lagging = dial, lagging
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.advance)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def start_soon(self) -> None:
        """The class first sees where it starts from."""
        self._timer.start(_SLOWEST_MS)

    def stop(self) -> None:
        self._timer.stop()

    def toggle(self) -> None:
        if self.playing:
            self._pause()
        elif dial := self._dial():
            self._move(dial)

    def advance(self) -> None:
        if self._lagging():
            return
        dial = self._dial()
        if dial and dial.position + 1 < len(dial.stops):
            self._move(dial)
        if dial is None or dial.position + 2 >= len(dial.stops):
            self._pause()

    def _move(self, dial: Dial) -> None:
        self._timer.start(min(max(_RUN_MS // len(dial.stops), _QUICKEST_MS), _SLOWEST_MS))
        self.moved.emit(dial.stops[(dial.position + 1) % len(dial.stops)])

    def _pause(self) -> None:
        self.stop()
        self.paused.emit()
