"""JSON that anyone may have written, read as typed values. msgspec checks it; this says what is wrong, and where."""

import json
import math
import re
from collections.abc import Collection, Mapping
from functools import cache, reduce
from operator import or_
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct, inspect
from msgspec.structs import asdict

from ...base.problems import InputError
from ...base.settings import Setting
from ...data.row_set import RowSet
from ...models.registry import families
from ..read.limits import MAX_ROWS

Count = Annotated[int, Meta(ge=0)]

_HERE = "$"  # stands for a path that only the caller knows
_type_info = cache(inspect.type_info)
_PLAIN: dict[Any, str] = {inspect.StrType: "text", inspect.BoolType: "true or false", inspect.NoneType: "null"}


class Damaged(ValueError):
    """Says which part of a file is not as its format requires."""


def require(holds: object, path: str, what: str) -> None:
    if not holds:
        raise Damaged(f"“{path}” is not {what}")


def json_bytes(value: Any) -> bytes:
    return json.dumps(msgspec.to_builtins(value, enc_hook=_plain), indent=1).encode()


def _plain(value: RowSet | np.generic) -> Any:
    return value.array.tolist() if isinstance(value, RowSet) else value.item()


def parsed(raw: bytes) -> Any:
    """Half a surrogate pair, which nothing can print, becomes “?”. NaN and infinity become text, and a whole number
    beyond 32 bits a float, so that each fails its type."""
    value = json.loads(raw, object_pairs_hook=_without_repeats, parse_int=_small_whole)
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"), parse_constant=str)


def _small_whole(text: str) -> float:
    return int(text) if abs(int(text)) < 2**31 else float(text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise Damaged("an object has the same name twice")
    return members


class Header(Struct, frozen=True):
    format: str
    version: Annotated[int, Meta(ge=1)]

    def version_of(self, root: Any, name: str) -> int:
        """Of a file in this format, which may be older but not newer."""
        found = checked(root, Header)
        require(found.format == self.format, "format", f"“{self.format}”")
        if found.version > self.version:
            cause = f"{name} was saved by a newer Foldlab, in format {found.version}"
            raise InputError(f"{cause}, and this one reads up to format {self.version}. Update Foldlab to open it.")
        return int(found.version)


def checked(value: Any, kind: Any, path: str = "") -> Any:
    """`path` is where the value lies in its file."""
    try:
        return _as_dicts(msgspec.convert(value, kind, dec_hook=_own_type))
    except msgspec.ValidationError as error:
        problem, _, inside = str(error).partition(" - at `$")
        inside = inside.removesuffix("`")
        if isinstance(error.__cause__, Damaged):
            raise Damaged(str(error.__cause__).replace(_HERE, (path + inside).lstrip("."), 1)) from error
        fault = f"is not {' or '.join(dict.fromkeys(map(_described, _types_at(kind, inside)))) or 'a known choice'}"
        if field := re.fullmatch(r"Object (missing required|contains unknown) field `(.*)`", problem, re.DOTALL):
            names = (f.encode_name for found in _types_at(kind, inside) for f in getattr(found, "fields", ()))
            fault = "is missing" if field[1] == "missing required" else f"is not one of {', '.join(names)}"
            inside += f".{field[2]}"
        raise Damaged(f"“{(path + inside).lstrip('.') or 'the top level'}” {fault}") from error


def _own_type(kind: type, entry: Any) -> Any:
    """The two types that msgspec does not know: rows, and whichever registered family the entry names."""
    if kind is RowSet:
        return RowSet(msgspec.convert(entry, list[Annotated[int, Meta(ge=0, le=MAX_ROWS)]]))
    return checked(entry, reduce(or_, families().values()), _HERE)


def types_of(settings: Mapping[str, Setting]) -> dict[str, Any]:
    """For settings that stand outside their struct. One that is only too low may be unfinished work, and passes."""
    types: dict[str, Any] = {}
    for name, setting in settings.items():
        kind: Any = Literal[*setting.choices] if setting.choices else setting.kind
        if kind is int and setting.high < math.inf:
            kind = Annotated[int, Meta(ge=min(setting.low, 0), le=setting.high)]
        types[name] = kind | None if setting.optional else kind
    return types


def object_of(types: Mapping[str, Any], required: Collection[str] = ()) -> Any:
    """A type that is read as a dict. It refuses another name, because a misspelt one would silently do nothing."""
    fields = [(name, kind, msgspec.NODEFAULT if name in required else msgspec.UNSET) for name, kind in types.items()]
    return msgspec.defstruct("Object", fields, bases=(_Object,), kw_only=True)


def list_of(kind: Any, fewest: int, most: int) -> Any:
    return Annotated[tuple[kind, ...], Meta(min_length=fewest, max_length=most)]


class _Object(msgspec.Struct, forbid_unknown_fields=True):
    pass


def _as_dicts(value: Any) -> Any:
    if isinstance(value, _Object):
        return {name: _as_dicts(item) for name, item in asdict(value).items() if item is not msgspec.UNSET}
    return tuple(map(_as_dicts, value)) if isinstance(value, tuple) else value


def _types_at(kind: Any, path: str) -> list[Any]:
    found = _choices(_type_info(kind))
    for name in re.findall(r"\.(\w+)|\[", path):
        fields = [field.type for each in found for field in getattr(each, "fields", ()) if field.encode_name == name]
        items = [each.item_type for each in found if hasattr(each, "item_type")]
        found = [choice for each in (fields if name else items) for choice in _choices(each)]
    return found


def _choices(kind: Any) -> list[Any]:
    if isinstance(kind, inspect.UnionType):
        return [choice for each in kind.types for choice in _choices(each)]
    return _choices(kind.type) if isinstance(kind, inspect.Metadata) else [kind]


def _described(kind: Any) -> str:
    match kind:
        case inspect.LiteralType(values=values):
            return f"one of {', '.join(map(str, values))}"
        case inspect.IntType(ge=low, le=high) | inspect.FloatType(ge=low, le=high):
            limits = "" if low is None else f" from {low:.10g}" + ("" if high is None else f" to {high:.10g}")
            return ("a whole number" if isinstance(kind, inspect.IntType) else "a number") + limits
        case inspect.StrType(max_length=int(most)):
            return f"text of up to {most:,} characters"
        case inspect.CustomType(cls=cls) if cls is RowSet:
            return "a list of rows"
        case inspect.CollectionType(min_length=fewest, max_length=most):
            return "a list" if most is None else f"a list of {fewest or 0} to {most:,} items"
    return _PLAIN.get(type(kind), "an object")
