"""Text files as people save them give the clean file's table, and say what was guessed."""

import numpy as np
import polars as pl
import pytest

from engine.base.problems import InputError
from engine.io.read import bulk, text_source
from engine.io.read.later_files import read_to_predict
from engine.io.read.options import ALIGNED, NO_HEADER, ReadOptions
from engine.io.read.reading import read_table, read_text
from engine.project.project import new_project

CLEAN = "town,size,price\nGenève,1.5,1200.5\nBad Ems,2.25,2400\nUlm,4,-3600.75\nGenève,8.5,17\n"
BODY = CLEAN.partition("\n")[2]
COLUMNS = {
    "town": ["Genève", "Bad Ems", "Ulm", "Genève"],
    "size": ["1.5", "2.25", "4", "8.5"],
    "price": ["1200.5", "2400", "-3600.75", "17"],
}


def texts(reading):
    return {column.name: [column.text(value) for value in column.values] for column in reading.table.columns}


def codes(reading):
    return [notice.code for notice in reading.notices]


SILENT = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "double-spaced": CLEAN.replace("\n", "\r\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "padded": CLEAN.replace(",", " ,  "),
    "european": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "currency": CLEAN.replace("1200.5", '"$1,200.50"').replace("-3600.75", '"($3,600.75)"'),
    "blank rows": "\n\n" + CLEAN.replace("Ulm", "\n,,\nUlm") + ",,\n\n",
    "blank columns": "".join("," + line.replace(",", ",,", 1) + ",\n" for line in CLEAN.splitlines()),
    "trailing separators": "town,size,price\n" + BODY.replace("\n", ",\n"),
    "aligned": "town      size     price\nGenève     1.5    1200.5\nBad Ems   2.25      2400\n"
    "Ulm          4  -3600.75\nGenève     8.5        17\n",
    "spaces and quotes": CLEAN.replace(",", " ").replace("Bad Ems", '"Bad Ems"'),
}
REPORTED = {
    "title": ("Prices by town\n" + CLEAN, "skipped-rows", "row 1"),
    "title with commas": ("Prices, by town, for the year 2024\n\n" + CLEAN, "skipped-rows", "row 1"),
    "padded title": ("Prices,,\nMarch,,\n,,\n" + CLEAN, "skipped-rows", "rows 1 and 2"),
    "settings": ("Rate,100\nGain,2\n\n" + CLEAN, "skipped-rows", "rows 1 and 2"),
    "comments": ("# a, b, c\n# 2 Hz\n" + CLEAN, "skipped-rows", "rows 1 and 2"),
    "comment inside": (CLEAN.replace("Ulm", "# checked\nUlm"), "skipped-rows", "row 4"),
    "commented header": ("# logger\n# " + CLEAN, "doubtful-header", "row 2"),
    "group headings": (",Measures,\n" + CLEAN, "skipped-rows", "row 1"),
    "units": ("town,size,price\n,m²,EUR\n" + BODY, "units-row", "Row 2"),
    "bracketed units": ("town,size,price\n[-],[acres],[k$]\n" + BODY, "units-row", "Row 2"),
    "repeated header": (CLEAN.replace("Ulm", "town,size,price\nUlm"), "skipped-rows", "row 4"),
    "footer": (CLEAN + "\nSource: the town hall, 2024\nAll rights reserved\n", "skipped-rows", "rows 7 and 8"),
    "total": (CLEAN + "Total,16.25,16.75\n", "skipped-rows", "row 6"),
    "total and mean": (CLEAN + "Total,16.25,16.75\nMean,4.06,4.19\n", "skipped-rows", "rows 6 and 7"),
    "unlabelled total": (CLEAN + ",16.25,16.75\n", "skipped-rows", "row 6"),
}


@pytest.mark.parametrize("text", SILENT.values(), ids=SILENT)
def test_harmless_differences_need_no_preview(text):
    reading = read_text(text)
    assert texts(reading) == COLUMNS
    assert not reading.needs_preview


@pytest.mark.parametrize(("text", "code", "place"), REPORTED.values(), ids=REPORTED)
def test_rows_that_are_not_data_are_left_out_and_reported(text, code, place):
    reading = read_text(text)
    assert texts(reading) == COLUMNS
    assert any(notice.code == code and place in notice.message for notice in reading.notices)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [CLEAN, "£,€\n1,2\n", "Größe;°C\n1;2\n", "x,×\n1,2\n", "n,cost\n" + "1,£2.5\n" * 99])
