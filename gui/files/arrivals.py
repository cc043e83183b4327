"""Reading and first fitting what is opened. This runs on a worker, so it touches no Qt object."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from engine.analysis.analysis import Request
from engine.analysis.analyst import Analyst
from engine.analysis.seal.looks import Looks
from engine.base.problems import InputError
from engine.base.progress import Progress, portion
from engine.io.read.options import AUTOMATIC, ReadOptions
from engine.io.read.outcome import Reading
from engine.io.save.journal import recovered_project
from engine.io.save.project_file import Stamp, load_project, stamp_of
from engine.project.edits import opened_table
from engine.project.opening import as_it_lies, with_data_sets_apart
from engine.project.project import Project
from engine.project.surfaces import as_designed
from engine.project.wide_series import with_dates_stacked

Read = Callable[[ReadOptions, Progress], Reading]
_READING_SHARE = 0.7


class Arrival(Struct, frozen=True):
    project: Project
    looks: Looks | None = None
    analyst: Analyst | None = None  # it already holds the first sweep
    stamp: Stamp | None = None  # of its project file


class Doubt(Struct, frozen=True):
    """A reading that the user should see first, or a failure that another setting may mend."""

    first: Reading | InputError


def read_and_fit(name: str, read: Read, progress: Progress) -> Arrival | Doubt:
    reading = read(AUTOMATIC, portion(progress, 0, _READING_SHARE))
    if reading.needs_preview:
        return Doubt(reading)
    return fitted(name, reading, portion(progress, _READING_SHARE, 1))


def fitted(name: str, reading: Reading, progress: Progress) -> Arrival:
    """A table that no choice of columns could fit is refused, so that the window keeps what it had."""
    from engine.io.read.periods import dated_headings  # it loads polars, which the launch must not wait for

    opened, analyst = opened_table(reading.table, name, reading.record, reading.read_as), Analyst()
    project = with_dates_stacked(opened, dated_headings(reading.table))
    if project is opened:
        project = with_data_sets_apart(opened)
    if project is opened:
        project = designed if (designed := as_designed(opened)) is not opened else as_it_lies(opened)
    try:
        analyst.analyse(Request(project), progress)
    except InputError as error:
        if len(reading.table.columns) <= 2 or reading.table.row_count < 2:
            raise InputError(f"“{name}” cannot be fitted. {error}") from error
    return Arrival(project, None, analyst)


def saved_project(path: Path, progress: Progress) -> Arrival:
    stamp = stamp_of(path)
    return Arrival(*load_project(path, progress), None, stamp)


def kept_project(path: Path, progress: Progress) -> Arrival:
    return Arrival(*recovered_project(path, progress))
