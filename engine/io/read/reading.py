"""Read a table from a file or from pasted text. polars and calamine load only when a read starts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ...base.problems import InputError, Notice
from ...base.progress import Progress, portion, unreported
from ...data.table import Column
from .limits import check_bytes
from .options import AUTOMATIC, ReadOptions
from .outcome import Reading
from .wording import quoted

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
SPLITTING_SHARE = 0.5


class SheetError(InputError):
    """A sheet cannot be read. It lists the workbook's sheets, so that the user can be offered another."""

    def __init__(self, message: str, sheets: tuple[str, ...]) -> None:
        super().__init__(message)
        self.sheets = sheets


def read_table(path: Path, options: ReadOptions = AUTOMATIC, progress: Progress = unreported) -> Reading:
    """Read a text file or a workbook, whichever its content shows it to be."""
    return _as_chosen(read_file(path, options, progress), options)


def read_text(text: str, options: ReadOptions = AUTOMATIC, progress: Progress = unreported) -> Reading:
    """Read cells pasted from a spreadsheet, or any other table in text."""
    from .text_source import pieces_of

    pieces = pieces_of(text, portion(progress, 0, SPLITTING_SHARE))
    return _as_chosen(_read_pieces(pieces, options, progress), options)


def read_like(
    path: Path, columns: Sequence[Column], options: ReadOptions = AUTOMATIC, progress: Progress = unreported
) -> Reading:
    """Read a table of rows to predict. It must have these columns, in any letter case; they get the same kinds."""
    kinds = {column.name: column.kind for column in columns}
    reading = read_file(path, replace(options, kinds={**options.kinds, **kinds}), progress)
    present = reading.table.by_name
    folded = {name.casefold(): name for name in present}
    spelled = {name if name in present else folded.get(name.casefold(), name): kind for name, kind in kinds.items()}
    for name in spelled:
        try:
            reading.table.column(name)
        except InputError as error:
            message = f"{quoted(path.name)} lacks a column that the model needs. {error}"
            raise SheetError(message, reading.sheets) from error
    if any(present[name].kind != kind for name, kind in spelled.items()):
        return read_file(path, replace(options, kinds={**options.kinds, **spelled}), progress)
    return reading


def read_file(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{quoted(path.name)} is not a file. Choose a CSV file or a workbook.")
        check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            is_workbook = file.read(4) in WORKBOOK_SIGNATURES
        if is_workbook:
            return _read_workbook(path, options, progress)
        return _read_text_file(path, options, progress)
    except OSError as error:
        raise InputError(
            f"Cannot open {quoted(path.name)}: {error.strerror or error}. Check its name, and that you may read it."
        ) from error


def _read_text_file(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    from .bulk import read_clean
    from .text_source import NotTextError, check_cell_count, decoded

    check_cell_count(path, progress)
    reached = 0.0

    def tracked(share: float) -> None:
        nonlocal reached
        reached = share
        progress(share)

    if clean := read_clean(path, lambda ends: _read_pieces([ends], options, unreported), tracked):
        return clean
    rest = portion(progress, reached, 1)
    try:
        return _read_pieces(decoded(path, portion(rest, 0, SPLITTING_SHARE)), options, rest)
    except NotTextError as error:
        if path.suffix.lower() not in WORKBOOK_SUFFIXES:
            raise
        raise InputError(
            f"{quoted(path.name)} is named as a workbook, but it is damaged or is another kind of file. "
            "Get a new copy of it, or repair it in a spreadsheet program."
        ) from error


def _read_pieces(pieces: Iterable[str], options: ReadOptions, progress: Progress) -> Reading:
    from .assembly import assemble
    from .delimited import split_again, split_text

    grid, separator = split_text(pieces, options.separator)
    wrapped = []
    if options.separator is None and (again := split_again(grid)):
        grid, separator = again
        wrapped = [
            Notice("rows-in-one-cell", "Each row was one cell, so it was split. Set the separator if that is wrong.")
        ]
    options = replace(options, sheet=None, separator=separator)
    table, notices, detected = assemble(grid, options, portion(progress, SPLITTING_SHARE, 1))
    return Reading(table, (*wrapped, *notices), (), detected)


def _read_workbook(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    from .assembly import assemble
    from .workbooks import opened

    with opened(path, portion(progress, 0, 0.1)) as book:
        try:
            sheet, grid, about_sheet = book.read(options.sheet, portion(progress, 0.1, 0.8))
            options = replace(options, sheet=sheet, separator=None)
            table, notices, detected = assemble(grid, options, portion(progress, 0.8, 1))
        except InputError as error:
            raise SheetError(str(error), book.sheets) from error
    return Reading(table, (*about_sheet, *notices), book.sheets, detected)


def _as_chosen(reading: Reading, options: ReadOptions) -> Reading:
    for name in options.kinds:  # a kind for a column that does not exist is refused
        reading.table.column(name)
    return replace(reading, chosen=options)
