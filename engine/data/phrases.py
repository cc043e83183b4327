"""A column's values as they read in a sentence."""

import math
from collections.abc import Sequence

from ..base.wording import isolated, rounded
from .table import Column


def number_text(value: float, digits: int) -> str:
    return number_texts([value], digits)[0]


def number_texts(values: Sequence[float], digits: int) -> list[str]:
    """Digits are grouped only if one of them is 10,000 or more, so that a year reads as 1872."""
    mark = "," * any(abs(value) >= 9999.5 for value in values)
    return [rounded(value, digits).replace(",", mark) for value in values]


def value_text(column: Column, value: float, digits: int = 6) -> str:
    if math.isnan(value):
        return "missing"
    if column.kind != "number":
        return isolated(column.text(value)) if column.kind == "category" else column.text(value).replace("T", " ")
    text = number_text(value, digits)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def digits_for(value: float, margin: float) -> int:
    """Enough significant digits to tell the ends of an interval apart."""
    if not 1e-12 * abs(value) < margin < math.inf:
        return 6
    return 3 + max(0, math.floor(math.log10(max(abs(value), margin) / margin)))


def size_text(value: float, unit: str = "", digits: int = 3) -> str:
    """The size of a change, with no more digits than it deserves: 24,300 g."""
    return with_unit(rounded(float(f"{abs(value):.{digits}g}"), digits), unit)


def signed_text(value: float, unit: str = "", digits: int = 3) -> str:
    return ("−" if value < 0 else "+" * (value > 0)) + size_text(value, unit, digits)


def with_unit(number: str, unit: str) -> str:
    if unit in ("$", "€", "£", "¥", "₹"):
        return f"−{unit}{number[1:]}" if number.startswith("−") else unit + number
    return f"{number} {isolated(unit)}" if unit and unit != "%" else number + unit


def p_text(p: float) -> str:
    return "< 0.0001" if p < 1e-4 else rounded(p, 2)


def cell_text(column: Column, value: float) -> str:
    """A value for reading, not for copying: numbers lose their last digits."""
    if column.kind == "number" and value == value:
        return f"{value:.{12 if abs(value) >= 1000 else 6}g}"
    return column.text(value).replace("T", " ") if column.kind == "date" else column.text(value)


def ratio_text(ratio: float) -> str:
    """With two digits of its distance from 1, and at least three in all."""
    distance = abs(ratio - 1)
    return number_text(ratio, min(2 - math.floor(math.log10(distance)), 8) if 0 < distance < 0.1 else 3)


def ratio_texts(value: float, low: float, high: float) -> list[str]:
    """A ratio and its limits, to the same decimals: two, or more for a narrow interval."""
    if not 1e-9 < high - low < math.inf:
        return [ratio_text(each) for each in (value, low, high)]
    decimals = max(2, -math.floor(math.log10((high - low) / 4)))
    return [f"{each:.{decimals}f}" if 0.1 <= each < 10 else number_text(each, 3) for each in (value, low, high)]
