"""A setting is declared once, as an annotated field. Its flag, form field, file entry and check all come from that.

    folds: Annotated[int, Setting("Number of folds", "Each is held out in turn.", low=2)] = 10

Ranges are checked when a setting is used, not when it is read, so that unfinished work can be saved.
"""

import math
from collections.abc import Hashable, Mapping
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from msgspec import Struct, field, structs
from msgspec.structs import replace

from .problems import InputError

MAX_DEGREE = 40
MAX_SEED = 2**31 - 1

T = TypeVar("T")


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """A frozen group of declared settings."""


class Setting(Struct, frozen=True, eq=False):
    label: str
    help: str
    low: float = -math.inf
    high: float = math.inf
    excluded: tuple[float, ...] = ()  # those of the two limits that are themselves not allowed
    choices: Mapping[str, str] = field(default_factory=dict)  # each value, with its title
    holds: Literal["column", "formulas", "curve", "values", "share", "weights", "level", ""] = ""
    unset: str = ""  # what None means, in a word
    several_inputs: bool = False  # it does nothing with a single input
    is_minor: bool = False  # never the one setting that stands beside its family's name
    flag: str = ""  # by default, its name
    # `declared` takes these from the field.
    kind: type = str
    optional: bool = False
    default: Any = None

    def mistake_in(self, value: Any) -> str | None:
        """The cause and the remedy, if the value is not allowed."""
        if value is None and self.optional:
            return None
        cause = f"The {self.label.lower()} is {value}."
        if self.choices:
            return None if value in self.choices else f"{cause} Choose one of: {', '.join(self.choices)}."
        if self.kind not in (int, float):
            allowed = value in (True, False) if self.kind is bool else isinstance(value, self.kind)
            return None if allowed else f"{cause} Set it again."
        if isinstance(value, (int, self.kind)) and self.low <= value <= self.high and value not in self.excluded:
            return None
        start = f"{'above' if self.low in self.excluded else 'from'} {self.low:.10g}"
        if self.high < math.inf:
            span = f"{start} to {'under ' * (self.high in self.excluded)}{self.high:.10g}"
        else:
            span = start if self.low in self.excluded else f"of {self.low:.10g} or more"
        return f"{cause} Give a {'whole ' * (self.kind is int)}number {span}."


def declared(owner: type) -> dict[str, Setting]:
    """The settings of a struct or a dataclass, by name and in order."""
    return _declared(cast(Hashable, owner))


@cache
def _declared(owner: type) -> dict[str, Setting]:
    defaults = {f.name: f.default for f in structs.fields(owner)}
    found = {}
    for name, hint in get_type_hints(owner, include_extras=True).items():
        if get_origin(hint) is Annotated and isinstance(setting := get_args(hint)[1], Setting):
            whole = get_args(hint)[0]
            optional = type(None) in get_args(whole)
            kind = str if setting.choices else get_args(whole)[0] if optional else whole
            flag = setting.flag or "--" + name.replace("_", "-")
            found[name] = replace(setting, flag=flag, kind=kind, optional=optional, default=defaults[name])
    return found


def values_of(settings: object) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in declared(type(settings))}


def changed(settings: T, **changes: Any) -> T:
    return cast(T, structs.replace(cast(Struct, settings), **changes))


def check(settings: object, topic: str) -> None:
    for name, setting in declared(type(settings)).items():
        if mistake := setting.mistake_in(getattr(settings, name)):
            raise InputError(mistake, topic)
