"""How choosing a degree on the test rows flatters the error that is then reported from them."""

from collections.abc import Iterator

import numpy as np

from ...data.synthetic import Synthetic
from ...validation.folds import share_of
from .polynomials import fitted
from .repeats import Repeats, batches, check_size, draw

METHODS = ("Chosen on validation rows", "Chosen on the test rows")
SHARE = 0.1


def repeated_selection(source: Synthetic, max_degree: int, samples: int = 2000) -> Iterator[Repeats]:
    """Each sample is split 80/10/10. Both methods report the test error of the degree that they chose."""
    held = share_of(SHARE, source.rows)
    check_size(source, max_degree, source.rows - 2 * held)
    random, repeats = np.random.default_rng(source.seed), Repeats.none(METHODS)
    for count in batches(samples, (source.rows + 100) * (max_degree + 1)):
        errors, curves = fitted(*draw(source, count, random), max_degree, 2 * held, source.quadrature()[0])
        scores = np.mean(np.split(errors**2, 2, axis=2), axis=3)  # on the validation rows, then the test rows
        chosen = np.arange(count), scores.argmin(axis=-1)
        repeats = repeats.extended(scores[1][chosen], source.true_mse(curves[chosen]))
        yield repeats
