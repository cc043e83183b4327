"""The entries under “data” in a lesson file."""

import base64
from io import BytesIO
from typing import Any
from zipfile import BadZipFile, ZipFile

from ...analysis.looks import Looks
from ...base.problems import InputError
from ...data.synthetic import Synthetic
from ...io.save.fields import Damaged, Field
from ...io.save.project_file import project_bytes, project_from_bytes
from .data import Bundled, Data, Generated, Prices, Saved, Typed
from .experiments import MOST_ROWS
from .readers import Readers, list_of, members_of, number_from, text_up_to
from .step_settings import SETTINGS, Settings

MAX_UNPACKED_BYTES = 256 * 1024**2
_LONGEST_TEXT = 1_000
_ZIP_ENTRY, _MOST_ZIP_ENTRIES = b"PK\x01\x02", 100


def read_data(entries: Field) -> dict[str, tuple[Data, Settings]]:
    """Packed tables are all measured before any is unpacked."""
    packed = [_packed(entries[name]["project"]) for name in entries.names() if "project" in entries[name].names()]
    if sum(map(_unpacked_size, packed)) > MAX_UNPACKED_BYTES:
        limit = f"the limit of {MAX_UNPACKED_BYTES // 1024**2} MB"
        raise InputError(f"The lesson's tables unpack to more than {limit}. Use smaller tables.")
    return {name: _data(entries[name]) for name in entries.names()}


def _packed(field: Field) -> bytes:
    try:
        return base64.b64decode(field.text(), validate=True)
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


def _data(field: Field) -> tuple[Data, Settings]:
    members = members_of(
        field,
        {
            "sample": _sample,
            "prices": lambda f: Prices(**members_of(f, {"seed": Field.whole})),
            "example": lambda f: Bundled(**members_of(f, {"key": text_up_to(_LONGEST_TEXT), "rows": _rows}, ["key"])),
            "points": _points,
            "project": lambda f: Saved(project_from_bytes(_packed(f))[0]),
            "settings": lambda f: members_of(f, SETTINGS),
        },
    )
    settings = members.pop("settings", {})
    field.require(len(members) == 1, "exactly one of sample, prices, example, points and project")
    return members.popitem()[1], settings


def _rows(field: Field) -> int:
    return field.whole(2, MOST_ROWS)


def _sample(field: Field) -> Generated:
    readers: Readers = {"truth": text_up_to(_LONGEST_TEXT), "rows": _rows, "noise": number_from(0), "seed": Field.whole}
    members = members_of(field, {**readers, "low": number_from(), "high": number_from(), "even": Field.flag}, readers)
    even = members.pop("even", False)
    return Generated(Synthetic(**members), even)


def _points(field: Field) -> Typed:
    points = Typed(**members_of(field, dict.fromkeys("xy", list_of(number_from(), 2, MOST_ROWS)), "xy"))
    field.require(len(points.x) == len(points.y), "as many x as y")
    return points


def data_json(data: Data) -> dict[str, Any]:
    match data:
        case Generated(source, even):
            names = ("truth", "rows", "noise", "seed", "low", "high")
            return {"sample": {name: getattr(source, name) for name in names} | {"even": even}}
        case Prices(seed):
            return {"prices": {"seed": seed}}
        case Bundled(key, rows):
            return {"example": {"key": key} | ({} if rows is None else {"rows": rows})}
        case Typed(x, y):
            return {"points": {"x": x, "y": y}}
        case Saved(project):
            return {"project": base64.b64encode(project_bytes(project, Looks())).decode()}
