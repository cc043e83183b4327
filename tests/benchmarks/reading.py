"""Reading a clean CSV of 1,000,000 rows and 5 columns with six decimals, and a survey in each other format."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat

from engine.io.read.reading import read_table

from .figure import Figure, best_seconds

ROWS, COLUMNS = 1_000_000, 5
SURVEY_ROWS = 200_000


def measure():
    values = np.random.default_rng(0).normal(50, 20, (ROWS, COLUMNS))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clean.csv")
        pl.DataFrame(values).write_csv(path, float_precision=6)
        ours, theirs = best_seconds(lambda: read_table(path), lambda: pd.read_csv(path), repeats=3)
    yield Figure(f"read a CSV of {ROWS:,} rows and {COLUMNS} columns", ours, "`pandas.read_csv`", theirs, at_most=2)
    yield from _other_formats()


def _other_formats():
    chance = np.random.default_rng(0)
    survey = pl.DataFrame(
        {
            "income": chance.lognormal(size=SURVEY_ROWS),
            "rating": chance.integers(1, 6, SURVEY_ROWS),
            "town": [f"town {code}" for code in chance.integers(0, 1000, SURVEY_ROWS)],
            "score": chance.normal(size=SURVEY_ROWS),
        }
    )
    labels = {"rating": {stars: f"{stars} stars" for stars in range(1, 6)}}
    formats = {
        "Parquet": (survey.write_parquet, pl.read_parquet, "`polars.read_parquet`, which types no text"),
        "JSON": (survey.write_json, pd.read_json, "`pandas.read_json`"),
        "SPSS": (
            partial(pyreadstat.write_sav, survey, variable_value_labels=labels),
            pd.read_spss,
            "`pandas.read_spss`",
        ),
        "Stata": (
            partial(pyreadstat.write_dta, survey, variable_value_labels=labels),
            pd.read_stata,
            "`pandas.read_stata`",
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, (write, peer, called) in formats.items():
            write(path := Path(folder, name))
            ours, theirs = best_seconds(partial(read_table, path), partial(peer, path), repeats=3)
            yield Figure(f"read {SURVEY_ROWS:,} rows of {name}, with a category of 1,000 levels", ours, called, theirs)
