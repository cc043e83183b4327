"""The Learn page: how does this work?"""

from ...classroom.classroom import Classroom
from ...state.document import Document
from ...widgets.controls import heading, menu_button
from ...widgets.layouts import column, row
from ...widgets.theme import WIDE, Appearance
from ..page import Page


class LearnPage(Page):
    def __init__(self, document: Document, appearance: Appearance, classroom: Classroom) -> None:
        super().__init__(document, appearance)
        lessons = menu_button("Lessons", "Play a lesson, or write your own.", classroom.menu)
        column(heading("Learn", "title"), row(lessons, None), None, holder=self, margin=WIDE)
