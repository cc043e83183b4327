"""Version 1 of project.json, which held every family's settings in one flat `model`."""

from typing import Any, Literal

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from ...analysis.seal.looks import Looks
from ...models.recipe import recipe_of
from ...project.edits import with_model
from ...project.project import Project
from .manifest import Rows, read_settings
from .typed_json import checked
from .version_2 import from_version_2

_TEXTBOOK = {"fill_gaps": False, "find_period": False}


class _Model(Struct):
    family: Literal["polynomial", "features", "spline", "fourier", "ridge"]
    max_complexity: int
    intercept: bool
    interactions: bool
    features: str
    keep_top: int | None
    ridge_degree: int
    trend_degree: int
    period: float | None


class _Pin(Struct):
    model: _Model


class _Changed(Struct):
    source: dict[str, Any]
    model: _Model
    pins: list[_Pin]


def read_version_1(root: dict[str, Any], rows: Rows) -> tuple[Project, Looks]:
    old = checked(root, _Changed)
    recipes = (to_builtins(recipe_of(to_builtins(pin.model) | _TEXTBOOK)) for pin in old.pins)
    pins = [pin | {"recipe": recipe} for pin, recipe in zip(root["pins"], recipes, strict=True)]
    source = old.source | {"synthetic": old.source.get("generator")}
    project, looks = read_settings(from_version_2(root | {"source": source, "pins": pins}), rows)
    return replace(with_model(project, **to_builtins(old.model), **_TEXTBOOK), complexity=project.complexity), looks
