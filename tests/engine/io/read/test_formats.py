"""Parquet, JSON, SPSS, Stata and Prism files read as the same table in CSV does. Other formats are refused by name."""

import datetime
import gzip
import io
import json
import os
import pickle
import sqlite3
import zipfile
from contextlib import closing, suppress

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

from engine.analysis.seal.looks import Looks
from engine.base.problems import InputError
from engine.io.read.formats import FormatError
from engine.io.read.later_files import read_to_predict
from engine.io.read.options import ReadOptions
from engine.io.read.reading import read_table, read_text
from engine.io.save.project_file import load_project, save_project
from engine.project.edits import opened_table
from engine.project.opening import with_data_sets_apart
from tests.engine.io.read.test_text_files import codes, texts

CSV = "day,town,dose,y\n2024-03-01,Århus,1.125,7\n2024-03-02,Bath,,-2\n2024-03-05,Bath,0.1,11\n2024-03-09,,2.5,4\n"
FRAME = pl.read_csv(io.StringIO(CSV), try_parse_dates=True)
RECORDS = json.loads(FRAME.write_json())
COLUMNS = {name: [record[name] for record in RECORDS] for name in FRAME.columns}
ROWS = [list(record.values()) for record in RECORDS]
DOCUMENTS = {
    "records": json.dumps(RECORDS, indent=1),
    "lines": FRAME.write_ndjson(),
    "sparse": json.dumps([RECORDS[0], *({k: v for k, v in row.items() if v is not None} for row in RECORDS[1:])]),
    "wrapped": json.dumps({"status": 200, "result": {"count": 4, "items": RECORDS}}),
    "columns": json.dumps(COLUMNS),
    "rows": json.dumps([FRAME.columns, *ROWS]),
    "split": json.dumps({"columns": FRAME.columns, "index": [0, 1, 2, 3], "data": ROWS}),
    "by column": pd.DataFrame(COLUMNS).to_json(),
    "by index": pd.DataFrame(COLUMNS).to_json(orient="index"),
    "copied": f"```json\n// the towns\n{json.dumps(RECORDS)}\n```\n",
    "nan": json.dumps(RECORDS).replace("null", "NaN"),
}
WRITERS = {
    "parquet": lambda path: FRAME.with_columns(pl.col("dose").cast(pl.Float32)).write_parquet(path),
    "sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "zsav": lambda path: pyreadstat.write_sav(FRAME, path, compress=True),
    "dta": lambda path: pyreadstat.write_dta(FRAME, path),
    **{name: lambda path, text=text: path.write_text(text, "utf-8") for name, text in DOCUMENTS.items()},
    "utf-16": lambda path: path.write_text(DOCUMENTS["records"], "utf-16"),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "données [1]"


@pytest.mark.parametrize("form", WRITERS)
def test_it_reads_as_the_csv_does(path, form):
    WRITERS[form](path)
    reading = read_table(path)
    assert texts(reading) == texts(read_text(CSV)) and not reading.notices
    assert [column.kind for column in reading.table.columns] == ["date", "category", "number", "number"]


@pytest.mark.parametrize("form", ["parquet", "sav", "records"])
def test_the_overrides_hold_and_a_later_file_is_predicted(path, form):
    WRITERS[form](path)
    options = ReadOptions(kinds={"y": "category"}, missing_marks=("2.5", "Bath"))
    assert texts(read_table(path, options)) == texts(read_text(CSV, options))
    assert read_table(path, options).table.column("y").kind == "category"
    with pytest.raises(InputError, match="no range"):
        read_table(path, ReadOptions(cell_range="A1:B3"))
    assert read_to_predict(opened_table(read_text(CSV).table, "first.csv"), path).table.row_count == 4


@pytest.mark.parametrize("form", ["parquet", "sav", "dta", "records"])
def test_a_file_that_is_cut_short_is_refused_in_silence(path, form, capfd):
    WRITERS[form](path)
    whole = path.read_bytes()
    for share in (0.8,) if form in ("sav", "dta") else (0.1, 0.5, 0.8):
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(FormatError, match="damaged or cut short"):
            read_table(path)
    assert not capfd.readouterr().err


def test_a_file_that_crashes_its_reader_is_refused(path):
    pyreadstat.write_sav(pl.DataFrame({"x": [1.0, 2.0]}), path, variable_value_labels={"x": {1: "one"}})
    labels_of_variable = b"\4\0\0\0\1\0\0\0"
    path.write_bytes(path.read_bytes().replace(labels_of_variable + b"\1", labels_of_variable + b"\xff", 1))
    with pytest.raises(FormatError, match="SPSS file is damaged"):
        read_table(path)


def test_an_spss_file_past_the_limit_is_refused_as_too_large(path):
    WRITERS["sav"](path)
    whole, row_count_at = path.read_bytes(), 80
    path.write_bytes(whole[:row_count_at] + (10**9).to_bytes(4, "little") + whole[row_count_at + 4 :])
    with pytest.raises(InputError, match="more rows than the limit"):
        read_table(path)


def test_no_damage_to_a_parquet_page_is_printed(path, capfd):
    FRAME.write_parquet(path, compression="uncompressed")
    whole = path.read_bytes()
    for at in range(60, 80):
        path.write_bytes(whole[:at] + b"\xff" + whole[at + 1 :])
        with suppress(FormatError):
            read_table(path)
    os.write(2, b"still heard")
    assert capfd.readouterr().err == "still heard"


def test_parquet_types_become_numbers_dates_and_categories(path):
    moment = datetime.datetime(2024, 6, 1, 12, 30)
    pl.DataFrame(
        {
            "__index_level_0__": [5, 9],
            "at": pl.Series([moment, None]).dt.replace_time_zone("Europe/Paris"),
            "took": [datetime.timedelta(minutes=90), None],
            "clock": [datetime.time(6, 15), None],
            "ok": [True, False],
            "price": pl.Series(["1.25", "-3"]).cast(pl.Decimal(8, 2)),
            "size": pl.Series(["S", "L"], dtype=pl.Categorical),
            "where": [{"x": 1.5, "y": float("inf")}, {"x": 2.0, "y": 3.0}],
            "tags": [["a"], []],
        }
    ).write_parquet(path)
    reading = read_table(path)
    assert texts(reading) == {
        "at": ["2024-06-01T10:30:00", ""],
        "took": ["1.5", ""],
        "clock": ["6.25", ""],
        "ok": ["TRUE", "FALSE"],
        "price": ["1.25", "-3"],
        "size": ["S", "L"],
        "where.x": ["1.5", "2"],
        "where.y": ["", "3"],
    }
    assert codes(reading) == ["nested-columns", "time-zones", "infinite-cells"]


def test_the_tables_of_a_json_file_are_its_sheets():
    people = [{"age": 30 + n, "home": {"town": "Bath"}, "paid": n > 0} for n in range(3)]
    text = json.dumps({"pages": [{"n": 1}, {"n": 2}], "people": people})
    reading = read_text(text)
    assert texts(reading) == {"age": ["30", "31", "32"], "home.town": ["Bath"] * 3, "paid": ["FALSE", "TRUE", "TRUE"]}
    assert reading.sheets == ("pages", "people") and codes(reading) == ["several-sheets"]
    assert texts(read_text(text, ReadOptions(sheet="pages"))) == {"n": ["1", "2"]}
    with pytest.raises(InputError, match="no list of records"):
        read_text('{"name": "settings", "size": 3}')


SURVEY = pl.DataFrame(
    {"sex": [2, 1, 2, 1, None, 2], "mood": [1, 4, 7, 2, 5, 8], "q7": [6.5, 8, 7, 30, 5, 9]}, strict=False
)
LABELS = {"sex": {1: "woman", 2: "man", 3: "other"}, "mood": {1: "low", 7: "high", 8: "Don't know"}}


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_labels_name_levels_and_describe_columns(path, write):
    write(SURVEY, path, column_labels={"q7": "How long did you sleep?"}, variable_value_labels=LABELS)
    reading = read_table(path)
    assert texts(reading)["sex"] == ["man", "woman", "man", "woman", "", "man"]
    assert reading.table.column("sex").levels == ("woman", "man")
    assert texts(reading)["mood"] == ["1", "4", "7", "2", "5", ""] and codes(reading) == ["missing-code"]
    as_coded = read_table(path, ReadOptions(kinds={"sex": "number"}, keep_codes=True))
    assert texts(as_coded)["sex"][:2] == ["2", "1"] and texts(as_coded)["mood"][-1] == "8"
    save_project(saved := path.with_suffix(".foldlab"), opened_table(reading.table, "survey"), Looks())
    assert load_project(saved)[0].table.column("q7").described == "q7 (How long did you sleep?)"


def test_what_spss_declares_missing_is_missing(path):
    pyreadstat.write_sav(SURVEY, path, missing_ranges={"q7": [30]})
    assert texts(read_table(path))["q7"] == ["6.5", "8", "7", "", "5", "9"]


def prism(*tables, space=""):
    start = f'<?xml version="1.0" encoding="UTF-8"?><GraphPadPrismFile {space} PrismXMLVersion="5.00">'
    return f"{start}{''.join(tables)}</GraphPadPrismFile>"


def table(title, attributes, *columns):
    return f"<Table {attributes}><Title>{title}</Title>{''.join(columns)}</Table>"


def column(tag, title, *parts):
    cells = (
        "".join(f'<d Excluded="1">{c[1:]}</d>' if c[:1] == "!" else f"<d>{c}</d>" for c in p.split(";")) for p in parts
    )
    inside = "".join(f"<Subcolumn>{part}</Subcolumn>" for part in cells)
    return f"<{tag}><Title><TextAlign>{title}</TextAlign></Title>{inside}</{tag}>"


DOSES = table(
    "Doses",
    'TableType="XY" XFormat="numbers" YFormat="replicates"',
    column("XColumn", "Dose", "0,125;1,250"),
    column("YColumn", "Control", "5;6", ";6,5"),
    column("YColumn", "Drug", "!99;9", "8"),
)


@pytest.mark.parametrize("space", ["", 'xmlns="http://graphpad.com/prism/Prism.htm"'])
def test_prism_replicates_and_data_sets_are_stacked(space):
    reading = read_text(prism(DOSES, space=space))
    assert texts(reading) == {
        "Dose": ["0.125", "1.25", "1.25", "1.25", "0.125"],
        "Data set": ["Control"] * 3 + ["Drug"] * 2,
        "Y": ["5", "6", "6.5", "9", "8"],
    }
    assert codes(reading) == ["excluded-values"]


def test_prism_columns_are_compared_with_the_first():
    groups = (column("YColumn", title, "1;2;4") for title in ("WT", "Het", "KO"))
    found = read_text(prism(table("Mice", 'TableType="OneWay"', *groups))).table
    assert found.column("Data set").levels == ("WT", "Het", "KO")
    assert with_data_sets_apart(opened_table(found, "mice")).effect == "Data set"


@pytest.mark.parametrize(
    ("attributes", "columns", "expected"),
    [
        (
            'XFormat="date" YFormat="SDN"',
            [
                column("XColumn", "Day", "0;24"),
                column("XAdvancedColumn", "", "13-Jul-2013;6-Aug-2013"),
                column("YColumn", "Mass", "10;12", "0.5;0.7", "3"),
            ],
            {"Day": ["2013-07-13", "2013-08-06"], "SD": ["0.5", "0.7"], "N": ["3", ""], "Mass": ["10", "12"]},
        ),
        (
            'TableType="OneWay" XFormat="none"',
            [column("YColumn", "Sham", "1;2"), column("YColumn", "", ""), column("YColumn", "Cut", "3")],
            {"Data set": ["Sham", "Sham", "Cut"], "Y": ["1", "2", "3"]},
        ),
        (
            'ExtTableType="MultipleVariables"',
            [column("YColumn", "age", "30;41"), column("YColumn", "sex", "f")],
            {"age": ["30", "41"], "sex": ["f", ""]},
        ),
    ],
)
def test_each_prism_table_is_a_sheet(attributes, columns, expected):
    text = prism(table("Empty", ""), DOSES, table("Other", attributes, *columns))
    assert read_text(text).sheets == ("Doses", "Other")
    assert texts(read_text(text, ReadOptions(sheet="Other"))) == expected


def zipped(name):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(name, CSV)
    return content.getvalue()


def database():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table t (x)")
        return connection.serialize()


def array():
    np.save(content := io.BytesIO(), np.eye(2))
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "called"),
    [
        ("t.csv.gz", gzip.compress(CSV.encode()), "gzip"),
        ("t.rds", gzip.compress(b"X\n\0\0\0\3"), "R data"),
        ("t.zip", zipped("t.csv"), "zip archive"),
        ("t.docx", zipped("word/document.xml"), "Word"),
        ("t.prism", zipped("document.json"), r"Prism project.*\.pzfx"),
        ("t.db", database(), "SQLite"),
        ("t", FRAME.write_ipc(None).getvalue(), "Arrow"),
        ("t", array(), "NumPy"),
        ("t", pickle.dumps(RECORDS), "pickle"),
        ("t.sas7bdat", b"\0" * 90, "SAS"),
        ("t.txt", b"<Document>\n<Cells>\n1.5\n2.5\n</Cells>\n</Document>\n", "XML"),
        ("t.txt", '<run id="1"><x>1</x></run>'.encode("utf-16"), "XML"),
        ("t.xls", b"<html>\n<table><tr><td>1</td></tr></table></html>", "HTML"),
        ("t.arff", b"% cars\n@relation cars\n@data\n1,2\n", "ARFF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_any_other_format_is_refused_by_its_name(tmp_path, name, content, called):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(FormatError, match=called):
        read_table(path)


@pytest.mark.parametrize(
    "header",
    ["<DATE>,<CLOSE>", "<DATE>\t<CLOSE>", "<b>x</b>,y", "<img src=x>,y", "[mm],[s]", "{a},{b}", "PAR1,PAR2", "TDSm,y"],
)
def test_a_header_that_starts_like_another_format_is_text(tmp_path, header):
    (path := tmp_path / "t.mat").write_text(header + ("\n1,2\n" if "," in header else "\n1\t2\n"))
    assert len(read_table(path).table.columns) == 2
