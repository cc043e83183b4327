"""The list of the stage's keys, shown over it."""

import html

from PySide6.QtWidgets import QLabel, QWidget

from ..widgets.theme import Theme

KEYS = {
    "Page Down, Right": "on",
    "Page Up, Left": "back",
    "Home, End, O": "first step, last step, all steps",
    "1 to 5, Enter, A": "choose an option, check, show the answer",
    "H": "count a show of hands",
    "Up, Down": "degree, or the first slider",
    "Shift+Right, Shift+Left": "fold",
    "N": "new sample, or new shuffle",
    "Space": "play or pause",
    "T": "reveal or seal the test rows",
    "R, Z, Delete": "reset this step, undo, remove a point",
    "P, L, E": "pen, pointer, erase",
    "S": "speaker notes",
    "Tab": "go to a slider or button",
    "+, −": "larger, smaller",
    "D, M": "dark or light, motion on or off",
    "B or .": "blank the screen",
    "Ctrl+S, Ctrl+Enter": "save homework, hand it in",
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
        pixels = min(theme.font(1.15).pixelSize(), max(8, self._stage.height() // 33))
        self.setStyleSheet(
            f"font-size: {pixels}px; color: {text}; background: {panel}; border: 2px solid {text}; padding: {pixels}px"
        )
        self.adjustSize()
        self.move(self._stage.rect().center() - self.rect().center())
        self.show()
