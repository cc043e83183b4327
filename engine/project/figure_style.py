"""How an exported figure should look. It is kept with the project, and changes no result."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from ..base.problems import InputError

MM_PER_INCH = 25.4
SIDE_MM = (20, 600)
DPI = (50, 1200)
FONT_POINTS = (4, 48)
LONGEST_TEXT = 300
_MOST_PIXELS = 100_000_000

Spread = Literal["sd", "sem"]
Pattern = Literal["solid", "dashed", "dotted", "dash-dot"]
Symbol = Literal[
    "circle", "square", "triangle", "wedge", "diamond",
    "ring", "frame", "open-triangle", "open-wedge", "open-diamond", "cross", "plus",
]  # fmt: skip
Text = Annotated[str, Meta(max_length=LONGEST_TEXT)]


class SeriesStyle(Struct, frozen=True, omit_defaults=True):
    """Of what one key of the legend stands for. None is the plot's own."""

    name: str  # the key's own text
    hidden: bool = False
    text: Text | None = None  # empty text draws it without a key
    colour: Annotated[str, Meta(pattern=r"\A#[0-9a-fA-F]{6}\Z")] | None = None
    symbol: Symbol | None = None
    pattern: Pattern | None = None


class AxisStyle(Struct, frozen=True, omit_defaults=True):
    """The limits are in the data's own units, on a log axis too. None is the plot's own."""

    of: str = ""  # the axis's own title when this was chosen
    label: Text | None = None
    low: float | None = None
    high: float | None = None


class FigureStyle(Struct, frozen=True):
    """Lines and markers grow with the font."""

    width_mm: float = 160.0
    height_mm: float = 100.0
    dpi: int = 300
    font_points: float = 9.0
    font_family: Text = ""
    dark: bool = False
    plot: str = ""  # which one this is for, by its title
    title: Text = ""
    x: AxisStyle = AxisStyle()
    y: AxisStyle = AxisStyle()
    legend: bool = True
    note: bool = True  # the line under the legend that says how to read the plot
    series: tuple[SeriesStyle, ...] = ()
    # The rest are for the fit plot. None leaves the choice to it.
    points: Literal["rows"] | Spread | None = None  # every row, or the means of replicates with these bars
    residuals: bool = False
    result: bool | None = None
    panels: bool | None = None  # one for each group

    @property
    def pixels(self) -> tuple[int, int]:
        return round(self.width_mm / MM_PER_INCH * self.dpi), round(self.height_mm / MM_PER_INCH * self.dpi)

    def on_page(self, page: "FigureStyle") -> "FigureStyle":
        """With the other's size, font and ground."""
        names = "width_mm", "height_mm", "dpi", "font_points", "font_family", "dark"
        return replace(self, **{name: getattr(page, name) for name in names})

    def for_axes(self, x_title: str, y_title: str) -> "FigureStyle":
        """A label or limits that were chosen for another column would mislead, and are dropped, as is the title."""
        x, y = (own if own.of == title else AxisStyle(title) for own, title in ((self.x, x_title), (self.y, y_title)))
        stale = self.x.of not in ("", x_title) or self.y.of not in ("", y_title)
        return replace(self, x=x, y=y, title="" if stale else self.title)

    def of_series(self, name: str) -> SeriesStyle:
        return next((each for each in self.series if each.name == name), SeriesStyle(name))

    def with_series(self, style: SeriesStyle) -> "FigureStyle":
        others = tuple(each for each in self.series if each.name != style.name)
        return replace(self, series=others if style == SeriesStyle(style.name) else (*others, style))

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


def style_for(styles: tuple[FigureStyle, ...], plot: str, page: FigureStyle | None = None) -> FigureStyle:
    """The plot's own. One that has none starts plain, on the page of the latest figure."""
    plain = FigureStyle(plot=plot).on_page(styles[-1] if styles else page or FigureStyle())
    return next((style for style in styles if style.plot == plot), plain)


def with_style(styles: tuple[FigureStyle, ...], style: FigureStyle) -> tuple[FigureStyle, ...]:
    return *(other for other in styles if other.plot != style.plot), style
