"""Walks the registries, so that a family or an accelerator is covered by being listed."""

import pathlib
import re
import tomllib
from fnmatch import fnmatch
from functools import cache

import numpy as np
import pytest

from engine.base.settings import Settings
from engine.models import registry
from engine.models.family import Path
from engine.validation.fast import many_groups, many_levels, shared_basis, wide
from engine.validation.fast.registry import ACCELERATORS
from engine.validation.refits import Accelerator
from tests.engine import contract
from tests.engine.neighbours import Nearest, Neighbours

pytestmark = pytest.mark.usefixtures("few_trees")
ROOT = pathlib.Path(__file__).parents[2]
projects_of = cache(contract.projects_of)
every_family = pytest.mark.parametrize("family", registry.families())


@every_family
def test_held_out_y_moves_no_prediction(family):
    for project in projects_of(family):
        contract.check_held_out_y_moves_no_prediction(project)


@cache
def every_study():
    projects = [project for family in registry.families() for project in projects_of(family)]
    return [(project, contract.study_of(project)) for project in (*projects, contract.counted_by_kind())]


@pytest.mark.parametrize("accelerator", ACCELERATORS)
def test_each_accelerator_equals_the_plain_loop(accelerator, monkeypatch):
    monkeypatch.setattr(shared_basis, "MANY_ROWS", 0)
    monkeypatch.setattr(wide, "MANY_TERMS", 0)
    monkeypatch.setattr(many_levels, "MANY_LEVELS", 2)
    monkeypatch.setattr(many_groups, "MANY_GROUPS", 2)
    assert sum(contract.check_equals_the_plain_loop(accelerator, *each) for each in every_study())


@every_family
def test_weights_count_and_their_unit_does_not(family):
    for project in projects_of(family):
        contract.check_weights_count_and_their_unit_does_not(project)


@every_family
def test_the_recipe_survives_a_file(family, tmp_path):
    contract.check_it_survives_a_file(projects_of(family)[-1], tmp_path)


@every_family
def test_the_script_and_the_equation_reproduce_the_predictions(family, tmp_path):
    projects = projects_of(family)
    for project in (projects[0], projects[-1]):
        contract.check_the_script_reproduces_the_predictions(project, tmp_path)
    for project in projects:
        contract.check_the_equation_reproduces_the_predictions(project)


def test_it_fails_a_family_that_peeks_at_held_out_y(monkeypatch):
    class Peeking(Neighbours, Settings, frozen=True, tag="peeking"):
        def check(self, sample, table_rows):
            seen[:] = [sample]  # every training row passes through here

        def fit_path(self, sample):
            return Path([Nearest(seen[0], count) for count in self.counts])

    seen = []
    monkeypatch.setattr(registry, "FAMILIES", [*registry.FAMILIES, Peeking])
    with pytest.raises(AssertionError, match="held-out y moved a prediction"):
        contract.check_held_out_y_moves_no_prediction(contract.project_in("one input", "peeking"))


@pytest.mark.parametrize("situation", ["one input", "one input, left out"])
@pytest.mark.parametrize("error", [0, 1e-6])
def test_it_fails_an_accelerator_that_is_off_by_one_part_in_a_million(situation, error):
    class Hasty(Accelerator):
        @staticmethod
        def accepts(recipe, sample, folds):
            return True

        def misses(self, progress, complexity=None):
            for each in super().misses(progress, complexity):
                yield each._replace(errors=each.errors * np.sqrt(1 + error))

    project = contract.project_in(situation, "polynomial")
    if error:
        with pytest.raises(AssertionError, match="differs from the plain loop"):
            contract.check_equals_the_plain_loop(Hasty, project)
    else:
        assert contract.check_equals_the_plain_loop(Hasty, project)


@every_family
def test_no_result_or_surface_may_import_it(family):
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["importlinter"][
        "contracts"
    ]
    (forbidden,) = [each["forbidden_modules"] for each in contracts if each["name"].endswith("know no family")]
    assert any(fnmatch(registry.families()[family].__module__, pattern) for pattern in forbidden)


def test_no_result_or_surface_asks_what_class_a_model_is():
    asks = re.compile(r"(?:isinstance|getattr|hasattr)\((?:\w+ := )?[\w.]*\b(?:family|predictor|fit|loss|objective),")
    folders = [ROOT / "gui", *(ROOT / "engine" / name for name in ("analysis", "sections", "io", "cli"))]
    sources = (path for folder in folders for path in folder.rglob("*.py") if path.name != "version_2.py")
    assert [path.name for path in sources if asks.search(path.read_text(encoding="utf-8"))] == []
