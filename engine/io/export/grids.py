"""A section's table alone, as a workbook."""

from pathlib import Path

from ...base.progress import Progress, unreported
from ...sections.parts import Grid, Section
from ..render.document import Chapter, Document
from ..render.workbook import as_workbook
from ..save.atomic import write_bytes


def write_grid(path: Path, grid: Grid, progress: Progress = unreported) -> None:
    """With its headings in the first row, ready to filter or to pivot."""
    content = as_workbook(Document("", "", [Chapter("", [Section(grid.name, grid.name, [grid])])]))
    progress(1)
    write_bytes(path, content)
