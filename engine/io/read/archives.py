"""Look inside a zipped workbook before it is loaded.

A sheet is loaded as a full rectangle, so one stray cell far from the rest can cost gigabytes.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree import ElementTree

import polars as pl
from msgspec import Struct

from ...base.problems import InputError
from ...base.progress import Progress
from . import limits
from .ranges import column_number

PIECE = 1 << 20
DIMENSION = re.compile(r'<(?:\w+:)?dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,9})"')
CELL_WITH_CONTENT = r'<(?:\w+:)?c [^>]*?r="[A-Z]{1,3}[0-9]{1,9}"(?:[^>]*[^/>])?><[^/]'
VALUE = re.compile(r"<(?:\w+:)?(?:v>[^<]|is>|f[ >])")
UNCALCULATED = re.compile(r'<c r="([A-Z]+[0-9]+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
ODS_TAG = re.compile(r"<table:(table|table-row|table-cell|covered-table-cell)(?=[ />])([^>]*)>")
ODS_REPEAT = re.compile(r'-repeated="([0-9]{1,12})"')


class Archive(Struct, frozen=True):
    """`parts` gives the file that holds each sheet of an xlsx workbook; other formats have none."""

    zipped: zipfile.ZipFile
    parts: dict[str, str]

    @classmethod
    def checked(cls, zipped: zipfile.ZipFile, progress: Progress) -> "Archive":
        if sum(item.file_size for item in zipped.infolist()) > limits.MAX_UNPACKED_BYTES:
            raise InputError(
                f"Unpacked, the workbook is larger than the limit of {limits.MAX_UNPACKED_BYTES / 1024**3:g} GB. "
                "Save the sheet you need as CSV."
            )
        names = set(zipped.namelist())
        archive = cls(
            zipped, _sheet_parts(zipped) if {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= names else {}
        )
        if archive.is_ods:
            archive._check_ods(progress)
        return archive

    @property
    def is_ods(self) -> bool:
        return "content.xml" in self.zipped.namelist()

    def has_cells(self, sheet: str, progress: Progress) -> bool:
        return any(VALUE.search(text) for text in self._texts(self.parts[sheet], progress))

    def uncalculated_cell(self, sheet: str, progress: Progress) -> str | None:
        """A formula near the top that was saved without its result, as programs other than spreadsheets do."""
        found = UNCALCULATED.search(next(self._texts(self.parts[sheet], progress), ""))
        return found[1] if found else None

    def check_extent(self, sheet: str, progress: Progress) -> None:
        rows = columns = 0
        for text in self._texts(self.parts[sheet], progress):
            # The declared extent also counts cells that are only formatted, so it can clear a sheet but not condemn it.
            declared = DIMENSION.search(text, 0, 2000)
            if declared and column_number(declared[1]) * int(declared[2]) <= limits.MAX_SHEET_CELLS:
                return
            tags = pl.Series([text]).str.extract_all(CELL_WITH_CONTENT).explode().drop_nulls()
            if len(tags):
                rows = max(rows, int(tags.str.extract(r'r="[A-Z]+([0-9]+)"').cast(pl.Int64).to_numpy().max()))
                columns = max(columns, *map(column_number, tags.str.extract(r'r="([A-Z]+)').unique()))
                limits.check_sheet(rows, columns)

    def _check_ods(self, progress: Progress) -> None:
        """An ods file abbreviates runs of equal rows and cells, and all its sheets are loaded together."""
        row = column = columns = 0
        for text in self._texts("content.xml", progress):
            for tag, attributes in ODS_TAG.findall(text):
                repeat = ODS_REPEAT.search(attributes)
                count = int(repeat[1]) if repeat else 1
                if tag == "table":
                    row = columns = 0
                elif tag == "table-row":
                    row, column = row + count, 0
                else:
                    column += count
                    if "value-type" in attributes:
                        columns = max(columns, column)
                        limits.check_sheet(row, columns)

    def _texts(self, part: str, progress: Progress) -> Iterator[str]:
        """The part's markup in pieces that end between tags."""
        held = ""
        with self.zipped.open(part) as file:
            while piece := file.read(PIECE):
                progress(0.0)
                text = held + piece.decode("latin-1")
                cut = max(text.rfind("<c "), text.rfind("<table:")) if len(piece) == PIECE else -1
                text, held = (text[:cut], text[cut:]) if cut > 0 else (text, "")
                yield text
        yield held


def _sheet_parts(zipped: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(zipped.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): str(PurePosixPath("/xl", link.get("Target", "")))[1:] for link in links}
    present = set(zipped.namelist())
    return {
        sheet.get("name", ""): targets[link]
        for sheet in ElementTree.fromstring(zipped.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and targets.get(link) in present
    }
