"""Looks from version 1 projects, which named a model by a digest of its settings and rows.

A digest cannot be turned into a test error when the file is read. So such looks keep their names, and a model that is
scored is checked against them.
"""

import hashlib
from collections.abc import Set

import numpy as np

from ...data.sample import Sample
from ...project.edits import model_settings
from ..study import Study

_SETTINGS = ("intercept", "interactions", "features", "keep_top", "ridge_degree", "trend_degree", "period")


def counted_by_version_1(names: Set[str], study: Study) -> set[int]:
    """The complexities of this study that are among the looks."""
    old = [name.partition("-") for name in names if "-" in name]
    digest = _digest(study) if old and study.project.recipe.scale is None else None
    return {int(complexity) for start, _, complexity in old if start == digest and complexity.isdecimal()}


def _digest(study: Study) -> str:
    project, settings = study.project, model_settings(study.project)
    listed = ", ".join(f"{name}={settings[name]!r}" for name in _SETTINGS)
    model = f"Model(family={settings['family']!r}, max_complexity=0, {listed})"
    digest = hashlib.sha256(f"({project.target!r}, {project.inputs!r}, {model})".encode())
    for rows in (study.split.training_rows, study.split.test_rows):
        sample = Sample.of_table(project.table, project.inputs, project.target, rows)
        digest.update(np.ascontiguousarray(sample.x.T).data)
        digest.update(sample.y.data)
    return digest.hexdigest()[:24]
