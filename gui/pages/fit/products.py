"""A menu of the pairs of inputs that could act together."""

from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton

from engine.models.crossed import Pair
from engine.project.products import pairs_to_offer, with_product

from ...state.document import Document
from ...widgets.controls import action, described

_TIP = "Let the effect of one input depend on another."


class ProductsButton(QPushButton):
    def __init__(self, document: Document) -> None:
        super().__init__()
        described(self, "Interactions", _TIP)
        self._document, self.pairs = document, QMenu(self)
        self.setMenu(self.pairs)
        self.pairs.aboutToShow.connect(self._offer)

    def refresh(self) -> None:
        project = self._document.project
        count = len(project.recipe.products_among(project.inputs))
        self.setText(f"Interactions ({count})" if count else "Interactions")
        self.setEnabled(len(project.inputs) > 1 and project.recipe.takes_products)

    def _offer(self) -> None:
        project = self._document.project
        chosen = list(map(set, project.recipe.products))
        self.pairs.clear()
        for pair in pairs_to_offer(project):
            is_chosen = set(pair) in chosen
            entry = action(
                self.pairs, " × ".join(pair).replace("&", "&&"), _TIP, "", partial(self._choose, pair, not is_chosen)
            )
            entry.setCheckable(True)
            entry.setChecked(is_chosen)

    def _choose(self, pair: Pair, wanted: bool) -> None:
        self._document.edit(with_product(self._document.project, pair, wanted), "choice of interaction")
