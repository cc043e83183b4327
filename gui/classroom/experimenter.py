"""Keeps a step's experiment up to date with the analysis and the knobs."""

from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.analysis.analysis import Analysis
from engine.base.problems import InputError
from engine.teaching.lessons.experiments import experiments_of
from engine.teaching.lessons.facts import Moment
from engine.teaching.lessons.knobs import Knobs
from engine.teaching.lessons.lesson import Step
from engine.teaching.lessons.setups import Run

from ..state.runner import Runner


class Experimenter(QObject):
    """A simulation carries on across steps and drags, for as long as it is the one that is wanted."""

    advanced = Signal()
    refused = Signal(InputError)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runner = Runner(self)
        self._run: Run | None = None
        self.found: tuple[Run, Any] | None = None

    def moment(self, step: Step, analysis: Analysis, knobs: Knobs) -> Moment | None:
        """None until a simulation has its first result."""
        result = next((experiment.start(analysis, knobs) for experiment in experiments_of(step.views)), None)
        self.pursue(result if isinstance(result, Run) else None)
        if self._run is None:
            return Moment(analysis, knobs, result, step.drawn)
        return Moment(analysis, knobs, self.found[1], step.drawn) if self.found and self.found[0] == self._run else None

    def pursue(self, run: Run | None) -> None:
        if run != self._run:
            self._run = run
            self.runner.cancel()
            if run is not None:
                self.runner.stream(lambda _: run, partial(self._received, run), self.refused.emit)

    def _received(self, run: Run, result: Any) -> None:
        self.found = run, result
        self.advanced.emit()
