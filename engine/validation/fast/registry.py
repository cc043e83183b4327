"""Every accelerator. The first that accepts a recipe is used, and the contract test walks them all."""

from ..refits import Accelerator
from .curves import CurvesTogether
from .left_out import LeftOut
from .one_input import OneInput
from .shared_basis import SharedBasis
from .splines import Piecewise, SideBySide

ACCELERATORS: list[type[Accelerator]] = [OneInput, LeftOut, SharedBasis, Piecewise, SideBySide, CurvesTogether]
