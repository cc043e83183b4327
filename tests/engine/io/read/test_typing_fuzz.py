"""Known values, spelled in random ways among junk, are read rightly or reported. They are never silently wrong."""

import datetime
import random

import numpy as np

from engine.io.read.options import ReadOptions
from engine.io.read.reading import read_text

MARKS = [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", " ")]
DRESSES = ["{}", "{}", "${}", "{} €", "{}%", "{} kg", " {} "]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y"]
TIMES = ["", "", " %H:%M", " %I:%M %p"]
MISSING, JUNK = ["", "NA", "n/a", "?", "---", "#N/A"], ["oops", "1..2", "12x4", "#REF!", "<5", "31/31/2020"]
EPOCH = datetime.datetime(1970, 1, 1)


def numbers(chance, count):
    (point, group), dress, places = chance.choice(MARKS), chance.choice(DRESSES), chance.choice([0, 1, 2, 3, 3])
    size = 10 ** chance.randrange(8)
    values = [round(chance.uniform(-0.2, 1) * size, places) for _ in range(count)]
    marks = str.maketrans({".": point, ",": group})
    return "number", values, [dress.format(f"{value:,.{places}f}".translate(marks)) for value in values]


def dates(chance, count):
    layout, last_day = chance.choice(DATES) + chance.choice(TIMES), chance.choice([12, 28])
    moments = [
        datetime.datetime(chance.randint(1950, 2030), chance.randint(1, 12), chance.randint(1, last_day))
        + datetime.timedelta(minutes=chance.randrange(1440) * (":" in layout))
        for _ in range(count)
    ]
    return "date", [(m - EPOCH) / datetime.timedelta(days=1) for m in moments], [m.strftime(layout) for m in moments]


def test_a_column_is_read_rightly_or_reported():
    chance, silent = random.Random(0), 0
    for _ in range(300):
        kind, values, cells = chance.choice([numbers, dates])(chance, chance.randint(1, 8))
        extras = chance.choices(MISSING, k=chance.randrange(2)) + chance.choices(JUNK, k=chance.random() < 0.2)
        for extra in extras:
            place = chance.randint(0, len(cells))
            cells.insert(place, extra)
            values.insert(place, np.nan)
        text = "n\tv\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells))
        reading = read_text(text, ReadOptions(separator="\t"))
        column = reading.table.column("v")
        if column.kind == "category":  # plain to see, and every cell is kept as it was written
            assert set(column.levels) <= {cell.strip() for cell in cells}, text
        elif not reading.notices:
            silent += 1
            assert column.kind == kind, text
            assert not set(extras) & set(JUNK), text
            np.testing.assert_allclose(column.values, values, rtol=1e-14, err_msg=text)
    assert silent > 100
