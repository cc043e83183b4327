"""What a case gives, as a flat record of numbers, names and codes. Sentences are left out: they may be reworded.

The same code runs against the release and against this checkout, so it names no module of the engine.
"""

import hashlib
import json
import math
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace

import main
from engine import InputError, cross_validate

_FACTS = """x y inputs rows training_rows fitting_rows test_rows folds fold degree max_degree weights best one_se cv_se
    train_mse cv_mse best_mse baseline_mse fold_mse test_mse peeked_mse true_mse r_squared mean_y noise"""


def command(line):
    printed, errors = StringIO(), StringIO()
    with (
        patch.multiple(sys, argv=["foldlab", *line.split(), "--json"], path=list(sys.path)),
        redirect_stdout(printed),
        redirect_stderr(errors),
    ):
        try:
            status = main.main()
        except SystemExit as stop:
            status = stop.code
    if status:
        return {"status": status, "explained": bool(errors.getvalue()), "printed": printed.getvalue()}
    return {"status": status, **_flat(json.loads(printed.getvalue()))}


def _flat(document):
    record = {"warnings": sorted({warning["code"] for warning in document["warnings"] if warning["message"]})}
    for key, value in document.items():
        if key == "verdict":
            record[key] = bool(value)
        elif isinstance(value, dict):
            record |= {f"{key}.{name}": item for name, item in value.items()}
        elif key != "warnings" and isinstance(value, list) and value and isinstance(value[0], dict):
            names = dict.fromkeys(name for item in value for name in item)
            record |= {f"{key}.{name}": [item.get(name, "absent") for item in value] for name in names}
        elif key != "warnings":
            record[key] = value
    if "by.verdict" in record:
        record["by.verdict"] = bool(record["by.verdict"])
    if reasons := record.get("candidates.unavailable"):
        record["candidates.unavailable"] = [reason and True for reason in reasons]
    return record


def library_call(*arguments):
    try:
        sweep = cross_validate(*arguments[:-1], **arguments[-1])
    except InputError:
        return {"refused": True}
    record = {name: getattr(sweep, name).tolist() for name in ("train_mse", "cv_mse", "cv_se", "cv_sse")}
    return record | {"best": sweep.best, "one_se": sweep.one_se, "unavailable": [r and True for r in sweep.unavailable]}


def project_file(path, load_project, analyse):
    """What the command line does not show of a project."""
    project, _ = load_project(path)
    columns, truth = project.table.columns, project.truth
    cells = np.nan_to_num([column.values for column in columns], nan=-1e300)
    return {
        **{name: getattr(project, name) for name in ("target", "dealt_rows", "complexity", "rule", "metric", "along")},
        "inputs": list(project.inputs),
        "excluded": list(project.excluded),
        "deleted": list(project.deleted),
        "columns": [[column.name, column.kind, *column.levels] for column in columns],
        "cells": hashlib.sha256(cells.tobytes()).hexdigest()[:16],
        "source": [project.source.name, *(notice.code for notice in project.source.notices)],
        "truth": truth and [truth.truth, truth.rows, truth.noise, truth.seed, truth.low, truth.high],
        "pins": [[*pin.inputs, pin.complexity] for pin in project.pins],
        "pins.cv_mse": [pin.cv_mse for pin in analyse(project).pins] if project.pins else [],
    }


def lesson_file(path, load_lesson, moment_of, facts):
    """Each step's words, and the facts that a caption can quote. Experiments are not run."""
    lesson = load_lesson(path)
    record = {"title": lesson.title, "steps": len(lesson.steps)}
    for number, step in enumerate(lesson.steps):
        moment = moment_of(replace(step, views=("fit",)))
        found = {name: getattr(step, name) for name in ("title", "caption", "question", "formula", "fold", "play")}
        found |= {"views": list(step.views), "controls": list(step.controls), "show": sorted(step.show)}
        found |= {"knobs": [list(knob) for knob in sorted(step.knobs.items())]}
        found |= {"metric": moment.analysis.project.metric, "pins": [pin.cv_mse for pin in moment.analysis.pins]}
        found |= {f"fact.{name}": facts[name](moment) for name in _FACTS.split()}
        record |= {f"{number}.{name}": value for name, value in found.items()}
    return record


def stored(value):
    """As JSON holds it, with 12 digits."""
    if isinstance(value, dict):
        return {key: stored(item) for key, item in value.items()}
    if isinstance(value, list):
        return [stored(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.12g}") if math.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value
