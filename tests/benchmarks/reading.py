"""Reading a clean CSV of 1,000,000 rows and 5 columns with six decimals, against pandas.read_csv."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from engine.io.read.reading import read_table

from .figure import Figure, best_seconds

ROWS, COLUMNS = 1_000_000, 5


def measure():
    values = np.random.default_rng(0).normal(50, 20, (ROWS, COLUMNS))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clean.csv")
        pl.DataFrame(values).write_csv(path, float_precision=6)
        ours, theirs = best_seconds(lambda: read_table(path), lambda: pd.read_csv(path), repeats=3)
    yield Figure(f"read a CSV of {ROWS:,} rows and {COLUMNS} columns", ours, "`pandas.read_csv`", theirs, at_most=2)
