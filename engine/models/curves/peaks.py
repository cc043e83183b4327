"""Sums of 0, 1, 2… peaks, each grown from the last: by a peak where the residuals stand out, or by splitting one.

The search uses pseudo-Voigt peaks, on rows gathered into bins as wide as the signal allows. Each sum is then made
Gaussian or Lorentzian unless the rows reject that. Growth ends one peak after the last that Schwarz's criterion
accepts, so that validation has one too many to turn down. The accepted sum is polished on every row; the others are
within a fraction of a standard error of their optimum, which is all that a fold needs.

Here x runs from 0 to 1, y is of size 1, and peaks point upwards. Values are the baseline's level and slope, the
Lorentzian share, then all the heights, all the centres and all the FWHMs.
"""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats, Ints
from ...data.sample import Sample
from .bumps import excursion, highest_bumps
from .marquardt import Points, Problems, Rows, minimised
from .peak_shapes import MOST_PEAKS, Profile
from .shape import Values

_MIXING, _FIRST = 2, 3
_HALF = 4 * math.log(2)
_SHARES: dict[Profile, float] = {"gaussian": 0.0, "lorentzian": 1.0}
_FEWEST_BINS, _MOST_BINS = 60, 2_000
_BIN_BIAS = 20  # the χ² that binning may cost
_DETAIL = 4.5  # standard errors


class PeakSum(Struct, frozen=True):
    count: int
    profile: Profile
    values: Values  # in the rows' own units, by the names of `peak_shape`


class _Spectrum(Struct, frozen=True, eq=False):
    rows: Sample
    bins: Sample
    within: float  # the SSE of the noise within the bins
    low: float
    span: float
    size: float  # negative for dips

    @classmethod
    def of(cls, sample: Sample) -> "_Spectrum":
        if (sample.x[1:, 0] < sample.x[:-1, 0]).any():
            sample = sample.take(np.argsort(sample.x[:, 0], kind="stable"))
        low, span = float(sample.x[0, 0]), float(sample.x[-1, 0] - sample.x[0, 0]) or 1.0
        x, y, size = (sample.x - low) / span, sample.y, excursion(sample.x[:, 0], sample.y)
        weights = np.ones(len(y)) if sample.weights is None else sample.weights / sample.weights.max()
        rows = Sample(sample.variables, x, y / size, weights)
        return cls(rows, *_binned(rows), low, span, size)

    def restored(self, values: Floats) -> PeakSum:
        level, slope, mixing = values[:_FIRST].tolist()
        slope *= self.size / self.span
        named = {"baseline": level * self.size - slope * self.low, "slope": slope, "mixing": mixing}
        peaks = sorted(values[_FIRST:].reshape(3, -1).T.tolist(), key=lambda peak: peak[1])
        for at, (height, centre, width) in enumerate(peaks, 1):
            named[f"height{at}"], named[f"fwhm{at}"] = height * self.size, width * self.span
            named[f"centre{at}"] = self.low + centre * self.span
        profile: Profile = next((name for name, share in _SHARES.items() if share == mixing), "voigt")
        return PeakSum(len(peaks), profile, named)

    def scaled(self, found: PeakSum) -> Floats:
        named, peaks = found.values, range(1, found.count + 1)
        level, slope = named["baseline"] + named["slope"] * self.low, named["slope"] * self.span
        return np.array(
            [level / self.size, slope / self.size, named.get("mixing", _SHARES.get(found.profile))]
            + [named[f"height{at}"] / self.size for at in peaks]
            + [(named[f"centre{at}"] - self.low) / self.span for at in peaks]
            + [named[f"fwhm{at}"] / self.span for at in peaks]
        )


