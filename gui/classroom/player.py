"""A lesson under way: its step and beat, its document and its knobs. It draws nothing."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, replace
from PySide6.QtCore import QObject, Signal

from engine.analysis.seal.looks import looks_notice
from engine.base.problems import InputError
from engine.base.wording import opening_sentence
from engine.project.edits import reshuffled, with_data_of, with_deleted, with_validation
from engine.project.project import Project, blank_project
from engine.teaching.lessons.authoring import saved
from engine.teaching.lessons.beats import after, changes_rows, revealed, scenes_of, staged
from engine.teaching.lessons.controls import CONTROLS, Dial, Scene
from engine.teaching.lessons.data import Data, Saved, project_of, redrawn
from engine.teaching.lessons.facts import Moment
from engine.teaching.lessons.fairness import suitable_redraw
from engine.teaching.lessons.homework import Answers, Assignment
from engine.teaching.lessons.knobs import Knobs, knob
from engine.teaching.lessons.lesson import Beat, Lesson, Positions, Step, StepAnalyst
from engine.teaching.lessons.moments import with_controls
from engine.teaching.lessons.questions import Response, answer_scene
from engine.teaching.lessons.step_settings import settings_of
from engine.teaching.simulations.likelihood import Likelihood
from resources import EXAMPLES

from ..state.document import Document
from ..state.runner import Runner
from .animation import Animation
from .experimenter import Experimenter
from .quiz import Quiz

_UNDO_STEPS = 200


class _Place(Struct, frozen=True):
    index: int
    beat: int
    scene: Scene
    latest: dict[Data, Project]


class Player(QObject):
    """A lesson has a document of its own. One that is `borrowed` is the user's: steps leave its settings alone."""

    leaving = Signal(bool)  # what is on show is about to move, backwards if true
    stepped = Signal()
    beaten = Signal()  # another beat, or the answer; also after `stepped`
    changed = Signal()  # `moment`, `problem`, a control or the quiz changed

    def __init__(self, lesson: Lesson, index: int = 0, borrowed: Document | None = None) -> None:
        super().__init__()
        self.borrowed = borrowed is not None
        self.document = borrowed or Document(blank_project(), self)
        self.knobs: Knobs = {}
        self.moment: Moment | None = None  # None until the step's experiment has a result
        self.pending = False  # `moment` is still that of before the last press
        self.problem = self._declined = ""
        self._broken = ""  # why the step's data could not be had
        self.quiz, self.experimenter = Quiz(self), Experimenter(self)
        self._originals: dict[Data, Project] = {}
        self._sampler = Runner(self)  # the user's own sample may have millions of rows
        self._setting = False  # a change to the document is this player's own
        self._gesture: Hashable = None
        self._place: _Place | None = None
        self._edits = 0
        self._by_hand = False  # the rows have been changed on this step, and not by a beat
        self.animation = Animation(self._played_dial, lambda: self.document.runner.busy, self)
        self.animation.moved.connect(self._play_to)
        self.animation.paused.connect(self._paused)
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
        self._latest: dict[Data, Project] = {}
        self._left_at: dict[str, float] = {}  # each control, as the last step to offer it left it
        self._past: deque[_Place] = deque(maxlen=_UNDO_STEPS)
        self._originals = {data: own for data, own in self._originals.items() if data is self.written.data}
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
        return self._gesture is not None or self.document.history.gesture is not None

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
    def moved(self) -> Positions:
        """The controls that have been moved by hand since this beat began."""
        found: dict[str, float | None] = dict(self.positions(self._turned))
        return found | {"fold": self.document.fold} if "fold" in found else found

    @property
    def busy(self) -> bool:
        return any(part.busy for part in (self.experimenter.runner, self._sampler, self.quiz, self.document))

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
            self._move_to(self.beat, partial(self._on_these_rows, self._before[self.beat], Beat(set=self._at)), None)
        elif self.beat and not self._broken:
            beat = self._beat_after(self.beat - 1)
            self._move_to(self.beat - 1, partial(self._on_these_rows, self._before[self.beat - 1], beat), None)
        else:
            self.go(self.index - 1, at_end=True)

    def go(self, index: int, at_end: bool = False) -> None:
        if 0 <= index < len(self.lesson.steps) and (index != self.index or self.beat):
            if not self._broken:
                if self._by_hand:
                    self._latest[self.step.data] = self.document.project
                self._left_at |= self.positions(self.step.controls)
            self.index = index
            if not at_end:
                self.quiz.close_question(index)
            self._enter(self.written.last_beat if at_end else 0, backwards=at_end)

    def play_to_the_end(self) -> None:
        self.animation.stop()
        if self.step.play and (dial := self._played_dial()):
            self._play_to(dial.stops[-1])
        self._paused()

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
        self._remember(None)
        self._latest.pop(self.step.data, None)
        self._left_at.clear()
        self.quiz.close_question(self.index)
        if self.borrowed and isinstance(self.step.data, Saved):
            self.document.edit(self.step.data.project, "reset")
            self.document.show_fold(self.step.fold)
        self._enter(self.beat)

    def undo(self) -> None:
        """A change on an earlier step is taken back there."""
        if self.borrowed:
            self.document.undo()
        elif self._past:
            place = self._past.pop()
            self.index, self._latest = place.index, dict(place.latest)
            self._enter(place.beat, place.scene)
            self._answer_by_controls()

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
        self._turned[name] = None
        self._set(name, value)
        self._by_hand = self._by_hand or changes_rows(Beat(set={name: value}))
        self._answer_by_controls()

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
        self._sampled(reshuffled(self.document.project))

    def new_sample(self) -> None:
        if "sample" not in self.step.controls:
            if "shuffle" in self.step.controls:
                self.shuffle()
            return
        project, data = self.document.project, self.step.data
        if self.borrowed:
            self._sampler.submit(lambda _: redrawn(project, data), self._sampled, self._refused)
        else:
            sharing = [step for step in self.lesson.steps if step.data is data]
            self._sampler.submit(partial(suitable_redraw, sharing, project, EXAMPLES), self._sampled, self._refused)

    def reveal(self) -> None:
        if "reveal" in self.step.controls and (analysis := self.document.analysis):
            self.document.seal() if analysis.assessment else self.document.reveal()

    def snapshot(self) -> Step:
        """This step as it now stands. One that has beats keeps its opening, from which they start."""
        step, project = self.written, self.document.project
        if self.beat:
            return step
        original = self._originals.get(step.data)
        same_rows = original and (original.table, original.deleted) == (project.table, project.deleted)
        data = step.data if same_rows else saved(replace(project, pins=original.pins if original else ()))
        return replace(step, data=data, settings=settings_of(project), knobs=self.knobs, fold=self.document.fold)

    def close(self) -> None:
        self.animation.stop()
        self.document.analysed.disconnect(self._update)
        self.document.project_changed.disconnect(self._edited)
        for part in (self.experimenter.runner, self._sampler, self.quiz):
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
        self.animation.stop()
        self._sampler.cancel()
        self.quiz.leave()
        self._turned: dict[str, None] = {}
        self.beat, self._gesture, self._declined, self.pending = beat, None, "", True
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
                self._before = scenes_of(self.written, self._opening())  # the scene that each press starts from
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
                self.animation.start_soon()
        self.stepped.emit()
        self._arrived()

    def _move_to(self, beat: int, scene: Callable[[], Scene], played: Beat | None) -> None:
        """Within the step. With no beat `played`, it is going backwards."""
        self.leaving.emit(played is None)
        self._stage(beat)
        try:
            shown = self._with_response(scene())
        except InputError as error:
            shown, self._declined = self.scene, str(error)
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

    def _original(self) -> Project:
        data = self.written.data
        self._originals[data] = self._originals.get(data) or project_of(data, EXAMPLES)
        return self._originals[data]

    def _opening(self) -> Scene:
        step, original = self.written, self._original()
        latest = original if self.fixed else self._latest.get(step.data, original)
        scene = Scene(step.data, step.project(original, latest), step.knobs, step.fold)
        if not self.fixed:
            with suppress(InputError):  # a place that this step's control does not have
                scene = with_controls(step, scene, {n: self._left_at[n] for n in step.keeps if n in self._left_at})
        return scene

    def _asked(self) -> Scene:
        """What the question is about: the rows on show, with every control where the step itself put it."""
        step, original = self.written, self._original()
        if not self.fixed:  # the rows have been through the beats' shuffles already
            step = replace(step, beats=tuple(replace(beat, press=None) for beat in step.beats))
        project = step.project(original, original if self.fixed else self.document.project)
        return scenes_of(step, Scene(step.data, project, step.knobs, step.fold))[-1]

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

    def _on_these_rows(self, scene: Scene, undone: Beat) -> Scene:
        """Taking a beat back keeps the points as they were dragged or drawn, unless it was the beat that moved them."""
        if changes_rows(undone):
            return scene
        now = self.document.project
        return replace(scene, project=with_validation(with_data_of(scene.project, now), seed=now.validation.seed))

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

    def _remember(self, gesture: Hashable) -> None:
        if self._place and (gesture is None or gesture != self._gesture):
            self._past.append(self._place)
            self._declined = ""
        self._gesture = gesture

    def _note_place(self) -> None:
        self._place, self._edits = (
            _Place(self.index, self.beat, self.scene, dict(self._latest)),
            len(self.document.history.past),
        )

    def _edited(self) -> None:
        """By a drag on a plot, or a new sample."""
        if not self._setting:
            complexity = self._place and self._place.scene.project.complexity
            if len(self.document.history.past) != self._edits or self.document.history.gesture is None:
                self._remember(None)
            self._note_place()
            self._by_hand = True
            if self._place and self._place.scene.project.complexity != complexity:  # by a click on the errors
                self._turned["degree"] = None
                self._answer_by_controls()
            if self.at_question and not self.borrowed:
                self.quiz.phrase(self.index, self._asked)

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
        self.leaving.emit(False)
        self.pending, project = True, with_data_of(self.document.project, sample)
        text = "shuffle" if sample.table is self.document.project.table else "new sample"
        self.document.edit(with_validation(project, seed=sample.validation.seed), text)
        self._update()

    def _set(self, name: str, value: float) -> None:
        before = self.scene
        scene = CONTROLS[name].write(before, value)
        self._setting, self.knobs = True, scene.knobs
        self.document.edit(scene.project, f"change of {name}", gesture=name)
        self._setting = False
        if scene.fold != before.fold:
            self.document.show_fold(scene.fold)
        self._note_place()
        self._update() if scene.knobs != before.knobs else self.changed.emit()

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
            self._setting, self._declined = True, f"That change is not possible here. {cause}"
            document.amend(document.analysis.asked)
            self._setting = False
            self._note_place()
        elif document.analysis is None and self.step.data in self._latest:
            del self._latest[self.step.data]
            self._enter(self.beat)
            self._declined = f"This step starts from its own points again. {cause}"
        else:
            return False
        return True

    def _refused(self, error: InputError) -> None:
        self.experimenter.pursue(None)
        self.moment, self.problem, self.pending = None, str(error), False
        self.changed.emit()
