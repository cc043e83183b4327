"""The entries under “data” in a lesson file."""

import base64
from io import BytesIO
from typing import Annotated, Any
from zipfile import BadZipFile, ZipFile

from msgspec import Meta
from msgspec.structs import asdict

from ...analysis.seal.looks import Looks
from ...base.problems import InputError
from ...data.synthetic import Synthetic
from ...io.save.project_file import project_bytes, project_from_bytes
from ...io.save.typed_json import Count, Damaged, checked, list_of, object_of, require
from .data import Bundled, Data, Generated, Prices, Saved, Typed, Visits
from .experiments import MOST_ROWS
from .step_settings import Settings, read_settings

MAX_UNPACKED_BYTES = 256 * 1024**2
_ZIP_ENTRY, _MOST_ZIP_ENTRIES = b"PK\x01\x02", 100
_PLAIN_KINDS: dict[str, type[Data]] = {"prices": Prices, "visits": Visits, "example": Bundled, "points": Typed}

Number = Annotated[float, Meta(ge=-1e50, le=1e50)]
_Text = Annotated[str, Meta(max_length=1_000)]
_Rows = Annotated[int, Meta(ge=2, le=MOST_ROWS)]
_SAMPLE = {"truth": _Text, "rows": _Rows, "noise": Annotated[float, Meta(ge=0, le=1e50)], "seed": Count}
_Entry = object_of(
    {
        "sample": object_of(_SAMPLE | {"low": Number, "high": Number, "even": bool}, required=_SAMPLE),
        "prices": object_of({"seed": Count}),
        "visits": object_of({"seed": Count}),
        "example": object_of({"key": _Text, "rows": _Rows | None, "titled": bool}, required=["key"]),
        "points": object_of(dict.fromkeys("xy", list_of(Number, 2, MOST_ROWS)), required=["x", "y"]),
        "project": str,
        "settings": Any,
    }
)


def read_data(found: dict[str, Any]) -> dict[str, tuple[Data, Settings]]:
    """Packed tables are all measured before any is unpacked."""
    entries = {name: checked(entry, _Entry, f"data.{name}") for name, entry in found.items()}
    packed = [_packed(entry["project"]) for entry in entries.values() if "project" in entry]
    if sum(map(_unpacked_size, packed)) > MAX_UNPACKED_BYTES:
        limit = f"the limit of {MAX_UNPACKED_BYTES // 1024**2} MB"
        raise InputError(f"The lesson's tables unpack to more than {limit}. Use smaller tables.")
    return {name: _data_and_settings(entry, f"data.{name}") for name, entry in entries.items()}


def _packed(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError as error:
        raise Damaged("a project in it is not base64") from error


def _unpacked_size(raw: bytes) -> int:
    if raw.count(_ZIP_ENTRY) > _MOST_ZIP_ENTRIES:  # merely listing a million would take seconds
        raise Damaged("a project in it has too many parts")
    try:
        with ZipFile(BytesIO(raw)) as archive:
            return sum(entry.file_size for entry in archive.infolist())
    except (BadZipFile, ValueError, RuntimeError, OSError, OverflowError) as error:
        raise Damaged("a project in it cannot be unpacked") from error


def _data_and_settings(entry: dict[str, Any], path: str) -> tuple[Data, Settings]:
    settings = read_settings(entry.pop("settings", {}), f"{path}.settings")
    require(len(entry) == 1, path, "exactly one of sample, prices, visits, example, points and project")
    kind, members = entry.popitem()
    if kind == "project":
        return Saved(project_from_bytes(_packed(members))[0]), settings
    if kind == "sample":
        return Generated(even=members.pop("even", False), source=Synthetic(**members)), settings
    require(kind != "points" or len(members["x"]) == len(members["y"]), f"{path}.points", "as many x as y")
    return _PLAIN_KINDS[kind](**members), settings


def data_json(data: Data) -> dict[str, Any]:
    match data:
        case Generated(source, even):
            return {"sample": asdict(source) | {"even": even}}
        case Saved(project):
            return {"project": base64.b64encode(project_bytes(project, Looks())).decode()}
    return {name: data for name, kind in _PLAIN_KINDS.items() if isinstance(data, kind)}
