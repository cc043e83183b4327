"""The lessons in a folder. This module is loaded at launch, so it imports almost nothing."""

import json
from pathlib import Path

from msgspec import Struct

from ...base.problems import InputError

SUFFIX, LECTURE_SUFFIX, ANSWERS_SUFFIX = ".lesson", ".lecture", ".answers"


class Entry(Struct, frozen=True):
    name: str
    title: str
    path: Path


def list_lessons(folder: Path, suffix: str = SUFFIX) -> tuple[Entry, ...]:
    """Files are called NN-name.lesson, where the number gives the order."""
    return tuple(
        Entry(path.stem.partition("-")[2], json.loads(path.read_bytes())["title"], path)
        for path in sorted(folder.glob(f"*{suffix}"))
    )


def list_lectures(folder: Path) -> tuple[Entry, ...]:
    return list_lessons(folder, LECTURE_SUFFIX)


def lesson_after(path: Path, folder: Path) -> Entry | None:
    return next((entry for entry in list_lessons(folder) if entry.path > path and path.suffix == SUFFIX), None)


def find_lesson(name: str, folder: Path) -> Path:
    """By its name, its number or its path. The lectures come after the lessons."""
    entries = list_lessons(folder) + list_lectures(folder)
    for number, entry in enumerate(entries, 1):
        if name.casefold() in (entry.name, str(number)):
            return entry.path
    if Path(name).suffix:
        return Path(name)
    names = ", ".join(entry.name for entry in entries)
    raise InputError(f"There is no lesson named “{name}”. Give a {SUFFIX} file, or one of: {names}.")
