"""Rows whose y is a yes or no, a share or a count."""

import numpy as np

from engine.data.sample import Sample, Variable

KINDS = ("yes-no", "weighted", "shares", "counts", "exposures", "huge counts")
VARIABLES = (Variable("a"), Variable("kind", "category", ("p", "q", "r")))


def true_eta(x):
    return -0.5 + 1.2 * x[:, 0] + 0.5 * (x[:, 1] == 1)


def drawn(kind, rows, seed=0, eta=true_eta):
    """A sample, and the loss that it was drawn by."""
    random = np.random.default_rng(seed)
    x = np.column_stack([random.uniform(-2, 2, rows), random.integers(3, size=rows)])
    if kind in KINDS[:3]:
        totals = random.integers(1, 30, rows) if kind == "shares" else np.ones(rows, int)
        weights = {"weighted": random.lognormal(0, 1, rows), "shares": 1.0 * totals}.get(kind)
        return Sample(VARIABLES, x, random.binomial(totals, 1 / (1 + np.exp(-eta(x)))) / totals, weights), "binomial"
    exposures = random.lognormal(1, 1, rows) if kind == "exposures" else 1.0
    y = random.poisson(exposures * np.exp(10 + 4 * eta(x) if kind == "huge counts" else eta(x))) / exposures
    return Sample(VARIABLES, x, y, exposures if kind == "exposures" else None), "poisson"
