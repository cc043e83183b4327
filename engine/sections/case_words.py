"""What is said of one typed case: whether the rows vouch for it, and how its prediction comes about."""

import numpy as np
from msgspec import Struct

from ..analysis.explain.contributions import contributions_of
from ..analysis.explain.plausibility import Oddity
from ..analysis.explain.what_if import WhatIf
from ..base.arrays import Floats
from ..base.wording import counted, listed, quoted
from ..data.phrases import digits_for, number_text, signed_text, with_unit


class Step(Struct, frozen=True):
    """A line of the account of one prediction. The first and the last are totals."""

    name: str
    start: float
    end: float
    text: str


def extrapolation_sentence(what_if: WhatIf, case: Floats) -> str:
    if not (outside := what_if.outside(case)):
        return ""
    names = listed([quoted(item.column.name) for item in outside], 3)
    where = f"is outside the fitted {outside[0].range_text}" if len(outside) == 1 else "are outside the fitted ranges"
    return f"Extrapolation: {names} {where}. The interval may be far too narrow."


def oddity_sentence(oddity: Oddity | None) -> str:
    if oddity is None:
        return ""
    higher, lower = ("late", "early") if oddity.input.kind == "date" else ("high", "low")
    how = "does not go with" if oddity.input.kind == "category" else f"is very {lower if oddity.is_low else higher} for"
    chiefly = "the other inputs, chiefly " if oddity.has_others else ""
    return f"{quoted(oddity.input.name)} {how} {chiefly}{quoted(oddity.chiefly_with.name)}."


def account_of(what_if: WhatIf, case: Floats, most: int) -> list[Step]:
    """From the typical case's prediction to this one's, by at most `most` inputs. Empty if none differs."""
    found = contributions_of(what_if.model, what_if.typical, case)
    if found is None or not (found.shares or found.unlisted):
        return []
    found = found.first(most)
    shares = [(what_if.label(case, index), share) for index, share in found.shares]
    if found.unlisted:
        shares.append((counted(found.unlisted, "other input"), found.rest))
    totals = np.cumsum([found.start, *(share for _, share in shares)]).tolist()
    unit, digits = what_if.target.unit, digits_for(max(map(abs, totals)), float(np.ptp(totals)))

    def total(name: str, value: float) -> Step:
        return Step(name, value, value, with_unit(number_text(value, digits), unit))

    steps = [
        Step(name, start, start + share, signed_text(share * (abs(share) > 1e-12 * abs(start)), unit))
        for (name, share), start in zip(shares, totals, strict=False)
    ]
    return [total("A typical case", totals[0]), *steps, total("This case", totals[-1])]
