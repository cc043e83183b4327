"""What the stage's keys and buttons do to the step on show."""

from functools import partial
from typing import Protocol

from PySide6.QtCore import QObject, Signal

from engine.base.problems import InputError
from engine.project.edits import reshuffled, with_deleted
from engine.project.project import Project
from engine.teaching.lessons.controls import Dial
from engine.teaching.lessons.data import redrawn
from engine.teaching.lessons.fairness import suitable_redraw
from engine.teaching.lessons.lesson import Lesson, Step
from resources import EXAMPLES

from ..state.document import Document
from ..state.runner import Runner
from .animation import Animation


class Played(Protocol):
    """What a remote needs of its player."""

    document: Document
    lesson: Lesson
    step: Step
    borrowed: bool

    @property
    def fixed(self) -> bool: ...
    def dial(self, name: str) -> Dial | None: ...
    def turn(self, name: str, value: float) -> None: ...
    def set_control(self, name: str, value: float) -> None: ...
    def end_gesture(self) -> None: ...
    def take_sample(self, sample: Project) -> None: ...


class Remote(QObject):
    refused = Signal(InputError)
    paused = Signal()

    def __init__(self, player: Played, parent: QObject) -> None:
        super().__init__(parent)
        self._player, self._document = player, player.document
        self._sampler = Runner(self)  # the user's own sample may have millions of rows
        self.animation = Animation(self._played_dial, lambda: self._document.runner.busy, self)
        self.animation.moved.connect(self._play_to)
        self.animation.paused.connect(self._paused)

    @property
    def busy(self) -> bool:
        return self._sampler.busy

    def stop(self) -> None:
        self.animation.stop()
        self._sampler.cancel()

    def close(self) -> None:
        self.animation.stop()
        self._sampler.close()

    def nudge(self, name: str, stops: int) -> None:
        player = self._player
        if name in player.step.controls and (dial := player.dial(name)):
            position, last = dial.position + stops, len(dial.stops) - 1
            player.turn(name, dial.stops[position % (last + 1) if name == "fold" else min(max(position, 0), last)])
            player.end_gesture()

    def flip(self, name: str) -> None:
        if dial := self._player.dial(name):
            self._player.turn(name, float(not dial.value))
            self._player.end_gesture()

    def shuffle(self) -> None:
        self._player.take_sample(reshuffled(self._document.project))

    def new_sample(self) -> None:
        player, project, data = self._player, self._document.project, self._player.step.data
        if "sample" not in player.step.controls:
            if "shuffle" in player.step.controls:
                self.shuffle()
        elif player.borrowed:
            self._sampler.submit(lambda _: redrawn(project, data), player.take_sample, self.refused.emit)
        else:
            search = partial(suitable_redraw, [s for s in player.lesson.steps if s.data is data], project, EXAMPLES)
            self._sampler.submit(search, player.take_sample, self.refused.emit)

    def reveal(self) -> None:
        if "reveal" in self._player.step.controls and (analysis := self._document.analysis):
            self._document.seal() if analysis.assessment else self._document.reveal()

    def remove_selected(self) -> None:
        document = self._document
        if len(document.selection) and not self._player.fixed and (document.editing or not self._player.borrowed):
            document.edit(with_deleted(document.project, document.selection.tolist()), "deletion")

    def play_to_the_end(self) -> None:
        self.animation.stop()
        if self._player.step.play and (dial := self._played_dial()):
            self._play_to(dial.stops[-1])
        self._paused()

    def _played(self) -> str:
        step = self._player.step
        return step.play or next((name for name in ("fold", "degree") if name in step.controls), "")

    def _played_dial(self) -> Dial | None:
        return self._player.dial(name) if (name := self._played()) else None

    def _play_to(self, value: float) -> None:
        self._player.set_control(self._played(), value)

    def _paused(self) -> None:
        self._document.end_gesture()
        self.paused.emit()
