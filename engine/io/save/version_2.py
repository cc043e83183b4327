"""Version 2 of project.json. Its projects keep their textbook settings, which were then the defaults."""

from typing import Any

from msgspec import Struct

from .typed_json import checked


class _Model(Struct):
    recipe: dict[str, Any] = {}
    inputs: list[str] = []


class _Board(Struct):
    entries: list[_Model]


class _Changed(_Model):
    validation: dict[str, Any] = {}
    pins: list[_Model] = []
    board: _Board | None = None


def from_version_2(root: dict[str, Any]) -> dict[str, Any]:
    old = checked(root, _Changed)
    validation = {"method": "kfold"} | old.validation
    if validation["method"] == "time" and validation.get("time_column") is None and old.inputs:
        validation["time_column"] = old.inputs[0]
    textbook = {"rule": "best", "intervals": "classical", "errors": "classical", "auto_family": False}
    new = textbook | {"outcome": "number"} | _with_recipe(root, old) | {"validation": validation}
    new["pins"] = list(map(_with_recipe, root.get("pins", ()), old.pins))
    if old.board:
        new["board"] = root["board"] | {"entries": list(map(_with_recipe, root["board"]["entries"], old.board.entries))}
    return new


def _with_recipe(owner: dict[str, Any], old: _Model) -> dict[str, Any]:
    """A robust fit was a switch, and the groups were the last input."""
    recipe = {"fill_gaps": False} | old.recipe
    if recipe.pop("robust", False):
        recipe["loss"] = "huber"
    if recipe.get("grouping") and old.inputs:
        recipe["by"] = old.inputs[-1]
    if isinstance(family := recipe.get("family"), dict):
        kept: dict[str, dict[str, Any]] = {"fourier": {"find_period": False}, "ridge": {"ridge_degree": 10}}
        kept["forecast"] = {"combine": "mean"}
        recipe["family"] = kept.get(str(family.get("type")), {}) | family
    return owner | {"recipe": recipe}
