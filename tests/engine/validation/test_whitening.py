"""The default rule tells noise that wanders from a shape that no polynomial can follow."""

import numpy as np
from scipy.signal import lfilter

from engine.cli.library import analyze

X = np.arange(150.0)


def test_peaks_are_not_taken_for_noise():
    peaks = sum(height * np.exp(-(((X - at) / 11) ** 2)) for height, at in ((1, 50), (0.7, 75), (0.5, 100)))
    result = analyze({"x": X, "y": peaks + np.random.default_rng(0).normal(0, 0.01, len(X))}, "y", "x")
    assert result.model.held_out_r_squared > 0.7


def test_noise_that_wanders_seldom_bends_a_line():
    noises = lfilter([1], [1, -0.85], np.random.default_rng(0).normal(size=(30, len(X))))
    bent = [analyze({"x": X, "y": 0.1 * X + noise}, "y", "x").model.complexity > 1 for noise in noises]
    assert np.mean(bent) <= 0.2
