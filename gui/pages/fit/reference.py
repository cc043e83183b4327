"""Choosing the level of a category that the others are compared with."""

from collections.abc import Callable

from engine.data.table import Column
from engine.project.reference import MOST_OFFERED_LEVELS

from ...widgets.controls import Choice


class ReferenceChoice(Choice):
    def __init__(self, name: str, on_choice: Callable[[str], None]) -> None:
        super().__init__(name, "The reference level of a category: each other level is compared with it.", on_choice)
        self.setPlaceholderText("for a category")

    def show_column(self, column: Column) -> None:
        """The list keeps its order, whichever level is chosen."""
        levels = column.own_order if len(column.levels) <= MOST_OFFERED_LEVELS else column.levels[:MOST_OFFERED_LEVELS]
        self.offer({level: level for level in levels})
        self.show_value(column.levels[0] if levels else None)
        self.setEnabled(len(levels) > 1)
