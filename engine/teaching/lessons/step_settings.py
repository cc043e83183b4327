"""The settings that a step lays over its data. Those that it leaves out keep their defaults."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, get_type_hints

from msgspec import Meta

from ...base.settings import MAX_DEGREE, Model, Validation
from ...io.save.typed_json import Count, object_of
from ...project.project import Project

Settings = Mapping[str, Any]

_PROJECT = {
    name: get_type_hints(Project)[name]
    for name in ("target", "inputs", "rule", "metric", "along", "colour_by", "log_x", "log_y")
}
_PROJECT["complexity"] = Count | None
_MODEL = get_type_hints(Model) | {"max_complexity": Annotated[int, Meta(ge=0, le=MAX_DEGREE)]}
_VALIDATION = get_type_hints(Validation)
SettingsEntry = object_of(_PROJECT | _MODEL | _VALIDATION)


def with_settings(project: Project, settings: Settings) -> Project:
    def part(names: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if name in names}

    model, validation = replace(project.model, **part(_MODEL)), replace(project.validation, **part(_VALIDATION))
    return replace(project, model=model, validation=validation, **part(_PROJECT))


def settings_of(project: Project) -> Settings:
    owners = ((project, _PROJECT), (project.model, _MODEL), (project.validation, _VALIDATION))
    return {name: getattr(owner, name) for owner, names in owners for name in names}
