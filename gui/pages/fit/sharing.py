"""Which of a curve's parameters are common to all groups."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from engine.project.shape_trials import shareable, with_shared

from ...state.document import Document
from ...widgets.controls import checkbox
from ...widgets.layouts import column
from ...widgets.popover import Popover
from ...widgets.texts import menu_text


class ShareChoice(Popover):
    def __init__(self, document: Document) -> None:
        self._body = column()
        tip = "Fit all groups at once, with some parameters in common, such as the top and the bottom."
        super().__init__("Share", "Shared parameters", tip, self._body, lines=12)
        self._document = document
        self.boxes: dict[str, QCheckBox] = {}
        document.paced.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        shared, layout = shareable(self._document.decided), self._body.layout()
        assert layout is not None
        if shared.keys() != self.boxes.keys():
            self.setChecked(False)
            for box in self.boxes.values():
                box.hide()
                box.deleteLater()
            tip = "Every group has the same value of this."
            self.boxes = {name: checkbox(menu_text(name), tip, partial(self._share, name)) for name in shared}
            for box in self.boxes.values():
                layout.addWidget(box)
        for name, is_shared in shared.items():
            self.boxes[name].setChecked(is_shared)
        self.setText(f"Share ({sum(shared.values())})" if any(shared.values()) else "Share")
        self.setVisible(bool(shared))

    def _share(self, name: str, is_shared: bool) -> None:
        self._document.edit(with_shared(self._document.decided, name, is_shared), "choice of what is shared")
