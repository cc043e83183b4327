"""The peaks of a fit that is a sum of them."""

import re

from ...models.predictor import Coefficient
from ..inference.model import FittedModel

_NAME = re.compile(r"(centre|height|fwhm|area)(\d+)")


def peaks_of(model: FittedModel) -> list[dict[str, Coefficient]]:
    """From left to right, each with its centre, height, fwhm and area."""
    peaks: dict[str, dict[str, Coefficient]] = {}
    for row in model.terms if model.predictor.components(model.prepared.x[:1]) else ():
        if not row.is_users and (found := _NAME.fullmatch(row.name)):
            peaks.setdefault(found[2], {})[found[1]] = row
    return list(peaks.values())
