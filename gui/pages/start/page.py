"""The Start page: what do I want to do?"""

from ...shell.files.examples import ExamplesMenu
from ...shell.files.opening import Opener
from ...shell.files.recent import RecentMenu
from ...state.document import Document
from ...widgets.controls import heading, menu_button, primary_button
from ...widgets.layouts import column, row
from ...widgets.theme import WIDE, Appearance
from ..page import Page


class StartPage(Page):
    def __init__(self, document: Document, appearance: Appearance, opener: Opener, recent: RecentMenu) -> None:
        super().__init__(document, appearance)
        self.open_button = primary_button("Open…", "Open a CSV file, a workbook or a project.", opener.choose_file)
        examples = menu_button("Examples", "Real or simulated data.", ExamplesMenu(opener, self))
        ways = row(self.open_button, menu_button("Recent", "Files that you used last.", recent), examples, None)
        column(heading("Start", "title"), ways, None, holder=self, margin=WIDE)
