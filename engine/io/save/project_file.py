"""The .foldlab file: a zip archive of JSON settings and raw columns, described in docs/project-format.md."""

import zlib
from io import BytesIO
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from msgspec.structs import asdict

from ...analysis.seal.looks import Looks
from ...base.problems import InputError
from ...base.progress import Progress, unreported
from ...project.project import Project
from ..read.limits import MAX_BYTES, MAX_CELLS
from .atomic import atomic_write
from .manifest import Rows, read_settings, settings_json
from .table_entries import LEVELS, MARKS, VALUES, new_entry, read_marks, read_table, table_json, write_table
from .typed_json import Damaged, Header, json_bytes, parsed
from .version_1 import read_version_1
from .version_2 import from_version_2

SUFFIX = ".foldlab"
HEADER = Header("foldlab-project", 3)
MANIFEST = "project.json"
Stamp = tuple[int, int, int]
# The most that each entry may unpack to: room for any table that can be opened.
UNPACKED_LIMITS = {MANIFEST: 64 * 1024**2, VALUES: 8 * MAX_CELLS, LEVELS: MAX_BYTES, MARKS: MAX_CELLS}

# What zipfile, zlib and json raise on bytes that are not what they expect. RuntimeError covers deep nesting.
UNREADABLE = (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError, OSError)


def save_project(path: str | Path, project: Project, looks: Looks, progress: Progress = unreported) -> None:
    with atomic_write(path) as file:
        _write(file, project, looks, progress)


def load_project(path: str | Path, progress: Progress = unreported) -> tuple[Project, Looks]:
    """The looks are those at this project's data."""
    name = f"“{Path(path).name}”"
    try:
        if Path(path).exists() and not Path(path).is_file():
            raise InputError(f"{name} is not a file. Choose a {SUFFIX} project.")
        with Path(path).open("rb") as file:
            return _read(file, name, progress)
    except OSError as error:
        raise InputError(f"{name} could not be opened: {error.strerror}. Check its name and folder.") from error


def project_bytes(project: Project, looks: Looks) -> bytes:
    file = BytesIO()
    _write(file, project, looks, unreported)
    return file.getvalue()


def project_from_bytes(raw: bytes) -> tuple[Project, Looks]:
    return _read(BytesIO(raw), "The project", unreported)


def stamp_of(path: Path) -> Stamp | None:
    """It changes whenever any program writes the file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def manifest_bytes(project: Project, looks: Looks) -> bytes:
    text = json_bytes({**asdict(HEADER), **settings_json(project, looks), "table": table_json(project.table)})
    try:  # never write what could not be read back
        read_settings(parsed(text), Rows(table=project.table, excluded=project.excluded, deleted=project.deleted))
    except Damaged as error:
        raise InputError(f"The project cannot be saved: {error}. Change that setting, and save again.") from error
    return text


def write_manifest(archive: ZipFile, text: bytes) -> None:
    with new_entry(archive, MANIFEST) as entry:
        entry.write(text)


def _write(file: BinaryIO, project: Project, looks: Looks, progress: Progress) -> None:
    text = manifest_bytes(project, looks)
    with ZipFile(file, "w") as archive:
        write_manifest(archive, text)
        write_table(archive, project, progress)
        for name in UNPACKED_LIMITS:
            _check_entry(archive, name)


def _read(file: BinaryIO, name: str, progress: Progress) -> tuple[Project, Looks]:
    try:
        with ZipFile(file) as archive:
            _check_entry(archive, MANIFEST)
            with archive.open(MANIFEST) as manifest:
                root = parsed(manifest.read(UNPACKED_LIMITS[MANIFEST]))
            version = HEADER.version_of(root, name)
            read, root = (
                read_version_1 if version == 1 else read_settings,
                from_version_2(root) if version == 2 else root,
            )
            for entry in UNPACKED_LIMITS:
                _check_entry(archive, entry)
            table = read_table(archive, root.get("table"), progress)
            excluded, deleted = read_marks(archive, table.row_count)
            return read(root, Rows(table=table, excluded=excluded, deleted=deleted))
    except InputError:
        raise
    except (Damaged, *UNREADABLE) as error:
        detail = error if isinstance(error, Damaged) else "it cannot be unpacked"
        cause = f"{name} is damaged, or is not a Foldlab project: {detail}."
        raise InputError(f"{cause} Open another copy of it, or the original table.") from error


def _check_entry(archive: ZipFile, name: str) -> None:
    if name not in archive.namelist():
        raise Damaged(f"it has no “{name}”")
    info, limit = archive.getinfo(name), UNPACKED_LIMITS[name]
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Damaged(f"“{name}” is compressed in an unknown way")
    if info.file_size > limit:
        cause = f"The project's “{name}” unpacks to more than the limit of {limit / 1024**2:,.0f} MB."
        raise InputError(f"{cause} Use a smaller table.")
