"""Progress reports from long jobs. A caller cancels by raising `Cancelled` from its callback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[float], None]

_CELLS_AT_ONCE = 250_000
_repeat: ContextVar[Callable[[], None]] = ContextVar("repeat", default=lambda: None)


class Cancelled(Exception):
    """The job's result is no longer wanted."""


def unreported(_share: float) -> None:
    """The callback of a job that nobody watches."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Report a step's own 0..1 as start..end of the whole job."""
    return lambda share: progress(start + share * (end - start))


@contextmanager
def pulsing(progress: Progress) -> Iterator[Progress]:
    """Gives the callback to report through. Until the block ends, `pulse()` on this thread repeats its last report."""
    latest = 0.0

    def report(share: float) -> None:
        nonlocal latest
        latest = share
        progress(share)

    token = _repeat.set(lambda: progress(latest))
    try:
        yield report
    finally:
        _repeat.reset(token)


def pulse() -> None:
    """A chance to cancel, for code too deep to know how far the job has come."""
    _repeat.get()()


def pulsed() -> Progress:
    """For a job inside another that reports nothing of its own, but can be cancelled with it."""
    repeat = _repeat.get()
    return lambda _: repeat()


def batches(count: int, width: int) -> Iterator[slice]:
    """Rows or columns of `width` cells each, few enough at a time to be quick and small. There is always one batch."""
    fitting = _CELLS_AT_ONCE // max(width, 1)
    step = max(fitting, min(16, 8 * fitting), 1)  # a matrix product on under 16 rows mostly waits for memory
    for start in range(0, max(count, 1), step):
        pulse()
        yield slice(start, start + step)
