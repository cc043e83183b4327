"""Awkward tables under random settings give a result or an InputError: never another exception, or a warning."""

import json
from contextlib import suppress
from typing import get_args

import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis.analysis import Request
from engine.analysis.analyst import Analyst
from engine.analysis.checks.resampling import learning_curve, wins_over_shuffles
from engine.analysis.checks.residuals import normal_quantiles, row_results
from engine.analysis.inference.prediction import predict, predict_table
from engine.base.problems import InputError
from engine.cli.analyze_json import as_json
from engine.io.render.text import as_text
from engine.models.curves.shapes import SHAPES
from engine.models.registry import families
from engine.project import edits
from engine.project.project import Metric, Pin
from engine.sections.answer import verdict_of
from engine.sections.findings import Findings
from engine.sections.registry import printed_sections
from engine.validation.settings import Method, Validation
from tests.engine.projects import project_of, recipe

FEATURES = ["a", "a, a, 2*a", "log(a), 1/b", "exp(a), a^9", "3", "step(a), a*b, sqrt(abs(b))", "tan(a)", "a - a"]


def pick(random, *options):
    return options[random.integers(len(options))]


def numbers(random, rows):
    values = pick(
        random,
        random.normal(size=rows),
        random.normal(size=rows),
        random.lognormal(0, 4, rows),
        random.integers(0, 3, rows) * 1.0,
        np.arange(rows) * 1.0,
        np.full(rows, 0.1),
        np.eye(1, rows)[0],
        np.where(np.arange(rows) == 1, pick(random, 1e12, -1e45, 1e300), random.normal(size=rows)),
        10.0 ** random.uniform(-300, 0, rows),
        1 + random.integers(0, 9, rows) * 2e-16,
    )
    with np.errstate(over="ignore"):
        values = values * pick(random, 1, 1, 1, 1, 1e-45, 1e45) + pick(random, 0, 0, 0, 0, 2000, 1.7e15)
    return np.where(np.isinf(values) | (random.random(rows) < pick(random, 0, 0, 0, 0.2)), np.nan, values)


def random_model(random):
    return recipe(
        family=pick(random, "polynomial", *families()),
        max_complexity=pick(random, 0, 1, 3, 3, 6, 6, 40 if random.random() < 0.2 else 12),
        effort="brief",
        intercept=random.random() < 0.75,
        interactions=random.random() < 0.25,
        features=pick(random, *FEATURES),
        keep_top=pick(random, None, None, 1, 2),
        ridge_degree=pick(random, 1, 3, 9),
        scale=pick(random, None, None, None, "log", "sqrt"),
        fill_gaps=random.random() < 0.4,
        trend_degree=pick(random, 0, 1, 4),
        period=pick(random, None, None, 1.0, 1e-40, 1e40),
        curve=pick(random, *SHAPES, "p*x^q + r", "p/(q + x)"),
    )


def random_project(random):
    rows = pick(random, 2, 3, 4, 6, 12, 12, 35, 35, 35, 700 if random.random() < 0.3 else 20)
    columns = {name: numbers(random, rows) for name in ("a", "b", "y")}
    columns["day"] = random.integers(0, pick(random, 2, 9, 2000), rows)
    columns["kind"] = random.integers(0, pick(random, 1, 3, 20), rows).astype(str)
    inputs = pick(random, ("a",), ("a",), ("a",), ("a", "b"), ("kind",), ("kind", "a"), ("day", "b", "a", "kind"))
    validation = Validation(
        method=pick(random, "kfold", *get_args(Method)),
        folds=pick(random, None, None, 2, 3),
        test_fraction=pick(random, None, 0, 0.2, 0.2, 0.8),
        validation_fraction=pick(random, 0.01, 0.1, 0.6),
        seed=int(random.integers(99)),
        fold_column=pick(random, None, None, None, "kind"),
        group_column=pick(random, "kind", "day", "b"),
        time_column=pick(random, None, "day"),
    )
    project = replace(
        project_of(inputs, **columns),
        recipe=random_model(random),
        validation=validation,
        complexity=pick(random, None, None, 0, 1, 2, 5, 40),
        metric=pick(random, *get_args(Metric)),
        along=pick(random, None, "a", "kind"),
        dealt_rows=pick(random, rows, rows, rows, rows // 2, 0),
        pins=(Pin(("a", "kind"), random_model(random), int(random.integers(5))),) * (random.random() < 0.15),
    )
    project = edits.with_excluded(project, random.integers(rows, size=pick(random, 0, 0, 2)).tolist())
    return edits.with_deleted(project, random.integers(rows, size=pick(random, 0, 0, 1)).tolist())


def exercise(seed):
    """Whether the project could be analysed."""
    random = np.random.default_rng(seed)
    project, analyst = random_project(random), Analyst()
    try:
        analysis = analyst.analyse(Request(project, fold=int(random.integers(3))))
    except InputError as error:
        assert str(error).count(".") + str(error).count("?") >= 2, "a cause, then a remedy"
        return False
    study, complexity = analysis.study, analysis.complexity
    assert study.sweep.unavailable[study.sweep.best] is None
    assert study.sweep.one_se <= study.sweep.best
    assert len(analysis.curves.validation) == len(study.axis)
    assert "nan" not in verdict_of(analysis).text
    assert set(project.inputs) <= set(analysis.typical_row())
    grid = analysis.profile.inputs(np.array([analysis.profile.low, 0, analysis.profile.high, -1e300, 1e30]))
    found = predict(analysis.model, grid)
    assert not np.any(found.low > found.high)
    assert all(fit.predict(grid).shape == (5,) for fit in analysis.fold_fits)
    normal_quantiles(row_results(study, complexity).residuals)
    with suppress(InputError):
        list(wins_over_shuffles(study, 1))
    if seed % 4 == 0:
        learning_curve(study, complexity)
    with suppress(InputError):
        analysis = analyst.analyse(Request(project, None, analysis.fingerprint, study.fingerprint(0), seed % 2 == 0))
    outcome = Findings(analysis, 0, predict_table(analysis.model, project.table), ranks_inputs=False)
    assert json.loads(as_json(outcome))["best"] == study.sweep.best
    assert verdict_of(analysis).headline in as_text(printed_sections(outcome))
    return True


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_a_result_or_a_refusal(first, few_trees):
    assert sum(exercise(seed) for seed in range(first, first + 50)) >= 15
