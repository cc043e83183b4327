"""The data tables of a GraphPad Prism file (.pzfx), each as one row for each reading."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import polars as pl

from ...base.problems import Notice
from ...base.progress import Progress
from ...base.wording import counted
from ...data.layouts import DATA_SET
from ...data.table import text_column
from .fields import Field, chosen_table, damage_explained, reading_of, with_sheets
from .formats import FormatError
from .limits import check_shape
from .names import distinct_names
from .options import ReadOptions
from .outcome import Reading

# What follows the mean in a data set that was entered as a summary. Any other has replicates side by side.
SUMMARIES = {
    "SD": ("SD",),
    "SE": ("SEM",),
    "CV": ("%CV",),
    "SDN": ("SD", "N"),
    "SEN": ("SEM", "N"),
    "CVN": ("%CV", "N"),
    "low-high": ("plus error", "minus error"),
    "upper-lower-limits": ("upper limit", "lower limit"),
}


def read_prism(text: str, options: ReadOptions, progress: Progress) -> Reading:
    with damage_explained("Prism"):
        root = ElementTree.fromstring(text.lstrip("\ufeff \n\r"))
    found = [node for node in root if any(map(_text, node.iterfind("{*}YColumn/{*}Subcolumn")))]
    if not found:
        raise FormatError("This Prism file has no table with data. Choose another file.")
    names, _ = distinct_names({at: _title(node) or f"Data {at + 1}" for at, node in enumerate(found)}, True)
    name, notices = chosen_table(names, names[0], options)
    table = found[names.index(name)]
    if excluded := sum(cell.get("Excluded") == "1" for cell in table.iterfind(".//{*}d")):
        message = f"{counted(excluded, 'value')} that you excluded in Prism stayed out. Include any there to use it."
        notices.append(Notice("excluded-values", message))
    by_variables = table.get("ExtTableType") == "MultipleVariables"
    columns = _variables(table) if by_variables else _stacked(table)
    fields = [_field(heading, cells) for heading, cells in columns if any(cells)]
    return with_sheets(reading_of(fields, options, progress, notices), names, name)


def _field(heading: str, cells: list[str]) -> Field:
    """Data sets keep their order, in which the control usually comes first."""
    sets = text_column(heading, cells).relabelled(cells) if heading == DATA_SET and all(cells) else None
    return Field(heading, pl.Series(cells, dtype=pl.String), labelled=sets)


def _variables(table: Element) -> list[tuple[str, list[str]]]:
    sets = table.findall("{*}YColumn")
    columns = [*_shared(table), *((_title(each), cells) for each in sets for cells in _subcolumns(each))]
    rows = max(len(cells) for _, cells in columns)
    check_shape(rows, len(columns))
    return [(name, _at(cells, list(range(rows)))) for name, cells in columns]


def _stacked(table: Element) -> list[tuple[str, list[str]]]:
    """Replicates and data sets go below one another, with a column that names the data set. y comes last."""
    extras, shared = SUMMARIES.get(table.get("YFormat", ""), ()), _shared(table)
    sets = [each for each in table.iterfind("{*}YColumn") if any(map(any, _subcolumns(each)))]
    titles, _ = distinct_names({at: _title(each) or f"Data set {at + 1}" for at, each in enumerate(sets)}, True)
    rows, groups, y, beside = list[int](), list[str](), list[str](), [list[str]() for _ in extras]
    for title, each in zip(titles, sets, strict=True):
        parts = _subcolumns(each)
        for readings in parts[:1] if extras else parts:
            filled = [row for row, cell in enumerate(readings) if cell]
            rows += filled
            groups += [title] * len(filled)
            y += _at(readings, filled)
            for column, cells in zip(beside, [*parts[1:], [], []], strict=False):
                column += _at(cells, filled)
    return [
        *((name, _at(cells, rows)) for name, cells in shared),
        *([(DATA_SET, groups)] if len(sets) > 1 else []),
        *zip(extras, beside, strict=True),
        ((len(sets) == 1 and _title(sets[0])) or "Y", y),
    ]


def _shared(table: Element) -> list[tuple[str, list[str]]]:
    """x, its error and the rows' titles. Beside a count of days or hours, dates are kept in a second column."""
    x, dates = table.find("{*}XColumn"), table.find("{*}XAdvancedColumn")
    name = _title(x) or "X"
    parts = _subcolumns(dates if table.get("XFormat") == "date" and dates is not None else x)
    titles = _subcolumns(table.find("{*}RowTitlesColumn"))
    return [*zip((name, f"{name} error"), parts, strict=False), *zip(["Row"], titles, strict=False)]


def _subcolumns(column: Element | None) -> list[list[str]]:
    parts = [] if column is None else column.findall("{*}Subcolumn")
    return [["" if cell.get("Excluded") == "1" else _text(cell) for cell in part] for part in parts]


def _at(cells: list[str], rows: list[int]) -> list[str]:
    return [cells[row] if row < len(cells) else "" for row in rows]


def _title(node: Element | None) -> str:
    title = None if node is None else node.find("{*}Title")
    return "" if title is None else _text(title)


def _text(node: Element) -> str:
    """Prism writes numbers with the computer's decimal mark, and never groups their digits."""
    text = " ".join("".join(node.itertext()).split())
    return text.replace(",", ".") if re.fullmatch(r"-?[0-9]*,[0-9]+(?:[eE][-+]?[0-9]+)?", text) else text
