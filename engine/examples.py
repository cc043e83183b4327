"""The example data sets that ship with the program."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Example:
    """A table to open, with the columns to show first."""

    key: str
    title: str
    description: str
    path: Path
    x: str
    y: str


def list_examples(folder: Path) -> tuple[Example, ...]:
    """The examples that the folder's examples.json describes, in its order."""
    entries = json.loads((folder / "examples.json").read_text(encoding="utf-8"))
    return tuple(
        Example(entry["key"], entry["title"], entry["description"], folder / entry["file"], entry["x"], entry["y"])
        for entry in entries
    )
