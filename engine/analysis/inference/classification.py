"""How well predicted chances tell yes from no: the table of calls at a threshold, the ROC curve, and calibration."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...data.sample import Sample
from ...project.board import Showing
from ...project.outcomes import Response

_MOST_BINS, _FEWEST_IN_A_BIN, _MOST_POINTS = 10, 15, 500


class Confusion(Struct, frozen=True):
    true_positives: float
    false_negatives: float
    false_positives: float
    true_negatives: float

    @property
    def total(self) -> float:
        return self.true_positives + self.false_negatives + self.false_positives + self.true_negatives

    @property
    def accuracy(self) -> float:
        return (self.true_positives + self.true_negatives) / self.total

    @property
    def prevalence(self) -> float:
        return (self.true_positives + self.false_negatives) / self.total

    @property
    def sensitivity(self) -> float:
        return _share(self.true_positives, self.false_negatives)

    @property
    def specificity(self) -> float:
        return _share(self.true_negatives, self.false_positives)

    @property
    def precision(self) -> float:
        return _share(self.true_positives, self.false_positives)


class Reliability(Struct, frozen=True, eq=False):
    """Rows in bins of like predicted chance, with Wilson's 95% interval for the share that was yes."""

    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats


class Chances(Struct, frozen=True, eq=False, dict=True):
    """Each distinct predicted chance, ascending, with the weight of yes and of no that was given it."""

    values: Floats
    yes: Floats
    no: Floats

    @classmethod
    def of(cls, sample: Sample, predicted: Floats) -> "Chances":
        """Rows with no prediction are passed over."""
        known = np.isfinite(predicted)
        values, places = np.unique(predicted[known].round(12), return_inverse=True)
        yes, no = (np.bincount(places, sample.weighed(share)[known]) for share in (sample.y, 1 - sample.y))
        return cls(values, np.asarray(yes, float), np.asarray(no, float))

    def confusion(self, threshold: float) -> Confusion:
        first = int(self.values.searchsorted(threshold))
        counts = self.yes[first:], self.yes[:first], self.no[first:], self.no[:first]
        return Confusion(*(float(each.sum()) for each in counts))

    @cached_property
    def auc(self) -> float:
        """The chance that a yes ranks above a no, with a tie as half: Mann and Whitney's statistic."""
        pairs = self.yes.sum() * self.no.sum()
        return float(self.yes @ (self.no.cumsum() - self.no / 2) / pairs) if pairs else np.nan

    @property
    def roc(self) -> tuple[Floats, Floats]:
        """The shares of no and of yes that are called yes, as the threshold falls."""
        shares = [np.append(0, own[::-1].cumsum() / (own.sum() or 1)) for own in (self.no, self.yes)]
        some = np.unique(np.linspace(0, len(self.values), _MOST_POINTS).round().astype(int))
        return shares[0][some], shares[1][some]

    @property
    def reliability(self) -> Reliability:
        sizes = self.yes + self.no
        count = int(np.clip(sizes.sum() // _FEWEST_IN_A_BIN, 2, _MOST_BINS))
        places = ((sizes.cumsum() - sizes / 2) / sizes.sum() * count).astype(int)
        return self.in_bins(np.unique(places, return_inverse=True)[1])

    def in_bins(self, bins: Ints) -> Reliability:
        """`bins` has one for each value."""
        sizes = self.yes + self.no
        totals = np.bincount(bins, sizes)
        observed, pull = np.bincount(bins, self.yes) / totals, 1.96**2 / totals
        centre = (observed + pull / 2) / (1 + pull)
        half = np.sqrt(pull * observed * (1 - observed) + pull**2 / 4) / (1 + pull)
        return Reliability(np.bincount(bins, sizes * self.values) / totals, observed, centre - half, centre + half)


def typical_miss(response: Response, rows: Sample, predicted: Floats) -> float:
    """The RMSE of a share, or of a count itself and not its rate."""
    exposures = rows.row_weights if response.outcome == "count" and response.totals else 1.0
    return float(np.sqrt(np.nanmean(((rows.y - predicted) * exposures) ** 2)))


def showing_of(response: Response, rows: Sample, predicted: Floats) -> Showing:
    if not response.yes:
        return Showing(miss=typical_miss(response, rows, predicted))
    chances = Chances.of(rows, predicted)
    return Showing(chances.confusion(0.5).accuracy, None if np.isnan(chances.auc) else chances.auc)


def _share(part: float, rest: float) -> float:
    return part / (part + rest) if part + rest else np.nan
