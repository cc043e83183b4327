"""A view's job, with progress and Cancel once it has run for half a second."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from engine.base.problems import InputError
from engine.base.progress import Progress

from ..state.runner import Runner
from .progress import ProgressStrip

T = TypeVar("T")


class Task(ProgressStrip):
    """The owner must close `runner`."""

    def __init__(self, text: str) -> None:
        runner = Runner()
        super().__init__(runner, text, self.stop)
        self.runner = runner
        runner.setParent(self)

    @property
    def running(self) -> bool:
        return self.runner.awaited

    def start(
        self,
        work: Callable[[Progress], Iterable[T]],
        on_result: Callable[[T], None],
        on_refusal: Callable[[InputError], None],
    ) -> None:
        self.runner.stream(work, on_result, on_refusal)
        self.restart()

    def stop(self) -> None:
        """Some steps cannot be interrupted, so the strip goes at once, not when the thread is free."""
        self.runner.cancel()
        self._patience.stop()
        self.hide()
