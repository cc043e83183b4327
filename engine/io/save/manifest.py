"""A project's settings as JSON. Every name is spelled out, so that renaming code cannot change the format.

Settings that the analysis would refuse, such as a mistyped feature, load as they are: unfinished work can be saved.
"""

from dataclasses import replace
from typing import Any, get_args

from ...analysis.looks import Looks
from ...base.problems import InputError, Notice
from ...base.settings import MAX_DEGREE, MAX_SEED, FamilyName, Method, Metric, Model, Rule, Validation
from ...data.row_set import RowSet
from ...data.synthetic import MAX_ROWS, Synthetic
from ...data.table import Table
from ...project.project import Pin, Project, Source
from .fields import Damaged, Field

Json = dict[str, Any]
_MOST_PINS = 500


def settings_json(project: Project, looks: Looks) -> Json:
    source, validation = project.source, project.validation
    return {
        "source": {
            "name": source.name,
            "identity": source.identity,
            "notices": [{"code": notice.code, "message": notice.message} for notice in source.notices],
            "generator": source.synthetic and _generator_json(source.synthetic),
        },
        "target": project.target,
        "inputs": project.inputs,
        "dealt_rows": project.dealt_rows,
        "model": _model_json(project.model),
        "validation": {
            "method": validation.method,
            "folds": validation.folds,
            "test_fraction": validation.test_fraction,
            "validation_fraction": validation.validation_fraction,
            "seed": validation.seed,
            "fold_column": validation.fold_column,
            "group_column": validation.group_column,
            "time_column": validation.time_column,
        },
        "pins": [{"inputs": p.inputs, "model": _model_json(p.model), "complexity": p.complexity} for p in project.pins],
        "complexity": project.complexity,
        "rule": project.rule,
        "metric": project.metric,
        "along": project.along,
        "looks": sorted(looks.at(project)),
        "redealt": looks.was_redealt(project),
    }


def read_settings(root: Field, table: Table, excluded: RowSet, deleted: RowSet) -> tuple[Project, Looks]:
    def column(field: Field) -> str:
        return str(field.among(table.by_name, "a column's name"))

    def columns(field: Field) -> tuple[str, ...]:
        return tuple(map(column, field.items()))

    def pin(field: Field) -> Pin:
        inputs = columns(field["inputs"])
        field["inputs"].require(len(set(inputs)) == len(inputs) > 0, "a list of different columns")
        return Pin(inputs, _model(field["model"]), field["complexity"].whole())

    source, validation, pins = root["source"], root["validation"], root["pins"].items()
    root["pins"].require(len(pins) <= _MOST_PINS, f"a list of at most {_MOST_PINS} models")
    notices = tuple(Notice(item["code"].text(), item["message"].text()) for item in source["notices"].items())
    project = Project(
        table=table,
        source=Source(
            source["name"].text(), source["identity"].text(), notices, source["generator"].optional(_generator)
        ),
        target=column(root["target"]),
        inputs=columns(root["inputs"]),
        dealt_rows=root["dealt_rows"].whole(0, table.row_count),
        excluded=excluded,
        deleted=deleted,
        model=_model(root["model"]),
        validation=Validation(
            method=validation["method"].among(get_args(Method)),
            folds=validation["folds"].optional(Field.whole),
            test_fraction=validation["test_fraction"].optional(_share),
            validation_fraction=_share(validation["validation_fraction"]),
            seed=validation["seed"].whole(0, MAX_SEED),
            fold_column=validation["fold_column"].optional(column),
            group_column=validation["group_column"].optional(column),
            time_column=validation["time_column"].optional(column),
        ),
        pins=tuple(map(pin, pins)),
        complexity=root["complexity"].optional(Field.whole),
        rule=root["rule"].among(get_args(Rule)),
        metric=root["metric"].among(get_args(Metric)),
        along=root["along"].optional(column),
    )
    looks = Looks().after(project, [item.text() for item in root["looks"].items()])
    return project, looks.after_redealing(project) if root["redealt"].flag() else looks


def _share(field: Field) -> float:
    return field.number(0, 1)


def _model_json(model: Model) -> Json:
    return {
        "family": model.family,
        "max_complexity": model.max_complexity,
        "intercept": model.intercept,
        "interactions": model.interactions,
        "features": model.features,
        "keep_top": model.keep_top,
        "ridge_degree": model.ridge_degree,
        "trend_degree": model.trend_degree,
        "period": model.period,
    }


def _model(field: Field) -> Model:
    return Model(
        family=field["family"].among(get_args(FamilyName)),
        max_complexity=field["max_complexity"].whole(0, MAX_DEGREE),
        intercept=field["intercept"].flag(),
        interactions=field["interactions"].flag(),
        features=field["features"].text(),
        keep_top=field["keep_top"].optional(Field.whole),
        ridge_degree=field["ridge_degree"].whole(0, MAX_DEGREE),
        trend_degree=field["trend_degree"].whole(0, MAX_DEGREE),
        period=field["period"].optional(Field.number),
    )


def _generator_json(synthetic: Synthetic) -> Json:
    return {
        "truth": synthetic.truth,
        "rows": synthetic.rows,
        "noise": synthetic.noise,
        "seed": synthetic.seed,
        "low": synthetic.low,
        "high": synthetic.high,
    }


def _generator(field: Field) -> Synthetic:
    synthetic = Synthetic(
        truth=field["truth"].text(),
        rows=field["rows"].whole(2, MAX_ROWS),
        noise=field["noise"].number(),
        seed=field["seed"].whole(0, MAX_SEED),
        low=field["low"].number(),
        high=field["high"].number(),
    )
    try:
        replace(synthetic, rows=2).table()
    except InputError as error:
        raise Damaged("“source.generator” cannot make a sample") from error
    return synthetic
