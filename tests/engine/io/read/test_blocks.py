"""Whatever surrounds a table in a sheet, the table is read alone, or a warning names the doubt."""

import random
import statistics

import pytest

from engine.base.problems import InputError
from engine.io.read.options import ReadOptions
from engine.io.read.ranges import CellRange
from engine.io.read.reading import read_text
from engine.io.read.sheet_map import Role
from tests.engine.io.read.test_text_files import codes, texts

PLATE = """Plate 7,,
,,
Well,Dose,Signal
,mg,OD
A1,1,0.081
A2,2,0.094
A3,4,0.102
A4,8,0.117
Mean,3.75,0.0985
SD,3.096,0.01507
,,
Well,Dose,Signal
B1,1,16.1
B2,2,17.3
B3,4,18.9
"""


def test_a_second_table_and_a_summary_are_left_out_and_named():
    reading = read_text(PLATE)
    assert texts(reading)["Signal"] == ["0.081", "0.094", "0.102", "0.117"]
    assert {"several-tables", "skipped-rows"} <= set(codes(reading))
    roles = {row.index + 1: row.role for row in reading.sheet_map.rows}
    assert [roles[row] for row in (1, 3, 5, 9, 13)] == [
        Role.PREAMBLE,
        Role.HEADER,
        Role.DATA,
        Role.SUMMARY,
        Role.OUTSIDE,
    ]


def test_the_other_table_is_one_range_away():
    (other,) = read_text(PLATE).sheet_map.others
    assert texts(read_text(PLATE, ReadOptions(cell_range=str(other))))["Signal"] == ["16.1", "17.3", "18.9"]


def test_a_closed_range_is_taken_as_given_with_a_word_about_its_summaries():
    reading = read_text(PLATE, ReadOptions(cell_range="B3:C10"))
    assert list(texts(reading)) == ["Dose", "Signal"] and reading.table.row_count == 6
    assert "possible-totals" in codes(reading)


@pytest.mark.parametrize(("text", "meant"), [("b3:d20", "B3:D20"), ("$D$20:$B$3", "B3:D20"), ("AA2:AB", "AA2:AB")])
def test_a_range_is_spelled_as_in_a_spreadsheet(text, meant):
    assert str(CellRange.parsed(text)) == meant


@pytest.mark.parametrize(("text", "cause"), [("3B", "not a range"), ("A0", "not a range"), ("F40:G50", "is empty")])
def test_a_wrong_range_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_text(PLATE, ReadOptions(cell_range=text))


def test_a_person_called_max_is_data():
    assert read_text("name,age\nAda,31\nBo,58\nCy,44\nMax,40\n").table.row_count == 4


def test_a_quote_that_swallows_rows_is_named_with_its_line():
    reading = read_text('id,note,v\n1,ok,2\n2,"5 inch,3\n3,ok,4\n4,big",5\n5,ok,6\n')
    assert "3" in next(notice.message for notice in reading.notices if notice.code == "swallowed-rows")


def test_a_header_of_several_rows_gives_each_column_its_whole_name():
    rows = ["Time,Control,,Treated,", ",mean,n,mean,n", *(f"{n},{n * n}.5,3,{n}.25,4" for n in range(1, 6))]
    names = list(texts(read_text("\n".join(rows))))
    assert names == ["Time", "Control mean", "Control n", "Treated mean", "Treated n"]


def test_numbers_can_be_column_names():
    rows = ["site,2019,2020,2021", "north,1.5,2.5,3.25", "south,4.5,1.5,2.75", "east,2.25,8.5,1.5"]
    assert list(texts(read_text("\n".join(rows)))) == ["site", "2019", "2020", "2021"]


PREAMBLES = [
    [["Results of the spring run"]],
    [["Instrument:", "XR-200"], ["Operator:", "night shift"], []],
    [["# exported 2024-03-01"], ["# all values are means, unless stated"]],
    [["Table 3. Yield, by plot and year"], [], []],
]
STATISTICS = {"Sum": sum, "Mean": statistics.fmean, "SD": statistics.stdev}


def clean_rows(chance, rows, width, labelled):
    scales = [10.0 ** chance.randrange(3) for _ in range(width)]
    names = [*["sample"] * labelled, *chance.sample(["mass", "length", "yield", "speed", "depth"], width)]
    body = [[*[f"s{n}"] * labelled, *(f"{s * chance.uniform(1, 9):.2f}" for s in scales)] for n in range(rows)]
    return [names, *body]


def summary_rows(chance, table, labelled):
    columns, named = (
        [list(map(float, column)) for column in [*zip(*table[1:], strict=True)][labelled:]],
        chance.random(),
    )
    kinds = chance.choice([["Sum"], ["Mean"], ["Mean", "SD"]])
    rows = [[*[kind * (named < 0.6)] * labelled, *(f"{STATISTICS[kind](c):.4f}" for c in columns)] for kind in kinds]
    return [*[[]] * chance.randrange(2), *rows]


def surrounded(chance):
    """A clean table, and a sheet that holds it among other things."""
    width, labelled = chance.randint(2, 4), chance.randrange(2)
    table = clean_rows(chance, chance.randint(6, 30), width, labelled)
    sheet = [list(row) for row in table]
    if chance.random() < 0.3:
        sheet.insert(1, [*[""] * labelled, *chance.choices(["kg", "mm", "m/s", "°C"], k=width)])
    if chance.random() < 0.5:
        sheet += summary_rows(chance, table, labelled)
    if chance.random() < 0.25:
        for row, cells in zip(sheet, clean_rows(chance, 3, 2, 1), strict=False):
            row += ["", *cells]
    if chance.random() < 0.4:
        other = clean_rows(chance, chance.randint(3, 9), width, labelled)
        sheet += [[], *[["Second run"]] * chance.randrange(2), chance.choice([table[0], other[0]]), *other[1:]]
    if chance.random() < 0.3:
        sheet += [[], ["Source: our own measurements"]]
    return table, [*chance.choice([[], *PREAMBLES]), *sheet]


def as_text(rows, separator=";", padded=False):
    width = max(map(len, rows)) * padded
    return "\n".join(separator.join([*row, *[""] * (width - len(row))]) for row in rows)


@pytest.mark.parametrize("seed", range(6))
def test_a_surrounded_table_reads_as_the_clean_one(seed):
    chance = random.Random(seed)
    for _ in range(25):
        table, sheet = surrounded(chance)
        text = as_text(sheet, chance.choice(";\t"), chance.random() < 0.5)
        reading = read_text(text)
        assert texts(reading) == texts(read_text(as_text(table))), text
        assert bool(reading.notices) == (sheet != table), text
