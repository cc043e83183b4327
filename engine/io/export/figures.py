"""The kinds and sizes of figures. The engine cannot draw, so whoever needs a figure is handed a `Press`."""

from pathlib import Path
from typing import Literal, Protocol, cast, get_args

from ...analysis.analysis import Analysis
from ...base.problems import InputError
from ...project.figure_style import FigureStyle
from ...sections.parts import Drawing, PlotName

FigureKind = Literal["png", "svg", "pdf"]
# Width and height in millimetres, and the font's points.
SIZES = {
    "Page width (160 mm)": (160.0, 100.0, 9.0),
    "Journal, one column (85 mm)": (85.0, 70.0, 7.0),
    "Journal, 1.5 columns (140 mm)": (140.0, 95.0, 8.0),
    "Journal, two columns (180 mm)": (180.0, 110.0, 8.0),
    "Journal, one column (3.5 in)": (88.9, 69.85, 8.0),
    "Journal, two columns (7 in)": (177.8, 107.95, 8.0),
    "Slide, 16:9": (320.0, 180.0, 18.0),
}


class Press(Protocol):
    def figure(self, analysis: Analysis, plot: PlotName, kind: FigureKind, style: FigureStyle) -> bytes:
        """Raises InputError, with the reason, for a plot that has nothing to show."""

    def drawing(self, drawing: Drawing, style: FigureStyle) -> bytes:
        """As PNG."""

    def pdf(self, html: str) -> bytes: ...


def figure_kind(path: Path) -> FigureKind:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in get_args(FigureKind):
        raise InputError(f"A figure's name must end in .png, .svg or .pdf. Give {path.stem}.png, for example.")
    return cast(FigureKind, kind)
