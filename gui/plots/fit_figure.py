"""The fit plot as a figure for a paper: with means, residuals, the result, or a panel for each group."""

from functools import cached_property
from typing import Literal, get_args

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from engine.analysis.analysis import Analysis
from engine.analysis.checks.replicates import MOST_MEANS, replicates_of
from engine.analysis.levels import Level, colour_column, slots_of
from engine.data.table import titled
from engine.project.figure_style import FigureStyle, Spread, Symbol
from engine.sections.result_label import ResultLabel, result_label

from ..widgets.theme import SHAPES
from .axis import Axis
from .chart import Chart
from .fit_chart import fit_chart, whole_spans
from .fit_curves import Overlays
from .fit_points import Cloud, cloud_of, part_of
from .forecast_chart import small_plate
from .frame import Layer, Span, span_of
from .layers import Lines
from .legend import Key
from .plate import MOST_LARGE_PANELS, Plate
from .points import Group, Points

_MOST_TOGETHER, _MOST_PANELS = 7, 48
_LEAST_PANEL = 12  # square millimetres for each square point of the font


class FitFigure(Struct, frozen=True, eq=False, dict=True):
    """What is on show, or by default the whole fit."""

    analysis: Analysis
    overlays: Overlays = Overlays()
    spans: tuple[Span, Span] | None = None
    marks: tuple[tuple[Layer, ...], tuple[Key, ...]] = ((), ())

    @property
    def measures(self) -> bool:
        """Then validation is not the point, and the figure shows none of it."""
        return self.analysis.project.goal == "estimate" and not self.analysis.forecast

    @cached_property
    def chart(self) -> Chart:
        """With nothing chosen."""
        return self._chart(self._cloud, self._overlays)

    @cached_property
    def has_means(self) -> bool:
        found = replicates_of(self.analysis, MOST_MEANS)
        return found is not None and bool((found.counts > 1).any())

    @property
    def has_residuals(self) -> bool:
        return self.analysis.forecast is None

    @property
    def has_panels(self) -> bool:
        if forecast := self.analysis.forecast:
            return forecast.is_grouped
        return 1 < len(self._cloud.levels) <= _MOST_PANELS

    @cached_property
    def result(self) -> ResultLabel:
        return result_label(self.analysis)

    def points(self, style: FigureStyle) -> Literal["rows"] | Spread:
        on_screen: Literal["rows"] | Spread = self.overlays.spread if self.overlays.means else "rows"
        return (style.points or on_screen) if self.has_means else "rows"

    def shows_result(self, style: FigureStyle) -> bool:
        legible = len(self.result.groups) <= _MOST_TOGETHER or self.shows_panels(style)
        return self.measures and self.result.estimates and legible if style.result is None else style.result

    def shows_panels(self, style: FigureStyle) -> bool:
        """By default, where the curves are too many to tell apart, and the page has room."""
        if not self.has_panels or style.panels is not None:
            return self.has_panels and bool(style.panels)
        if self.analysis.forecast:
            return True
        count = len(self._cloud.levels)
        room = style.width_mm * style.height_mm / count / style.font_points**2
        return self._cloud.by is not None and count > _MOST_TOGETHER and room >= _LEAST_PANEL

    def plate(self, style: FigureStyle) -> Plate:
        overlays = replace(self._overlays, means=False)
        if (points := self.points(style)) != "rows":
            overlays = replace(overlays, means=True, spread=points)
        result = self.result if self.shows_result(style) else ResultLabel()
        if (forecast := self.analysis.forecast) and self.shows_panels(style):
            return small_plate(forecast, self._chart(self._cloud, replace(overlays, fold_curves=False)))
        if self.shows_panels(style):
            return self._panels(overlays, result, style)
        chart = self._chart(self._cloud, overlays)
        residuals = self._residuals(chart) if style.residuals and self.has_residuals else None
        lines = []
        for name, finding in result.groups.items():
            if not (own := style.of_series(name)).hidden:
                lines.append(f"{own.text or name}: {finding.text}")
        lines += [finding.text for finding in result.findings]
        return Plate(chart, [*lines, result.footnote] if lines else (), residuals)

    @cached_property
    def _shown(self) -> Analysis:
        return replace(self.analysis, fold=None) if self.measures else self.analysis

    @property
    def _overlays(self) -> Overlays:
        if self.measures:
            return replace(self.overlays, fold_curves=False, extrapolation=False, model_note=False)
        return self.overlays

    @cached_property
    def _cloud(self) -> Cloud:
        cloud = cloud_of(self._shown, by_fold=not self.measures)
        return _with_symbols(replace(cloud, keys=[self._renamed(key) for key in cloud.keys]))

    def _renamed(self, key: Key) -> Key:
        is_ours = key.text == "Training" and not key.role.startswith("level")
        return replace(key, text="Data") if self.measures and is_ours else key

    def _chart(self, cloud: Cloud, overlays: Overlays) -> Chart:
        chart = fit_chart(self._shown, cloud, overlays, self.spans or whole_spans(self._shown, self._cloud, overlays))
        return replace(chart, layers=[*chart.layers, *self.marks[0]], keys=[*chart.keys, *self.marks[1]])

    def _residuals(self, chart: Chart) -> Chart:
        used = [group for group in chart.groups if group.title != "Excluded"]
        points = [Points(each.points.x, self._shown.residuals_of(each.rows), each.points.marker) for each in used]
        reach = float(np.nanmax([np.nanmax(np.abs(each.y), initial=0) for each in points]))
        zero = Lines(np.array([-np.inf, np.inf]), np.zeros(2), "faint", 1)
        y_axis, up = Axis(titled("Residual", self.analysis.unit)), span_of(np.array([-reach, reach]), 0.12)
        spans, logs = (chart.spans[0], up), (chart.logs[0], False)
        return replace(chart, y_axis=y_axis, spans=spans, layers=[zero, *points], logs=logs)

    def _panels(self, overlays: Overlays, result: ResultLabel, style: FigureStyle) -> Plate:
        """Every panel has the same colours, since its title names its group."""
        overlays = replace(overlays, fold_curves=False, residuals=False)
        plain = cloud_of(self._shown, by_fold=not self.measures, coloured=False)
        plain = replace(plain, keys=list(map(self._renamed, plain.keys)))
        levels = sorted((level for level, _ in self._cloud.levels), key=lambda level: level.slot)
        charts = [self._chart(self._one_level(plain, level), overlays) for level in levels]
        panels, large = [], len(levels) <= MOST_LARGE_PANELS
        for level, chart in zip(levels, charts, strict=True):
            title = f"{self._colour_name} {level.name}" if level.name.isdigit() else level.name
            finding = result.groups.get(level.name)
            note = (finding.text if large else finding.value) if finding else ""
            panels.append(replace(chart, title=style.of_series(level.name).text or title, note=note))
        said = [finding.text for finding in result.findings]
        if said or (large and result.groups):
            said.append(result.footnote)
        return Plate(replace(charts[0], note=" ".join([charts[0].note, "; ".join(filter(None, said))])), panels=panels)

    @property
    def _colour_name(self) -> str:
        column = colour_column(self.analysis.project)
        return column.name if column else ""

    def _one_level(self, cloud: Cloud, level: Level) -> Cloud:
        column = self.analysis.project.table.column(self._colour_name)
        groups = [part_of(group, slots_of(column, group.rows) == level.slot) for group in cloud.groups]
        return replace(cloud, groups=groups, levels=[(level, "model")])


def _with_symbols(cloud: Cloud) -> Cloud:
    """Each group gets a symbol as well as a colour, for print in grey; unless symbols already tell rows' roles."""
    if any(group.role != "training" for group in cloud.groups if group.role in SHAPES):
        return cloud
    symbols = {f"level{index}": symbol for index, symbol in enumerate(get_args(Symbol))}

    def marked(group: Group) -> Group:
        marker = group.points.marker
        return replace(group, points=group.points.marked(replace(marker, shape=symbols.get(marker.role, marker.shape))))

    keys = [replace(key, shape=symbols.get(key.role)) for key in cloud.keys]
    return replace(cloud, groups=list(map(marked, cloud.groups)), keys=keys)
