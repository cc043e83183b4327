"""Colours and sizes. Each role has one colour-blind-safe colour and one marker shape everywhere."""

from string import Template
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPalette, QPen
from PySide6.QtWidgets import QApplication

from resources import FOLDER, ICONS

# (light, dark). The hues are Okabe and Ito's, adjusted to be readable as text on each background.
_COLOURS = {
    "training": ("#0b6fb4", "#62b6f0"),
    "validation": ("#c96a00", "#f5a93b"),
    "test": ("#a83a86", "#ec8fca"),
    "truth": ("#00825f", "#3ed0a3"),
    "model": ("#1a1d23", "#f4f5f7"),
    "text": ("#1a1d23", "#eceef1"),
    "muted": ("#5d6672", "#a3abb7"),
    "faint": ("#98a1ad", "#6f7885"),
    "accent": ("#0b6fb4", "#62b6f0"),
    "fill": ("#0b6fb4", "#2a84c6"),  # the accent, under white
    "tint": ("#e3f0fa", "#1c3245"),  # the accent, under text
    "hover": ("#eceff3", "#2e343d"),
    "edge": ("#e1e4e9", "#2d323b"),
    "line": ("#cdd2d9", "#434a55"),
    "background": ("#ffffff", "#16191e"),
    "panel": ("#f3f4f6", "#0f1115"),
    "button": ("#fbfbfc", "#242931"),
    "problem": ("#b3261e", "#ff9088"),
    "pin0": ("#6a4bc4", "#b39dff"),
    "pin1": ("#8a5a2b", "#d9b38c"),
    "pin2": ("#0f8b9e", "#6fe0ee"),
    "pin3": ("#737a00", "#d6de5a"),
    "level0": ("#0072b2", "#56b4e9"),
    "level1": ("#e69f00", "#e69f00"),
    "level2": ("#009e73", "#1fc598"),
    "level3": ("#cc79a7", "#e597c2"),
    "level4": ("#56b4e9", "#f0e442"),
    "level5": ("#b84400", "#e2601a"),
    "level6": ("#332288", "#6f7bf0"),
    "level7": ("#882255", "#d1567f"),
    "level8": ("#999933", "#b5c24a"),
    "level9": ("#1a1d23", "#f4f5f7"),
    "level10": ("#8c613c", "#c79b73"),
    "level11": ("#9a5fe0", "#b98cff"),
}
SHAPES = {"training": "circle", "validation": "triangle", "test": "square"}
GLYPHS = {"training": "●", "validation": "▲", "test": "■"}
_FONT_PIXELS = 13
_LEAST_LINE_PIXELS = 14
# The spacing scale: within a control, between controls and between cards, inside a card, and around a gallery.
TIGHT, GAP, PAD, WIDE = 4, 8, 12, 24
RADIUS = 8
# The type scale, as multiples of the system's font.
TypeSize = Literal["heading", "lead", "title"]
_TYPE_SCALE = {"heading": 1.08, "lead": 1.34, "title": 1.67}


class Theme(Struct, frozen=True):
    dark: bool = False
    scale: float = 1.0  # enlarges every font, line and marker

    def colour(self, role: str, opacity: float = 1.0) -> QColor:
        colour = QColor(_COLOURS[role][self.dark])
        colour.setAlphaF(opacity)
        return colour

    def pen(self, role: str, width: float = 1.0, opacity: float = 1.0, dashed: bool = False) -> QPen:
        """A width of 0 is a hairline at any scale, which draws ten times faster than a thicker line."""
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        return QPen(self.colour(role, opacity), width * self.scale, style, Qt.PenCapStyle.FlatCap)

    def font(self, size: float = 1.0, bold: bool = False) -> QFont:
        font = QFont()
        font.setPixelSize(round(_FONT_PIXELS * size * self.scale))
        font.setBold(bold)
        return font

    def palette(self) -> QPalette:
        palette = QPalette(self.colour("button"), self.colour("panel"))
        roles = QPalette.ColorRole
        texts = (roles.WindowText, roles.Text, roles.ButtonText)
        for name, targets in (
            ("text", (*texts, roles.ToolTipText)),
            ("background", (roles.Base, roles.HighlightedText, roles.ToolTipBase)),
            ("panel", (roles.AlternateBase,)),
            ("muted", (roles.PlaceholderText,)),
            ("accent", (roles.Highlight, roles.Link, roles.Accent)),
        ):
            for target in targets:
                palette.setColor(target, self.colour(name))
        for target in texts:
            palette.setColor(QPalette.ColorGroup.Disabled, target, self.colour("muted", 0.7))
        return palette

    def coloured(self, text: str, **others: str) -> str:
        """With each $role replaced by its colour."""
        return Template(text).substitute({role: pair[self.dark] for role, pair in _COLOURS.items()}, **others)

    def style_sheet(self) -> str:
        return self.coloured((FOLDER / "style.qss").read_text(encoding="utf-8"), icons=ICONS.as_posix())

    def apply(self) -> None:
        """To the whole program."""
        palette = self.palette()
        QApplication.setPalette(palette)
        if self.dark:  # Fusion outlines a tick box in a darker shade of this, which is lost on a dark ground
            palette.setColor(QPalette.ColorRole.Window, self.colour("muted"))
        for kind in ("QCheckBox", "TickList"):
            QApplication.setPalette(palette, kind)  # type: ignore[arg-type]


class Appearance(QObject):
    """The current theme of one set of widgets."""

    changed = Signal()

    def __init__(self, theme: Theme | None = None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.theme = theme or Theme()

    def change(self, **changes: Any) -> None:
        if (theme := replace(self.theme, **changes)) != self.theme:
            self.theme = theme
            self.changed.emit()


def tall_enough(system: QFont) -> QFont:
    """Panels are measured in lines of text, but a control's padding is not, so a tiny font would clip the controls."""
    font = QFont(system)
    while QFontMetrics(font).height() < _LEAST_LINE_PIXELS and 0 < font.pointSizeF() < _LEAST_LINE_PIXELS:
        font.setPointSizeF(font.pointSizeF() + 0.5)
    return font


def sized(size: TypeSize) -> QFont:
    """The system's font in bold, at a step of the type scale."""
    font = QFont()
    font.setPointSizeF(font.pointSizeF() * _TYPE_SCALE[size])
    font.setBold(True)
    return font


def pin_role(index: int) -> str:
    return f"pin{index % 4}"
