"""A project repeated on each table in a folder, with the results as one table."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.analyst import analyse
from ..analysis.inference.summary import summary_of
from ..analysis.measure.unknowns import measured, unknowns_of
from ..base.problems import InputError
from ..base.progress import Progress, portion, unreported
from ..base.settings import changed
from ..base.wording import quoted
from ..project.arrivals import with_replaced
from ..project.defaults.settling import settled
from ..project.project import Project
from ..sections.parts import Field, Grid, filled, numbers, texts
from ..sections.terms import STANDINGS
from .read.formats import SUFFIXES
from .read.later_files import arrival_of, read_for_project

MOST_FILES = 5_000
_MOST_TERMS = 60  # of a sum of terms; more are no result that anyone would compare
_TELLING = ("unfitted-groups", "error-bars-too-small", "cannot-fit", "not-derived")


class Value(Struct, frozen=True):
    """A parameter, or the x of an unknown."""

    owner: str  # a group or a sample
    name: str
    value: float
    low: float
    high: float
    cv: float = math.nan
    remark: str = ""
    is_unknown: bool = False

    @property
    def title(self) -> str:
        if self.is_unknown:
            return self.owner
        return f"{self.owner}: {self.name}" if self.owner else self.name


class FileResult(Struct, frozen=True):
    file: str
    problem: str = ""  # why it has no results
    model: str = ""
    measures: dict[str, float] = {}
    values: Sequence[Value] = ()
    remarks: Sequence[str] = ()

    @property
    def said(self) -> str:
        own = (f"{value.title}: {value.remark}." for value in self.values if value.remark not in ("", "fixed"))
        return " ".join([*self.remarks, *own])


def tables_in(folder: Path) -> list[Path]:
    """In the order of their names, with plate 2 before plate 10. A spreadsheet's lock files are passed over."""
    try:
        paths = [path for path in folder.iterdir() if path.suffix[1:].lower() in SUFFIXES and path.is_file()]
    except OSError as error:
        raise InputError(
            f"{quoted(str(folder))} cannot be read as a folder: {error.strerror}. Check its name."
        ) from None
    paths = [path for path in paths if not path.name.startswith((".", "~$"))]
    if not paths:
        raise InputError(f"{quoted(folder.name)} holds no table. Choose the folder that has the files themselves.")
    if len(paths) > MOST_FILES:
        raise InputError(
            f"{quoted(folder.name)} holds {len(paths):,} tables, and the limit is {MOST_FILES:,}. Split it."
        )
    return sorted(paths, key=lambda path: re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.name.casefold()))


def run_batch(project: Project, paths: Sequence[Path], progress: Progress = unreported) -> Iterator[FileResult]:
    """Readings that were typed belong to the project's own table, so they are not carried to the others."""
    project = replace(project, readings=(), unknowns=(), pins=(), board=None, other_tabs=(), tab=0)
    with suppress(InputError):  # a shape that was chosen for the user is that of every file
        own = settled(project).project
        if own.decided and "shape" in own.decided.codes:
            project = replace(project, recipe=changed(project.recipe, family=own.recipe.family))
    for at, path in enumerate(paths):
        report = portion(progress, at / len(paths), (at + 1) / len(paths))
        try:
            yield _result(project, path, report)
        except InputError as error:
            yield FileResult(path.name, str(error))


def _result(project: Project, path: Path, progress: Progress) -> FileResult:
    reading = read_for_project(project, path, progress=portion(progress, 0, 0.2))
    own, said = with_replaced(project, arrival := arrival_of(project, reading, path.name))
    roles = [(each.inputs, each.weights, each.y_error, each.x_error, each.filter) for each in (project, own)]
    if roles[0] != roles[1]:  # its numbers would be those of another model
        raise InputError(" ".join(sentence for sentence in said if "stands in" not in sentence))
    analysis = analyse(own, portion(progress, 0.2, 1))
    model = analysis.model
    measures = {
        "rows": model.rows,
        f"validation {model.loss.error_name}": float(model.loss.size(model.cv_mse)),
        "R²": summary_of(model).r_squared,
    }
    if chi_squared := model.chi_squared:
        measures["χ²"] = chi_squared.value
    remarks = [*arrival.mismatches, *(notice.message for notice in analysis.notices if notice.code in _TELLING)]
    return FileResult(path.name, "", model.name.removeprefix("the "), measures, list(_values(analysis)), remarks)


def _values(analysis: Analysis) -> Iterator[Value]:
    x = analysis.project.table.column(analysis.project.ungrouped_inputs[0]).title
    for each in measured(analysis, unknowns_of(analysis)):
        name = each.name if each.dilution == 1 else f"{each.name} (1:{each.dilution:g})"
        name = f"{each.group}: {name}" if each.group else name
        yield Value(name, x, each.value, each.low, each.high, each.cv, each.remark, True)
    for row in analysis.model.terms if analysis.model.term_count <= _MOST_TERMS else ():
        name = "intercept" if row.term == () else row.name
        yield Value(row.level, name, row.value, row.low, row.high, remark=STANDINGS.get(row.standing, ""))


def by_file(results: Sequence[FileResult]) -> Grid:
    """A row for each file, and columns for everything that any of them gave."""
    fields = [texts(name, [getattr(each, name) for each in results]) for name in ("file", "problem", "model")]
    for name in dict.fromkeys(name for each in results for name in each.measures):
        figures = [each.measures.get(name, math.nan) for each in results]
        fields.append(numbers(name, figures, digits=None if name == "rows" else 4))
    tables = [{value.title: value for value in reversed(each.values)} for each in results]
    for title in dict.fromkeys(value.title for each in results for value in each.values):
        value, *rest = _figures([table.get(title) for table in tables], title, f"{title} ")
        fields += [value, *filled(rest)]  # a sample that is out of range in every file still has its column
    return Grid("Files", [*fields, texts("remarks", [each.said for each in results])])


def by_result(results: Sequence[FileResult]) -> Grid:
    """A row for each parameter and each unknown of each file."""
    pairs = [(each, value) for each in results for value in list[Value | None](each.values) or [None]]
    files, values = [each for each, _ in pairs], [value for _, value in pairs]
    fields = [
        texts("file", [each.file for each in files]),
        texts("of", [value.owner if value else "" for value in values]),
        texts("quantity", [value.name if value else "" for value in values]),
        *_figures(values, "value", ""),
        texts("remarks", [value.remark if value else "" for value in values]),
    ]
    return Grid("Results", [*filled(fields), texts("problem", [each.problem for each in files])])


def _figures(values: Sequence[Value | None], title: str, prefix: str) -> list[Field]:
    titles = {"value": title, "cv": f"{prefix}CV %", "low": f"{prefix}95% from", "high": f"{prefix}95% to"}
    return [
        numbers(name, [getattr(value, key) if value else math.nan for value in values], digits=4)
        for key, name in titles.items()
    ]
