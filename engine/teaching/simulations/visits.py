"""Rows that come in groups: a few patients, each measured several times."""

import numpy as np

from ...data.table import Column, Table

PATIENTS, VISITS = 14, 6


def simulated_visits(seed: int) -> Table:
    """Blood pressure rises gently with age. Each patient has a level of their own, which their visits share."""
    random, patient = np.random.default_rng(seed), np.repeat(np.arange(PATIENTS), VISITS)
    ages = random.permutation(np.linspace(30, 75, PATIENTS))[patient] + random.uniform(-0.8, 0.8, len(patient))
    pressures = 100 + 0.6 * ages + random.normal(0, 9, PATIENTS)[patient] + random.normal(0, 2, len(patient))
    names = tuple(chr(ord("A") + each) for each in range(PATIENTS))
    return Table(
        (
            Column("Age", "number", ages.round(1)),
            Column("Blood pressure", "number", pressures.round(1)),
            Column("Patient", "category", patient.astype(float), names),
        )
    )
