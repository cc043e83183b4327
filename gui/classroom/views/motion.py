"""The clock that carries every view from one beat to the next."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Qt, QVariantAnimation
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ...widgets.theme import Appearance
from .derivation import DerivationView
from .moving import Moving
from .tokens import Flights, Sky, Spots

_MOVE_MS, _FLIGHT_MS = 800, 1500
# With tokens in flight, the shares of the time for the plots, for the flight, and for what the tokens land on.
_LEAD, _FLIGHT, _LANDING = (0, 0.45), (0.2, 0.85), (0.7, 1)


def prefers_reduced_motion() -> bool:
    """Qt reports the system's setting from version 6.12."""
    hints = QGuiApplication.styleHints()  # named, since PySide drops what it hands out along with its wrapper
    return (
        hasattr(Qt, "MotionPreference")
        and hints.accessibility().motionPreference() == Qt.MotionPreference.ReducedMotion
    )


class Motion(QObject):
    """`hold` the views before a change, and `start` once they have been drawn on."""

    def __init__(self, area: QWidget, appearance: Appearance) -> None:
        super().__init__(area)
        self.reduced = False
        self.sky = Sky(area, appearance)
        self.clock = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self.clock.valueChanged.connect(self._show)
        self.clock.finished.connect(self.finish)
        self._held: dict[Moving, Spots] = {}
        self._derivations: list[DerivationView] = []
        self._waiting = self._backwards = False
        self._flights = Flights((), ())

    @property
    def running(self) -> bool:
        return self.clock.state() != self.clock.State.Stopped

    def hold(self, views: Sequence[QWidget], backwards: bool) -> None:
        """A press in the middle of a motion finishes it first."""
        if self._waiting:
            return
        self.finish()
        self._waiting, self._backwards = True, backwards
        for view in views:
            if isinstance(view, Moving):
                self._held[view] = view.spots()
                view.hold(backwards)

    def take(self, views: Sequence[QWidget]) -> None:
        """The views that are on show now."""
        for view in [view for view in self._held if view not in views]:
            view.rest()
        plots = [view for view in views if isinstance(view, Moving)]
        for view in plots:
            if view not in self._held:
                view.hold(self._backwards, afresh=True)
        self._held, self._waiting = {view: self._held.get(view, {}) for view in plots}, True
        self._derivations = [view for view in views if isinstance(view, DerivationView)]

    def start(self) -> None:
        if not self._waiting:
            return
        self._waiting = False
        if self.reduced or not _MOVE_MS:
            self.finish()
            return
        ends = list(self._held.values()), [view.spots() for view in self._held]
        self._flights = Flights(*(ends[::-1] if self._backwards else ends))
        self.clock.setDuration(_FLIGHT_MS if self._flights.receivers else _MOVE_MS)
        self.clock.start()
        self._show(0.0)

    def finish(self) -> None:
        self.clock.stop()
        self.sky.show_layers([])
        for view in self._held:
            view.rest()
        for derivation in self._derivations:
            derivation.fade_in(1)
        self._held, self._waiting = {}, False

    def _show(self, share: float) -> None:
        if not self.running:
            return
        flights, onward = self._flights, 1 - share if self._backwards else share

        def within(start: float, end: float) -> float:
            return min(max((onward - start) / (end - start), 0), 1) if flights.receivers else onward

        for place, view in enumerate(self._held):
            own = within(*(_LANDING if place in flights.receivers and view.waits_for_tokens else _LEAD))
            view.move_to(1 - own if self._backwards else own)
        for derivation in self._derivations:
            derivation.fade_in(1 if self._backwards else min(2 * share, 1))
        if flights:
            self.sky.show_layers(flights.at(within(*_LEAD), within(*_FLIGHT)))
