"""A lesson under way: its place, its document, its knobs and its experiment. It draws nothing."""

from collections import deque
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace
from PySide6.QtCore import QObject, Signal

from engine.analysis.seal.looks import looks_notice
from engine.base.problems import InputError
from engine.base.wording import opening_sentence
from engine.project.edits import reshuffled, with_data_of, with_deleted
from engine.project.project import Project, blank_project
from engine.teaching.lessons.authoring import saved
from engine.teaching.lessons.controls import CONTROLS, Dial, Scene
from engine.teaching.lessons.data import Data, Saved, project_of, redrawn
from engine.teaching.lessons.experiments import experiments_of
from engine.teaching.lessons.facts import Moment
from engine.teaching.lessons.homework import Answers, for_student
from engine.teaching.lessons.knobs import Knobs, knob
from engine.teaching.lessons.lesson import Lesson, Step, StepAnalyst
from engine.teaching.lessons.moments import with_controls
from engine.teaching.lessons.questions import Mark, Response, marked, revealed
from engine.teaching.lessons.setups import Run
from engine.teaching.lessons.step_settings import settings_of
from engine.teaching.simulations.likelihood import Likelihood
from resources import EXAMPLES

from ..state.document import Document
from ..state.runner import Runner
from .animation import Animation

_UNDO_STEPS = 200


class _Place(Struct, frozen=True):
    index: int
    scene: Scene
    latest: dict[Data, Project]


