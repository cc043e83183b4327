"""The kernel, and how it is learned.

    k(x, x') = 1 + a·(1 + d + d²/3)·exp(-d) + b·exp(-r) + c·⟨Sx, Sx'⟩,  with d = ‖S(x - x')‖ and r = ‖R(x - x')‖

That is a constant, a smooth Matérn 5/2 part, a rough Matérn 1/2 part and a line. The diagonal S and R hold an inverse
length for each input, so that one input can carry the trend and another the fine detail, and an idle one drops out.

The lengths, the sizes and the noise ascend the log marginal likelihood of small blocks of rows, by Adam. With K the
block's covariance and α = K⁻¹y, its slope in any θ is tr((ααᵀ - K⁻¹) ∂K/∂θ) / 2. Most blocks are one row's nearest
neighbours, which show the detail that the whole table will; random rows would be too far apart to.
"""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.progress import pulse

_WIDE_COLUMNS, _WIDE_ROWS = 100, 1_500
_SCHEDULE, _WIDE_SCHEDULE = (200, 40), (150, 24)  # the rows in a block, and the steps
_RATE = 0.3
_RANDOM_EVERY = 8  # steps, a block is of random rows, which show the long range
_FIRST_LOG_SIZES = (0.0, -1.0, -2.0, -2.0)  # the smooth part, the rough part, the line and the noise
# Precisions of the normal priors on the logarithms: of a length about the others of its part, and about the same
# input's in the other part; and of anything about its first value.
_AMONG_INPUTS, _BETWEEN_PARTS, _VAGUE = 0.5, 0.5, 0.1
_LEAST_NOISE = 1e-6
_TOUCHING = 1e-6  # a distance below this is rounding
_CELLS_IN_CACHE = 60_000


