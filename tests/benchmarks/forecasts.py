"""Forecasts of a chain of stores, beside statsmodels' exponential smoothing."""

import time
import warnings

import pandas as pd
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from engine.analysis.analyst import analyse
from tests.engine.series import chain, forecasting

from .figure import Figure

STORES, MONTHS = 200, 96
TRENDS = {"trend": None}, {"trend": "add"}, {"trend": "add", "damped_trend": True}


def processor_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def smoothed(ys):
    with warnings.catch_warnings(action="ignore"):
        for y in ys:
            for trend in TRENDS:
                ETSModel(pd.Series(y), seasonal="add", seasonal_periods=12, **trend).fit(disp=False)


def measure():
    project = chain(range(1, STORES + 1), MONTHS, horizon=12)
    ys = project.table.column("y").values.reshape(STORES, MONTHS)
    analyse(forecasting(ys[0]))  # each loads what it needs
    smoothed(ys[:1])
    baseline = "statsmodels' `ETSModel`, fitted once with each of three trends"
    ours, theirs = processor_seconds(lambda: analyse(project)), processor_seconds(lambda: smoothed(ys))
    yield Figure(
        f"Forecast {STORES} series of {MONTHS} months, with validation and intervals", ours, baseline, theirs, 1
    )
    one = processor_seconds(lambda: [analyse(forecasting(y)) for y in ys[:10]]) / 10
    yield Figure("Forecast one of them", one, baseline, theirs / STORES)