class Player(QObject):
    """A lesson has a document of its own. One that is `borrowed` is the user's: steps leave its settings alone."""

    stepped = Signal()  # also when an answer reveals more of the step
    changed = Signal()  # `moment`, `problem` or a control changed
    answered = Signal()

    def __init__(self, lesson: Lesson, index: int = 0, borrowed: Document | None = None) -> None:
        super().__init__()
        self.borrowed = borrowed is not None
        self.document = borrowed or Document(blank_project(), self)
        self.knobs: Knobs = {}
        self.moment: Moment | None = None  # None until the step's experiment has a result
        self.problem = self._declined = ""
        self._broken = ""  # why the step's data could not be had
        self.lines_shown = 1  # of its derivation
        self.runner, self._marker = Runner(self), Runner(self)
        self._run: Run | None = None
        self._found: tuple[Run, Any] | None = None
        self._originals: dict[Data, Project] = {}
        self._sampler = Runner(self)  # the user's own sample may have millions of rows
        self._setting = False  # a change to the document is this player's own
        self._gesture: Hashable = None
        self._place: _Place | None = None
        self._edits = 0
        self.animation = Animation(self._played_dial, lambda: self.document.runner.busy, self)
        self.animation.moved.connect(self._play_to)
        self.animation.paused.connect(self._paused)
        self.document.analysed.connect(self._update)
        self.document.project_changed.connect(self._edited)
        self.begin(lesson, index)

    def begin(self, lesson: Lesson, index: int = 0, answers: Answers | None = None) -> None:
        """With `answers`, as that student's homework."""
        self.source, self.index, self.student = lesson, index, answers.student if answers else ""
        self.lesson = for_student(lesson, answers.student) if answers else lesson
        self.responses: dict[int, Response | None] = dict(answers.responses) if answers else {}  # None was only told
        self.marks: dict[int, Mark] = {}
        self._latest: dict[Data, Project] = {}
        self._left_at: dict[str, float] = {}  # each control, as the last step to offer it left it
        self._past: deque[_Place] = deque(maxlen=_UNDO_STEPS)
        self._originals = {data: own for data, own in self._originals.items() if data is self.step.data}
        self._enter()

    @property
    def step(self) -> Step:
        step = self.lesson.steps[self.index]
        return revealed(step) if self.index in self.responses else step

    @property
    def asking(self) -> bool:
        return self.step.ask is not None and self.index not in self.responses

    @property
    def dragging(self) -> bool:
        return self._gesture is not None or self.document.history.gesture is not None

    @property
    def answers(self) -> Answers:
        return Answers(self.student, {at: response for at, response in self.responses.items() if response})

    @property
    def fixed(self) -> bool:
        """Whether the rows must stay as they were drawn, so that an answer can be marked again."""
        return bool(self.student and self.step.ask)

    @property
    def scene(self) -> Scene:
        knobs = self.knobs
        if knob(knobs, "snap") and self.moment and isinstance(self.moment.result, Likelihood):
            knobs = {**knobs, **asdict(self.moment.result.best)}
        return Scene(self.step.data, self.document.project, knobs, self.document.fold)

    @property
    def remark(self) -> str:
        """What the class should be told about the model on show."""
        analysis = self.document.analysis
        if analysis is None:
            return ""
        if self._declined:
            return self._declined
        notices = [notice for notice in analysis.notices if notice.code == "cannot-fit"]
        if analysis.assessment and isinstance(self.step.data, Saved):  # the built-in lessons reuse test rows on purpose
            notices += filter(None, [looks_notice(self.document.look_count)])
        return " ".join(notice.message for notice in notices)

    @property
    def busy(self) -> bool:
        return self.runner.busy or self._sampler.busy or self._marker.busy or self.document.busy

    def go(self, index: int) -> None:
        if index != self.index and 0 <= index < len(self.lesson.steps):
            if not self._broken:
                self._latest[self.step.data] = self.document.project
                self._left_at |= self._positions(self.step.controls)
            self.index = index
            self._enter()

    def show_lines(self, more: int) -> bool:
        """Whether the derivation had another line to add or take away."""
        if changed := 1 <= self.lines_shown + more <= len(self.step.derivation):
            self.lines_shown += more
            self.changed.emit()
        return changed

    def play_to_the_end(self) -> None:
        self.lines_shown = len(self.step.derivation)
        self.animation.stop()
        if self.step.play and (dial := self._played_dial()):
            self._play_to(dial.stops[-1])
        self._paused()

    def commit(self, values: tuple[float, ...]) -> None:
        self._answer(Response(values, self._positions(self.step.movable)))

    def tell(self) -> None:
        if not self.student:
            self._answer(None)

    def reset(self) -> None:
        """The step as it was written, before any point was dragged or sample drawn. Homework's answers stand."""
        self._remember(None)
        self._latest.pop(self.step.data, None)
        self._left_at.clear()
        if not self.student:
            self.responses.pop(self.index, None)
            self.marks.pop(self.index, None)
        if self.borrowed and isinstance(self.step.data, Saved):
            self.document.edit(self.step.data.project, "reset")
            self.document.show_fold(self.step.fold)
        self._enter()

    def undo(self) -> None:
        """A change on an earlier step is taken back there."""
        if self.borrowed:
            self.document.undo()
        elif self._past:
            place = self._past.pop()
            self.index, self._latest = place.index, dict(place.latest)
            self._enter(place.scene)

    def remove_selected(self) -> None:
        document = self.document
        if len(document.selection) and not self.fixed and (document.editing or not self.borrowed):
            document.edit(with_deleted(document.project, document.selection.tolist()), "deletion")

    def end_gesture(self) -> None:
        self._gesture = None
        self.document.end_gesture()

    def dial(self, name: str) -> Dial | None:
        analysis = self.document.analysis
        return CONTROLS[name].read(self.scene, analysis) if analysis else None

    def turn(self, name: str, value: float, gesture: str = "") -> None:
        """Move a control by hand, which pauses any animation. Turns of one `gesture` are undone together."""
        self.animation.stop()
        self._remember(gesture or name)
        self._set(name, value)

    def nudge(self, name: str, stops: int) -> None:
        if name in self.step.controls and (dial := self.dial(name)):
            position = dial.position + stops
            last = len(dial.stops) - 1
            self.turn(name, dial.stops[position % (last + 1) if name == "fold" else min(max(position, 0), last)])
            self.end_gesture()

    def flip(self, name: str) -> None:
        if dial := self.dial(name):
            self.turn(name, float(not dial.value))
            self.end_gesture()

    def shuffle(self) -> None:
        self.document.edit(reshuffled(self.document.project), "shuffle")

    def new_sample(self) -> None:
        if "sample" not in self.step.controls:
            if "shuffle" in self.step.controls:
                self.shuffle()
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
        step, project = self.lesson.steps[self.index], self.document.project
        original = self._originals.get(step.data)
        same_rows = original and (original.table, original.deleted) == (project.table, project.deleted)
        data = step.data if same_rows else saved(replace(project, pins=original.pins if original else ()))
        return replace(step, data=data, settings=settings_of(project), knobs=self.knobs, fold=self.document.fold)

    def close(self) -> None:
        self.animation.stop()
        self.document.analysed.disconnect(self._update)
        self.document.project_changed.disconnect(self._edited)
        for runner in (self.runner, self._sampler, self._marker):
            runner.close()
        self.document.end_gesture() if self.borrowed else self.document.close()

    def _enter(self, scene: Scene | None = None) -> None:
        """At this scene, or else as the step opens."""
        step = self.step
        self.animation.stop()
        self._sampler.cancel()
        self.knobs, self.moment, self.problem, self._broken, self._declined = step.knobs, None, "", "", ""
        self.lines_shown, self._gesture = self.lines_shown if scene else 1, None
        if not self.borrowed:
            self._setting = True
            try:
                opening = scene or self._opening()
            except InputError as error:
                self._broken = str(error)
                self.document.load(blank_project())
            else:
                self.knobs = opening.knobs
                self.document.load(opening.project, analyst=StepAnalyst(step))
                self.document.show_fold(opening.fold)
                if self.index in self.responses and self.index not in self.marks:
                    self._mark(opening)
            self._setting = False
            self.document.set_probe(None)
            if step.play and scene is None:
                self.animation.start_soon()
        self._note_place()
        self.stepped.emit()
        self._update()

    def _opening(self) -> Scene:
        step = self.step
        original = self._originals[step.data] = self._originals.get(step.data) or project_of(step.data, EXAMPLES)
        latest = original if self.fixed else self._latest.get(step.data, original)
        scene = Scene(step.data, step.project(original, latest), step.knobs, step.fold)
        kept = {name: self._left_at[name] for name in step.keeps if name in self._left_at}
        response = self.responses.get(self.index)
        with suppress(InputError):  # a place that this step's control does not have
            scene = with_controls(step, scene, response.controls if response else kept)
        return scene

    def _positions(self, names: Iterable[str]) -> dict[str, float]:
        dials = {name: self.dial(name) for name in names if name in CONTROLS}
        return {name: float(dial.value) for name, dial in dials.items() if dial}

    def _answer(self, response: Response | None) -> None:
        if self.asking and not self._broken:
            self.responses[self.index] = response
            self._enter(self.scene)
            self.answered.emit()

    def _mark(self, scene: Scene) -> None:
        index, step, response = self.index, self.step, self.responses[self.index]

        def keep(mark: Mark) -> None:
            self.marks[index] = mark
            self.changed.emit()

        self._marker.cancel()
        self._marker.submit(lambda _: marked(step, scene, response), keep, lambda error: keep(Mark(False, str(error))))

    def _remember(self, gesture: Hashable) -> None:
        if self._place and (gesture is None or gesture != self._gesture):
            self._past.append(self._place)
            self._declined = ""
        self._gesture = gesture

    def _note_place(self) -> None:
        self._place, self._edits = _Place(self.index, self.scene, dict(self._latest)), len(self.document.history.past)

    def _edited(self) -> None:
        """By a drag on a plot, or a new sample."""
        if not self._setting:
            if len(self.document.history.past) != self._edits or self.document.history.gesture is None:
                self._remember(None)
            self._note_place()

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
        self._setting = True
        self.document.edit(after.project, f"change of {name}", gesture=name)
        self._setting = False
        if after.fold != before.fold:
            self.document.show_fold(after.fold)
        self._note_place()
        self._update() if after.knobs != before.knobs else self.changed.emit()

    def _update(self) -> None:
        analysis, problem = self.document.analysis, self.document.problem
        if problem and not (self.borrowed or self._broken) and self._went_back(problem):
            return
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

    def _went_back(self, problem: InputError) -> bool:
        """A lesson offers none of the remedies that a problem names, so it goes back to what could be fitted."""
        document, cause = self.document, opening_sentence(str(problem))
        if document.analysis and document.analysis.asked != document.project:
            self._setting, self._declined = True, f"That change is not possible here. {cause}"
            document.amend(document.analysis.asked)
            self._setting = False
            self._note_place()
        elif document.analysis is None and self.step.data in self._latest:
            del self._latest[self.step.data]
            self._enter()
            self._declined = f"This step starts from its own points again. {cause}"
        else:
            return False
        return True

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