def test_encodings(tmp_path, encoding, text):
    path = tmp_path / "run[1].csv"
    path.write_bytes(text.encode(encoding))
    assert texts(read_table(path)) == texts(read_text(text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_block_ends_change_nothing(tmp_path, monkeypatch, encoding):
    text = "n,note\r\n" + '1,"a\r\nb, ""c"""\r\n2,plain\r\n' * 20 + "3,é\r\n"
    path = tmp_path / "notes.csv"
    path.write_bytes(text.encode(encoding))
    monkeypatch.setattr(text_source, "BLOCK_SIZE", 22)
    assert texts(read_table(path, ReadOptions(separator=",")))["note"] == ['a\nb, "c"', "plain"] * 20 + ["é"]


@pytest.mark.parametrize(
    ("text", "expected", "warnings"),
    [
        ("1,2\n3,4\n", {"column 1": ["1", "3"], "column 2": ["2", "4"]}, ["no-header"]),
        ("a,2\nb,4\n", {"column 1": ["a", "b"], "column 2": ["2", "4"]}, ["no-header"]),
        ("x,x,\n1,2,3\n", {"x": ["1"], "x (2)": ["2"], "column 3": ["3"]}, ["renamed-columns"]),
        ("x,y\n1,2\n3\n5,6\n", {"x": ["1", "3", "5"], "y": ["2", "", "6"]}, ["ragged-rows"]),
        (
            "x,y\n1,2\n3,4,ok\n",
            {"x": ["1", "3"], "y": ["2", "4"], "column 3": ["", "ok"]},
            ["ragged-rows", "renamed-columns"],
        ),
        ("land,2019,2020\nA,1,2\n", {"land": ["A"], "2019": ["1"], "2020": ["2"]}, ["doubtful-header"]),
        ("nm,400,410\n1,5,6\n2,7,8\n", {"nm": ["1", "2"], "400": ["5", "7"], "410": ["6", "8"]}, ["doubtful-header"]),
        (
            '"x" "y"\n"1" 5 6\n"2" 7 8\n"3" 9 0\n',
            {"column 1": ["1", "2", "3"], "x": ["5", "7", "9"], "y": ["6", "8", "0"]},
            ["doubtful-header", "renamed-columns"],
        ),
        ("x\n1,5\n2,25\n", {"x": ["1.5", "2.25"]}, []),
        ("x y\n1,5 2\n2,5 3,5\n", {"x": ["1.5", "2.5"], "y": ["2", "3.5"]}, []),
        ("wind speed\n1\n2\n3\n", {"wind speed": ["1", "2", "3"]}, []),
        ("town\nNew York\nBad Ems\nLe Mans\n", {"town": ["New York", "Bad Ems", "Le Mans"]}, []),
        ("when\n2024-01-01 10:00\n2024-01-02 11:00\n", {"when": ["2024-01-01T10:00:00", "2024-01-02T11:00:00"]}, []),
        (
            "a    b    c\n1    2    3\n4         6\n7    8    9\n",
            {"a": ["1", "4", "7"], "b": ["2", "", "8"], "c": ["3", "6", "9"]},
            [],
        ),
        ('n,pipe\n1,5" wide\n2,6" wide\n', {"n": ["1", "2"], "pipe": ['5" wide', '6" wide']}, []),
        ("#,y\n1,2\n2,4\n", {"#": ["1", "2"], "y": ["2", "4"]}, []),
        ("rank,y\n#1,2\n#2,4\n", {"rank": ["#1", "#2"], "y": ["2", "4"]}, []),
        ("x,y\n#N/A,2\n3,4\n", {"x": ["", "3"], "y": ["2", "4"]}, []),
        ("who,y\nAl,2\nBo,4\nMax,9\n", {"who": ["Al", "Bo", "Max"], "y": ["2", "4", "9"]}, []),
        ("who,y\nAl,2\nBo,4\nCy,\n", {"who": ["Al", "Bo", "Cy"], "y": ["2", "4", ""]}, []),
        ("who,y\nAl,absent\nBo,4\nCy,5\n", {"who": ["Al", "Bo", "Cy"], "y": ["", "4", "5"]}, ["unreadable-cells"]),
        ("x,y\n1,2\nSubtotal,2\n3,4\n5,6\n", {"x": ["1", "3", "5"], "y": ["2", "4", "6"]}, ["skipped-rows"]),
        ("| x | y |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n", {"x": ["1", "3"], "y": ["2", "4"]}, ["skipped-rows"]),
        ("p<0.05,=1+1\n1,2\n", {"p<0.05": ["1"], "=1+1": ["2"]}, []),
    ],
)
def test_layouts(text, expected, warnings):
    reading = read_text(text)
    assert texts(reading) == expected
    assert codes(reading) == warnings


def test_overrides_replace_the_guesses():
    assert texts(read_text("1;2\n3;4\n", ReadOptions(header_row=1))) == {"1": ["3"], "2": ["4"]}
    assert texts(read_text("a\nb\n", ReadOptions(header_row=NO_HEADER))) == {"column 1": ["a", "b"]}
    assert texts(read_text("a:b\n1:2\n", ReadOptions(separator=":"))) == {"a": ["1"], "b": ["2"]}
    chosen = read_text("p,q\n\n" + CLEAN, ReadOptions(header_row=3))
    assert (texts(chosen), chosen.notices) == (COLUMNS, ())


@pytest.mark.parametrize("text", [*SILENT.values(), *(case[0] for case in REPORTED.values())])
def test_the_detected_options_give_the_same_table(text):
    assert texts(read_text(text, read_text(text).options)) == COLUMNS


def test_detected_options():
    found = read_text("Title\nd;v\n25/01/2024;1,5\n").options
    assert (found.separator, found.decimal, found.header_row, found.date_order) == (";", ",", 2, "dmy")
    assert read_text(SILENT["aligned"]).options.separator == ALIGNED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (b"x,y\n", "no rows of data"),
        (b"\x89PNG\r\n\x1a\n\0\0", "PNG picture"),
        (b"<!DOCTYPE html>\n<html><table></table></html>\n", "HTML"),
        (b'[{"x": 1, "y": 2},\n{"x": 3, "y"', "JSON file is damaged"),
        (b'x,y\n1,2\n3,"open\n5,6\n', "Row 3"),
        (b'x,y\nu,"a\nv,b\nw,"c\n', "Row 2"),
    ],
)
def test_refusals_name_the_cause(tmp_path, content, cause):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / "t.csv")


