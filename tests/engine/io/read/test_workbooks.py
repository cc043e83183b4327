import datetime
import random
import shutil
import threading
import zipfile
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pytest

from engine.base.problems import InputError
from engine.base.progress import Cancelled
from engine.io.read import limits, workbooks
from engine.io.read.options import ReadOptions
from engine.io.read.outcome import SheetError
from engine.io.read.reading import read_table

# samples/towns.xls holds these rows on its second sheet, written with xlwt.
ROWS = [
    ["day", "size", "town"],
    [datetime.date(2024, 2, 1), 1.234, "Genève"],
    [datetime.date(2024, 3, 1), "n/a", "Ulm"],
    [datetime.date(2024, 4, 1), 1.2e-12, "Ulm"],
]
COLUMNS = {
    "day": ["2024-02-01", "2024-03-01", "2024-04-01"],
    "size": ["1.234", "", "1.2e-12"],
    "town": ["Genève", "Ulm", "Ulm"],
}


def texts(reading):
    return {column.name: [column.text(value) for value in column.values] for column in reading.table.columns}


def xlsx(path, change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in (sheets or {"Blank": [], "Data": ROWS}).items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(sheet)
    book.save(path)
    return path


def ods(path, more=""):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        kind, key = ("float", "value") if isinstance(value, float) else ("date", "date-value")
        return f'<table:table-cell office:value-type="{kind}" office:{key}="{value}"/>'

    # Spreadsheets pad each row and sheet to its full size.
    padding = '<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}{padding}" for row in ROWS)
    rows += f'<table:table-row table:number-rows-repeated="1000000">{padding}{more}'
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Data">'
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


def xls(path):
    return shutil.copyfile(Path(__file__).parent / "samples" / "towns.xls", path)


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_each_format_whatever_its_extension(tmp_path, write):
    reading = read_table(write(tmp_path / "book.csv"))
    assert (texts(reading), reading.sheets, reading.needs_preview) == (COLUMNS, ("Data",), False)


def test_several_sheets_need_a_choice(tmp_path):
    path = xlsx(tmp_path / "b.xlsx", Cover=[["Read me"]], Data=ROWS, Other=[["a", "b"], [1, 2]])
    reading = read_table(path)
    assert (texts(reading), reading.sheets) == (COLUMNS, ("Cover", "Data", "Other"))
    assert [notice.code for notice in reading.notices] == ["several-sheets"]
    chosen = read_table(path, ReadOptions(sheet="Other"))
    assert (texts(chosen), chosen.needs_preview) == ({"a": ["1"], "b": ["2"]}, False)
    with pytest.raises(SheetError, match="no rows") as refusal:
        read_table(path, ReadOptions(sheet="Cover"))
    assert refusal.value.sheets == reading.sheets
    with pytest.raises(InputError, match="Choose one of: “Cover”"):
        read_table(path, ReadOptions(sheet="Absent"))


def test_rows_are_numbered_as_in_the_sheet(tmp_path):
    rows = [[], [None, "Report"], [], *([None, *row] for row in ROWS), [None, "Total", 1.234]]
    reading = read_table(xlsx(tmp_path / "b.xlsx", Data=rows))
    assert (texts(reading), reading.options.header_row) == (COLUMNS, 4)
    assert [notice.message[:13] for notice in reading.notices] == ["Skipped row 2", "Skipped row 8"]


def test_stored_numbers_ignore_the_decimal_mark_of_text_cells(tmp_path):
    rows = [["x", "ok", "at"], [1.234, True, datetime.datetime(2024, 1, 2, 3, 4)], ["2,5", False, None]]
    reading = read_table(xlsx(tmp_path / "b.xlsx", Data=rows))
    assert texts(reading) == {"x": ["1.234", "2.5"], "ok": ["TRUE", "FALSE"], "at": ["2024-01-02T03:04:00", ""]}


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda sheet: sheet.merge_cells("C3:C4"), "merged-cells"),
        (lambda sheet: sheet.cell(3, 2, "=B2*2"), "uncalculated-formulas"),
    ],
)
def test_cells_that_only_look_filled_are_reported(tmp_path, change, code):
    assert [notice.code for notice in read_table(xlsx(tmp_path / "b.xlsx", change)).notices] == [code]


def test_a_far_away_cell_is_refused_but_far_away_formatting_is_not(tmp_path):
    with pytest.raises(InputError, match="row 1,000,000 and column 90"):
        read_table(xlsx(tmp_path / "b.xlsx", lambda sheet: sheet.cell(1_000_000, 90, 1)))
    stray = '<table:table-cell table:number-columns-repeated="89"/>'
    stray += '<table:table-cell office:value-type="float" office:value="1"/>'
    with pytest.raises(InputError, match="row 1,000,005 and column 90"):
        read_table(ods(tmp_path / "b.ods", f"<table:table-row>{stray}</table:table-row>"))
    formatted = xlsx(tmp_path / "c.xlsx", lambda sheet: setattr(sheet.cell(1_000_000, 90), "number_format", "0.0"))
    assert texts(read_table(formatted)) == COLUMNS


def test_empty_and_oversized_workbooks(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="empty"):
        read_table(xlsx(tmp_path / "b.xlsx", Blank=[]))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="Unpacked"):
        read_table(xlsx(tmp_path / "b.xlsx"))


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_damaged_workbooks_are_read_or_refused(tmp_path, write):
    path = write(tmp_path / "book")
    whole, chance, refused = path.read_bytes(), random.Random(0), 0
    for _ in range(40):
        damaged = bytearray(whole[: chance.choice([len(whole), chance.randrange(8, len(whole))])])
        for _ in range(3):
            damaged[chance.randrange(4, len(damaged))] = chance.randrange(256)
        path.write_bytes(damaged)
        try:
            assert read_table(path).table.row_count > 0
        except InputError:
            refused += 1
    assert refused > 5


@pytest.mark.parametrize("start", [b"\0\0\0\0", b"\x81K\x03\x04"])
def test_a_workbook_with_a_damaged_start_is_called_damaged(tmp_path, start):
    path = xlsx(tmp_path / "book.XLSX")
    path.write_bytes(start + path.read_bytes()[4:])
    with pytest.raises(InputError, match="named as a workbook, but it is damaged"):
        read_table(path)


def test_cancelling_does_not_wait_for_a_load(tmp_path, monkeypatch):
    started, released, finished = (threading.Event() for _ in range(3))

    def slow_load(file):
        started.set()
        released.wait(10)
        finished.set()

    def cancel(share):
        if started.is_set():
            raise Cancelled

    monkeypatch.setattr(workbooks, "CalamineWorkbook", SimpleNamespace(from_filelike=slow_load))
    with pytest.raises(Cancelled):
        read_table(xlsx(tmp_path / "book.xlsx"), progress=cancel)
    assert not finished.is_set()
    released.set()


def test_the_record_names_the_users_choices_and_the_notices_do_not(tmp_path):
    path = xlsx(tmp_path / "book.xlsx", Old=ROWS, New=ROWS)
    options = ReadOptions("New", None, ",", 1, "dmy", {"size": "category"}, ("-99",))
    reading = read_table(path, options)
    assert reading.notices == ()
    assert [notice.message for notice in reading.record] == [
        "The table was read with these choices: sheet “New”; decimal comma; header in row 1; dates day first; "
        "“size” as a category; “-99” as missing."
    ]
    assert read_table(xlsx(path), ReadOptions(sheet="Data")).record == ()
