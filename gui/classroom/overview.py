"""Every step of the lesson, to jump to any of them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ..widgets.controls import described
from ..widgets.theme import Theme
from .player import Player


class Overview(QListWidget):
    def __init__(self, stage: QWidget, player: Player) -> None:
        super().__init__(stage)
        self._stage, self._player = stage, player
        described(self, "Steps", "Click a step, or press Enter on it. Esc closes this list.")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(self._jump)
        self.hide()

    def show_in(self, theme: Theme) -> None:
        player, font = self._player, theme.font(1.15)
        indent = "      " if any("title" in step.views for step in player.lesson.steps) else ""
        self.clear()
        for at, step in enumerate(player.lesson.steps):
            state = "  (answered)" if at in player.quiz.responses else "  (question)" if step.ask else ""
            is_heading = "title" in step.views
            item = QListWidgetItem(
                f"{at + 1}.  {step.title}" if is_heading else f"{indent}{at + 1}.  {step.title}{state}"
            )
            item.setFont(theme.font(1.15, bold=is_heading))
            self.addItem(item)
        self.setCurrentRow(player.index)
        text, panel, accent = (theme.colour(role).name() for role in ("text", "panel", "accent"))
        self.setStyleSheet(
            f"QListWidget {{ font-size: {font.pixelSize()}px; color: {text}; background: {panel}; outline: none;"
            f" border: 2px solid {text}; padding: 12px }} QListWidget::item {{ padding: 4px }}"
            f" QListWidget::item:selected {{ background: {accent}; color: {panel} }}"
        )
        self.ensurePolished()
        wanted = self.sizeHintForRow(0) * self.count() + 32
        self.resize(round(0.7 * self._stage.width()), min(wanted, round(0.9 * self._stage.height())))
        self.move(self._stage.rect().center() - self.rect().center())
        self.show()
        self.raise_()
        self.scrollToItem(self.currentItem(), self.ScrollHint.PositionAtCenter)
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
