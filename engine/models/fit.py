"""A recipe fitted to some rows. It takes the inputs as they are in the table, and predicts y in its own units."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats
from ..base.progress import batches
from ..data.sample import Sample
from ..linalg.residual_tests import koenker_p
from .family import Path
from .linear import LinearFit
from .losses.loss import Loss
from .orthogonal import OrthogonalPowers, side_by_side
from .predictor import Predictor
from .scales import Scale
from .splines import splines_side_by_side
from .steps import Transform, transformed

_FEWEST_FOR_SCATTER, _CLEAR_CHANGE = 30, 0.001
_SQUARED = Loss()


class Preparation(Struct, frozen=True, eq=False):
    """What a recipe does to rows before its family sees them."""

    scale: Scale | None = None
    transforms: tuple[Transform, ...] = ()
    loss: Loss = _SQUARED

    @property
    def predicts_y(self) -> bool:
        """Whether the fitted scale is y's own."""
        return not (self.scale or self.loss.link)

    @property
    def multiplies(self) -> bool:
        """Whether a difference on the fitted scale is the logarithm of a ratio."""
        return bool(self.loss.link or (self.scale and self.scale.name == "log"))

    def inputs(self, x: Floats) -> Floats:
        for transform in self.transforms:
            x = transform.apply(x)
        return x

    def sample(self, sample: Sample) -> Sample:
        for transform in self.transforms:
            sample = transformed(sample, transform)
        return replace(sample, y=self.scale.forward(sample.y)) if self.scale else sample

    def restored(self, fitted: Floats, spread: Floats) -> Floats:
        """From the fitted scale to the mean of y."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.scale.mean(fitted, spread) if self.scale else self.loss.mean(fitted)


class Fit(Predictor, Struct, frozen=True, eq=False):
    """One candidate."""

    preparation: Preparation
    predictor: Predictor  # of the prepared inputs, on the fitted scale
    spread: float = 0.0  # of its residuals on that scale; see `Scale`
    # Where the scatter of log y changes along the fit f, so does the smearing: by factor · exp((power - 1) · f).
    power: float = 1.0
    factor: float = 1.0

    def predict(self, x: Floats) -> Floats:
        return self.restored(self.predictor.predict(self.preparation.inputs(x)))

    def restored(self, fitted: Floats) -> Floats:
        if self.power == 1:
            return self.preparation.restored(fitted, np.array(self.spread))
        return self.preparation.restored(self.power * fitted, np.array(self.spread * self.factor))

    def with_local_smearing(self, prepared: Sample) -> "Fit":
        """A lognormal's mean is exp(f + σ² / 2). Where σ² clearly moves with f, it is taken as a line in f."""
        scale = self.preparation.scale
        if not (scale and scale.name == "log") or len(prepared) < _FEWEST_FOR_SCATTER:
            return self
        fitted = self.predictor.predict(prepared.x)
        residuals, centred = prepared.y - fitted, fitted - prepared.mean(fitted)
        if not np.isfinite(fitted).all() or koenker_p(residuals, fitted[:, None]) > _CLEAR_CHANGE:
            return self
        power = 1 + prepared.mean(centred * residuals**2) / prepared.mean(centred**2) / 2
        with np.errstate(over="ignore"):
            factor = prepared.mean(np.exp(prepared.y - power * fitted)) / self.spread
        return replace(self, power=power, factor=factor) if power > 0 and 0 < factor < np.inf else self

    @property
    def linear(self) -> LinearFit | None:
        return self.predictor if isinstance(self.predictor, LinearFit) else None


class Fits(Path):
    """Every candidate. The prepared rows that `path` was fitted to are needed only where y has a scale."""

    def __init__(self, preparation: Preparation, path: Path, prepared: Sample | None = None) -> None:
        self.preparation, self.path, self._prepared = preparation, path, prepared if preparation.scale else None
        self.reasons, self.cells, self.distinct = path.reasons, path.cells, path.distinct
        self._spreads = np.zeros(len(path.reasons))
        if scale := preparation.scale:
            assert prepared is not None
            with np.errstate(over="ignore", invalid="ignore"):
                for rows in batches(len(prepared), len(path.reasons)):
                    spreads = scale.spread(prepared.y[rows] - path.predict_fitted(prepared.x[rows], rows))
                    self._spreads += prepared.weighed(spreads, rows).sum(axis=1) / prepared.total_weight

    @property
    def objection(self) -> str | None:
        return self.path.objection

    def restarted(self, folds: Sequence[Path]) -> "Fits":
        path = self.path.restarted([fold.path for fold in folds if isinstance(fold, Fits)])
        return self if path is self.path else Fits(self.preparation, path, self._prepared)

    def predictor(self, complexity: int) -> Fit:
        return Fit(self.preparation, self.path.predictor(complexity), float(self._spreads[complexity]))

    def predict_all(self, x: Floats) -> Floats:
        return self.restored(self.path.predict_all(self.preparation.inputs(x)))

    def predict_fitted(self, x: Floats, rows: slice) -> Floats:
        return self.restored(self.path.predict_fitted(self.preparation.inputs(x), rows))

    def restored(self, fitted: Floats) -> Floats:
        return self.preparation.restored(fitted, self._spreads[:, None])

    def unrestored(self, predicted: Floats, y: Floats) -> Floats:
        """Predictions of these y, (candidates, rows), back on the fitted scale."""
        if (scale := self.preparation.scale) is None:
            return predicted
        # Rounding can take a tiny prediction to zero or below.
        return scale.fitted(np.maximum(predicted, 1e-12 * y), self._spreads[:, None])

    def sse(self, fitted: Sample) -> Floats:
        if self.preparation.scale or self.preparation.loss.outcome != "number":
            return self.total_loss(fitted, self.preparation.loss.squares)
        return self.path.sse(self.preparation.sample(fitted))


def predict_each(fits: Sequence[Fit], x: Floats) -> Floats:
    """(rows, inputs) -> (fits, rows), as a plot of the folds needs on every frame."""
    lines = [fit.linear for fit in fits if fit.linear and not fit.preparation.transforms]
    powers, fitted = [part for line in lines if isinstance(part := line.lone_part, OrthogonalPowers)], None
    if len(powers) == len(fits) and len({line.size for line in lines}) == 1:
        fitted = side_by_side(powers, np.array([line.estimate.coefficients for line in lines]), x)
    elif len(lines) == len(fits):
        fitted = splines_side_by_side(lines, x)
    if fitted is None:
        return np.array([fit.predict(x) for fit in fits]).reshape(len(fits), len(x))
    return fits[0].preparation.restored(fitted, np.array([[fit.spread] for fit in fits]))
