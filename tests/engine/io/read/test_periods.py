from datetime import date, timedelta

import numpy as np
import pytest

from engine.io.read.reading import read_table

MONDAYS = [date(2020, 11, 2) + timedelta(weeks=count) for count in range(14)]  # 2020 has a week 53


@pytest.fixture
def read(tmp_path):
    def read(name, cells):
        (path := tmp_path / "table.csv").write_text("\n".join([f"{name},y", *(f'"{cell}",1.5' for cell in cells)]))
        reading = read_table(path)
        column = reading.table.columns[0]
        return [column.text(value) for value in column.values], {notice.code for notice in reading.notices}

    return read


@pytest.mark.parametrize("name", ["week", "when"])
@pytest.mark.parametrize("layout", ["%G-W%V", "%GW%V", "%G-W%V-1", "Week %V, %G", "KW %V/%G", "%G%V", "%G-%V"])
def test_a_week_is_its_monday(read, layout, name):
    assert read(name, [day.strftime(layout) for day in MONDAYS]) == (list(map(str, MONDAYS)), set())


def test_a_week_53_that_iso_lacks_is_one_that_starts_on_sunday(read):
    assert read("epiweek", [201452, 201453, 201501])[0] == ["2014-12-21", "2014-12-28", "2015-01-04"]


def test_six_digits_are_weeks_only_where_something_says_so(read):
    early, late = [202301, 202302, 202303], [202311, 202312, 202313]
    assert read("week", early)[0][1] == "2023-01-09" and read("date", late)[0][2] == "2023-03-27"
    assert read("date", early)[0][1] == "2023-02-01" and read("invoice", late)[0][2] == "202313"


@pytest.mark.parametrize("clock", ["T00:00:00", " 00:00", "T00:00:00.000"])
def test_local_midnights_keep_their_dates(read, clock):
    days, offsets = ["2024-03-30", "2024-03-31", "2024-04-01"], ["+00:00", "+00:00", "+01:00"]
    assert read("day", [day + clock + offset for day, offset in zip(days, offsets, strict=True)]) == (days, set())


def test_other_times_with_an_offset_are_still_in_utc(read):
    found = read("time", ["2024-03-30T00:00+01:00", "2024-03-30T01:00+01:00"])
    assert found == (["2024-03-29T23:00:00", "2024-03-30T00:00:00"], {"time-zones"})


def test_quarters_among_their_months_are_left_out(read):
    months = np.arange("2022-01", "2024-01", dtype="datetime64[M]").astype(date)
    quarters = [f"{year} Q{quarter}" for year in (2022, 2023) for quarter in range(1, 5)]
    cells = np.column_stack([np.reshape([month.strftime("%Y %b") for month in months], (8, 3)), quarters]).ravel()
    found, codes = read("period", cells)
    assert list(filter(None, found)) == list(map(str, months)) and codes == {"mixed-periods"}
    assert read("period", quarters) == (list(map(str, months[::3])), set())
