"""The list of the stage's keys, shown over it."""

import html

from PySide6.QtWidgets import QLabel, QWidget

from ..widgets.theme import Theme

KEYS = {
    "Page Down, Page Up": "next step, previous step",
    "Home, End": "first step, last step",
    "O": "all steps, to jump to one",
    "1 to 5, A": "choose an option, show the answer",
    "Up, Down": "degree",
    "Right, Left": "fold",
    "N": "new sample, or new shuffle",
    "Space": "play or pause",
    "T": "reveal or seal the test rows",
    "R, Z, Delete": "reset this step, undo, remove a point",
    "P, L, E": "pen, pointer, erase",
    "S": "speaker notes",
    "Tab": "go to a slider or button",
    "+, −": "larger, smaller",
    "D": "dark or light",
    "B or .": "blank the screen",
    "F5, Esc": "full screen, leave",
    "?": "this list",
}


class KeyList(QLabel):
    def __init__(self, stage: QWidget) -> None:
        super().__init__(stage)
        self._stage = stage
        self.hide()

    def show_in(self, theme: Theme) -> None:
        rows = (
            f"<tr><td><b>{html.escape(keys)}</b>&nbsp;&nbsp;&nbsp;</td><td>{does}</td></tr>"
            for keys, does in KEYS.items()
        )
        self.setText(f"<table cellspacing=4>{''.join(rows)}</table>")
        text, panel = (theme.colour(role).name() for role in ("text", "panel"))
        pixels = min(theme.font(1.15).pixelSize(), max(8, self._stage.height() // 31))
        self.setStyleSheet(
            f"font-size: {pixels}px; color: {text}; background: {panel}; border: 2px solid {text}; padding: {pixels}px"
        )
        self.adjustSize()
        self.move(self._stage.rect().center() - self.rect().center())
        self.show()
