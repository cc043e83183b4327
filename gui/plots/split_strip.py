"""The folds and the test rows, side by side. Choosing a fold shows its rows, fit and error."""

import numpy as np
from msgspec import Struct
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.metrics import METRIC_TITLES, in_metric
from engine.analysis.study import Study
from engine.base.wording import capitalised, counted, rounded
from engine.project.split_words import method_name

from ..state.document import Document
from ..widgets.controls import described
from ..widgets.theme import Appearance

_MOST_CELLS = 120  # more folds than this are drawn as one bar


class _Cell(Struct, frozen=True):
    text: str
    role: str
    rows: int
    strong: bool = False
    folds: range = range(0)


class SplitStrip(QWidget):
    def __init__(self, document: Document, appearance: Appearance, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.document, self.appearance = document, appearance
        self.caption = ""
        self._cells: list[_Cell] = []
        self._sizes: tuple[Study, list[int]] | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        tip = (
            "Each fold is held out in turn and predicted from the other rows. Click one, or use the arrow keys, "
            "to see it; click it again or press Esc for all. Test rows take no part until you reveal them."
        )
        described(self, "Folds and test rows", tip)
        document.analysed.connect(self._analysed)
        appearance.changed.connect(self._restyle)
        self._restyle()
        self._analysed()

    def _restyle(self) -> None:
        self.setFixedHeight(round(QFontMetrics(self.appearance.theme.font()).height() * 3.1))
        self.update()

    def _analysed(self) -> None:
        analysis = self.document.analysis
        shown = (self._cells_of(analysis), _caption(analysis)) if analysis else ([], "")
        if shown != (self._cells, self.caption):
            self._cells, self.caption = shown
            self.setAccessibleDescription(self.caption)
            self.update()

    def _cells_of(self, analysis: Analysis) -> list[_Cell]:
        split, chosen = analysis.study.split, analysis.fold.index if analysis.fold else None
        folds, rows = split.folds, len(split.training_rows)
        if folds.count > _MOST_CELLS:
            title = f"{folds.count:,} folds" if chosen is None else f"Fold {chosen + 1:,}"
            cells = [_Cell(title, "training", rows, folds=range(folds.count))]
        else:
            if self._sizes is None or self._sizes[0] is not analysis.study:
                self._sizes = analysis.study, np.bincount(folds.labels + 1, minlength=folds.count + 1).tolist()
            never_held, *sizes = self._sizes[1]
            cells = [_Cell("Training" if folds.count == 1 else "Start", "training", never_held)]
            for fold, size in enumerate(sizes):
                held, later = fold == chosen or folds.count == 1, folds.forward and chosen is not None and fold > chosen
                role = "validation" if held else "muted" if later else "training"
                title = "Validation" if folds.count == 1 else str(fold + 1)
                cells.append(_Cell(title, role, size, fold == chosen, range(fold, fold + 1)))
        revealed = analysis.assessment is not None
        title = "Test" if revealed else "Test (sealed)" if analysis.test_curve is None else "Test (peeking)"
        cells.append(_Cell(title, "test", len(split.test_rows), revealed))
        return [cell for cell in cells if cell.rows]

    def areas(self) -> list[QRectF]:
        """Widths follow the row counts, except that a cell with a word keeps room for it."""
        metrics, margin = QFontMetrics(self.appearance.theme.font()), 8
        room, total = self.width() - 2 * margin, sum(cell.rows for cell in self._cells)
        widths = np.array([room * cell.rows / total for cell in self._cells])
        least = np.array([metrics.horizontalAdvance(c.text) + 12 if c.text[0].isalpha() else 0 for c in self._cells])
        cramped = widths < least
        if cramped.any() and not cramped.all():
            widths = np.where(cramped, least, widths * max(room - least[cramped].sum(), 1) / widths[~cramped].sum())
        lefts = margin + np.cumsum(widths) - widths
        return [QRectF(left, 3, width, metrics.height() * 1.5) for left, width in zip(lefts, widths, strict=True)]

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, fold = self.appearance.theme, self.document.fold
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("background"))
            painter.setFont(theme.font())
            metrics = painter.fontMetrics()
            for cell, area in zip(self._cells, self.areas(), strict=True):
                gap = min(2, area.width() / 4)
                painter.fillRect(area.adjusted(0, 0, -gap, 0), theme.colour(cell.role, 1 if cell.strong else 0.25))
                if len(cell.folds) > 1 and fold is not None:
                    left = area.left() + area.width() * fold / len(cell.folds)
                    painter.fillRect(QRectF(left, area.top(), 4, area.height()), theme.colour("validation"))
                if metrics.horizontalAdvance(cell.text if cell.text[0].isalpha() else "00") + 2 < area.width():
                    painter.setPen(theme.colour("background" if cell.strong else "text"))
                    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, cell.text)
            painter.setPen(theme.colour("muted" if fold is None and theme.scale <= 1 else "text"))
            below = QRectF(8, 3 + metrics.height() * 1.5, self.width() - 16, metrics.height() * 1.35)
            caption = metrics.elidedText(self.caption, Qt.TextElideMode.ElideRight, int(below.width()))
            painter.drawText(below, Qt.AlignmentFlag.AlignVCenter, caption)
            if self.hasFocus():
                painter.setPen(theme.pen("training", 1, dashed=True))
                painter.drawRect(self.rect().adjusted(4, 0, -5, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        for cell, area in zip(self._cells, self.areas(), strict=True):
            if area.left() <= x < area.right():
                fold = cell.folds[int((x - area.left()) / area.width() * len(cell.folds))] if cell.folds else None
                self.document.show_fold(None if fold == self.document.fold else fold)
                return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.document.step_fold(1 if event.key() == Qt.Key.Key_Right else -1)
        elif event.key() == Qt.Key.Key_Escape and self.document.fold is not None:
            self.document.show_fold(None)
        else:
            super().keyPressEvent(event)


def _caption(analysis: Analysis) -> str:
    fold, split, metric = analysis.fold, analysis.study.split, analysis.project.metric
    if fold is None:
        return f"{capitalised(method_name(analysis.project, split))} on {len(split.training_rows):,} rows"
    name = f"Fold {fold.index + 1:,} of {split.folds.count:,}" if split.folds.count > 1 else "Validation"
    title = f"{name}: {counted(fold.rows, 'row')} held out"
    if fold.fit is None:
        return f"{title}; the rest cannot determine this model"
    mse = 0 if fold.mse <= analysis.study.sweep.rounding else fold.mse
    return f"{title}, {METRIC_TITLES[metric]} {rounded(float(in_metric(mse, metric, fold.rows)))}"