def test_bad_paths_and_options(tmp_path):
    with pytest.raises(InputError, match="Cannot open"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not a file"):
        read_table(tmp_path)
    with pytest.raises(InputError, match="Row 99"):
        read_text(CLEAN, ReadOptions(header_row=99))
    with pytest.raises(InputError, match="Did you mean “size”"):
        read_text(CLEAN, ReadOptions(kinds={"Size": "category"}))


def test_rows_to_predict_take_the_kinds_of_the_model(tmp_path):
    source = read_text("site,day,x\nA,2020-01-01,1\n7,2020-01-02,2\nB,2020-01-03,3\n").table
    known = new_project(source, "source", "x", ("site", "day"))
    path = tmp_path / "new.csv"
    path.write_text("x,site,day\n5,7,2021\n")
    table = read_to_predict(known, path).table
    assert table.column("site").levels == ("7",)
    assert table.column("day").values[0] == np.datetime64("2021-01-01").astype(float)
    path.write_text("x\n5\n")
    with pytest.raises(InputError, match="site"):
        read_to_predict(known, path)


@pytest.mark.parametrize("end", ['"', '7,"', '7,2.5,"cut'])
def test_a_large_file_that_is_cut_off_in_a_quote_prints_nothing(tmp_path, capfd, end):
    rows = "".join(f"{n},{n}.5,plain\n" for n in range(70_000))
    (path := tmp_path / "t.csv").write_text(f"a,b,c\n{rows}{end}")
    sample = read_text("a,b,c\n1,2.5,plain\n2,3.5,plain\n")
    with pytest.raises((bulk._NotClean, pl.exceptions.PolarsError)):
        bulk._read_rows(path, len("a,b,c\n"), sample, lambda _: None)
    with pytest.raises(InputError, match="not closed"):
        read_table(path)
    assert not capfd.readouterr().err
