"""Every family. Listing one here puts it in the window, the command line, saved files and the contract test."""

from typing import Any

import msgspec

from ..base.settings import Setting, declared
from .family import Family
from .features import Features
from .fourier import Fourier
from .lasso import Lasso
from .polynomial import Polynomial
from .ridge import Ridge
from .splines import Spline

FAMILIES: list[type[Family]] = [
    Polynomial,
    Features,
    Spline,
    Fourier,
    Ridge,
    Lasso,
]
FAMILY_HELP = "The kind of model. Validation chooses how complex it should be."


def families() -> dict[str, type[Family]]:
    return {family.tag(): family for family in FAMILIES}


def family_settings() -> dict[str, Setting]:
    """Those of every family, by name. A shared one has the default of the first family that has it."""
    found: dict[str, Setting] = {}
    for family in FAMILIES:
        found |= {name: setting for name, setting in declared(family).items() if name not in found}
    return found


def decode_family(kind: type, entry: Any) -> Family:
    """The `dec_hook` with which msgspec reads anything that holds a `Family`."""
    tag = entry.get("type") if isinstance(entry, dict) else None
    if kind is not Family or not isinstance(tag, str) or tag not in families():
        raise ValueError(f"Expected a family, with a `type` among {', '.join(families())}")
    return msgspec.convert(entry, families()[tag])
