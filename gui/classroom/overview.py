"""Every step of the lesson, to jump to any of them."""

import math

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ..widgets.controls import described
from ..widgets.theme import Theme
from .player import Player

_ROWS_IN_ONE, _MOST_COLUMNS, _MOST_ROWS = 20, 3, 28
_FRAME = 36  # pixels of border, padding and scroll bar


class Overview(QListWidget):
    def __init__(self, stage: QWidget, player: Player) -> None:
        super().__init__(stage)
        self._stage, self._player = stage, player
        described(self, "Steps", "Click a step, or press Enter on it. Esc closes this list.")
        self.setWrapping(True)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.itemClicked.connect(self._jump)
        self.hide()

    def show_in(self, theme: Theme) -> None:
        """A long lecture goes into columns, so that all of it can be seen at once."""
        player, steps, room = self._player, self._player.lesson.steps, self._stage.size() * 0.96
        columns = min(math.ceil(len(steps) / _ROWS_IN_ONE), _MOST_COLUMNS)
        rows = min(math.ceil(len(steps) / columns), _MOST_ROWS)
        cell = QSize(
            (room.width() - _FRAME) // columns if columns > 1 else round(0.7 * room.width()),
            min((room.height() - _FRAME) // rows, 2 * theme.font().pixelSize()),
        )
        font = theme.font()
        font.setPixelSize(max(8, round(min(0.64 * cell.height(), cell.width() / 25))))
        self.clear()
        for at, step in enumerate(steps):
            state = "  (answered)" if at in player.quiz.responses else "  (question)" if step.ask else ""
            self.addItem(item := QListWidgetItem(f"{at + 1}.  {step.title}{state}"))
            font.setBold("title" in step.views)
            item.setFont(font)
            item.setSizeHint(cell)
        self.setCurrentRow(player.index)
        text, panel, accent = (theme.colour(role).name() for role in ("text", "panel", "accent"))
        self.setStyleSheet(
            f"QListWidget {{ color: {text}; background: {panel}; outline: none; border: 2px solid {text};"
            f" padding: 6px }} QListWidget::item:selected {{ background: {accent}; color: {panel} }}"
        )
        self.resize(columns * cell.width() + _FRAME, rows * cell.height() + _FRAME)
        self.move(self._stage.rect().center() - self.rect().center())
        self.show()
        self.raise_()
        self.scrollToItem(self.currentItem())
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._jump(self.currentItem())
        elif event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_O):
            self.dismiss()
        else:
            super().keyPressEvent(event)
            event.accept()

    def dismiss(self) -> None:
        if self.isVisible():
            self._stage.setFocus()
            self.hide()

    def _jump(self, item: QListWidgetItem) -> None:
        self.dismiss()
        self._player.go(self.row(item))
