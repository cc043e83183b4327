"""A recovery copy whose cost follows the edits, not the table: a large table is written once, then only its changes.

The copy is a project file in which `PATCHES` stands in for the values. The table that it patches lies beside it.
"""

import json
import secrets
import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from ...analysis.seal.looks import Looks
from ...base.problems import InputError
from ...base.progress import Progress
from ...data.patches import Patch, patches_of, size_of
from ...data.table import Column, Table
from ...project.project import Project
from .atomic import atomic_write
from .project_file import UNREADABLE, load_project, manifest_bytes, save_project, write_manifest
from .table_entries import VALUES, new_entry, write_levels_and_marks

PATCHES, ROWS, CHANGED = "patches.json", "rows.i64", "changed.f64"
LEAST_CELLS = 1_000_000
_MOST_PATCH_BYTES = 64 * 1024**2


class Journal:
    """For one path, and one thread at a time."""

    def __init__(self) -> None:
        self._base: tuple[Table, Path] | None = None

    def write(self, project: Project, looks: Looks, path: Path, progress: Progress) -> None:
        table = project.table
        if table.row_count * len(table.columns) < LEAST_CELLS:
            save_project(path, project, looks, progress)
            self._base = None
        else:
            patches = patches_of(table, self._base[0]) if self._base and self._base[1].exists() else None
            if self._base is None or patches is None or size_of(patches) > _MOST_PATCH_BYTES:
                self._base, patches = (table, _written_base(table, path, progress)), patches_of(table, table)
            _write_patches(path, project, looks, patches, *self._base, progress)
        for stale in set(path.parent.glob("*.f64")) - {self._base and self._base[1]}:
            stale.unlink(missing_ok=True)


def _written_base(table: Table, beside: Path, progress: Progress) -> Path:
    path = beside.with_name(f"{secrets.token_hex(6)}.f64")
    with atomic_write(path) as file:
        for place, column in enumerate(table.columns):
            progress(place / len(table.columns))
            file.write(np.ascontiguousarray(column.values, "<f8").data)
    return path


def _write_patches(
    path: Path,
    project: Project,
    looks: Looks,
    patches: tuple[Patch, ...],
    base: Table,
    base_path: Path,
    progress: Progress,
) -> None:
    described = [(each.source, len(each.rows), len(each.values)) for each in patches]
    entries = {
        PATCHES: [json.dumps([base_path.stem, base.row_count, project.table.row_count, described]).encode()],
        ROWS: (each.rows.astype("<i8").tobytes() for each in patches),
        CHANGED: (each.values.astype("<f8").tobytes() for each in patches),
    }
    with atomic_write(path) as file, ZipFile(file, "w") as archive:
        write_manifest(archive, manifest_bytes(project, looks))
        write_levels_and_marks(archive, project, progress)
        for name, pieces in entries.items():
            with archive.open(name, "w", force_zip64=True) as entry:
                entry.writelines(pieces)


def recovered_project(path: Path, progress: Progress) -> tuple[Project, Looks]:
    """A patched copy is first made a whole project file, so that it is checked as any other."""
    try:
        with ZipFile(path) as archive:
            if PATCHES in archive.namelist():
                path = _made_whole(archive, path, progress)
    except InputError:
        raise
    except (*UNREADABLE, LookupError, TypeError) as error:
        raise InputError("The kept copy is damaged. Open your last saved project, or the original table.") from error
    return load_project(path, progress)


def _made_whole(archive: ZipFile, path: Path, progress: Progress) -> Path:
    stem, base_rows, length, described = json.loads(archive.read(PATCHES))
    base, whole = path.with_name(f"{stem}.f64"), path.with_stem("whole")
    with (
        atomic_write(whole) as file,
        ZipFile(file, "w") as out,
        archive.open(ROWS) as rows,
        archive.open(CHANGED) as changed,
    ):
        for name in set(archive.namelist()) - {PATCHES, ROWS, CHANGED}:
            with archive.open(name) as source, new_entry(out, name) as entry:
                shutil.copyfileobj(source, entry)
        with new_entry(out, VALUES) as entry:
            for place, (source_at, row_count, value_count) in enumerate(described):
                progress(place / len(described))
                at, values = (
                    np.frombuffer(rows.read(8 * row_count), "<i8"),
                    np.frombuffer(changed.read(8 * value_count), "<f8"),
                )
                old = np.fromfile(base, "<f8", base_rows, offset=8 * base_rows * (source_at or 0))
                if len(old) != base_rows:
                    raise EOFError
                entry.write(
                    Patch(Column("", "number", old), source_at, at, values).applied(old, length).astype("<f8").data
                )
    return whole
