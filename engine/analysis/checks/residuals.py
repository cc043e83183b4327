"""Row-by-row results: fitted values, residuals and held-out predictions."""

from statistics import NormalDist

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...base.progress import Progress, portion, unreported
from ..study import Study

_QUANTILE_POINTS = 2000


class RowResults(Struct, frozen=True, eq=False):
    """One value for each training row."""

    fitted: Floats
    residuals: Floats
    held_out: Floats  # the prediction by the fold that left the row out; NaN if none did


def row_results(study: Study, complexity: int, progress: Progress = unreported) -> RowResults:
    residuals = study.evaluation.residuals(complexity, portion(progress, 0, 0.5))
    held_out = study.evaluation.held_out_residuals(complexity, portion(progress, 0.5, 1))
    y = study.sample.y
    return RowResults(y - residuals, residuals, np.where(np.isfinite(held_out), y - held_out, np.nan))


def normal_quantiles(residuals: Floats) -> tuple[Floats, Floats, Ints]:
    """Normal quantiles, the sorted residuals over their root mean square, and where each was among `residuals`.

    A large sample is thinned in the middle, where points overlap; both tails stay whole.
    """
    count = len(residuals)
    ranks = np.arange(count)
    if count > _QUANTILE_POINTS:
        tail = np.geomspace(1, count / 2, _QUANTILE_POINTS // 2).astype(int) - 1
        ranks = np.unique([tail, count - 1 - tail])
    normal = NormalDist()
    expected = np.array([normal.inv_cdf((rank + 0.5) / count) for rank in ranks.tolist()])
    positions = np.argsort(residuals)[ranks]
    return expected, residuals[positions] / (np.sqrt(np.mean(residuals**2)) or 1), positions
