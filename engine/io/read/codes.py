"""Columns that are spelled as numbers but only name things: postcodes, account numbers, IP addresses."""

import re

import numpy as np

from .column_cells import Cells

CODE_NAME = re.compile(r"(?:.*[\W_])?(?:zip|post(?:al)?[ _]?code|zip[ _]?code|plz|fips|(?:tele)?phone|isbn)", re.I)
LEAST_PADDED_WIDTH = 5  # shorter ones are often hours, months or days of the year
_BYTE = "(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])"
_ADDRESS = rf"^{_BYTE}(?:\.{_BYTE}){{3}}$"


def are_number_codes(cells: Cells) -> bool:
    found = cells.spellings
    present = ~(found.missing | found.no_value | found.error)
    first = cells.batch.text[cells.start + int(present.argmax())]
    if re.match(_ADDRESS, first):
        return bool(cells.text.filter(present).str.contains(_ADDRESS).all())
    named = CODE_NAME.fullmatch(cells.name) is not None
    if not ((first.removeprefix("+") if named else first).isdecimal() and found.plain[present].all()):
        return False
    if not named and (len(first) < LEAST_PADDED_WIDTH or np.nanmin(found.point) >= 10.0 ** min(len(first) - 1, 300)):
        return False
    text = cells.text.filter(present)
    return bool(text.str.contains(r"^\+?[0-9]+$" if named else "^[0-9]+$").all()) and (
        named or text.str.len_bytes().n_unique() == 1
    )