def _binned(rows: Sample) -> tuple[Sample, float]:
    """Pairs are merged until a bin's mean would differ from the curve at its middle, which is by f″h²/24."""
    x, y, weights = rows.x[:, 0], rows.y, rows.weighed(np.ones(len(rows)))
    noise = float(np.mean(np.diff(y, 2) ** 2 * weights[1:-1])) / 6 if len(y) > 2 else 0.0
    while len(y) >= 2 * _FEWEST_BINS:
        pairs = np.arange(0, len(y), 2)
        merged, of_x, of_y = np.add.reduceat([weights, weights * x, weights * y], pairs, axis=1)
        bias = np.diff(of_y / merged, 2) ** 2 @ merged[1:-1] - 6 * noise * len(pairs)
        # Fourth differences pass over broad peaks, and show a faint narrow one that merging would drown.
        has_detail = np.max(np.diff(y, 4) ** 2 * weights[2:-2]) > 70 * _DETAIL**2 * noise
        if (bias / 24**2 > _BIN_BIAS * noise or has_detail) and len(y) <= _MOST_BINS:
            break
        x, y, weights = of_x / merged, of_y / merged, merged
    return Sample(rows.variables, x[:, None], y, weights), noise * (len(rows) - len(y))


class _Curves:
    """Arrays are (samples, starts, peaks, rows)."""

    def __init__(self, rows: Rows, values: Floats, frees_mixing: bool) -> None:
        self._rows, self._frees_mixing, self._mixing = rows, frees_mixing, values[..., _MIXING, None, None]
        x, count = rows.x[0], (values.shape[2] - _FIRST) // 3
        self._heights, centres, widths = (values[..., _FIRST + at * count :][..., :count, None] for at in range(3))
        self._per_width = 1 / widths
        self._distance = x[:, :, None] - centres
        self._distance *= self._per_width
        squares = np.square(self._distance)
        self._lorentzian = 1 / (1 + 4 * squares) if frees_mixing or self._mixing.any() else None
        np.minimum(squares, 40, out=squares)  # numbers near underflow are slow
        squares *= -_HALF
        self._gaussian = self.profiles = np.exp(squares, out=squares)
        if self._lorentzian is not None:
            self.profiles = self._gaussian + self._mixing * (self._lorentzian - self._gaussian)
        fitted = (self._heights.mT @ self.profiles)[:, :, 0] + values[..., :1] + values[..., 1:2] * x
        self.residuals = rows.y - fitted * rows.roots
        self.sse = np.fmin(np.vecdot(self.residuals, self.residuals), np.inf)

    def normal_equations(self) -> Floats:
        roots, count = self._rows.roots, self.profiles.shape[2]
        stack = np.empty((*self.sse.shape, _FIRST + 3 * count + 1, roots.shape[2]))
        stack[:, :, 0], stack[:, :, 1], stack[:, :, _MIXING], stack[:, :, -1] = 1, self._rows.x[0], 0, 0
        by_height, by_centre, by_width = (stack[:, :, _FIRST + at * count :][:, :, :count] for at in range(3))
        by_height[...], steepness = self.profiles, 2 * _HALF * self._heights * self._per_width
        np.multiply(self._gaussian, steepness * (1 - self._mixing), out=by_centre)
        if self._lorentzian is not None:
            by_centre += np.square(self._lorentzian) * (steepness * self._mixing * 4 / _HALF)
            if self._frees_mixing:
                stack[:, :, _MIXING] = (self._heights.mT @ (self._lorentzian - self._gaussian))[:, :, 0]
        by_centre *= self._distance
        np.multiply(by_centre, self._distance, out=by_width)
        first = int(np.append((roots != 1).any(axis=(0, 1)), True).argmax())  # often only the padding has other weights
        stack[..., first:] *= roots[:, :, None, first:]
        stack[:, :, -1] = self.residuals
        return stack[:, :, :-1] @ stack.mT


class _Sums(Problems):
    def __init__(self, rows: Rows, count: int, frees_mixing: bool) -> None:
        self.rows, self.count, self.frees_mixing = rows, count, frees_mixing
        self.moving = list(range(_FIRST + 3 * count))
        low, high = np.zeros((len(rows.y), 1, len(self.moving))), np.ones(len(self.moving))
        low[..., :_MIXING], high[:_MIXING], high[_FIRST : _FIRST + count] = -np.inf, np.inf, np.inf
        low[..., _FIRST + 2 * count :] = 1.2 / (rows.roots > 0).sum(axis=2, keepdims=True)  # never a single row
        self.bounds: tuple[Floats, Floats] = low, high

    def allowed(self, values: Floats) -> Floats:
        return np.minimum(np.maximum(values, self.bounds[0]), self.bounds[1])

    def at(self, values: Floats) -> _Curves:
        return _Curves(self.rows, values, self.frees_mixing)

    def of(self, samples: Ints) -> "_Sums":
        return _Sums(self.rows.take(samples), self.count, self.frees_mixing)

    def fitted(self, starts: Floats, steps: int, tolerance: float, damping: float = 1e-3) -> Points:
        return minimised(self, self.allowed(starts), steps, tolerance, damping)


