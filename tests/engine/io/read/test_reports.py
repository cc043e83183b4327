"""Files that were laid out for people to read: totals, notes beside the table, and several tables."""

import openpyxl
import pytest

from engine.io.read.later_files import read_to_predict
from engine.io.read.options import ReadOptions
from engine.io.read.outcome import SheetError
from engine.io.read.reading import read_text
from engine.project.project import new_project


def read(text, **options):
    reading = read_text(text, ReadOptions(**options))
    columns = {column.name: [column.text(value) for value in column.values] for column in reading.table.columns}
    return columns, {notice.code for notice in reading.notices}


@pytest.mark.parametrize(
    "rows",
    [
        "N,1,10\nN,2,20\nN Total,3,30\nS,4,40\nS,5,55\nS Total,9,95\nGrand Total,12,125",
        "N,1,10\nN,2,20\nTotal,3,30\nS,4,40\nS,5,55\nTotal,9,95",
        "Total,12,125\nN,1,10\nN,2,20\nS,4,40\nS,5,55",
        "Total north,3,30\nN,1,10\nN,2,20\nTotal south,9,95\nS,4,40\nS,5,55",
        "N,1,10\nN,2,20\nS,4,40\nS,5,55\nTotal sales,12,125",
    ],
)
def test_totals_that_add_up_are_skipped_wherever_they_stand(rows):
    assert read(f"g,x,y\n{rows}") == (
        {"g": list("NNSS"), "x": list("1245"), "y": ["10", "20", "40", "55"]},
        {"skipped-rows"},
    )


def test_rounded_totals_of_each_month_are_skipped_though_they_stand_together():
    months = {"2024-01": (410.3, 520.4, 930.8), "2024-02": (433.1, 507.7, 940.8), "2024-03": (450.6, 498.8, 949.3)}
    rows = [f"{month},{name},{y[at]}" for at, name in enumerate(("N", "S", "Total")) for month, y in months.items()]
    columns, found = read("\n".join(["month,store,sales", *rows]))
    assert (columns["store"], found) == (list("NNNSSS"), {"skipped-rows"})


@pytest.mark.parametrize(("label", "codes"), [("Total Recall", set()), ("Shell Total", {"possible-totals"})])
def test_a_label_alone_does_not_make_a_total(label, codes):
    columns, found = read(f"g,x,y\na,1,10\nb,2,20\n{label},8,31\nc,4,40\n")
    assert (columns["x"], found) == (list("1284"), codes)


def test_notes_beside_the_table_do_not_move_its_header():
    columns, _ = read("x,y,,\n1,2,,slope\n2,4,,2.01\n3,6,,\n4,8,,\n5,9,,\n")
    assert (columns["x"], columns["y"]) == (list("12345"), list("24689"))


def test_a_second_table_is_left_out_and_can_be_chosen():
    text = "x,y\n1,2\n2,4\n3,6\n\nRun 2\nt,v\n7,8\n8,9\n"
    assert read(text) == ({"x": list("123"), "y": list("246")}, {"several-tables"})
    assert "A7:B9" in read_text(text).notices[0].message
    assert read(text, header_row=7) == ({"t": list("78"), "v": list("89")}, set())


def test_a_blank_row_before_an_odd_row_is_no_second_table():
    assert read("g,x,y\na,1,2\nb,2,4\n\nc,lost,lost\nd,3,6\ne,4,8\n")[0]["g"] == list("abcde")


@pytest.mark.parametrize("text", ['"x,y"\n"1,2.5"\n"2,4"\n', "x,y;;\n1,2.5;;\n2,4;;\n"])
def test_rows_that_were_saved_as_one_cell_are_split(text):
    assert read(text) == ({"x": ["1", "2"], "y": ["2.5", "4"]}, {"rows-in-one-cell"})


def test_one_column_of_names_with_commas_stays_whole():
    assert read('name\n"Doe, J"\n"Roe, R"\n') == ({"name": ["Doe, J", "Roe, R"]}, set())


def test_a_cell_too_narrow_to_show_does_not_make_its_row_a_comment():
    assert read("d,v\n########,1\n2024-01-15,2\n2024-01-16,3\n")[0]["v"] == list("123")


@pytest.mark.parametrize(
    ("cells", "values", "code"),
    [
        (["12 kg", "13.5kg", "NA", "15 kg"], ["12", "13.5", "", "15"], "units-in-cells"),
        (["-1,5°C", "2°C", "3°C"], ["-1.5", "2", "3"], "units-in-cells"),
        (["2005/06", "2006/07", "1999/2000"], ["2005", "2006", "1999"], "fiscal-years"),
        (["2005-06", "2005-07"], ["2005-06-01", "2005-07-01"], None),
        (["$1,200.50", "$ -", "- €"], ["1200.5", "0", "0"], "mixed-units"),
        (["23", "999", "41"], ["23", "999", "41"], "possible-missing-mark"),
        (["2024-01-01", "9999-12-31"], ["2024-01-01", ""], "missing-code"),
        (["202312", "202401"], ["2023-12-01", "2024-01-01"], None),
        (["15 de enero de 2024"], ["2024-01-15"], None),
        (["2024/01/15 3:04:05 PM GMT+1"], ["2024-01-15T14:04:05"], "time-zones"),
        (["2024-01-15 10:00 PST"], ["2024-01-15T18:00:00"], "time-zones"),
        (["caf\u00e9", "cafe\u0301"], ["café", "café"], None),
        *((cells, cells, None) for cells in (["1 kg", "500 g", "2 kg"], ["1k", "2k", "3k"], ["4th", "5th", "6th"])),
    ],
)
def test_cells_with_words_and_signs(cells, values, code):
    columns, codes = read("n\tmonth\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells)))
    assert (columns["month"], codes) == (values, {code} - {None})


def test_rows_to_predict_may_name_their_columns_in_another_case_or_sit_on_another_sheet(tmp_path):
    book = openpyxl.Workbook()
    for sheet, name in ((book.active, "other"), (book.create_sheet("New"), "Cylinders")):
        for row in (["n", name], [1, 4], [2, 6]):
            sheet.append(row)
    book.save(path := tmp_path / "new.xlsx")
    wanted = new_project(read_text("cylinders,y\nfour,1\nsix,2\n").table, "source", "y", ("cylinders",))
    with pytest.raises(SheetError, match="lacks a column") as refusal:
        read_to_predict(wanted, path)
    assert refusal.value.sheets == ("Sheet", "New")
    assert read_to_predict(wanted, path, ReadOptions(sheet="New")).table.column("cylinders").levels == ("4", "6")
