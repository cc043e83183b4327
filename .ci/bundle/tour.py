"""Use the real window from inside the bundle: a workbook, the search, every page and model, each export, a lesson.

It is frozen with the same code as the launcher. `smoke.py` runs it in a folder that holds `cars.xlsx`.
Each stop imports what it needs, since the launcher must first have set up the path and Qt.
"""

import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog

import main


class Tour:
    def __init__(self, application: QApplication) -> None:
        (self.window,) = [widget for widget in application.topLevelWidgets() if widget.isVisible()]
        self.application, self.document, self.failures = application, self.window.document, []
        sys.excepthook = lambda *failure: self.failures.append("".join(traceback.format_exception(*failure)))

    def done(self, step: str) -> None:
        """Wait until the window is idle. It must have shown no refusal and raised nothing."""
        deadline, quiet = time.monotonic() + 300, 0
        while quiet < 20:
            self.application.processEvents()
            quiet = 0 if self.window.busy else quiet + 1
            time.sleep(0.002)
            assert time.monotonic() < deadline, f"{step} never ended"
        assert not (self.failures or self.window.banner.text()), (step, self.failures, self.window.banner.text())

    def saved(self, name: str, action: Callable[[], object]) -> None:
        """Answer the action's file dialog with this name."""
        QFileDialog.getSaveFileName = lambda *_: (str(Path(name).resolve()), "")
        action()
        self.done(name)
        assert Path(name).stat().st_size > 100, name


def example(tour: Tour) -> None:
    tour.done("the example")
    assert tour.document.current and tour.window.grab().save("example.png")


def goals(tour: Tour) -> None:
    from engine.io.examples import list_examples
    from resources import EXAMPLES

    for each in list_examples(EXAMPLES):
        tour.document.load(each.worked())
        tour.done(each.key)
        assert tour.document.current, (each.key, tour.document.problem)
        if each.job in ("effect", "forecast"):
            pages(tour)


def files(tour: Tour) -> None:
    for name in ("cars.sav", "cars.parquet", "cars.xlsx"):
        tour.window.opener.open(Path(name))
        tour.done(name)
        assert tour.document.project.source.name == name and tour.document.project.table.row_count == 60


def models(tour: Tour) -> None:
    from engine.models.registry import families
    from engine.project.edits import with_family

    opened = tour.document.project
    for family in sorted(families().keys() - {"forecast"}):
        tour.document.edit(with_family(opened, family), "change of model")
        tour.done(family)
        assert tour.document.current, (family, tour.document.problem)
    tour.document.edit(opened, "change of model")
    tour.done("the first model")


def equations(tour: Tour) -> None:
    for style in ("text", "excel", "python", "latex"):
        tour.application.clipboard().clear()
        tour.window.menus.copy_equation.copy(style)
        tour.done(style)
        assert tour.application.clipboard().text(), style
    tour.saved("script.py", tour.window.menus.export.save_script)


def search(tour: Tour) -> None:
    from gui.pages.fit.leaderboard import Leaderboard

    tour.window.findChild(Leaderboard).start()
    tour.done("the search")
    assert tour.document.project.board and tour.window.grab().save("search.png")


def pages(tour: Tour) -> None:
    from gui.shell.pages import PAGES

    for page in [*PAGES, "explain"]:
        tour.window.pages.turn_to(page)
        tour.done(page)
    for key, view in tour.window.pages.explain.entries.items():
        if not view.applies or view.applies(tour.document.current):
            tour.window.pages.explain.open_view(key)
            tour.done(key)
    tour.window.pages.turn_to("fit")
    tour.done("fit")


def exports(tour: Tour) -> None:
    export = tour.window.menus.export
    for suffix in (".pdf", ".html", ".docx", ".xlsx"):
        export.open_report()
        tour.done("the report dialog")
        export.report_dialog.format.show_value(suffix)
        tour.saved(f"report{suffix}", export.report_dialog.save_button.click)
    tour.saved("errors.csv", export.save_errors)
    tour.saved("rows.csv", export.save_rows)
    export.open_figure()
    tour.done("the figure dialog")
    for kind, button in export.figure_dialog.save_buttons.items():
        tour.saved(f"figure.{kind}", button.click)
    export.figure_dialog.reject()
    tour.saved("cars.foldlab", tour.window.saver.save)


def lesson(tour: Tour) -> None:
    tour.window.classroom.start("bias-variance")
    tour.done("the lesson")
    player = tour.window.classroom.stage.player
    for step in range(len(player.lesson.steps)):
        player.go(step)
        tour.done(f"step {step}")
    assert tour.window.grab().save("lesson.png")


# To cover another feature, write a function and list it here. One that edits the project goes before `exports`,
# which saves it, so that the window closes with no question.
STOPS = [example, goals, files, models, equations, search, pages, exports, lesson]


def touring(application: QApplication) -> int:
    """The launcher would show a failure in a dialog, and wait."""
    try:
        tour = Tour(application)
        for stop in STOPS:
            stop(tour)
        return 0 if tour.window.close() else 1
    except Exception:
        traceback.print_exc()
        return 1


QApplication.exec = touring
sys.exit(main.main())