class _Growth:
    """For each sample, the best sum so far of each number of peaks, on its bins."""

    def __init__(self, spectra: Sequence[_Spectrum], profile: Profile | None) -> None:
        self.bins, self.frees_mixing = Rows.of([each.bins for each in spectra], 1, 1.0), profile not in _SHARES
        self.sizes, self._within = np.array([(len(each.rows), each.within) for each in spectra]).T
        self.values: list[Floats] = []  # by count: (samples, 1, values)
        self.sse = np.full((MOST_PEAKS + 1, len(spectra)), np.inf)  # by count, of all the rows
        these, flat = np.arange(len(spectra)), [0, 0, _SHARES.get(profile or "gaussian", 0.5)]
        self._keep(these, 0, self.sums(these, 0).fitted(np.tile(flat, (len(these), 1, 1)), 1, 0, 1e-12))
        for count in range(1, MOST_PEAKS + 1):
            # Where the one peak is a poor guess, two may still gain.
            grows = (self.accepted() == count - 1) | (count == 2)
            grows &= (self.sse[count - 1] > 1e-20 * self.sizes) & (self.sizes > 3 * count + 4)
            if not len(these := these[grows[these]]):
                break
            self._race(these, count, _with_one_more(self.bins.take(these), self.values[-1][these]))
        for count in range(len(self.values) - 1, 1, -1):
            self._prune(count)

    def sums(self, samples: Ints, count: int) -> _Sums:
        return _Sums(self.bins.take(samples), count, self.frees_mixing)

    def accepted(self) -> Ints:
        """The number of peaks with the lowest of Schwarz's criterion."""
        charge = 3 * np.log(self.sizes) * np.arange(len(self.sse))[:, None]
        return np.asarray(np.argmin(self.sizes * np.log(self.sse + 1e-20 * self.sizes) + charge, axis=0))

    def _prune(self, count: int) -> None:
        """An early peak may have stood in for several, and be left with nothing to do once they have been found."""
        heights, _, widths = self.values[count][:, 0, _FIRST:].reshape(-1, 3, count).transpose(1, 0, 2)
        is_odd = (widths.max(axis=1) > 2 * np.median(widths, axis=1)) | (heights.min(axis=1) < heights.max(axis=1) / 6)
        if len(these := np.flatnonzero(is_odd & (self.accepted() == count))):
            idle = np.column_stack([widths.argmax(axis=1), heights.argmin(axis=1)])[these]
            places = np.arange(_FIRST + 3 * count)
            others = np.array([np.delete(places, places[_FIRST + at :: count]) for at in range(count)])
            self._race(these, count - 1, np.take_along_axis(self.values[count][these], others[idle], axis=2))

    def _race(self, samples: Ints, count: int, starts: Floats) -> None:
        sums = self.sums(samples, count)
        self._keep(samples, count, sums.fitted(sums.fitted(starts, 5, 1).best(1).values, 25, 1))

    def _keep(self, samples: Ints, count: int, found: Points) -> None:
        if count == len(self.values):
            self.values.append(np.zeros((len(self.sizes), 1, _FIRST + 3 * count)))
        sse = found.sse[:, 0] + self._within[samples]
        better = sse < self.sse[count, samples]
        self.values[count][samples[better]], self.sse[count, samples[better]] = found.values[better], sse[better]


def grown_peaks(samples: Sequence[Sample], profile: Profile | None) -> list[list[PeakSum]]:
    """For each sample, from its own rows alone. With no profile given, each sum takes that which its rows favour."""
    with np.errstate(all="ignore"):
        spectra = [_Spectrum.of(sample) for sample in samples]
        growth, found = _Growth(spectra, profile), list[list[PeakSum]]([] for _ in samples)
        accepted = growth.accepted()
        for count, values in enumerate(growth.values):
            these = np.flatnonzero((count <= accepted + 1) & np.isfinite(growth.sse[count]))
            if len(these) and count and not profile:
                values[these] = _with_profile(growth.sums(these, count), values[these], growth.sizes[these])
            if len(chosen := np.flatnonzero(accepted == count)):
                values[chosen] = _polished(Rows.of([spectra[at].rows for at in chosen], 1), values[chosen], 20, 0.1)
            for at in these:
                found[at].append(spectra[at].restored(values[at, 0]))
        return found


