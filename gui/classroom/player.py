"""A lesson under way: its step and beat, its document and its knobs. It draws nothing."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import numpy as np
from msgspec.structs import asdict, replace
from PySide6.QtCore import QObject, Signal

from engine.base.problems import InputError
from engine.base.wording import opening_sentence
from engine.project.edits import with_data_of, with_validation
from engine.project.project import Project, blank_project
from engine.teaching.lessons.beats import after, changes_rows, revealed, scenes_of, staged, taken_back
from engine.teaching.lessons.carried import Carried
from engine.teaching.lessons.controls import CONTROLS, Dial, Scene
from engine.teaching.lessons.data import Saved
from engine.teaching.lessons.facts import Moment
from engine.teaching.lessons.homework import Answers, Assignment
from engine.teaching.lessons.knobs import Knobs, knob
from engine.teaching.lessons.lesson import Beat, Lesson, Positions, Step, StepAnalyst
from engine.teaching.lessons.questions import Response, answer_scene
from engine.teaching.simulations.likelihood import Likelihood
from resources import EXAMPLES

from ..state.document import Document
from .experimenter import Experimenter
from .quiz import Quiz
from .remote import Remote
from .trail import Place, Trail


class Player(QObject):
    """A lesson has a document of its own. One that is `borrowed` is the user's: steps leave its settings alone."""

    leaving = Signal(bool)  # what is on show is about to move, backwards if true
    stepped = Signal()
    beaten = Signal()  # another beat, or the answer; also after `stepped`
    changed = Signal()  # `moment`, `problem`, a control or the quiz changed
    lesson: Lesson
    step: Step

    def __init__(self, lesson: Lesson, index: int = 0, borrowed: Document | None = None) -> None:
        super().__init__()
        self.borrowed = borrowed is not None
        self.document = borrowed or Document(blank_project(), self)
        self.knobs: Knobs = {}
        self.moment: Moment | None = None  # None until the step's experiment has a result
        self.pending = False  # `moment` is still that of before the last press
        self.problem = ""
        self.declined = ""  # why the last change was not made
        self._broken = ""  # why the step's data could not be had
        self.quiz, self.experimenter = Quiz(self), Experimenter(self)
        self.remote = Remote(self, self)
        self._carried, self._trail = Carried(EXAMPLES), Trail()
        self._setting = False  # a change to the document is this player's own
        self._by_hand = False  # the rows have been changed on this step, and not by a beat
        self.remote.refused.connect(self._refused)
        self.remote.paused.connect(self.changed)
        self.document.analysed.connect(self._update)
        self.document.project_changed.connect(self._edited)
        self.experimenter.advanced.connect(self._update)
        self.experimenter.refused.connect(self._refused)
        self.quiz.changed.connect(self.changed)
        self.quiz.solved.connect(self._solved)
        self.begin(lesson, index)

    def begin(
        self, lesson: Lesson, index: int = 0, beat: int = 0, homework: tuple[Answers, Assignment] | None = None
    ) -> None:
        self.source, self.lesson, self.index = lesson, homework[1].lesson if homework else lesson, index
        self.quiz.start(lesson, *homework or (None, None))
        self._carried.start_at(self.written)
        self._trail.past.clear()
        self._enter(min(beat, self.written.last_beat))

    @property
    def written(self) -> Step:
        """The step as its author wrote it. `step` is what the beats so far have made of it."""
        return self.lesson.steps[self.index]

    @property
    def at_question(self) -> bool:
        return self.beat == self.written.last_beat

    @property
    def answer_shown(self) -> bool:
        return self.at_question and self.written.ask is not None and self.quiz.is_open(self.index)

    @property
    def asking(self) -> bool:
        return self.at_question and self.written.ask is not None and not self.quiz.is_open(self.index)

    @property
    def dragging(self) -> bool:
        return self._trail.gesture is not None or self.document.history.gesture is not None

    @property
    def fixed(self) -> bool:
        """Whether the rows must stay as they were drawn, so that an answer can be marked again."""
        return self.quiz.counts(self.index)

    @property
    def scene(self) -> Scene:
        knobs = self.knobs
        if knob(knobs, "snap") and self.moment and isinstance(self.moment.result, Likelihood):
            knobs = {**knobs, **asdict(self.moment.result.best)}
        return Scene(self.step.data, self.document.project, knobs, self.document.fold)

    @property
    def moved(self) -> Positions:
        """The controls that have been moved by hand since this beat began."""
        found: dict[str, float | None] = dict(self.positions(self._turned))
        return found | {"fold": self.document.fold} if "fold" in found else found

    @property
    def busy(self) -> bool:
        return any(part.busy for part in (self.experimenter.runner, self.remote, self.quiz, self.document))

    @property
    def busy_simulating(self) -> bool:
        """A simulation that is still filling in proves nothing yet."""
        return self.experimenter.runner.busy

    def forward(self) -> bool:
        """One press: the next beat, the answer, or the next step. Whether there was any."""
        if not self.at_question and not self._broken:
            beat = self._beat_after(self.beat)
            self._before[self.beat] = self.scene
            self._move_to(self.beat + 1, partial(after, self.scene, beat), beat)
        elif self.asking and not self.fixed and not self._broken:
            self.tell()
        elif self.index + 1 < len(self.lesson.steps):
            self.go(self.index + 1)
        else:
            return False
        return True

    def backward(self) -> None:
        if self.answer_shown and not self.fixed:
            self.quiz.close_question(self.index)
            self._move_to(self.beat, partial(taken_back, self._before[self.beat], Beat(set=self._at), self.scene), None)
        elif self.beat and not self._broken:
            beat = self._beat_after(self.beat - 1)
            self._move_to(self.beat - 1, partial(taken_back, self._before[self.beat - 1], beat, self.scene), None)
        else:
            self.go(self.index - 1, at_end=True)

    def go(self, index: int, at_end: bool = False) -> None:
        if 0 <= index < len(self.lesson.steps) and (index != self.index or self.beat):
            if not self._broken:
                rows = self.document.project if self._by_hand else None
                self._carried.leave(self.step, rows, self.positions(self.step.controls))
            self.index = index
            if not at_end:
                self.quiz.close_question(index)
            self._enter(self.written.last_beat if at_end else 0, backwards=at_end)

    def answer(self, values: tuple[float, ...] = (), text: str = "") -> None:
        """It can be changed for as long as the question is open."""
        if self.asking and self.step.ask:
            is_challenge = self.step.ask.kind == "challenge"
            response = Response(values, self.positions(self.step.movable) if is_challenge else {}, text)
            self.quiz.record(self.index, response if values or text or is_challenge else None)

    def check(self) -> None:
        if self.asking and not self._broken:
            self.quiz.check(self.index, self._asked())

    def tell(self) -> None:
        """The answer, whatever was tried."""
        if self.asking and not self.fixed and not self._broken:
            self.quiz.marks.pop(self.index, None)
            self._show_answer()

    def hand_in(self) -> None:
        self.quiz.hand_in()
        self._enter(self.beat)

    def reset(self) -> None:
        """This beat as it was written, before any point was dragged or sample drawn. Homework's answers stand."""
        self._trail.remember(None)
        self._carried.forget(self.step)
        self.quiz.close_question(self.index)
        if self.borrowed and isinstance(self.step.data, Saved):
            self.document.edit(self.step.data.project, "reset")
            self.document.show_fold(self.step.fold)
        self._enter(self.beat)

    def undo(self) -> None:
        """A change on an earlier step is taken back there."""
        if self.borrowed:
            self.document.undo()
        elif self._trail.past:
            place = self._trail.past.pop()
            self.index, self._carried.rows = place.index, dict(place.rows)
            self._enter(place.beat, place.scene)
            self._answer_by_controls()

    def end_gesture(self) -> None:
        self._trail.gesture = None
        self.document.end_gesture()

    def dial(self, name: str) -> Dial | None:
        analysis = self.document.analysis
        return CONTROLS[name].read(self.scene, analysis) if analysis else None

    def turn(self, name: str, value: float, gesture: str = "") -> None:
        """Move a control by hand, which pauses any animation. Turns of one `gesture` are undone together."""
        self.remote.animation.stop()
        self._trail.remember(gesture or name)
        self._turned[name], self.declined = None, ""
        self.set_control(name, value)
        self._by_hand = self._by_hand or changes_rows(Beat(set={name: value}))
        self._answer_by_controls()

    def set_control(self, name: str, value: float) -> None:
        """As an animation does: it is no answer, and is not undone by itself."""
        before = self.scene
        scene = CONTROLS[name].write(before, value)
        self._setting, self.knobs = True, scene.knobs
        self.document.edit(scene.project, f"change of {name}", gesture=name)
        self._setting = False
        if scene.fold != before.fold:
            self.document.show_fold(scene.fold)
        self._note_place()
        self._update() if scene.knobs != before.knobs else self.changed.emit()

    def take_sample(self, sample: Project) -> None:
        self.leaving.emit(False)
        self.pending, project = True, with_data_of(self.document.project, sample)
        text = "shuffle" if sample.table is self.document.project.table else "new sample"
        self.document.edit(with_validation(project, seed=sample.validation.seed), text)
        self._update()

    def snapshot(self) -> Step:
        """This step as it now stands. One that has beats keeps its opening, from which they start."""
        if self.beat:
            return self.written
        return self._carried.opening_on(self.written, replace(self.scene, knobs=self.knobs))

    def close(self) -> None:
        self.document.analysed.disconnect(self._update)
        self.document.project_changed.disconnect(self._edited)
        for part in (self.experimenter.runner, self.remote, self.quiz):
            part.close()
        self.document.end_gesture() if self.borrowed else self.document.close()

    def positions(self, names: Iterable[str]) -> dict[str, float]:
        dials = {name: self.dial(name) for name in names if name in CONTROLS}
        return {name: float(dial.value) for name, dial in dials.items() if dial}

    @property
    def _at(self) -> Positions:
        return self.written.ask.at if self.written.ask else {}

    def _beat_after(self, beat: int) -> Beat:
        return self.written.beats[beat] if beat < len(self.written.beats) else Beat()

    def _stage(self, beat: int) -> None:
        self.remote.stop()
        self.quiz.leave()
        self._turned: dict[str, None] = {}
        self.beat, self._trail.gesture, self.declined, self.pending = beat, None, "", True
        self.step = revealed(staged(self.written)) if self.answer_shown else staged(self.written, beat)

    def _enter(self, beat: int, scene: Scene | None = None, backwards: bool = False) -> None:
        """At this scene, or else as the beats leave the step."""
        self.leaving.emit(backwards)
        self._stage(beat)
        self.knobs, self.moment, self.problem, self._broken = self.step.knobs, None, "", ""
        self._analyst, self._by_hand = StepAnalyst(self.step), scene is not None
        if not self.borrowed:
            self._setting = True
            try:
                opening = self._carried.opening(self.written, self.fixed)
                self._before = scenes_of(self.written, opening)  # the scene that each press starts from
                shown = scene or self._with_response(self._before[beat])
            except InputError as error:
                self._broken = str(error)
                self.document.load(blank_project())
            else:
                self.knobs = shown.knobs
                self.document.load(shown.project, analyst=self._analyst)
                self.document.show_fold(shown.fold)
            self._setting = False
            self.document.set_probe(None)
            if self.step.play and scene is None:
                self.remote.animation.start_soon()
        self.stepped.emit()
        self._arrived()

    def _move_to(self, beat: int, scene: Callable[[], Scene], played: Beat | None) -> None:
        """Within the step. With no beat `played`, it is going backwards."""
        self.leaving.emit(played is None)
        self._stage(beat)
        try:
            shown = self._with_response(scene())
        except InputError as error:
            shown, self.declined = self.scene, str(error)
        self._setting, self.knobs, self._analyst.show = True, shown.knobs, self.step.show
        self.document.edit(shown.project, "beat")
        self.document.show_fold(shown.fold)
        self._setting = False
        moves_a_point = played is not None and not played.set.keys().isdisjoint(("last_x", "last_y"))
        self.document.select(np.array([shown.project.table.row_count - 1] if moves_a_point else [], int))
        self._arrived()

    def _arrived(self) -> None:
        if self.at_question and not self._broken and not self.borrowed:
            self.quiz.phrase(self.index, self._asked)
            if self.answer_shown and self.index not in self.quiz.marks:
                self.quiz.explain(self.index, self._asked(), self._judged)
        self._note_place()
        self.beaten.emit()
        self._update()

    def _asked(self) -> Scene:
        return self._carried.asked(self.written, self.document.project, self.fixed)

    @property
    def _judged(self) -> Response | None:
        """The answer that the feedback speaks of. A wrong try at practice is set aside when the answer is shown."""
        return self.quiz.responses.get(self.index) if self.fixed or self.index in self.quiz.marks else None

    def _with_response(self, scene: Scene) -> Scene:
        """At the question, the controls go to the answer, or to where a challenge was left."""
        ask, response = self.written.ask, self.quiz.responses.get(self.index)
        with suppress(InputError):  # a file of answers may name a place that a control does not have
            if self.answer_shown:
                mark = self.quiz.marks.get(self.index)
                own = self.fixed or (mark is not None and mark.right)
                return answer_scene(self.written, self._asked() if self.fixed else scene, response if own else None)
            if self.asking and ask and ask.kind == "challenge" and response:
                return answer_scene(self.written, scene, response)
        return scene

    def _show_answer(self) -> None:
        self._before[self.beat] = self.scene
        self.quiz.told.add(self.index)
        self._move_to(self.beat, self._asked, Beat(set=self._at))

    def _solved(self, index: int) -> None:
        if index == self.index and self.asking:
            self._show_answer()

    def _answer_by_controls(self) -> None:
        if self.step.ask and self.step.ask.kind == "challenge":
            self.answer()

    def _note_place(self) -> None:
        edits = len(self.document.history.past)
        self._trail.here = Place(self.index, self.beat, self.scene, dict(self._carried.rows), edits)

    def _edited(self) -> None:
        """By a drag on a plot, or a new sample."""
        if not self._setting and (was := self._trail.here):
            if len(self.document.history.past) != was.edits or self.document.history.gesture is None:
                self._trail.remember(None)
                self.declined = ""
            self._note_place()
            self._by_hand = True
            if self.document.project.complexity != was.scene.project.complexity:  # by a click on the errors
                self._turned["degree"] = None
                self._answer_by_controls()
            if self.at_question and not self.borrowed:
                self.quiz.phrase(self.index, self._asked)

    def _update(self) -> None:
        analysis, problem = self.document.analysis, self.document.problem
        if problem and not (self.borrowed or self._broken) and self._went_back(problem):
            return
        self.problem = self._broken or str(problem or "")
        if self.problem:
            self.pending = False
        if analysis is not None and not (self.pending and self.document.runner.busy):
            try:
                moment = self.experimenter.moment(self.step, analysis, self.knobs)
            except InputError as error:
                self._refused(error)
                return
            if moment:
                self.moment, self.pending = moment, False
        self.changed.emit()

    def _went_back(self, problem: InputError) -> bool:
        """A lesson offers none of the remedies that a problem names, so it goes back to what could be fitted."""
        document, cause = self.document, opening_sentence(str(problem))
        if document.analysis and document.analysis.asked != document.project:
            self._setting, self.declined = True, f"That change is not possible here. {cause}"
            document.amend(document.analysis.asked)
            self._setting = False
            self._note_place()
        elif document.analysis is None and self.step.data in self._carried.rows:
            del self._carried.rows[self.step.data]
            self._enter(self.beat)
            self.declined = f"This step starts from its own points again. {cause}"
        else:
            return False
        return True

    def _refused(self, error: InputError) -> None:
        self.experimenter.pursue(None)
        self.moment, self.problem, self.pending = None, str(error), False
        self.changed.emit()
