"""The largest tables that are read. Anything larger is refused before it can fill the memory."""

from ...base.problems import InputError

MAX_BYTES = 2 * 1024**3
MAX_UNTIDY_BYTES = 600 * 1024**2  # such a file is held as text, in about ten times its size
MAX_DOCUMENT_CHARACTERS = 200 * 1024**2  # JSON and XML are held whole, as objects
MAX_ROWS = 20_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 250_000_000
MAX_UNPACKED_BYTES = 1024**3
MAX_SHEET_CELLS = 30_000_000
# Titles, the header and footers do not count against MAX_ROWS.
SPARE_ROWS = 1_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is larger than the limit of {MAX_BYTES / 1024**3:g} GB. "
            "Save a sample of its rows, or only the columns you need."
        )


def check_untidy_bytes(size: int) -> None:
    if size > MAX_UNTIDY_BYTES:
        raise InputError(
            f"A file over {MAX_UNTIDY_BYTES // 1024**2} MB must be plain UTF-8 rows under a header, with no notes, "
            "totals or unusual cells, and is read with no range. Save it so, or save a sample of its rows."
        )


def check_document_size(characters: int) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"The limit for JSON and Prism files is {MAX_DOCUMENT_CHARACTERS // 1024**2} MB. "
            "Save the table as Parquet or CSV."
        )


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS + SPARE_ROWS:
        raise InputError(f"The table has more rows than the limit of {MAX_ROWS:,}. Save a sample of its rows.")
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has more columns than the limit of {MAX_COLUMNS:,}. Save only the columns you need."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has more cells than the limit of {MAX_CELLS:,}. "
            "Save a sample of its rows, or only the columns you need."
        )


def check_sheet(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"The sheet's cells reach row {rows:,} and column {columns:,}, which spans more than the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete any stray cell far from the table, or save the sheet as CSV."
        )
