"""A lesson under way: its place, its document, its knobs and its experiment. It draws nothing."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.analysis.looks import looks_notice
from engine.base.problems import InputError
from engine.project.edits import with_data_of
from engine.project.project import Project, blank_project
from engine.teaching.lessons.authoring import saved
from engine.teaching.lessons.controls import CONTROLS, Dial, Scene
from engine.teaching.lessons.data import Data, Saved, project_of, redrawn
from engine.teaching.lessons.experiments import experiments_of
from engine.teaching.lessons.facts import Moment
from engine.teaching.lessons.knobs import Knobs, knob
from engine.teaching.lessons.lesson import Lesson, Step, StepAnalyst
from engine.teaching.lessons.setups import Run
from engine.teaching.lessons.step_settings import settings_of
from engine.teaching.simulations.likelihood import Likelihood
from resources import EXAMPLES

from ..state.document import Document
from ..state.runner import Runner
from .animation import Animation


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
        self._sampler = Runner(self)  # the user's own sample may have millions of rows
        self.animation = Animation(self._played_dial, lambda: self.document.runner.busy, self)
        self.animation.moved.connect(self._play_to)
        self.animation.paused.connect(self._paused)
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
    def remark(self) -> str:
        """What the class should be told about the model on show."""
        analysis = self.document.analysis
        if analysis is None:
            return ""
        notices = [notice for notice in analysis.notices if notice.code == "cannot-fit"]
        if analysis.assessment and isinstance(self.step.data, Saved):  # the built-in lessons reuse test rows on purpose
            notices += filter(None, [looks_notice(self.document.look_count)])
        return " ".join(notice.message for notice in notices)

    @property
    def busy(self) -> bool:
        return self.runner.busy or self._sampler.busy or self.document.busy

    def go(self, index: int) -> None:
        if index != self.index and 0 <= index < len(self.lesson.steps):
            if not self._broken:
                self._latest[self.step.data] = self.document.project
            self.index = index
            self._enter()

    def reset(self) -> None:
        """The step as it was written, before any point was dragged or sample drawn."""
        self._latest.pop(self.step.data, None)
        if self.borrowed and isinstance(self.step.data, Saved):
            self.document.edit(self.step.data.project, "reset")
            self.document.show_fold(self.step.fold)
        self._enter()

    def dial(self, name: str) -> Dial | None:
        analysis = self.document.analysis
        return CONTROLS[name].read(self.scene, analysis) if analysis else None

    def turn(self, name: str, value: float) -> None:
        """Move a control by hand, which pauses any animation."""
        self.animation.stop()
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
        if "sample" not in self.step.controls:
            return
        project, data = self.document.project, self.step.data
        if project.truth:
            self._sampler.submit(lambda _: redrawn(project, data), self._sampled, self._refused)
        else:
            self.document.edit(redrawn(project, data), "shuffle")

    def reveal(self) -> None:
        if "reveal" in self.step.controls and (analysis := self.document.analysis):
            self.document.seal() if analysis.assessment else self.document.reveal()

    def snapshot(self) -> Step:
        """This step as it now stands."""
        project, original = self.document.project, self._originals.get(self.step.data)
        data = self.step.data if original and original.table is project.table else saved(project)
        return replace(self.step, data=data, settings=settings_of(project), knobs=self.knobs, fold=self.document.fold)

    def close(self) -> None:
        self.animation.stop()
        self.document.analysed.disconnect(self._update)
        self.runner.close()
        self._sampler.close()
        self.document.end_gesture() if self.borrowed else self.document.close()

    def _enter(self) -> None:
        step = self.step
        self.animation.stop()
        self._sampler.cancel()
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
                self.animation.start_soon()
        self.stepped.emit()
        self._update()

    def _played(self) -> str:
        return self.step.play or next((name for name in ("fold", "degree") if name in self.step.controls), "")

    def _played_dial(self) -> Dial | None:
        return self.dial(name) if (name := self._played()) else None

    def _play_to(self, value: float) -> None:
        self._set(self._played(), value)

    def _paused(self) -> None:
        self.document.end_gesture()
        self.changed.emit()

    def _sampled(self, sample: Project) -> None:
        self.document.edit(with_data_of(self.document.project, sample), "new sample")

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
