"""Choosing a curve: a shape from pictures, or a typed formula."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from engine.models.curves.shape import Shape
from engine.models.curves.shapes import SHAPES
from engine.project.error_words import typical_error
from engine.project.project import Project
from engine.project.shape_trials import Trials, best_shape, curve_of, shape_trials, with_curve

from ...plots.chart_item import paint_thumbnail
from ...plots.frame import Frame, span_of
from ...plots.layers import Lines
from ...state.document import Document
from ...state.runner import Runner
from ...widgets.controls import Line, heading
from ...widgets.formula_edit import FormulaEdit
from ...widgets.layouts import column, field, filling, row
from ...widgets.messages import Floating
from ...widgets.popover import Popover
from ...widgets.texts import menu_text, tooltip
from ...widgets.theme import GAP, RADIUS, TIGHT, WIDE, Appearance
from ...widgets.tiles import PaintedButton

_COLUMNS, _PANEL_LINES, _TILE_LINES = 6, 68, 5
_FORMULA = (
    "Any formula, such as a*exp(-k*x) + c. Each name that is not an input or x is a parameter, and needs no "
    "starting value."
)


class ShapeTile(PaintedButton):
    def __init__(self, shape: Shape, appearance: Appearance, on_click: Callable[[], object]) -> None:
        super().__init__(shape.title, words := f"{shape.use} y = {shape.formula}", on_click)
        self._appearance, self._picture, self._words = appearance, shape.picture(), words
        self.chosen, self.is_best, self.score = False, False, ""
        self.setText(shape.title)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(round(_TILE_LINES * self.fontMetrics().height()))

    def show_trial(self, score: str, is_best: bool = False, reason: str = "") -> None:
        self.score, self.is_best = score, is_best
        self.setToolTip(tooltip(f"{self._words}. {reason}" if reason else self._words))
        self.setAccessibleDescription(f"{score}. {self._words}" if score else self._words)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, whole, line = self._appearance.theme, QRectF(self.rect()), self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen("accent" if self.underMouse() or self.hasFocus() else "edge"))
            painter.setBrush(theme.colour("tint" if self.chosen else "background"))
            painter.drawRoundedRect(whole.adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)
            for text, role, up in ((self.text(), "text", 2), (self.score, "accent" if self.is_best else "muted", 1)):
                painter.setPen(theme.colour(role))
                area = QRectF(0, whole.height() - TIGHT - up * line, whole.width(), line)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
            x, y = self._picture
            frame = Frame(*span_of(x), *span_of(y), whole.width() - 2 * WIDE, whole.height() - 2 * line - 2 * GAP)
            curve = Lines(x, y, "accent" if self.isEnabled() else "faint", 2)
            paint_thumbnail(painter, frame.area.translated(WIDE, GAP), [curve], frame, theme)


class ShapeChoice(QWidget):
    """While its panel is open, every shape is tried on the project's folds. The best can be started on."""

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self._document, self._appearance, self._runner = document, appearance, Runner(self)
        self.tiles: dict[str, ShapeTile] = {}
        self._undecided: Project | None = None  # as it stood when the best shape was asked for
        self._pictures = QWidget()
        self.formula = FormulaEdit("Formula", _FORMULA, self._type, appearance)
        self.formula.line.setPlaceholderText("a*exp(-k*x) + c")
        self.formula.line.editingFinished.connect(document.end_gesture)
        self._hint = Line(muted=True)
        titles = row(heading("Pick a shape"), self._hint)
        self._hint.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        body = column(titles, self._pictures, row(heading("Or type a formula"), filling(self.formula)))
        self._mistakes = Floating(self._pictures, self.formula.mistake)
        tip = "Pick a shape from pictures, or type any formula. No starting values are needed."
        self.button = Popover("Shape", "Shape or formula", tip, body, lines=_PANEL_LINES)
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.button.toggled.connect(self._toggled)
        self.formula.line.returnPressed.connect(self._close_if_sound)
        column(field("Shape", self.button), holder=self)
        document.paced.connect(self._refresh)
        self._refresh()

    def open(self, take_best: bool = False) -> None:
        self._undecided = self._document.project if take_best else None
        self.button.setChecked(True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        project = self._document.decided
        if (curve := curve_of(project)) is None:
            return
        title = curve.shape.title if curve.shape else curve.curve
        room = self.button.width() - 2 * WIDE
        self.button.setText(menu_text(self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, room)) + "  ▾")
        if not self.formula.line.hasFocus():
            self.formula.show_value("" if curve.shape else curve.curve)
        for name, tile in self.tiles.items():
            tile.chosen = SHAPES[name] is curve.shape
            tile.setEnabled(len(project.ungrouped_inputs) == 1)
            tile.update()

    def _toggled(self, is_open: bool) -> None:
        if not is_open:
            if self._undecided is not self._document.project:
                self._runner.cancel()
            self.formula.forget()
            self._refresh()
            return
        if not self.tiles:  # on first use, to keep the launch short
            self._add_tiles()
        self._refresh()
        project, analysis = self._document.project, self._document.analysis
        for tile in self.tiles.values():
            tile.show_trial("")
        if len(project.ungrouped_inputs) > 1:
            self._hint.setText("Shapes take one input. With several, name them in a formula.")
            self.formula.line.setFocus()
            return
        self._hint.setText("Each shows how far off it typically is on held-out rows." if analysis else "")
        next((tile for tile in self.tiles.values() if tile.chosen), self.formula.line).setFocus()
        self._runner.stream(partial(shape_trials, project), partial(self._show_trials, project), lambda _: None)

    def _add_tiles(self) -> None:
        grid = QGridLayout(self._pictures)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(GAP)
        for at, (name, shape) in enumerate(SHAPES.items()):
            self.tiles[name] = ShapeTile(shape, self._appearance, partial(self._choose, name))
            grid.addWidget(self.tiles[name], *divmod(at, _COLUMNS))
            grid.setColumnStretch(at % _COLUMNS, 1)
        for before, after in pairwise([*self.tiles.values(), self.formula.line]):
            self.setTabOrder(before, after)
        grid.activate()
        self._mistakes.raise_()
        self.button.place()

    def _show_trials(self, project: Project, trials: Trials) -> None:
        best = best_shape(trials) if len(trials) == len(SHAPES) else None
        for name, found in trials.items():
            if isinstance(found, str):
                self.tiles[name].show_trial("does not suit", reason=found)
            else:
                score = f"off by {typical_error(project, found.mse)}"
                self.tiles[name].show_trial(f"{score}, best" if name == best else score, name == best)
        if best and self._undecided is self._document.project:
            self._document.amend(with_curve(self._undecided, best))
            if self.button.isChecked() and not self.formula.line.hasFocus():
                self.tiles[best].setFocus()

    def _choose(self, name: str) -> None:
        self._document.edit(with_curve(self._document.decided, name), "choice of shape")
        self.button.setChecked(False)

    def _type(self, text: str) -> None:
        if text.strip():
            self._document.edit(with_curve(self._document.project, text), "formula", gesture="formula")

    def _close_if_sound(self) -> None:
        if not self.formula.mistake.text():
            self.button.setChecked(False)
