"""Files as shops, agencies, surveys and instruments lay them out: the readings are found, under their own names."""

import csv
import io
import random

import numpy as np
import pytest

from engine.io.read.options import ReadOptions
from engine.io.read.reading import read_table, read_text

MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
KEYS = {
    "months": lambda n: f"{2001 + n // 12} {MONTHS[n % 12]}",
    "quarters": lambda n: f"{2001 + n // 4} Q{1 + n % 4}",
    "years": lambda n: str(1980 + n),
    "days": lambda n: str(np.datetime64("2024-01-01") + n),
    "steps": lambda n: str(5 * n),
    "clock": lambda n: f"{n // 12}:{n % 12 * 5:02}:15",
    "names": lambda n: f"site {chr(97 + n % 26) * (1 + n // 26)}",
}
TIMES = ["months", "quarters", "years", "days"]
SETTINGS = [
    ["Program", "2.4"],
    ["Operator", "night shift"],
    ["Date", "2024-03-04"],
    ["Time", "09:12:40"],
    ["Serial number", "181204"],
    ["Plate", "96 flat"],
    ["Gain", "80"],
    ["Flashes", "25"],
    ["Bandwidth", "9"],
    ["Mode", "Absorbance"],
]
STEPS = [["Steps"], [], ["Heat", "Target 37 C"], ["", "Wait until warm"], ["Loop", "Every 0:05:00, 240 Reads"], ["End"]]
ABOUT = [
    ["Code", "AB12"],
    ["Prefix", ""],
    ["Unit", "Index, base = 100"],
    ["Release date", "14-02-2024"],
    ["Next release", "20 March 2024"],
    ["Decimals", "1"],
    ["Notes", ""],
    ["Source", "Statistics office"],
]


def body(chance, keys, width, whole=False):
    def cell():
        return str(chance.randrange(20, 900)) if whole else f"{chance.uniform(20, 90):.2f}"

    key = KEYS[chance.choice(keys)]
    return [[key(n), *(cell() for _ in range(width))] for n in range(chance.randint(8, 40))]


def some(chance, rows, least=2):
    return chance.sample(rows, chance.randint(least, len(rows)))


# Each gives the rows above the readings, the readings, the rows below them, and the last column's name.


def notes_on_several_lines(chance):
    lines = ["Buyer: P 3", "Street: 0 3", "", "leave it by the door, please", "# 4; left", "cart: 12 3", 'a "gift"']
    rows = [
        [f"#{1001 + n}", "paid", "\n".join(some(chance, lines)), row[1]]
        for n, row in enumerate(body(chance, ["days"], 1))
    ]
    return [["Name", "Financial Status", "Note Attributes", "Total"]], rows, [], "Total"


def settings_above_a_run(chance):
    names = ["Time", "Temp", "A1", "A2", "B1"][: chance.randint(2, 5)]
    top = [*some(chance, SETTINGS), [], *chance.choice([[], [*STEPS, []]]), *chance.choice([[], [["595"], []]])]
    below = chance.choice([[], [[], ["Results"], ["", "1", "2"], ["A", "0.51", "0.62"], ["B", "0.43", "0.38"]]])
    unfilled = [["0:00:00"]] * chance.choice([0, 90])
    return [*top, names], body(chance, ["clock", "steps"], len(names) - 1), [*unfilled, *below], names[-1]


def numeric_settings_above_a_few_readings(chance):
    pairs = [[f"Setting {chr(65 + n)}", str(chance.randrange(500))] for n in range(chance.randint(4, 26))]
    pairs = chance.choice([pairs, [["Parameter", "Value"], *pairs], [[*pair, "mm"] for pair in pairs]])
    return [*pairs, [], ["Time", "Load"]], body(chance, ["steps"], 1)[:8], [], "Load"


def settings_that_touch_the_header(chance):
    names = ["Seconds", "Force", "Travel"][: chance.randint(2, 3)]
    return [*some(chance, SETTINGS), names], body(chance, ["steps"], len(names) - 1), [], names[-1]


