"""Why one case got its prediction: each input's share of the step from the typical case. It needs only predictions."""

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.seeds import Stream, generator
from ..inference.model import FittedModel
from .encoding import leading_inputs

_MOST_TRACED = 100
_MOST_ORDERS, _CELLS = 32, 400_000


class Contributions(Struct, frozen=True):
    """`start`, the shares and `rest` add up to the case's prediction."""

    start: float  # the prediction for the typical case
    shares: tuple[tuple[int, float], ...]  # (input, share), largest in size first
    rest: float  # of the inputs that are not listed
    unlisted: int

    def first(self, most: int) -> "Contributions":
        others = self.shares[most:]
        rest = self.rest + sum(share for _, share in others)
        return Contributions(self.start, self.shares[:most], rest, self.unlisted + len(others))


def contributions_of(model: FittedModel, typical: Floats, case: Floats) -> Contributions | None:
    """Shapley values: the inputs change one at a time, and each one's steps are averaged over several orders.

    Every order is also taken backwards, which is exact for sums of terms in one or two inputs. None if the model is
    undefined along the way.
    """
    differs = (case != typical) & ~(np.isnan(case) & np.isnan(typical))
    changed = [index for index in model.inputs if differs[index]]
    traced = changed
    if len(changed) > _MOST_TRACED:
        traced = [index for index in leading_inputs(model.fit.predict, model.sample, _MOST_TRACED) if differs[index]]
    rest = len(traced)  # the other inputs change together, as one more
    player = np.full(len(case), rest)
    player[traced] = np.arange(rest)
    random = generator(0, Stream.EXPLANATION)
    orders = int(np.clip(_CELLS // (2 * (rest + 2) * len(case)), 1, min(_MOST_ORDERS, rest**2 + 1)))
    turns = np.array([random.permutation(rest + 1) for _ in range(orders)])
    turns = np.vstack([turns, rest - turns])
    x = np.where(turns[:, None, player] < np.arange(rest + 2)[:, None], case, typical)
    paths = model.fit.predict(x.reshape(-1, len(case))).reshape(len(turns), -1)
    defined = np.isfinite(paths).all(axis=1)
    if not defined.any():
        return None
    *shares, others = np.take_along_axis(np.diff(paths[defined]), turns[defined], 1).mean(axis=0).tolist()
    ranked = sorted(zip(traced, shares, strict=True), key=lambda pair: -abs(pair[1]))
    return Contributions(float(paths[defined][0, 0]), tuple(ranked), others, len(changed) - len(traced))
