"""Numbers as people spell them: either decimal mark, grouped digits, currency and percent signs."""

import numpy as np
import polars as pl

from ...base.arrays import Floats
from ...data.read_as import DecimalMark
from .grid import matches

UNIT = r"(?:(?:US|R|C|A|AU|CA|NZ|HK)?\p{Sc}|[%‰]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|Rs\.?)"
# How a spreadsheet's Accounting format shows 0.
ACCOUNTING_ZERO = r"^(?:\p{Sc}\s*-|-\s+\p{Sc})$"
# With its point or comma taken either way, a cell such as 1.200 is a valid number.
EITHER_WAY = r"^[-+]?[1-9][0-9]{0,2}\.[0-9]{3}$"
# A number that is followed by a footnote's mark, or by its uncertainty.
FLAGGED = (
    r"^([-+−]?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?)\s*"
    r"(?:[*#†‡]{1,3}|\[[a-zA-Z]{1,2}\]|\([a-zA-Z]\)|(?:±|\+/?[-−])\s*[0-9.,]+(?:[eE][-+]?[0-9]+)?%?)$"
)
_SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+", strict=True))
_RAISED = r"10(?:[\^⁰¹²³⁴-⁹⁻⁺]|\*\*)"
_POWER = r"10(?:\^|\*\*)[({]?([-+−]?[0-9]+)[)}]?$"


def _digits(point: str, group: str) -> str:
    groups = [rf"[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+" for mark in (group, r"\s", "['’]")]
    lakhs = [r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"] if group == "," else []
    whole = "|".join(["[0-9]+", *groups, *lakhs])
    return rf"(?:(?:{whole})(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+−]?[0-9]+|[dD][-+][0-9]+)?"


def _spelling(point: str, group: str) -> str:
    digits, sign = _digits(point, group), "[-+−–]"
    amount = rf"(?:{UNIT}\s*{digits}|{digits}\s*{UNIT}?)"
    negative = rf"\(\s*{amount}\s*\)|{UNIT}\s*\({digits}\)|\({digits}\)\s*{UNIT}|{digits}-"
    return rf"^'?(?:(?:{sign}\s?)?{amount}|{UNIT}\s*{sign}{digits}|{negative})$"


SPELLINGS = {".": _spelling(r"\.", ","), ",": _spelling(",", r"\.")}


def plain_numbers(cells: pl.Series) -> Floats:
    """Correctly rounded values of the cells spelled as programs write them, and NaN for the others."""
    return cells.cast(pl.Float64, strict=False).to_numpy(writable=True)


def spelled_numbers(cells: pl.Series, decimal: DecimalMark) -> Floats:
    """The value of each cell that is a number under this decimal mark, and NaN for the others. 12% is 12."""
    values = np.full(len(cells), np.nan)
    raised, valid, is_dash = matches(cells, _RAISED, SPELLINGS[decimal], ACCOUNTING_ZERO)
    if raised.any():
        cells = _with_exponents(cells)
        (valid,) = matches(cells, SPELLINGS[decimal])
    if valid.any():
        text = cells.filter(valid)
        negative = text.str.contains(r"^[^0-9]*[-−–(]|-$").to_numpy()
        text = text.str.replace_all("," if decimal == "." else ".", "", literal=True)
        if decimal == ",":
            text = text.str.replace(",", ".", literal=True)
        size = np.abs(plain_numbers(text))
        if len(decorated := np.flatnonzero(np.isnan(size))):
            bare = text[decorated].str.replace_all(rf"{UNIT}|[\s'’()]", "").str.strip_chars("-+−–")
            size[decorated] = plain_numbers(bare.str.replace_many(["−", "d", "D"], ["-", "e", "e"]))
        values[valid] = np.where(negative, -size, size)
    values[is_dash] = 0
    return values


def _with_exponents(cells: pl.Series) -> pl.Series:
    """1.2×10⁻³ and 1.2 x 10^-3 as 1.2e-3."""
    raised = cells.str.replace(r"10([⁰¹²³⁴-⁹⁻⁺]+)$", "10^${1}").str.replace_many(_SUPERSCRIPTS)
    raised = raised.str.replace(rf"\s*[×xX*·⋅]\s*{_POWER}", "e${1}").str.replace(rf"^([-−]?){_POWER}", "${1}1e${2}")
    return raised.zip_with(cells.str.contains(_RAISED), cells)
