"""What a figure should look like. The engine cannot draw, so whoever needs a figure is handed a `Press`."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol, cast, get_args

from msgspec import Struct

from ...analysis.analysis import Analysis
from ...base.problems import InputError

if TYPE_CHECKING:
    from ...analysis.explain.effects import Effect

PlotName = Literal["fit", "error", "residuals", "qq", "actual", "learning"]
FigureKind = Literal["png", "svg", "pdf"]
MM_PER_INCH = 25.4
SIDE_MM = (20, 600)
DPI = (50, 1200)
FONT_POINTS = (4, 48)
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
_MOST_PIXELS = 100_000_000


class FigureStyle(Struct, frozen=True):
    """Lines and markers grow with the font. A label of None is the plot's own."""

    width_mm: float = 160.0
    height_mm: float = 100.0
    dpi: int = 300
    font_points: float = 9.0
    font_family: str = ""
    title: str = ""
    x_label: str | None = None
    y_label: str | None = None
    legend: bool = True
    note: bool = True  # the line under the legend that says how to read the plot
    hidden: frozenset[str] = frozenset()  # the layers to leave out, by their names in the legend
    dark: bool = False

    @property
    def pixels(self) -> tuple[int, int]:
        return round(self.width_mm / MM_PER_INCH * self.dpi), round(self.height_mm / MM_PER_INCH * self.dpi)

    def check(self) -> None:
        for name, value, (low, high), unit in (
            ("width", self.width_mm, SIDE_MM, "mm"),
            ("height", self.height_mm, SIDE_MM, "mm"),
            ("resolution", self.dpi, DPI, "dpi"),
            ("font size", self.font_points, FONT_POINTS, "points"),
        ):
            if not low <= value <= high:
                raise InputError(f"The figure's {name} is {value:g} {unit}. Choose from {low} to {high} {unit}.")
        width, height = self.pixels
        if width * height > _MOST_PIXELS:
            cause = f"The figure would be {width:,} × {height:,} pixels, more than {_MOST_PIXELS // 10**6} million."
            raise InputError(f"{cause} Lower its resolution or its size.")


class Press(Protocol):
    def figure(self, analysis: Analysis, plot: PlotName, kind: FigureKind, style: FigureStyle) -> bytes:
        """Raises InputError, with the reason, for a plot that has nothing to show."""

    def effect(self, effect: "Effect", style: FigureStyle) -> bytes:
        """As PNG."""

    def pdf(self, html: str) -> bytes: ...


def figure_kind(path: Path) -> FigureKind:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in get_args(FigureKind):
        raise InputError(f"A figure's name must end in .png, .svg or .pdf. Give {path.stem}.png, for example.")
    return cast(FigureKind, kind)
