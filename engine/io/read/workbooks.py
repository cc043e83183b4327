"""Sheets of xlsx, xls and ods workbooks as grids of text."""

import datetime
import io
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl
from msgspec import Struct
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ...base.problems import InputError, Notice
from ...base.progress import Cancelled, Progress
from ...base.wording import listed
from .archives import Archive
from .grid import Block, Grid, visible
from .limits import check_sheet
from .wording import SHOWN, quoted, row_list

T = TypeVar("T")
BLOCK_CELLS = 20_000
POLL_SECONDS = 0.05
# One thread, so that abandoned loads cannot pile up in memory.
_LOADER = ThreadPoolExecutor(1, thread_name_prefix="workbook")


class Workbook(Struct, frozen=True):
    """`sheets` are those that hold anything, with the hidden ones last."""

    book: CalamineWorkbook
    archive: Archive | None
    sheets: tuple[str, ...]

    @property
    def records_merges(self) -> bool:
        """calamine does not give an ods file's merged cells."""
        return not (self.archive and self.archive.is_ods)

    def read(self, name: str | None, progress: Progress) -> tuple[str, Grid, list[Notice]]:
        """The sheet's name, cells and warnings. With no name, the first sheet that is more than a cover note."""
        if not self.sheets:
            raise InputError("The workbook is empty. Choose a file that holds rows of data.")
        names = listed([quoted(sheet) for sheet in self.sheets], 2 * SHOWN)
        if name is not None and name not in self.sheets:
            raise InputError(f"The sheet {quoted(name)} is empty or does not exist. Choose one of: {names}.")
        loaded = (self._loaded(sheet, progress) for sheet in (self.sheets if name is None else [name]))
        first = next(loaded)
        sheet = next((sheet for sheet in chain([first], loaded) if min(sheet.height, sheet.width) > 1), first)
        notices = list(self._doubts(sheet, progress))
        if name is None and len(self.sheets) > 1:
            message = f"The workbook has the sheets {names}; {quoted(sheet.name)} was read. Choose another if need be."
            notices.insert(0, Notice("several-sheets", message))
        return sheet.name, Grid.of(_blocks(sheet, progress), sheet.start[1] if sheet.start else 0), notices

    def _loaded(self, name: str, progress: Progress) -> CalamineSheet:
        with _damage_explained():
            if self.archive and name in self.archive.parts:
                self.archive.check_extent(name, progress)
            sheet = _awaited(
                partial(self.book.get_sheet_by_name, name, load_merged_cells=self.records_merges), progress
            )
        check_sheet(sheet.end[0] + 1 if sheet.end else 0, sheet.width)
        return sheet

    def _doubts(self, sheet: CalamineSheet, progress: Progress) -> Iterator[Notice]:
        ranges = sheet.merged_cell_ranges if self.records_merges else []
        if merged := sorted({top + 1 for (top, _), (bottom, _) in ranges if bottom > top}):
            message = (
                f"Cells are merged downwards from {row_list(merged)}. Only the top row gets the value, and the others "
                "are missing. To keep it in all, unmerge the cells and fill them."
            )
            yield Notice("merged-cells", message)
        zipped = self.archive and sheet.name in self.archive.parts
        if self.archive and zipped and (cell := self.archive.uncalculated_cell(sheet.name, progress)):
            message = (
                f"Formulas such as the one in cell {cell} were saved without their results, so they are missing. "
                "Open the workbook in a spreadsheet program and save it again."
            )
            yield Notice("uncalculated-formulas", message)


@contextmanager
def opened(path: Path, progress: Progress) -> Iterator[Workbook]:
    with ExitStack() as stack:
        content = path.read_bytes()
        with _damage_explained():
            if content.startswith(b"\xd0\xcf") and "EncryptedPackage".encode("utf-16-le") in content:
                raise PasswordError
            is_zipped = content.startswith(b"PK")
            archive = Archive.checked(stack.enter_context(zipfile.ZipFile(path)), progress) if is_zipped else None
            # Given a path, calamine would trust the file's extension.
            book = _awaited(partial(CalamineWorkbook.from_filelike, io.BytesIO(content)), progress)
            entries = sorted(book.sheets_metadata, key=lambda entry: entry.visible != SheetVisibleEnum.Visible)
            sheets = tuple(
                name
                for name in (entry.name for entry in entries if entry.typ == SheetTypeEnum.WorkSheet)
                if _has_cells(book, archive, name, progress)
            )
        yield Workbook(book, archive, sheets)


def _has_cells(book: CalamineWorkbook, archive: Archive | None, name: str, progress: Progress) -> bool:
    if archive and name in archive.parts:
        return archive.has_cells(name, progress)
    return _awaited(partial(book.get_sheet_by_name, name, load_merged_cells=False), progress).start is not None


def _awaited(load: Callable[[], T], progress: Progress) -> T:
    """calamine cannot be interrupted, so it loads on another thread, and a cancelled read leaves it to finish."""
    loading = _LOADER.submit(load)
    try:
        while not wait([loading], POLL_SECONDS).done:
            progress(0.0)
        return loading.result()
    finally:
        loading.cancel()


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except (InputError, Cancelled, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError as error:
        raise InputError("The workbook is protected by a password. Save a copy without one.") from error
    except BaseException as error:  # a panic in calamine is not an Exception
        raise InputError(
            f"The file is not a workbook, or it is damaged ({quoted(str(error), 80)}). Save it again as xlsx or CSV; "
            "if it is a zip archive, unpack it first."
        ) from error


def _blocks(sheet: CalamineSheet, progress: Progress) -> Iterator[Block]:
    """Rows count from the top of the sheet, and columns from the first one in use."""
    if sheet.end is None:
        return
    rows, done = sheet.iter_rows(), 0
    while True:
        progress(done / (sheet.end[0] + 1))
        with _damage_explained():
            batch = list(islice(rows, max(1, BLOCK_CELLS // sheet.width)))
        if not batch:
            return
        done += len(batch)
        # Blank rows shrink to one cell, so that a sheet with a far-away cell stays cheap.
        batch = [row if row.count("") < len(row) else [""] for row in batch]
        cells = list(chain.from_iterable(batch))
        yield Block(
            pl.Series([_text(cell) for cell in cells]),
            np.array([len(row) for row in batch]),
            np.array([type(cell) is float for cell in cells]),
        )


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)
        sign = "-" if cell.total_seconds() < 0 else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return visible(str(cell)).strip()
