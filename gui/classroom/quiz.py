"""The questions of a lesson under way: what has been answered, counted and revealed. It draws nothing."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from engine.base.problems import InputError
from engine.teaching.lessons.controls import Scene
from engine.teaching.lessons.homework import Answers, Assignment
from engine.teaching.lessons.lesson import Lesson
from engine.teaching.lessons.questions import Mark, Response, as_put, marked

from ..state.runner import Runner


class Quiz(QObject):
    """A question that earns marks in homework is only recorded. Any other is practice: it is checked at once."""

    changed = Signal()
    recorded = Signal()  # the homework's answers changed
    solved = Signal(int)  # the step whose practice question was answered rightly

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._marker, self._phraser = Runner(self), Runner(self)
        self.start(Lesson(""), None, None)

    def start(self, lesson: Lesson, answers: Answers | None, assignment: Assignment | None) -> None:
        self._lesson, self._draws = assignment.lesson if assignment else lesson, assignment.draws if assignment else ()
        self.student = answers
        self.responses: dict[int, Response] = dict(answers.responses) if answers else {}
        self.marks: dict[int, Mark] = {}
        self.hands: dict[int, list[int]] = {}
        self.told: set[int] = set()
        self.nudge = ""
        self.wording: dict[int, tuple[str, tuple[str, ...]]] = {}  # of questions that quote facts
        self._marker.cancel()
        self._phraser.cancel()

    @property
    def busy(self) -> bool:
        return self._marker.busy or self._phraser.busy

    @property
    def answers(self) -> Answers:
        assert self.student is not None
        own = {at: response for at, response in self.responses.items() if self.counts(at)}
        return replace(self.student, responses=own, saved=datetime.now(UTC).isoformat(timespec="milliseconds"))

    @property
    def final(self) -> bool:
        """Answers are fixed only by handing in, and only where that shows the right ones."""
        return self.student is not None and self.student.handed_in and not self._lesson.held_back

    def counts(self, at: int) -> bool:
        return self.student is not None and at in self._lesson.marked

    def is_open(self, at: int) -> bool:
        """Whether the answer may be seen."""
        return self.final if self.counts(at) else at in self.told

    def record(self, at: int, response: Response | None) -> None:
        if self.is_open(at) or response == self.responses.get(at):
            return
        if response is None:
            del self.responses[at]
        else:
            self.responses[at] = replace(response, draw=self._draws[at]) if self._draws else response
        self.nudge = ""
        self.changed.emit()
        if self.counts(at):
            self.recorded.emit()

    def hand_in(self) -> None:
        assert self.student is not None
        self.student = replace(self.student, handed_in=True)
        self.recorded.emit()

    def count_hands(self, at: int, counts: list[int]) -> None:
        self.hands[at] = counts
        self.changed.emit()

    def check(self, at: int, scene: Scene) -> None:
        if at in self.responses and not self.counts(at) and not self.is_open(at):
            self._mark(at, scene, self.responses[at], partial(self._checked, at))

    def explain(self, at: int, scene: Scene, response: Response | None) -> None:
        self._mark(at, scene, response, partial(self._explained, at))

    def close_question(self, at: int) -> None:
        """As if it had not been revealed. A show of hands, and homework's answers, stand."""
        self._marker.cancel()
        self.told.discard(at)
        self.marks.pop(at, None)
        if not self.counts(at):
            self.responses.pop(at, None)

    def leave(self) -> None:
        self._marker.cancel()
        self.nudge = ""

    def phrase(self, at: int, scene: Callable[[], Scene]) -> None:
        step = self._lesson.steps[at]
        if step.ask and "{{" in "".join((step.question, *step.ask.options)):
            asked = scene()
            self._phraser.submit(lambda _: as_put(step, asked), partial(self._phrased, at), lambda _: None)

    def close(self) -> None:
        self._marker.close()
        self._phraser.close()

    def _mark(self, at: int, scene: Scene, response: Response | None, then: Callable[[Mark], None]) -> None:
        def refused(error: InputError) -> None:
            then(Mark(False, str(error), nudge=str(error)))

        step = self._lesson.steps[at]
        self._marker.cancel()
        self._marker.submit(lambda _: marked(step, scene, response), then, refused)

    def _checked(self, at: int, mark: Mark) -> None:
        if mark.right:
            self.marks[at] = mark
            self.solved.emit(at)
        else:
            self.nudge = mark.nudge
            self.changed.emit()

    def _explained(self, at: int, mark: Mark) -> None:
        self.marks[at] = mark
        self.changed.emit()

    def _phrased(self, at: int, wording: tuple[str, tuple[str, ...]]) -> None:
        self.wording[at] = wording
        self.changed.emit()
