"""What each input with a known future is worth to the forecast."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from ...data.sample import Sample, Variable
from ...models.fit import Fit
from .projection import Member, added_margins


class Worth(Struct, frozen=True):
    """The change in a step's forecast, on average over the steps to come. NaN if the rows cannot show it."""

    variable: Variable
    level: int | None  # of a category, against its first
    size: float  # the rise in a number
    is_switch: bool  # a number that is only ever 0 or 1
    value: float
    low: float  # of the 95% interval
    high: float


def worths_of(
    fit: Fit, inputs: Sequence[Variable], past: Sample, members: Sequence[Member], share: float
) -> list[Worth]:
    """`inputs` are those after the time, as the forecasters take them. Groups count as they do in the total."""
    from scipy.special import stdtrit

    worths, names = [], [variable.name for variable in past.variables]
    for variable, level, regressor, rivals in _regressors(inputs):
        values = past.present(names.index(variable.name))
        is_switch = level is None and bool(np.isin(values, (0, 1)).all())
        span = float(np.ptp(values)) if len(values) else 0.0
        size = 10.0 ** np.floor(np.log10(span)) if level is None and 0 < span < 1 else 1.0
        lifts, margins = [], []
        for member in members:
            own = slice(regressor, regressor + 1) if is_switch else rivals
            without, raised, further = fit.restored(member.forecaster.lifts(member.prepared, regressor, own, size))
            if np.isfinite(member.forecaster.combination.regression.covariance[regressor, regressor]):
                lifts.append(np.mean(raised - without))
                margins.append(
                    stdtrit(member.forecaster.combination.regression.freedom, 0.975) * np.mean(further - raised)
                )
        value = share * float(np.sum(lifts)) if lifts else np.nan
        margin = share * float(added_margins(np.array(margins)))
        worths.append(Worth(variable, level, float(size), is_switch, value, value - margin, value + margin))
    return worths


def _regressors(inputs: Sequence[Variable]) -> Iterator[tuple[Variable, int | None, int, slice]]:
    """Each with its input, its level, its place, and the places of that input's other levels."""
    start = 0
    for variable in inputs:
        count = len(variable.levels) - 1 if variable.levels else 1
        if not variable.levels:
            yield variable, None, start, slice(0)
        elif not variable.marks_gaps:
            yield from ((variable, at + 1, start + at, slice(start, start + count)) for at in range(count))
        start += count
