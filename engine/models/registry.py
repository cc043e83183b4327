"""Every family. Listing one here puts it in the window, the command line, saved files and the contract test."""

from ..base.settings import Setting, declared
from .additive.family import Additive
from .blend import Blend
from .curves.family import Curve
from .discover.family import Discover
from .family import Family
from .features import Features
from .forecast.family import Forecast
from .fourier import Fourier
from .kernel.family import Kernel
from .lasso import Lasso
from .polynomial import Polynomial
from .ridge import Ridge
from .splines import Spline
from .trees.family import Trees

FAMILIES: list[type[Family]] = [
    Polynomial,
    Features,
    Spline,
    Fourier,
    Ridge,
    Lasso,
    Additive,
    Kernel,
    Trees,
    Blend,
    Curve,
    Discover,
    Forecast,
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
