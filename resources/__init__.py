"""Data files that ship with the application."""

from pathlib import Path

FOLDER = Path(__file__).parent
EXAMPLES = FOLDER / "examples"
LESSONS = FOLDER / "lessons"
ICONS = FOLDER / "icons"
COVERS = FOLDER / "covers"
