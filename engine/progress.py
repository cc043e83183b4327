"""Progress reports from long jobs. A caller cancels by raising `Cancelled` from its callback."""

from collections.abc import Callable

Progress = Callable[[float], None]


class Cancelled(Exception):
    """The job's result is no longer wanted."""


def unreported(_share: float) -> None:
    """The callback of a job that nobody watches."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Report a step's own 0..1 as start..end of the whole job."""
    return lambda share: progress(start + share * (end - start))
