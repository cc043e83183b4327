"""Work off the GUI thread."""

import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from msgspec import Struct, field
from PySide6.QtCore import QObject, Qt, Signal, Slot

from engine.base.problems import InputError
from engine.base.progress import Cancelled, Progress

T = TypeVar("T")
_SHORT_JOB_SECONDS = 0.1
_REPORT_SECONDS = 0.04
_hand_over: ContextVar[Callable[[Callable[[], Any]], Any]] = ContextVar("hand_over", default=lambda work: work())


def on_gui_thread(work: Callable[[], T]) -> T:
    """For the part of a job that needs widgets. The job waits for it, and can be cancelled meanwhile."""
    result: T = _hand_over.get()(work)
    return result


class _Job(Struct):
    work: Callable[[Progress], Iterable[Any]]
    on_result: Callable[[Any], None]
    on_refusal: Callable[[InputError], None]
    started: float = 0.0
    superseded: bool = False
    cancelled: threading.Event = field(default_factory=threading.Event)


class Runner(QObject):
    """One worker thread, where only the newest job matters.

    A job runs on the worker and must touch plain data only. Its callbacks run on the GUI thread. A job that is
    superseded may still deliver if it is short, so that a drag keeps drawing; a long one is cancelled. Call
    `cancel()` before `submit()` where a superseded result must never arrive.
    """

    busy_changed = Signal(bool)
    progressed = Signal(float)
    _posted = Signal(object, str, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(1, thread_name_prefix="foldlab")
        self._running: _Job | None = None
        self._waiting: _Job | None = None
        self._closed = False
        self.submitted = 0
        # One long-lived object and one queued signal to its own slot: signals to lambdas from a worker crash Qt.
        self._posted.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._running is not None

    @property
    def awaited(self) -> bool:
        """Whether a result is still to come."""
        return self._waiting is not None or (self._running is not None and not self._running.cancelled.is_set())

    def submit(
        self, work: Callable[[Progress], T], on_result: Callable[[T], None], on_refusal: Callable[[InputError], None]
    ) -> None:
        self.stream(lambda progress: [work(progress)], on_result, on_refusal)

    def stream(
        self,
        work: Callable[[Progress], Iterable[T]],
        on_result: Callable[[T], None],
        on_refusal: Callable[[InputError], None],
    ) -> None:
        """Run a job that yields ever better results. Some may be skipped, but never the last."""
        if self._closed:
            return
        self.submitted += 1
        self._waiting = _Job(work, on_result, on_refusal)
        if self._running is None:
            self._start_waiting()
            self.busy_changed.emit(True)
        else:
            self._running.superseded = True

    def cancel(self) -> None:
        self._waiting = None
        if self._running is not None:
            self._running.cancelled.set()

    def close(self) -> None:
        """Cancel, and wait for the thread to end. The owner must call this before it goes away."""
        self._closed = True
        self.cancel()
        self._pool.shutdown(cancel_futures=True)
        self._running = None

    def _start_waiting(self) -> None:
        self._running, self._waiting = self._waiting, None
        if self._running is not None:
            self._running.started = time.monotonic()
            self._pool.submit(self._execute, self._running)

    def _execute(self, job: _Job) -> None:
        last_report = last_result = job.started
        held: list[Any] = []  # the newest result, until it is worth a redraw

        def progress(share: float | None) -> None:
            nonlocal last_report, last_result
            now = time.monotonic()
            if job.superseded and now - job.started > _SHORT_JOB_SECONDS:
                job.cancelled.set()
            if job.cancelled.is_set():
                raise Cancelled
            if share is not None and now - last_report > _REPORT_SECONDS:
                last_report = now
                self._posted.emit(job, "progress", share)
            if held and now - last_result > _REPORT_SECONDS:
                last_result = now
                self._posted.emit(job, "partial", iter([held.pop()]))

        _hand_over.set(partial(self._await_gui, job))
        try:
            for count, result in enumerate(job.work(progress)):
                if count:
                    progress(None)
                held[:] = [result]
            self._posted.emit(job, "done", iter(held))
        except BaseException as error:  # a panic in a Rust library is no Exception, and must still end the job
            self._posted.emit(job, "failed", error)

    def _await_gui(self, job: _Job, work: Callable[[], T]) -> T:
        outcome: Future[T] = Future()
        self._posted.emit(job, "call", partial(_settle, outcome, work))
        while not wait([outcome], _REPORT_SECONDS).done:
            if job.cancelled.is_set() and outcome.cancel():  # the GUI thread may be waiting in `close`
                raise Cancelled
        return outcome.result()

    @Slot(object, str, object)
    def _receive(self, job: _Job, kind: str, value: Any) -> None:
        if self._closed:
            return
        ended = kind in ("done", "failed")
        if ended:
            self._start_waiting()  # first, so that the next job is computed while this one is drawn
        try:
            if not job.cancelled.is_set():
                self._deliver(job, kind, value)
        finally:
            if ended and self._running is None:
                self.busy_changed.emit(False)

    def _deliver(self, job: _Job, kind: str, value: Any) -> None:
        if kind == "progress":
            self.progressed.emit(value)
        elif kind == "call":
            value()
        elif kind != "failed":
            for result in value:
                job.on_result(result)
        elif isinstance(value, MemoryError):
            job.on_refusal(InputError("There is not enough memory for this. Use fewer rows or a simpler model."))
        elif isinstance(value, InputError):
            job.on_refusal(value)
        else:
            sys.excepthook(type(value), value, value.__traceback__)


def _settle(outcome: Future[T], work: Callable[[], T]) -> None:
    if outcome.set_running_or_notify_cancel():
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)
