"""Read a table from a file or from pasted text. polars and calamine load only when a read starts."""

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from ...base.problems import InputError, Notice
from ...base.progress import Progress, portion, unreported
from ...data.table import Column
from .formats import Format, FormatError, format_of, text_format
from .limits import check_bytes, check_document_size, check_untidy_bytes
from .missing_codes import without_missing_codes
from .options import AUTOMATIC, ReadOptions
from .outcome import Reading, SheetError, abridged
from .wording import quoted

NAMED_AS = dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "a workbook")
NAMED_AS |= {".parquet": "a Parquet file", ".sav": "an SPSS file", ".dta": "a Stata file"}
SPLITTING_SHARE = 0.5


def read_table(path: Path, options: ReadOptions = AUTOMATIC, progress: Progress = unreported) -> Reading:
    """Read a file in whichever format its content shows it to be."""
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
        match format_of(path):
            case "workbook":
                return _read_workbook(path, options, progress)
            case "parquet":
                from .parquet import read_parquet

                return read_parquet(path, options, progress)
            case "spss" | "stata" as found:
                from .labelled import read_labelled

                return read_labelled(path, found == "stata", options, progress)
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
        if path.suffix.lower() not in NAMED_AS:
            raise
        raise FormatError(
            f"{quoted(path.name)} is named as {NAMED_AS[path.suffix.lower()]}, but it is damaged or is another kind "
            "of file. Get a new copy of it, or repair it in the program that made it."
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

    pieces = iter(pieces)
    first = next(pieces, "")
    if (found := text_format(first)) != "text":
        return _read_document(found, chain([first], pieces), options, portion(progress, SPLITTING_SHARE, 1))
    notices: list[Notice] = []
    grid, separator = split_text(chain([first], pieces), options.separator, notices)
    if options.separator is None and (again := split_again(grid, notices)):
        grid, separator = again
        message = "Each row was one cell, so it was split. Set the separator if that is wrong."
        notices.append(Notice("rows-in-one-cell", message))
    options = replace(options, sheet=None, separator=separator)
    reading = assemble(grid, options, portion(progress, SPLITTING_SHARE, 1))
    return replace(reading, notices=(*notices, *reading.notices))


def _read_document(found: Format, pieces: Iterable[str], options: ReadOptions, progress: Progress) -> Reading:
    from .json_tables import read_json
    from .prism import read_prism

    whole, size = [], 0
    for piece in pieces:
        whole.append(piece)
        check_document_size(size := size + len(piece))
    return (read_json if found == "json" else read_prism)("".join(whole), options, progress)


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
