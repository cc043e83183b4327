"""Time reading a clean CSV of 1,000,000 rows and 5 columns, against pandas.read_csv.

From the project's root: python -m tests.benchmarks.reading
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from engine.tables.reading import read_table

ROWS, COLUMNS, REPEATS = 1_000_000, 5, 3


def seconds(read, path):
    start = time.perf_counter()
    read(path)
    return time.perf_counter() - start


def measure() -> tuple[float, float]:
    """Foldlab's seconds and pandas's, each the best of a few alternating runs, on values with six decimals."""
    values = np.random.default_rng(0).normal(50, 20, (ROWS, COLUMNS))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clean.csv")
        pl.DataFrame(values).write_csv(path, float_precision=6)
        runs = [(seconds(read_table, path), seconds(pd.read_csv, path)) for _ in range(REPEATS)]
    return min(ours for ours, _ in runs), min(theirs for _, theirs in runs)


if __name__ == "__main__":
    ours, theirs = measure()
    print(f"Foldlab {ours:.2f} s, pandas {theirs:.2f} s, ratio {ours / theirs:.2f}")
