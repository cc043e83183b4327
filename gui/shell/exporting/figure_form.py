"""The controls of a figure's style, on three tabs."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFormLayout, QLineEdit, QTabWidget, QWidget

from engine.io.export.figures import SIZES
from engine.project.figure_style import DPI, FONT_POINTS, LONGEST_TEXT, MM_PER_INCH, SIDE_MM, FigureStyle, SeriesStyle

from ...plots.figure import Subject, chart_of
from ...plots.fit_figure import FitFigure
from ...widgets.controls import Choice, Number, checkbox, described, quietly
from ...widgets.layouts import row
from ...widgets.theme import GAP
from .axis_form import AxisForm
from .series_form import SeriesForm

_UNITS = {1.0: "mm", MM_PER_INCH: "inches"}
_POINTS = {"rows": "Every row", "sd": "Mean ± SD", "sem": "Mean ± SEM"}


class FigureForm(QTabWidget):
    changed = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.figure_style, self._unit = FigureStyle(), 1.0
        self._fit: FitFigure | None = None
        self.tabBar().setAccessibleName("Parts of the figure")
        self.addTab(self._page_tab(), "Page")
        self.addTab(self._axes_tab(), "Axes")
        self.series = SeriesForm()
        self.series.changed.connect(self._choose_series)
        self.addTab(self.series, "Symbols and lines")

    def offer(self, subject: Subject, style: FigureStyle) -> None:
        """Start on another plot."""
        chart = chart_of(subject)
        self.figure_style, self._fit = style, subject if isinstance(subject, FitFigure) else None
        self.title.setText(style.title)
        self.x_axis.offer(chart.x_axis, style.x)
        self.y_axis.offer(chart.y_axis, style.y)
        self.legend.setEnabled(bool(chart.keys))
        self._show_style()

    def _page_tab(self) -> QWidget:
        tip = "Common widths in journals and slides, each with a font size to suit. Check your journal's own guide."
        self.preset = Choice("Size", tip, self._choose_preset, {name: name for name in [*SIZES, "Custom"]})
        self.width_box, self.height_box = (
            Number(name, f"The figure's {name.lower()} on the page.", SIDE_MM, partial(self._resize, field), 2)
            for name, field in (("Width", "width_mm"), ("Height", "height_mm"))
        )
        self.unit = Choice("Unit", "Measure the figure in millimetres or inches.", self._choose_unit, _UNITS)
        tip = "Dots per inch of a PNG, and of dense points in any format. Journals ask for 300 to 600."
        self.dpi = Number("Resolution", tip, DPI, lambda dpi: self._set("dpi", int(dpi)))
        self.dpi.setSuffix(" dpi")
        families = {"": "Default"} | {name: name for name in QFontDatabase.families()}
        self.family = Choice("Font", "The typeface of all the text.", partial(self._set, "font_family"), families)
        tip = "The size of the axes' titles on the page. Lines and markers grow with it."
        self.points = Number("Font size", tip, FONT_POINTS, partial(self._set, "font_points"), 1)
        self.points.setSuffix(" pt")
        tip = "A heading above the plot. Journals usually want none."
        self.title = described(QLineEdit(maxLength=LONGEST_TEXT), "Title", tip)
        self.title.textEdited.connect(partial(self._set, "title"))
        tip = (
            "Where x has replicates, draw their mean. The SD shows how they scatter, and the SEM how well their mean "
            "is known. The curve is always fitted to every row."
        )
        self.means = Choice("Points", tip, partial(self._set, "points"), _POINTS)
        self.result, self.residuals, self.panels, self.legend, self.note, self.dark = (
            checkbox(text, tip, partial(self._set, field))
            for field, text, tip in (
                ("result", "The result as a label", "The fitted values with their intervals, in a free corner."),
                (
                    "residuals",
                    "Residuals below",
                    "How far each row lies from the curve. Not with panels.",
                ),
                ("panels", "A panel for each group", "For up to 48 groups, all on the same axes."),
                ("legend", "Legend", "The key to colours and markers."),
                ("note", "Note", "The line that says how to read the plot. Without it, say the same in your caption."),
                ("dark", "Dark", "Light on a dark ground, for dark slides."),
            )
        )
        return _form(
            ("Size", self.preset),
            ("", row(self.width_box, "×", self.height_box, self.unit, spacing=4)),
            ("Resolution", self.dpi),
            ("Font", row(self.family, self.points, spacing=4)),
            ("Title", self.title),
            ("Points", self.means),
            ("Show", self.result),
            ("", self.residuals),
            ("", self.panels),
            ("", row(self.legend, self.note, self.dark, None)),
        )

    def _axes_tab(self) -> QWidget:
        self.x_axis, self.y_axis = AxisForm("X", self), AxisForm("Y", self)
        for field, axis in (("x", self.x_axis), ("y", self.y_axis)):
            axis.changed.connect(partial(self._set, field))
            axis.refused.connect(self.refused)
        return _form(*self.x_axis.rows, *self.y_axis.rows)

    def _set(self, field: str, value: Any) -> None:
        self._restyle(replace(self.figure_style, **{field: value}))

    def _resize(self, field: str, length: float) -> None:
        self._set(field, min(max(round(length * self._unit, 2), SIDE_MM[0]), SIDE_MM[1]))

    def _choose_preset(self, name: str) -> None:
        if name in SIZES:
            width, height, points = SIZES[name]
            self._restyle(replace(self.figure_style, width_mm=width, height_mm=height, font_points=points))

    def _choose_unit(self, millimetres: float) -> None:
        self._unit = millimetres
        self._show_style()

    def _choose_series(self, series: SeriesStyle) -> None:
        self._restyle(self.figure_style.with_series(series))

    def _restyle(self, style: FigureStyle) -> None:
        self.figure_style = style
        self._show_style()
        self.changed.emit()

    def _show_style(self) -> None:
        style = self.figure_style
        size = style.width_mm, style.height_mm
        self.preset.show_value(next((name for name, own in SIZES.items() if own[:2] == size), "Custom"))
        for box, length in zip((self.width_box, self.height_box), size, strict=True):
            with quietly(box):
                box.setRange(SIDE_MM[0] / self._unit, SIDE_MM[1] / self._unit)
                box.setSingleStep(1 if self._unit == 1 else 0.1)
            box.show_value(length / self._unit)
        self.dpi.show_value(style.dpi)
        self.points.show_value(style.font_points)
        self.family.show_value(style.font_family)
        for tick, value in ((self.legend, style.legend), (self.note, style.note), (self.dark, style.dark)):
            tick.setChecked(value)
        self.series.show_style(style)
        self._show_fit_choices()

    def _show_fit_choices(self) -> None:
        fit, style = self._fit, self.figure_style
        panelled = bool(fit and fit.shows_panels(style))
        self.means.setEnabled(bool(fit and fit.has_means))
        self.means.show_value(fit.points(style) if fit else "rows")
        for tick, possible, wanted in (
            (self.result, fit and (fit.result.findings or fit.result.groups), fit and fit.shows_result(style)),
            (self.residuals, fit and fit.has_residuals and not panelled, style.residuals),
            (self.panels, fit and fit.has_panels, panelled),
        ):
            tick.setEnabled(bool(possible))
            tick.setChecked(bool(possible and wanted))


def _form(*rows: tuple[str, QWidget]) -> QWidget:
    layout = QFormLayout(holder := QWidget())
    layout.setContentsMargins(0, GAP, 0, 0)
    for name, widget in rows:
        layout.addRow(name, widget)
    return holder
