"""A section's table, as CSV."""

from pathlib import Path

from ...base.progress import Progress, unreported
from ...sections.parts import Grid
from .csv_file import beside, save_csv


def write_grid(path: Path, grid: Grid, progress: Progress = unreported) -> None:
    first, *others = (field.column for field in grid.fields)
    save_csv(path, [first, *beside([first], others)], progress)
