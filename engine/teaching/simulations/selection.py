"""How choosing a degree on the test rows flatters the error that is then reported from them."""

from collections.abc import Iterator

import numpy as np

from ...data.synthetic import Synthetic
from ...validation.folds import share_of
from .repeats import Repeats, basis, batches, check_size, draw, errors, nested_weights, true_errors

METHODS = ("Chosen on validation rows", "Chosen on the test rows")
SHARE = 0.1


def repeated_selection(source: Synthetic, max_degree: int, samples: int = 2000) -> Iterator[Repeats]:
    """Each sample is split 80/10/10. Both methods report the test error of the degree that they chose."""
    held = share_of(SHARE, source.rows)
    fitting, validation, test = slice(2 * held, None), slice(held), slice(held, 2 * held)
    check_size(source, max_degree, source.rows - 2 * held)
    random, repeats = np.random.default_rng(source.seed), Repeats.none(METHODS)
    for count in batches(samples, (source.rows + 100) * (max_degree + 1)):
        x, y = draw(source, count, random)
        matrix = basis(x, source.low, source.high, max_degree)
        weights = nested_weights(matrix[:, fitting], y[:, fitting])
        scores = np.array([errors(matrix[:, rows], y[:, rows], weights) for rows in (validation, test)])
        chosen = np.arange(count), scores.argmin(axis=-1)
        repeats = repeats.extended(scores[1][chosen], true_errors(source, weights)[chosen])
        yield repeats
