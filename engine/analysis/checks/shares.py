"""The share of rows that are yes, along the plotted input: what the curve of a yes or no should pass through."""

import numpy as np

from ..analysis import Analysis
from ..inference.classification import Chances, Reliability

_MOST_VALUES, _FEWEST_ROWS = 12, 30


def shares_along(analysis: Analysis) -> Reliability | None:
    """At each value where there are few, and otherwise in bins. None unless y is a yes or no."""
    sample = analysis.training
    if not (analysis.response and analysis.response.yes) or len(sample) < _FEWEST_ROWS or sample.weights is not None:
        return None
    found = Chances.of(sample, analysis.profile.x)
    is_discrete = len(found.values) <= _MOST_VALUES or analysis.profile.variable.kind == "category"
    return found.in_bins(np.arange(len(found.values))) if is_discrete else found.reliability
