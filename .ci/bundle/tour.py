"""Use the real window from inside the bundle: a workbook, the search, every page and model, each export, a lesson.

It is frozen with the same code as the launcher. `smoke.py` runs it in a folder that holds `cars.xlsx`.
"""

import sys
import time
import traceback
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog

import main


def tour(application: QApplication) -> int:
    from engine.models.registry import families
    from engine.project.edits import with_family
    from gui.pages.explain.page import VIEWS
    from gui.pages.fit.leaderboard import Leaderboard
    from gui.shell.pages import PAGES

    (window,) = [widget for widget in application.topLevelWidgets() if widget.isVisible()]
    document, export, failures = window.document, window.menus.export, []
    sys.excepthook = lambda *failure: failures.append("".join(traceback.format_exception(*failure)))

    def done(step: str) -> None:
        deadline, quiet = time.monotonic() + 300, 0
        while quiet < 20:
            application.processEvents()
            quiet = 0 if window.busy else quiet + 1
            time.sleep(0.002)
            assert time.monotonic() < deadline, f"{step} never ended"
        assert not (failures or window.banner.text()), (step, failures, window.banner.text())

    def saved(name: str, action) -> None:
        QFileDialog.getSaveFileName = lambda *_: (str(Path(name).resolve()), "")
        action()
        done(name)
        assert Path(name).stat().st_size > 100, name

    done("the example")
    assert document.current and window.grab().save("example.png")
    window.opener.open(Path("cars.xlsx"))
    done("the workbook")
    opened = document.project
    assert opened.source.name == "cars.xlsx" and opened.table.row_count == 60
    for family in sorted(families().keys() - {"forecast"}):
        document.edit(with_family(opened, family), "change of model")
        done(family)
        assert document.current, (family, document.problem)
    document.edit(opened, "change of model")
    done("the first model")
    for style in ("text", "excel", "python", "latex"):
        application.clipboard().clear()
        window.menus.copy_equation.copy(style)
        done(style)
        assert application.clipboard().text(), style
    saved("script.py", export.save_script)
    window.findChild(Leaderboard).start()
    done("the search")
    assert document.project.board and window.grab().save("search.png")
    for page in PAGES:
        window.pages.turn_to(page)
        done(page)
    window.pages.turn_to("explain")
    for key, view in VIEWS.items():
        if not view.applies or view.applies(document.current):
            window.pages.explain.open_view(key)
            done(key)
    window.pages.turn_to("fit")
    done("fit")
    saved("report.pdf", lambda: export.save_report(".pdf"))
    saved("report.html", lambda: export.save_report(".html"))
    saved("errors.csv", export.save_errors)
    saved("rows.csv", export.save_rows)
    export.open_figure()
    done("the figure dialog")
    for kind, button in export.figure_dialog.save_buttons.items():
        saved(f"figure.{kind}", button.click)
    export.figure_dialog.reject()
    saved("cars.foldlab", window.saver.save)
    window.classroom.start("bias-variance")
    done("the lesson")
    player = window.classroom.stage.player
    for step in range(len(player.lesson.steps)):
        player.go(step)
        done(f"step {step}")
    assert window.grab().save("lesson.png")
    return 0 if window.close() else 1


def reporting(application: QApplication) -> int:
    """The launcher would show a failure in a dialog, and wait."""
    try:
        return tour(application)
    except Exception:
        traceback.print_exc()
        return 1


QApplication.exec = reporting
sys.exit(main.main())
