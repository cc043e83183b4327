"""The first guess at what a newly opened table is for."""

import numpy as np
import pytest
from msgspec.structs import replace

from engine.io.escapes import as_text
from engine.io.read.reading import read_text
from engine.project.defaults.settling import settled
from engine.project.edits import opened_table
from engine.project.opening import with_data_sets_apart


def table_of(headings, row):
    return read_text(headings + "\n" + "\n".join(map(row, range(12)))).table


@pytest.mark.parametrize("last", ["Order ID", "sampling_weight", "Barcode"])
def test_bookkeeping_is_not_the_first_y(last):
    table = table_of(f"age,income,{last}", lambda at: f"{at},{at * at},{at * 7 % 5}")
    assert opened_table(table, "t").target == "income"


def test_a_label_can_say_that_a_column_is_a_survey_weight():
    table = table_of("age,income,wt", lambda at: f"{at},{at * at},{at * 7 % 5}")
    assert opened_table(table, "t").target == "wt"
    assert opened_table(table.with_column(replace(table.column("wt"), label="Design weight")), "t").target == "income"


def test_an_order_export_opens_on_its_total_and_keeps_guarded_postcodes():
    table = table_of("items,Total,price,Billing Zip", lambda at: f"{at},{at * 2.5},{at % 4},'0213{at % 3}")
    assert opened_table(table, "t").target == "Total"
    assert table.column("Billing Zip").levels == ("02130", "02131", "02132")
    assert as_text("'02130") == "''02130"


def test_data_sets_are_fitted_apart():
    table = table_of("dose,Data set,Y", lambda at: f"{at // 2},{['control', 'drug'][at % 2]},{at}")
    project = with_data_sets_apart(opened_table(table, "t"))
    assert (project.group, project.goal) == ("Data set", "estimate")


def test_a_rounded_number_beside_many_levels_is_no_set_of_replicates():
    random = np.random.default_rng(0)
    shop, area = random.integers(300, size=1500), random.integers(100, 400, 1500) / 10
    y = area + random.normal(0, 30, 300)[shop] + random.normal(size=1500)
    table = read_text("shop,area,y\n" + "\n".join(f"s{s},{a},{v}" for s, a, v in zip(shop, area, y, strict=True))).table
    assert settled(replace(opened_table(table, "t"), inputs=("area", "shop"))).project.validation.method == "kfold"