@dataclass(frozen=True, eq=False)
class Covariance:
    """Of a y with variance 1, between points that are (rows, columns)."""

    stretches: Floats  # (2, columns): S, then R
    sizes: Floats  # a, b and c
    noise: float  # the variance of a row of weight 1

    def between(self, points: Floats, others: Floats, lower_only: bool = False) -> Floats:
        """`lower_only` spares the work above the diagonal, which a Cholesky factor never reads."""
        (smooth, rough), (a, b, c) = self.stretches, self.sizes
        matrix, step = np.zeros((len(points), len(others))), max(_CELLS_IN_CACHE // len(others), 32)
        theirs = _padded(others * smooth), _padded(others * rough)
        own = theirs if points is others else (_padded(points * smooth), _padded(points * rough))
        for start in range(0, len(points), step):
            pulse()
            rows, columns = slice(start, start + step), slice(start + step if lower_only else None)
            d, r = (_distances(own[part][rows], theirs[part][columns]) for part in (0, 1))
            lines = (own[0][rows, -1:] + theirs[0][columns, -1] - d * d) * (c / 2)
            matrix[rows, columns] = (a + d * (a + a / 3 * d)) * np.exp(-d) + b * np.exp(-r) + lines + 1
        return matrix

    def variances(self, points: Floats) -> Floats:
        """k(x, x)."""
        return np.asarray(1 + self.sizes[:2].sum() + self.sizes[2] * points**2 @ self.stretches[0] ** 2)

    @property
    def metric(self) -> Floats:
        """One stretch for each column, by which rows are near in either part."""
        return np.asarray(np.hypot(*self.stretches))


def _padded(points: Floats) -> Floats:
    """[x, 1, ‖x‖²], so that one product gives every squared distance."""
    return np.column_stack([points, np.ones(len(points)), np.vecdot(points, points)])


def _distances(padded: Floats, others: Floats) -> Floats:
    mirrored = -2 * padded
    mirrored[:, -2], mirrored[:, -1] = padded[:, -1], 1
    squares = mirrored @ others.T
    return np.sqrt(np.maximum(squares, _TOUCHING**2, out=squares), out=squares)


def is_wide(points: Floats) -> bool:
    """In so many columns few rows are near each other, and there is little fine detail to spend time on."""
    return points.shape[1] > _WIDE_COLUMNS and len(points) > _WIDE_ROWS


def learn_covariance(points: Floats, owners: Ints, y: Floats, weights: Floats, least_noise: float = 0.0) -> Covariance:
    """`owners` numbers each column's input. y has variance 1, and the weights have mean 1."""
    inputs, random, squares = int(owners.max()) + 1, np.random.RandomState(0), points**2
    first = np.append(np.full(2 * inputs, -np.log(inputs) / 2), _FIRST_LOG_SIZES)
    rates = np.append(np.full(2 * inputs, _RATE), np.full(4, 2 * _RATE))
    logs, mean, square = first.copy(), np.zeros(len(first)), np.zeros(len(first))
    block, steps = _WIDE_SCHEDULE if is_wide(points) else _SCHEDULE
    for step in range(1, steps + 1):
        pulse()
        covariance = _covariance_at(logs, owners, least_noise)
        rows = np.arange(len(y))
        if len(y) > block:
            apart = random.uniform(0, _TOUCHING, len(y))  # alone it deals random rows; otherwise it breaks ties
            if step % _RANDOM_EVERY != 1:
                metric = covariance.metric**2
                apart += squares @ metric - 2 * points @ (metric * points[random.randint(len(y))])
            rows = np.argpartition(apart, block)[:block]
        by_column, by_size = likelihood_slopes(covariance, points[rows], y[rows], weights[rows])
        slope = np.concatenate([*(np.bincount(owners, part) for part in by_column), by_size]) * len(y) / len(rows)
        slope += _prior_slopes(logs - first)
        mean, square = 0.7 * mean + 0.3 * slope, 0.9 * square + 0.1 * slope**2
        direction = mean / (1 - 0.7**step) / (np.sqrt(square / (1 - 0.9**step)) + 0.3)
        logs += rates * min(1, 2 * (1 - (step - 1) / steps)) * direction
    return _covariance_at(logs, owners, least_noise)


def _covariance_at(logs: Floats, owners: Ints, least_noise: float) -> Covariance:
    values = np.exp(logs)
    return Covariance(
        values[:-4].reshape(2, -1)[:, owners], values[-4:-1], float(values[-1]) + max(least_noise, _LEAST_NOISE)
    )


def _prior_slopes(moved: Floats) -> Floats:
    lengths = moved[:-4].reshape(2, -1)
    common = lengths.mean(axis=1, keepdims=True)
    own = lengths - common
    pulls = _AMONG_INPUTS * own + _BETWEEN_PARTS * (own - own[::-1]) + _VAGUE * common / lengths.shape[1]
    return -np.append(pulls, _VAGUE * moved[-4:])


def likelihood_slopes(covariance: Covariance, points: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Of the log marginal likelihood, in the logarithms of the stretches, and in those of the sizes and the noise."""
    from scipy.linalg import cholesky, lapack

    (a, b, c), (smooth, rough) = covariance.sizes, (points * stretch for stretch in covariance.stretches)
    d, r = (_distances(padded, padded) for padded in map(_padded, (smooth, rough)))
    fading = a * np.exp(-d)
    parts = (1 + d + d * d / 3) * fading, b * np.exp(-r), c * smooth @ smooth.T
    matrix, noises = parts[0] + parts[1] + parts[2] + 1, covariance.noise / weights
    matrix[np.diag_indices(len(y))] += noises
    root = lapack.dtrtri(cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False), lower=True)[0]
    inverse = root.T @ root
    duals = inverse @ y
    surprise = np.outer(duals, duals) - inverse

    # For a part f(d), the slope of K in a column's log stretch is f'(d) / d times the squared gap in that column.
    pulls = surprise * fading * (1 + d) / 3, surprise * parts[1] * (r > 2 * _TOUCHING) / r
    by_column = [
        np.vecdot(stretched.T, (mixing @ stretched).T) - pull.sum(axis=1) @ stretched**2
        for stretched, pull, mixing in ((smooth, pulls[0], pulls[0] + c * surprise), (rough, pulls[1], pulls[1]))
    ]
    by_size = [*(np.vdot(surprise, part) for part in parts), surprise.diagonal() @ noises]
    return np.array(by_column), np.array(by_size) / 2