def best_peaks(sample: Sample, rivals: Sequence[PeakSum]) -> PeakSum:
    """The optimum on these rows that the best of some sums leads to. They have one count and one profile."""
    with np.errstate(all="ignore"):
        spectrum = _Spectrum.of(sample)
        sums, starts = (
            _Sums(Rows.of([spectrum.rows], 1), rivals[0].count, False),
            [spectrum.scaled(own) for own in rivals],
        )
        best = starts[int(np.argmin([sums.at(start[None, None]).sse for start in starts]))]
        return spectrum.restored(_polished(sums.rows, best[None, None], 100, 0.01)[0, 0])


def _with_one_more(bins: Rows, fewer: Floats) -> Floats:
    """(samples, starts, values), with one more peak than `fewer`."""
    samples, curves = np.arange(len(fewer)), _Curves(bins, fewer, False)
    x, roots, residuals = bins.x[0][:, 0], bins.roots[:, 0], curves.residuals[:, 0]
    peaks, starts = fewer[:, 0, _FIRST:].reshape(len(fewer), 3, -1), []
    splits = min(peaks.shape[2], 2)
    for start, stop, height in highest_bumps(residuals / (roots + 1e-300), roots**2, 3 - splits):
        low, high = x[samples, start], x[samples, stop - 1]
        new = np.column_stack([np.maximum(height, 1e-3), (low + high) / 2, 1.2 * (high - low)])
        starts.append(np.dstack([peaks, new]))
    profiles = curves.profiles[:, 0]
    misfits = np.vecdot(profiles, residuals[:, None] ** 2) / np.sqrt(profiles.sum(axis=2) + 1e-300)
    for worst in np.argsort(-misfits, axis=1, kind="stable").T[:splits]:
        height, centre, width = peaks[samples, :, worst].T
        left, right = (np.column_stack([0.65 * height, centre + side * width, 0.75 * width]) for side in (-0.2, 0.2))
        starts.append(np.dstack([peaks, right]))
        starts[-1][samples, :, worst] = left
    return np.stack([np.hstack([fewer[:, 0, :_FIRST], each.reshape(len(fewer), -1)]) for each in starts], axis=1)


def _with_profile(sums: _Sums, values: Floats, rows: Floats) -> Floats:
    """The Lorentzian share becomes 0 or 1 unless Wald's test rejects that at Schwarz's level."""
    if not values[:, 0, _MIXING].any():
        return values
    mixing, curves = values[:, 0, _MIXING], sums.at(values)
    normal = curves.normal_equations()[:, 0, :, :-1]
    scale = np.sqrt(normal.diagonal(0, 1, 2)) + 1e-150
    inverse = np.linalg.inv(normal / scale[:, None] / scale[:, :, None] + 1e-10 * np.eye(normal.shape[1]))
    spare = np.maximum(np.count_nonzero(sums.rows.roots, axis=2)[:, 0] - normal.shape[1], 1)
    variance = curves.sse[:, 0] / spare * inverse[:, _MIXING, _MIXING] / scale[:, _MIXING] ** 2
    pure = np.round(mixing) * (mixing**2 > 4 * variance)  # Gaussian, where the rows cannot tell
    values = values.copy()
    if len(these := np.flatnonzero((mixing != pure) & ((mixing - pure) ** 2 <= variance * np.log(rows)))):
        values[these, 0, _MIXING] = pure[these]
        values[these] = _polished(sums.rows.take(these), values[these], 6, 1)
    return values


def _polished(rows: Rows, values: Floats, steps: int, tolerance: float) -> Floats:
    """Each keeps its profile."""
    is_mixed, count = values[:, 0, _MIXING] % 1 > 0, (values.shape[2] - _FIRST) // 3
    for frees_mixing in np.unique(is_mixed).tolist():
        these = np.flatnonzero(is_mixed == frees_mixing)
        values[these] = (
            _Sums(rows.take(these), count, frees_mixing).fitted(values[these], steps, tolerance, 1e-6).values
        )
    return values
