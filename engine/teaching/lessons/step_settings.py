"""The settings that a step lays over its data. Those that it leaves out keep their defaults."""

from collections.abc import Container, Mapping
from typing import Any, Literal, get_type_hints

from msgspec.structs import replace

from ...base.settings import changed, declared, values_of
from ...io.save.typed_json import Count, checked, object_of, types_of
from ...models.recipe import Recipe
from ...models.registry import families, family_settings
from ...project.edits import model_settings, with_model
from ...project.project import Project
from ...validation.settings import Validation

Settings = Mapping[str, Any]

_SHOWN = (
    "target",
    "inputs",
    "complexity",
    "rule",
    "metric",
    "along",
    "colour_by",
    "log_x",
    "log_y",
    "weights",
    "intervals",
    "errors",
    "goal",
)
_PROJECT = {name: get_type_hints(Project)[name] for name in _SHOWN} | {"complexity": Count | None}


def read_settings(entry: Any, path: str) -> Settings:
    """Side by side, as flags are, so that a step names only what it changes."""
    types = types_of(family_settings() | declared(Recipe) | declared(Validation))
    types["products"] = get_type_hints(Recipe)["products"]
    settings = dict(
        checked(entry, object_of({**_PROJECT, "family": Literal[*families()], "robust": bool, **types}), path)
    )
    if "robust" in settings:  # short for the loss
        settings["loss"] = "huber" if settings.pop("robust") else "squared"
    return settings


def with_settings(project: Project, settings: Settings) -> Project:
    def among(names: Container[str]) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if name in names}

    validation = changed(project.validation, **among(declared(Validation)))
    if "grouping" in settings and "by" not in settings:  # the groups are then the last input
        settings = {**settings, "by": settings["grouping"] and settings.get("inputs", project.inputs)[-1]}
    fitted = with_model(project, **among(model_settings(project)))
    return replace(project, recipe=fitted.recipe, remembered=fitted.remembered, validation=validation, **among(_SHOWN))


def settings_of(project: Project) -> Settings:
    return {name: getattr(project, name) for name in _SHOWN} | model_settings(project) | values_of(project.validation)
