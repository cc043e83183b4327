"""Read a table from a file or from pasted text. polars and calamine load only when a read starts."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from ...base.problems import InputError, Notice
from ...base.progress import Progress, portion, unreported
from ...data.table import Column
from .limits import check_bytes, check_untidy_bytes
from .missing_codes import without_missing_codes
from .options import AUTOMATIC, ReadOptions
from .outcome import Reading, abridged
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
    from .text_source import EncodingError, NotTextError, check_cell_count, decoded, encoding_of

    check_cell_count(path, progress)
    reached = 0.0

    def tracked(share: float) -> None:
        nonlocal reached
        reached = share
        progress(share)

    whole = not (options.cell_range or options.encoding)
    if whole and (clean := read_clean(path, lambda ends: _read_pieces([ends], options, unreported), tracked)):
        return replace(clean, options=replace(clean.options, encoding="utf_8"))
    check_untidy_bytes(path.stat().st_size)
    rest = portion(progress, reached, 1)
    try:
        encoding = options.encoding or encoding_of(path.read_bytes())
        pieces = decoded(path, encoding, portion(rest, 0, SPLITTING_SHARE))
        reading = _read_pieces(pieces, replace(options, encoding=encoding), rest)
    except (NotTextError, EncodingError) as error:
        if path.suffix.lower() not in WORKBOOK_SUFFIXES:
            raise
        raise InputError(
            f"{quoted(path.name)} is named as a workbook, but it is damaged or is another kind of file. "
            "Get a new copy of it, or repair it in a spreadsheet program."
        ) from error
    if options.encoding or encoding.startswith("utf"):
        return reading
    message = (
        "The file does not state its encoding, so Western European (cp1252) is a guess. If letters look wrong, set it."
    )
    return replace(reading, notices=(Notice("guessed-encoding", message), *reading.notices))


def _read_pieces(pieces: Iterable[str], options: ReadOptions, progress: Progress) -> Reading:
    from .assembly import assemble
    from .delimited import split_again, split_text

    notices: list[Notice] = []
    grid, separator = split_text(pieces, options.separator, notices)
    if options.separator is None and (again := split_again(grid, notices)):
        grid, separator = again
        message = "Each row was one cell, so it was split. Set the separator if that is wrong."
        notices.append(Notice("rows-in-one-cell", message))
    options = replace(options, sheet=None, separator=separator)
    reading = assemble(grid, options, portion(progress, SPLITTING_SHARE, 1))
    return replace(reading, notices=(*notices, *reading.notices))


def _read_workbook(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    from .assembly import assemble
    from .workbooks import opened

    with opened(path, portion(progress, 0, 0.1)) as book:
        try:
            sheet, grid, about_sheet = book.read(options.sheet, portion(progress, 0.1, 0.8))
            options = replace(options, sheet=sheet, separator=None, encoding=None)
            reading = assemble(grid, options, portion(progress, 0.8, 1))
        except InputError as error:
            raise SheetError(str(error), book.sheets) from error
    return replace(reading, notices=(*about_sheet, *reading.notices), sheets=book.sheets)


def _as_chosen(reading: Reading, options: ReadOptions) -> Reading:
    for name in options.kinds:  # a kind for a column that does not exist is refused
        reading.table.column(name)
    return replace(with_codes_read(reading, options, {}), chosen=options)


def with_codes_read(reading: Reading, options: ReadOptions, earlier: Mapping[str, Column]) -> Reading:
    """With values such as -999 missing, unless the user keeps them."""
    if options.keep_codes:
        return reading
    table, notices = without_missing_codes(reading.table, earlier)
    return replace(reading, table=table, notices=(*reading.notices, *abridged(notices)))
