"""Comparisons of facts, such as `cv_mse > 1.5 * best_mse`: what a sentence rests on, or a challenge's goal."""

import math
import re

from msgspec import Struct

from ...base.problems import InputError
from .captions import Writer

_COMPARISON = re.compile(r"\s*([\w.-]+)\s*([<=>])\s*(?:([0-9]+(?:\.[0-9]+)?)\s*\*\s*)?([\w.-]+)\s*")


class Comparison(Struct, frozen=True):
    left: str
    test: str
    factor: float
    right: str

    @classmethod
    def of(cls, text: str) -> "Comparison":
        if not (found := _COMPARISON.fullmatch(text)):
            raise InputError(f"“{text}” does not compare two numbers. Write it like cv_rmse < 0.3.")
        return cls(found[1], found[2], float(found[3] or 1), found[4])

    def holds(self, writer: Writer) -> bool:
        """Never where either side has no value."""
        left, right = writer.number(self.left), self.factor * writer.number(self.right)
        if math.isclose(left, right, rel_tol=1e-9, abs_tol=1e-12):
            return self.test == "="
        return (self.test == "<" and left < right) or (self.test == ">" and left > right)


def broken_claims(writer: Writer) -> list[str]:
    """A sentence for each of the step's, as it is staged, that the screen does not bear out."""
    return list(filter(None, (_fault(claim, writer) for claim in writer.step.claims)))


def _fault(claim: str, writer: Writer) -> str:
    try:
        comparison = Comparison.of(claim)
    except InputError as error:  # the editor previews a claim while it is being typed
        return str(error)
    return "" if comparison.holds(writer) else f"The claim “{claim}” does not hold on this sample."
