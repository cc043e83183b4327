"""The views of the current step. Each is made when first needed, and kept for the lesson's later steps."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from engine.teaching.lessons.facts import Moment

from ...plots.plot import Plot
from ...plots.split_strip import SplitStrip
from ...state.runner import Runner
from ...widgets.theme import Appearance
from ..player import Player
from . import bars, charts, fitting, folds, geometry, hand_line, marks, matrices, scatters
from .derivation import DerivationView
from .equation import EquationStrip
from .errors import StepErrors
from .marked_fit import MarkedFit
from .motion import Motion
from .picture import Picture, PicturePlot
from .slide import PictureView, TitleView

_MARKED = {
    "fit": marks.nothing,
    "new-rows": marks.new_rows,
    "prediction": marks.nothing,
    "shuffled-fold": marks.shuffled_fold,
    "pull": marks.pull,
}
_HAND_LINES = {"gaussians": hand_line.gaussians, "squares": hand_line.squares}
_PICTURES: dict[str, list[Callable[[Moment], Picture]]] = {
    "likelihood": [fitting.likelihood],
    "convergence": [fitting.convergence],
    "surface": [geometry.surface],
    "centred": [geometry.centred],
    "plane": [geometry.plane],
    "waves": [geometry.waves],
    "descent": [geometry.descent],
    "two-methods": [fitting.two_methods],
    "new-row": [fitting.new_row],
    "terms": [fitting.terms],
    "shaken": [fitting.shaken_line, fitting.shaken_quadratic, fitting.shaken_model],
    "many-fits": [fitting.many_fits],
    "decomposition": [bars.decomposition],
    "fold-errors": [folds.fold_errors],
    "fold-curve": [folds.fold_curve],
    "piles": [folds.piles],
    "budget": [bars.budget],
    "timing": [bars.timing],
    "predicted": [scatters.predicted],
    "selection": [scatters.selection],
    "estimates": [scatters.estimates],
    "leakage": [scatters.leakage],
    "forecasts": [bars.forecasts],
    "warnings": [bars.warnings],
    "correlations": [scatters.correlations],
    "leaky": [scatters.leaky],
    "honest": [scatters.honest],
}
_TYPESET = {
    "matrices": matrices.inputs,
    "normal-equations": matrices.normal_equations,
    "design": matrices.design,
    "misses": matrices.misses,
}
_PLAIN: dict[str, Callable[[Player, Appearance], QWidget]] = {
    "derivation": DerivationView,
    "equation": EquationStrip,
    "errors": StepErrors,
    "title": TitleView,
    "picture": PictureView,
}
_STRIPS = ("folds", "piles", "equation")  # these lie under the others
_PILES_HEIGHT = 58
_SETTLING_MS = 100
_SLOW_VIEW_MS = 120


class ViewArea(QWidget):
    def __init__(self, player: Player, appearance: Appearance) -> None:
        super().__init__()
        self.motion = Motion(self, appearance)
        player.leaving.connect(self._hold)
        appearance.changed.connect(self._restyle)
        self._player, self._appearance = player, appearance
        self._made: dict[str, list[QWidget]] = {}
        self.shown: list[QWidget] = []
        self._column, self._row = QVBoxLayout(self), QHBoxLayout()
        self._column.setContentsMargins(0, 0, 0, 4)
        self._column.setSpacing(0)
        self._column.addLayout(self._row, 1)
        # A new stage goes through several sizes, and a million points would be drawn at each of them.
        self.setUpdatesEnabled(False)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._settling.timeout.connect(self._settled)
        self._settling.start()
        self._pace = QTimer(self, singleShot=True, interval=_SLOW_VIEW_MS)
        self._pace.timeout.connect(self._refresh_slow_views)

    @property
    def busy(self) -> bool:
        timers = self._settling, self._pace
        return any(timer.isActive() for timer in timers) or any(runner.busy for runner in self.findChildren(Runner))

    def plot(self, name: str) -> Plot | None:
        """The view of this name, if it is on show."""
        return next((view for view in self._made.get(name, ()) if view in self.shown and isinstance(view, Plot)), None)

    def explains(self, problem: str) -> bool:
        return any(isinstance(view, Plot) and view.message == problem for view in self.shown)

    def rebuild(self) -> None:
        step = self._player.step
        for view in self.shown:
            view.hide()
            self._row.removeWidget(view)
            self._column.removeWidget(view)
        self.shown = []
        for name in step.views:
            if name not in self._made:
                self._made[name] = self._make(name)
            for view in self._made[name]:
                view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
                if name in _STRIPS:
                    self._column.addWidget(view)
                else:
                    view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
                    self._row.addWidget(view, 3 if name == "derivation" else 2)
                if isinstance(view, MarkedFit):
                    view.enter(step)
                view.show()
                self.shown.append(view)
        self._restyle()

    def follow_beat(self) -> None:
        self.motion.take(self.shown)
        for view in self.shown:
            if isinstance(view, MarkedFit):
                view.follow(self._player.step)
            elif isinstance(view, StepErrors):
                view.redraw()

    def refresh(self) -> None:
        if self._player.pending and self._player.moment:
            return  # its numbers are still those of the last beat
        for view in self.shown:
            if isinstance(view, MarkedFit | PicturePlot | EquationStrip | TitleView | PictureView) or (
                isinstance(view, charts.ChartView) and not view.refits
            ):
                view.refresh()
        if not self._player.dragging:
            self._refresh_slow_views()
        elif not self._pace.isActive():
            self._pace.start()
        self._set_off()

    def _set_off(self) -> None:
        """Once every view has what it is moving to."""
        waiting = any(isinstance(view, charts.ChartView) and view.busy for view in self.shown)
        if not (self._player.pending or waiting):
            if stage := self.parentWidget():
                QCoreApplication.sendPostedEvents(stage, QEvent.Type.LayoutRequest)  # tokens need their final places
            self._column.activate()
            self.motion.start()

    def _hold(self, backwards: bool) -> None:
        self.motion.hold(self.shown, backwards)

    def _restyle(self) -> None:
        for view in self._made.get("piles", ()):
            view.setFixedHeight(round(_PILES_HEIGHT * self._appearance.theme.scale))

    def _refresh_slow_views(self) -> None:
        """These follow a drag only a few times a second, so that the others can follow every move."""
        for view in self.shown:
            if isinstance(view, matrices.FormulaView | DerivationView | charts.ChartView):
                view.refresh()  # a chart that is up to date does nothing

    def close(self) -> bool:
        self.motion.finish()
        for runner in self.findChildren(Runner):
            runner.close()
        return super().close()

    def _settled(self) -> None:
        self.setUpdatesEnabled(True)

    def _make(self, name: str) -> list[QWidget]:
        player, appearance = self._player, self._appearance
        if name in _MARKED:
            return [MarkedFit(player, appearance, _MARKED[name])]
        if name in _HAND_LINES:
            return [hand_line.HandLine(player, appearance, _HAND_LINES[name])]
        if name in _PICTURES:
            return [PicturePlot(player, appearance, describe) for describe in _PICTURES[name]]
        if name in _TYPESET:
            return [matrices.FormulaView(player, appearance, _TYPESET[name])]
        if name in charts.MAKERS:
            chart = charts.ChartView(player, appearance, name)
            chart.ready.connect(self._set_off)
            return [chart]
        return [_PLAIN[name](player, appearance) if name in _PLAIN else SplitStrip(player.document, appearance)]
