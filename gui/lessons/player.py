"""A lesson under way: its place, its document, its knobs and its experiment. It draws nothing."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from engine.lessons.authoring import saved
from engine.lessons.controls import CONTROLS, Dial, Knobs, Scene, knob
from engine.lessons.data import Data, project_of, redrawn
from engine.lessons.experiments import experiments_of
from engine.lessons.facts import Moment
from engine.lessons.lesson import Lesson, Step, StepAnalyst
from engine.lessons.setups import Run
from engine.lessons.step_settings import settings_of
from engine.looks import Looks
from engine.problems import InputError
from engine.project import Project, blank_project
from engine.simulations.likelihood import Likelihood
from resources import EXAMPLES

from ..document import Document
from ..runner import Runner

_PLAY_MS, _QUICKEST_MS, _SLOWEST_MS = 10_000, 120, 1_200  # a whole run, and the bounds on one move


class Player(QObject):
    """A lesson has a document of its own. One that is `borrowed` is the user's: steps leave its settings alone."""

    stepped = Signal()
    changed = Signal()  # `moment`, `problem` or a control changed

    def __init__(self, lesson: Lesson, index: int = 0, borrowed: Document | None = None) -> None:
        super().__init__()
        self.lesson, self.index, self.borrowed = lesson, index, borrowed is not None
        self.document = borrowed or Document(blank_project(), self)
        self.knobs: Knobs = {}
        self.moment: Moment | None = None  # None until the step's experiment has a result
        self.problem = ""
        self._broken = ""  # why the step's data could not be had
        self.runner = Runner(self)
        self._run: Run | None = None
        self._found: tuple[Run, Any] | None = None
        self._originals: dict[Data, Project] = {}
        self._latest: dict[Data, Project] = {}
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self.document.analysed.connect(self._update)
        self._enter()

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def scene(self) -> Scene:
        knobs = self.knobs
        if knob(knobs, "snap") and self.moment and isinstance(self.moment.result, Likelihood):
            knobs = {**knobs, **vars(self.moment.result.best)}
        return Scene(self.step.data, self.document.project, knobs, self.document.fold)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def busy(self) -> bool:
        return self.runner.busy or self.document.busy

    def go(self, index: int) -> None:
        if index != self.index and 0 <= index < len(self.lesson.steps):
            if not self._broken:
                self._latest[self.step.data] = self.document.project
            self.index = index
            self._enter()

    def reset(self) -> None:
        """The step as it was written, before any point was dragged or sample drawn."""
        self._latest.pop(self.step.data, None)
        self._enter()

    def dial(self, name: str) -> Dial | None:
        analysis = self.document.analysis
        return CONTROLS[name].read(self.scene, analysis) if analysis else None

    def turn(self, name: str, value: float) -> None:
        """Move a control by hand, which pauses any animation."""
        self._timer.stop()
        self._set(name, value)

    def nudge(self, name: str, stops: int) -> None:
        if name in self.step.controls and (dial := self.dial(name)):
            position = dial.position + stops
            last = len(dial.stops) - 1
            self.turn(name, dial.stops[position % (last + 1) if name == "fold" else min(max(position, 0), last)])
            self.document.end_gesture()

    def flip(self, name: str) -> None:
        if dial := self.dial(name):
            self.turn(name, float(not dial.value))
            self.document.end_gesture()

    def new_sample(self) -> None:
        self.document.edit(redrawn(self.document.project, self.step.data), "new sample")

    def reveal(self) -> None:
        if "reveal" in self.step.controls and (analysis := self.document.analysis):
            self.document.seal() if analysis.assessment else self.document.reveal()

    def toggle_play(self) -> None:
        name = self._played()
        if self.playing:
            self._pause()
        elif name and (dial := self.dial(name)):
            self._timer.start(_interval(dial))
            self._set(name, dial.stops[(dial.position + 1) % len(dial.stops)])

    def snapshot(self) -> Step:
        """This step as it now stands."""
        project, original = self.document.project, self._originals.get(self.step.data)
        data = self.step.data if original and original.table is project.table else saved(project)
        return replace(self.step, data=data, settings=settings_of(project), knobs=self.knobs, fold=self.document.fold)

    def looks_added_to(self, looks: Looks) -> Looks:
        return looks | self.document.looks

    def close(self) -> None:
        self._timer.stop()
        self.document.analysed.disconnect(self._update)
        self.runner.close()
        self.document.end_gesture() if self.borrowed else self.document.close()

    def _enter(self) -> None:
        step = self.step
        self._timer.stop()
        self.knobs, self.moment, self.problem, self._broken = step.knobs, None, "", ""
        if not self.borrowed:
            try:
                original = self._originals.get(step.data) or project_of(step.data, EXAMPLES)
                project = step.project(original, self._latest.get(step.data, original))
            except InputError as error:
                self._broken = str(error)
                self.document.load(blank_project())
            else:
                self._originals[step.data] = original
                self.document.load(project, analyst=StepAnalyst(step))
                self.document.show_fold(step.fold)
            self.document.set_probe(None)
            if step.play:
                self._timer.start(_SLOWEST_MS)
        self.stepped.emit()
        self._update()

    def _played(self) -> str | None:
        return self.step.play or next((name for name in ("fold", "degree") if name in self.step.controls), None)

    def _advance(self) -> None:
        name = self._played()
        if name is None or self.document.runner.busy:
            return
        dial = self.dial(name)
        if dial and dial.position + 1 < len(dial.stops):
            self._timer.setInterval(_interval(dial))
            self._set(name, dial.stops[dial.position + 1])
        if dial is None or dial.position + 2 >= len(dial.stops):
            self._pause()

    def _pause(self) -> None:
        self._timer.stop()
        self.document.end_gesture()
        self.changed.emit()

    def _set(self, name: str, value: float) -> None:
        before = self.scene
        after = CONTROLS[name].write(before, value)
        self.knobs = {**after.knobs, "snap": 0} if name in ("offset", "slope", "sigma") else after.knobs
        self.document.edit(after.project, f"change of {name}", gesture=name)
        if after.fold != before.fold:
            self.document.show_fold(after.fold)
        self._update() if after.knobs != before.knobs else self.changed.emit()

    def _update(self) -> None:
        analysis, problem = self.document.analysis, self.document.problem
        self.problem = self._broken or str(problem or "")
        if analysis is not None:
            experiments = experiments_of(self.step.views)
            try:
                result = experiments[0].start(analysis, self.knobs) if experiments else None
            except InputError as error:
                self._refused(error)
                return
            self._pursue(result if isinstance(result, Run) else None)
            if self._run is None:
                self.moment = Moment(analysis, self.knobs, result)
            elif self._found and self._found[0] == self._run:
                self.moment = Moment(analysis, self.knobs, self._found[1])
        self.changed.emit()

    def _pursue(self, run: Run | None) -> None:
        """A simulation carries on across steps and drags for as long as it is the one that is wanted."""
        if run != self._run:
            self._run = run
            self.runner.cancel()
            if run is not None:
                self.runner.stream(lambda _: run, partial(self._received, run), self._refused)

    def _received(self, run: Run, result: Any) -> None:
        self._found = run, result
        self._update()

    def _refused(self, error: InputError) -> None:
        self._pursue(None)
        self.moment, self.problem = None, str(error)
        self.changed.emit()


def _interval(dial: Dial) -> int:
    return min(max(_PLAY_MS // len(dial.stops), _QUICKEST_MS), _SLOWEST_MS)
