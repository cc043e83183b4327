"""The settings that a step lays over its data. Those that it leaves out keep their defaults."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, get_args

from ...base.settings import MAX_DEGREE, FamilyName, Method, Metric, Rule
from ...io.save.fields import Field
from ...project.project import Project

Settings = Mapping[str, Any]
Reader = Callable[[Field], Any]


def _optional(read: Reader) -> Reader:
    return lambda field: field.optional(read)


def _among(choices: Any) -> Reader:
    return lambda field: field.among(get_args(choices))


def _degree(field: Field) -> int:
    return field.whole(0, MAX_DEGREE)


def _share(field: Field) -> float:
    return field.number(0, 1)


_PROJECT: dict[str, Reader] = {
    "target": Field.text,
    "inputs": lambda field: tuple(item.text() for item in field.items()),
    "complexity": _optional(Field.whole),
    "rule": _among(Rule),
    "metric": _among(Metric),
    "along": _optional(Field.text),
}
_MODEL: dict[str, Reader] = {
    "family": _among(FamilyName),
    "max_complexity": _degree,
    "intercept": Field.flag,
    "interactions": Field.flag,
    "features": Field.text,
    "keep_top": _optional(Field.whole),
    "ridge_degree": _degree,
    "trend_degree": _degree,
    "period": _optional(Field.number),
}
_VALIDATION: dict[str, Reader] = {
    "method": _among(Method),
    "folds": _optional(Field.whole),
    "test_fraction": _optional(_share),
    "validation_fraction": _share,
    "seed": Field.whole,
    "fold_column": _optional(Field.text),
    "group_column": _optional(Field.text),
    "time_column": _optional(Field.text),
}
SETTINGS = _PROJECT | _MODEL | _VALIDATION


def with_settings(project: Project, settings: Settings) -> Project:
    def part(names: Mapping[str, Reader]) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if name in names}

    model, validation = replace(project.model, **part(_MODEL)), replace(project.validation, **part(_VALIDATION))
    return replace(project, model=model, validation=validation, **part(_PROJECT))


def settings_of(project: Project) -> Settings:
    owners = ((project, _PROJECT), (project.model, _MODEL), (project.validation, _VALIDATION))
    return {name: getattr(owner, name) for owner, names in owners for name in names}