def layout_above_results(chance):
    width, amounts = chance.choice([6, 12]), chance.random() < 0.5
    numbers, layout = ["", *map(str, range(1, width + 1))], []
    for letter in "ABCDEFGH":
        layout.append([letter, "STD", "STD", *(f"U{letter}{n}" for n in range(width - 2))])
        if amounts:
            layout.append(["", *[str(chance.choice([1000, 62.5]))] * 2, *["1"] * (width - 2)])
    rows = [[letter, *(f"{chance.uniform(0.1, 2):.3f}" for _ in range(width))] for letter in "ABCDEFGH"]
    top = [*some(chance, SETTINGS, 1), [], ["Layout"], numbers, *layout, [], ["Results"], numbers]
    return top, rows, [], str(width)


def layout_above_a_list_of_wells(chance):
    layout = layout_above_results(chance)[0][:-1]
    names = ["Sample", "Well", "Amount", chance.choice(["450", "OD"])]
    amounts = [*(str(2**step) for step in range(8)), *[""] * chance.choice([0, 16])]
    rows = [[f"S{at}", f"B{at}", amount, f"{chance.uniform(0.1, 2):.3f}"] for at, amount in enumerate(amounts)]
    return [*layout, names], rows, [], names[-1]


def pairs_above_a_series(chance):
    return [["Title", "Price index"], *some(chance, ABOUT, 3)], body(chance, TIMES, 1), [], "Price index"


def a_series_at_three_steps(chance):
    years = chance.randint(3, 9)
    yearly = [[str(2001 + n), f"{chance.uniform(20, 90):.1f}"] for n in range(years)]
    quarterly, monthly = (
        [[KEYS[key](n), f"{chance.uniform(20, 90):.1f}"] for n in range(years * count)]
        for key, count in (("quarters", 4), ("months", 12))
    )
    return [["Title", "Price index"], *some(chance, ABOUT, 3), *yearly, *quarterly], monthly, [], "Price index"


def questions_and_ids_under_the_header(chance):
    names = ["StartDate", "Progress", "Q1", "Q2", "Q3"][: chance.randint(3, 5)]
    texts = ["Start Date", "Progress", "How old are you?", "Which of the two is better for you?", "Hours"]
    ids = chance.choice(['{{"ImportId":"QID{}"}}', "QID{}", "v_{}0"])
    under = [texts[: len(names)], [ids.format(n) for n in range(len(names))]][chance.randrange(2) :]
    return [names, *under], body(chance, ["days", "steps", "names"], len(names) - 1, True), [], names[-1]


def counts_under_the_header(chance):
    names = ["label", "algebra", "history", "biology"][: chance.randint(2, 4)]
    year = ["exam_year", *["2019"] * (len(names) - 1)]
    counts = [chance.choice(["Papers", "Candidates", "N"]), *(str(chance.randrange(8000, 12000)) for _ in names[1:])]
    rows = body(chance, ["steps", "years", "days"], len(names) - 1, chance.random() < 0.5)
    return [names, *some(chance, [year, counts], 1)], rows, [], names[-1]


def numbers_of_sensors_under_the_header(chance):
    names, label = ["when", "north", "south", "east"], chance.choice(["", "ID", "Serial no."])
    ids = [label, *(str(chance.randrange(10_000, 99_999)) for _ in names[1:])]
    return [names, ids], body(chance, ["steps", "days", "names"], 3), [], "east"


def facts_about_each_series(chance):
    facts = [
        ["Unit", "Percent", "Number"],
        ["Series type", "Trend", "Trend"],
        ["Multiplier", "1", "1000"],
        ["Series start", "1978-02-01", "1980-02-01"],
        ["No. obs", "55", "53"],
        ["Frequency", "Month", "Month"],
    ]
    top = [[chance.choice(["", "Description"]), "Jobless rate", "Employed"], *some(chance, facts, 3)]
    return top, body(chance, TIMES, 2), [], "Employed"


def a_stamp_above_the_header(chance):
    stamp = chance.choice(
        [
            ["Acquisition", "", "", "Time:", "61.5", "s", "04.03.2021 09:12:40"],
            ["04.03.2021 09:12:40"],
            ["2021-03-04", "09:12:40"],
            ["Started", "2021-03-04", "09:12:40"],
            ["2021-03-04", "09:12:40", "100", "Hz"],
            ["LOG5", "station", "unit 10", "4471", "v3.2", "table"],
        ]
    )
    names = ["Elapsed", "Force", "Travel", chance.choice(["4471", "Strain"])]
    return [stamp, names, *some(chance, [["s", "kN", "mm", "mm"]], 0)], body(chance, ["steps"], 3), [], names[-1]


