"""Ticks that read well for numbers, logarithms and dates."""

import math

import numpy as np

from engine.data.table import SECONDS_PER_DAY, date_text

Ticks = list[tuple[float, str]]
_CLOCK_SECONDS = (1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600)
_CALENDAR_DAYS = 3_000_000  # beyond this, a date has no ordinary spelling


def round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(lead * power for lead in (1, 2, 5, 10) if lead * power >= least * (1 - 1e-9))


def _multiples(low: float, high: float, step: float) -> list[float]:
    """With the ends, though 0.3 / 0.1 falls just short of 3."""
    return [index * step for index in range(math.ceil(low / step - 1e-12), math.floor(high / step + 1e-12) + 1)]


def _text(value: float, step: float, largest: float) -> str:
    """Just the digits that tell ticks `step` apart. Years get no thousands separator."""
    places = -math.floor(math.log10(step) + 1e-9)
    if value and (largest < 1e-4 or (largest >= 1e8 and step >= 1e5)):
        mantissa, exponent = f"{value:.{max(0, math.floor(math.log10(abs(value))) + places)}e}".split("e")
        text = f"{mantissa}e{int(exponent)}"
    else:
        text = f"{value:{',' if largest >= 1e4 else ''}.{max(0, places)}f}" if value else "0"
    return text.replace("-", "−")


def number_ticks(low: float, high: float, most: float) -> Ticks:
    step = round_step((high - low) / most)
    return [(value, _text(value, step, max(-low, high))) for value in _multiples(low, high, step)]


def log_ticks(low: float, high: float, most: float) -> Ticks:
    low, high = max(low, -300), min(high, 300)
    if high - low < 0.7:
        ticks = number_ticks(10**low, 10**high, max(most * 1.2, 3))
        return [(math.log10(value), text) for value, text in ticks]
    per_decade = most / (high - low)
    leads = (1, 2, 5) if per_decade >= 2.2 else (1, 3) if per_decade >= 1.4 else (1,)
    stride = max(1, math.ceil(0.8 / per_decade))
    powers = [power for power in range(math.floor(low), math.ceil(high) + 1) if power % stride == 0]
    ticks = [
        (power + math.log10(lead), _text(lead * 10.0**power, 10.0**power, lead * 10.0**power))
        for power in powers
        for lead in leads
    ]
    return [(position, text) for position, text in ticks if low <= position <= high]


def date_ticks(low: float, high: float, most: float) -> Ticks:
    days = (high - low) / most
    if max(-low, high) > _CALENDAR_DAYS:
        return number_ticks(low, high, most)
    if days <= 0.5:
        step = next(step for step in _CLOCK_SECONDS if step >= days * SECONDS_PER_DAY)
        values = [
            seconds / SECONDS_PER_DAY for seconds in _multiples(low * SECONDS_PER_DAY, high * SECONDS_PER_DAY, step)
        ]
        texts = [date_text(value, with_time=True).replace("T", " ")[: 19 if step < 60 else 16] for value in values]
        # The day is spelled out once, and again where it changes.
        return [
            (value, text[11:] if text[:10] == before[:10] else text)
            for value, text, before in zip(values, texts, ["", *texts], strict=False)
        ]
    if days <= 14:
        step = next(step for step in (1, 2, 7, 14) if step >= days)
        return [(value, date_text(value)) for value in _multiples(low, high, step)]
    months = next((step for step in (1, 2, 3, 6) if step * 30.5 >= days), 12 * max(1, round(round_step(days / 365))))
    first, last = (np.datetime64(math.floor(value), "D").astype("datetime64[M]").astype(int) for value in (low, high))
    starts = [
        np.datetime64(int(month) - 1970 * 12, "M") for month in _multiples(first + 1970 * 12, last + 1970 * 12, months)
    ]
    ticks = [
        (float(start.astype("datetime64[D]").astype(int)), str(start)[: -3 if months >= 12 else None])
        for start in starts
    ]
    return [(value, text) for value, text in ticks if value >= low]
