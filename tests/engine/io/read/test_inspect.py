import argparse
import json
import subprocess
import sys

import pytest

from engine.cli import inspect


def run(tmp_path, text, *flags):
    path = tmp_path / "t.csv"
    path.write_text(text, encoding="utf-8")
    parser = argparse.ArgumentParser()
    inspect.add_arguments(parser)
    return inspect.run(parser.parse_args([str(path), *flags]))


def test_json(tmp_path):
    result = json.loads(run(tmp_path, "v,day,g,none\n1e308,2024-01-02,a,\n1.5e308,2024-03-01,,\n", "--json"))
    assert (result["rows"], result["warnings"]) == (2, [])
    assert result["columns"] == [
        {"name": "v", "kind": "number", "missing": 0, "mean": 1.25e308, "min": 1e308, "max": 1.5e308},
        {"name": "day", "kind": "date", "missing": 0, "min": "2024-01-02", "max": "2024-03-01"},
        {"name": "g", "kind": "category", "missing": 1, "levels": 1},
        {"name": "none", "kind": "number", "missing": 2, "mean": None, "min": None, "max": None},
    ]


def test_flags_override_the_reading(tmp_path):
    flags = "--separator : --decimal comma --header-row 2 --date-order dmy --kind a=b=category --missing -9 --json"
    result = json.loads(run(tmp_path, "p:q:r\nv:day:a=b\n1.200:01/02/2024:1\n-9:01/03/2024:2\n", *flags.split()))
    v, day, group = result["columns"]
    assert (v["mean"], v["missing"], day["min"], group["levels"], result["warnings"]) == (1200, 1, "2024-02-01", 2, [])


def test_text_shows_columns_and_warnings(tmp_path):
    text = run(tmp_path, "x;y\n1;2\n3;oops\n5;4\n")
    assert "3 rows, 2 columns (separator: semicolon" in text
    assert "2 to 4, mean 3" in text
    assert "“oops” in row 3" in text


@pytest.mark.parametrize("flag", ["--separator=ab", "--header-row=0", "--kind=x=text", "--decimal=x"])
def test_bad_flags_exit_2(tmp_path, flag):
    with pytest.raises(SystemExit, match="2"):
        run(tmp_path, "x\n1\n", flag)


def test_launching_and_typing_a_number_load_no_heavy_library(pytestconfig):
    script = (
        "import sys, numpy, engine.cli.inspect, engine.io.read.cells as cells;"
        "cells.parse_cell(cells.Column('x', 'number', numpy.zeros(0)), '1.5');"
        "print({'polars', 'python_calamine', 'charset_normalizer'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=pytestconfig.rootpath).strip() == b"set()"