def a_few_rows_before_a_gap(chance):
    rows = body(chance, ["steps", "names", "days"], 2)
    return [["when", "first", "second"]], [*rows[:2], [], *rows[2:]], [], "second"


def marks_above_a_summary(chance):
    rows = body(chance, ["names"], 1)
    return [["pupil", "mark"]], rows, [[], ["class", "passed", "failed"], ["A", "12", "3"], ["B", "9", "4"]], "mark"


def a_control_in_the_first_row(chance):
    rows = body(chance, ["steps"], 2)
    rows[0] = chance.choice([["control", "100", "100"], ["blank", "0.02", "0.03"], ["<5", *rows[0][1:]]])
    return [["dose", "first", "second"]], rows, [], "second"


def a_large_first_row(chance):
    rows = [["Russia", "171000", "144000"], *body(chance, ["names"], 2, True)]
    return [["country", "area", "people"]], rows, [], "people"


LAYOUTS = [
    notes_on_several_lines,
    settings_above_a_run,
    numeric_settings_above_a_few_readings,
    settings_that_touch_the_header,
    layout_above_results,
    layout_above_a_list_of_wells,
    pairs_above_a_series,
    a_series_at_three_steps,
    questions_and_ids_under_the_header,
    counts_under_the_header,
    numbers_of_sensors_under_the_header,
    facts_about_each_series,
    a_stamp_above_the_header,
    a_few_rows_before_a_gap,
    marks_above_a_summary,
    a_control_in_the_first_row,
    a_large_first_row,
]


def written(chance, rows):
    """With any separator, and with short rows filled out or not, as a spreadsheet would."""
    text, width = io.StringIO(), chance.choice([0, max(map(len, rows))])
    csv.writer(text, delimiter=chance.choice(",;\t")).writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()


def fault(layout, seed):
    chance = random.Random(seed)
    above, rows, below, name = layout(chance)
    reading = read_text(text := written(chance, [*above, *rows, *below]))
    rows = list(filter(None, rows))
    last = reading.table.columns[-1]
    found = last.name, len(reading.table.columns), last.values.tolist()
    if found != (name, len(rows[0]), [float(row[-1]) for row in rows]):
        return f"{list(reading.table.by_name)}, {len(last.values)} of {len(rows)} rows, from\n{text}"
    return None if reading.notices or len(above) == 1 else f"no word of what was left out of\n{text}"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_readings_are_found(layout):
    for seed in range(6):
        assert fault(layout, seed) is None


@pytest.mark.parametrize("repeats", [5, 30_000])
def test_questions_under_the_header_are_labels_and_units_are_units(tmp_path, repeats):
    path, rows = tmp_path / "t.csv", "2024-03-01,1.5,tea,4\n2024-03-02,2.5,milk,3\n" * repeats
    ids = ",".join(f'"{{""ImportId"":""QID{at}""}}"' for at in range(4))
    path.write_text(f'StartDate,Q1,Q2,Q3\nStart Date,"How long\ndo you sleep?",Your drink,Rate it\n{ids}\n{rows}')
    labels = [column.label for column in read_table(path).table.columns]
    assert labels == ["", "How long do you sleep?", "Your drink", "Rate it"]
    path.write_text(f"day,load,drink,rank\nyyyy-mm-dd,(kN),,-\n{rows}")
    assert [column.described for column in read_table(path).table.columns] == ["day", "load (kN)", "drink", "rank"]


def test_a_table_that_was_passed_over_is_one_range_away():
    text = "name,n,limit\nlead,2,5\nzinc,3,70\n\nday,lead,zinc\n" + "".join(
        f"{n},{n % 5}.5,{n % 7}.25\n" for n in range(20)
    )
    reading = read_text(text)
    assert reading.table.row_count == 20 and reading.notices[0].code == "several-tables"
    (other,) = reading.sheet_map.others
    assert read_text(text, ReadOptions(cell_range=str(other))).table.column("limit").values.tolist() == [5, 70]
