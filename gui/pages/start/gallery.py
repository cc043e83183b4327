"""The examples by kind of job, each pictured by its own fit."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from msgspec import Struct
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.analyst import analyse
from engine.analysis.effects.rivals import rivals_of
from engine.base.arrays import Floats
from engine.base.progress import Progress
from engine.data.synthetic import TRUTHS, Synthetic
from engine.io.examples import list_examples
from engine.project.project import Project, blank_project, synthetic_project
from engine.sections.effect import effect_forest
from resources import EXAMPLES

from ...plots.chart_item import paint_thumbnail
from ...plots.frame import Frame
from ...plots.layers import Lines
from ...plots.plot import span_of
from ...plots.points import Marker, Points
from ...state.runner import Runner
from ...widgets.controls import Text, heading
from ...widgets.layouts import column
from ...widgets.theme import GAP, PAD, Appearance, Theme
from ...widgets.tiles import Tile, cover

Make = Callable[[], Project]
_COLUMNS = 6
_JOBS = {
    "curve": ("Fit a curve", "How does one number depend on another?"),
    "measure": ("Measure", "Read x from y, or compare groups."),
    "table": ("Predict from a table", "What do several columns say about one?"),
    "forecast": ("Forecast", "What comes next?"),
    "effect": ("Effects and chances", "Does it matter? Will it happen?"),
}
_SIMULATED = {
    "Sine": ("A noisy wave", "Simulated, so the true curve and the true error are known."),
    "Runge's bump": ("Runge's bump", "Simulated: the shape that sends polynomials wild."),
}
_CURVE_POINTS, _CROWD = 600, 300


class Sketch(Struct, frozen=True, eq=False):
    """Training rows only, so that a picture gives no test row away."""

    x: Floats
    y: Floats
    line_x: Floats
    line_y: Floats

    @classmethod
    def of(cls, project: Project, progress: Progress) -> "Sketch":
        """The curve along the only input or, with several, the actual values against the predicted."""
        analysis = analyse(project, progress)
        if analysis.effects:
            return cls.of_effect(analysis)
        model, several = analysis.model, len(project.ungrouped_inputs) > 1
        x = model.fit.predict(model.sample.x) if several else model.sample.x[:, 0]
        if project.log_x:  # a zero stands a little before the rest
            x = np.log10(np.maximum(x, x[x > 0].min() / 4))
            line = np.linspace(x.min(), x.max(), _CURVE_POINTS)
            return cls(x, model.sample.y, line, model.fit.predict(10 ** line[:, None]))
        if forecast := analysis.forecast:
            recent = slice(-8 * forecast.horizon, None)
            return cls(x[recent], model.sample.y[recent], forecast.time.values, forecast.overall.values)
        if project.group:  # each level's curve over its own rows, with a break before the next
            rows = model.sample.x[np.lexsort(model.sample.x.T)]
            breaks = np.flatnonzero(np.diff(rows[:, -1])) + 1
            return cls(
                x,
                model.sample.y,
                np.insert(rows[:, 0], breaks, np.nan),
                np.insert(model.fit.predict(rows), breaks, np.nan),
            )
        line = np.linspace(x.min(), x.max(), _CURVE_POINTS)
        return cls(x, model.sample.y, line, line if several else model.fit.predict(line[:, None]))

    @classmethod
    def of_effect(cls, analysis: Analysis) -> "Sketch":
        """Each estimate on its interval, beside an upright line at no effect."""
        forest = effect_forest(analysis, rivals_of(analysis))
        places, gaps = -np.arange(len(forest.values), dtype=float), np.full(len(forest.values), np.nan)
        x, y = np.column_stack([forest.low, forest.high, gaps]), np.column_stack([places, places, gaps])
        return cls(np.array(forest.values), places, np.append(x, [forest.null or 0] * 2), np.append(y, [0, places[-1]]))

    def paint(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        frame = Frame(
            *span_of(np.append(self.x, self.line_x), 0.03),
            *span_of(np.append(self.y, np.clip(self.line_y, self.y.min(), self.y.max() + np.ptp(self.y) / 4))),
            area.width(),
            area.height(),
        )
        marker = Marker("training", 3.5, opacity=0.45) if len(self.x) > _CROWD else Marker("training", 5, opacity=0.8)
        layers = Points(self.x, self.y, marker), Lines(self.line_x, self.line_y, "model", 1.4)
        paint_thumbnail(painter, area, layers, frame, theme)


class Gallery(QWidget):
    def __init__(self, appearance: Appearance, open_example: Callable[[Make], None]) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.tiles: dict[str, Tile] = {}
        offers = [(each.job, each.title, each.description, each.worked) for each in list_examples(EXAMPLES)]
        for name, (title, words) in _SIMULATED.items():
            offers.append(("curve", title, words, partial(synthetic_project, Synthetic(TRUTHS[name]))))
        offers.append(("curve", "Blank canvas", "Draw your own points, and watch the fit follow.", blank_project))
        grid, place = QGridLayout(self), 0
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(GAP)
        for job, (job_title, question) in _JOBS.items():
            group = [offer[1:] for offer in offers if offer[0] == job]
            if place % _COLUMNS + len(group) > _COLUMNS:  # a job shares a row only where all of it fits
                place += -place % _COLUMNS
            titles = column(heading(job_title, "lead"), Text(question, muted=True), spacing=0)
            titles.setContentsMargins(0, PAD * (place >= _COLUMNS), 0, 0)
            grid.addWidget(titles, place // _COLUMNS * 2, place % _COLUMNS, 1, min(len(group), _COLUMNS))
            for title, words, make in group:
                self.tiles[title] = tile = Tile(title, words, appearance, partial(open_example, make))
                tile.words.setMinimumHeight(5 * self.fontMetrics().lineSpacing())  # so that a row's titles line up
                grid.addWidget(tile, place // _COLUMNS * 2 + 1, place % _COLUMNS)
                grid.setColumnStretch(place % _COLUMNS, 1)
                grid.setRowStretch(place // _COLUMNS * 2 + 1, 1)
                place += 1
        self.tiles["Blank canvas"].show_picture(cover("canvas"))
        pictured = [(title, make) for _, title, _, make in offers if make is not blank_project]
        Runner(self).stream(partial(_sketches, pictured), self._show, lambda _: None)

    def _show(self, sketches: dict[str, Sketch]) -> None:
        for title, sketch in sketches.items():
            self.tiles[title].show_picture(sketch.paint)


def _sketches(examples: Sequence[tuple[str, Make]], progress: Progress) -> Iterator[dict[str, Sketch]]:
    sketches: dict[str, Sketch] = {}
    for title, make in examples:
        sketches = {**sketches, title: Sketch.of(make(), progress)}
        yield sketches
