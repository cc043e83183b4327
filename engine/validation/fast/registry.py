"""Every accelerator. The first that accepts a recipe is used, and the contract test walks them all."""

from ..refits import Accelerator
from .curves import CurvesTogether
from .left_out import LeftOut
from .many_groups import ManyGroups
from .many_levels import ManyLevels
from .one_input import OneInput
from .reweighted import Reweighted
from .shared_basis import SharedBasis, SharedPenalty
from .splines import Piecewise
from .wide import WideTable

ACCELERATORS: list[type[Accelerator]] = [
    OneInput,
    ManyLevels,
    WideTable,
    Piecewise,
    LeftOut,
    SharedBasis,
    SharedPenalty,
    CurvesTogether,
    ManyGroups,
    Reweighted,
]
