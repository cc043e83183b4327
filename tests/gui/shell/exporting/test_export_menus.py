import re
import threading
from base64 import b64decode
from pathlib import Path

import pytest
from msgspec.structs import replace
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from gui.pages.explain.page import ExplainPage
from gui.plots.error_plot import ErrorPlot
from gui.plots.fit_plot import FitPlot
from gui.shell.exporting.menu import CopyEquationMenu, ExportMenu
from gui.state.document import Document
from gui.state.runner import Runner
from gui.widgets.theme import Appearance
from tests.engine.io.export.cases import MODELS, project_of


class Desk:
    """Both menus over real plots, with a file dialog that answers `chosen`."""

    def __init__(self, qtbot, folder):
        self.qtbot, self.folder, self.chosen, self.reports, self.refusals = qtbot, folder, "", [], []
        self.document, self.appearance, self.runner = Document(project_of("x")), Appearance(), Runner()
        self.fit, self.tabs = FitPlot(self.document, self.appearance), ExplainPage(self.document, self.appearance)
        self.error, self.extra = ErrorPlot(self.document, self.appearance), {}
        self.export = ExportMenu(self.document, self.plots, self.runner, self.tabs)
        self.equation = CopyEquationMenu(self.document, self.tabs, self.runner)
        for menu in (self.export, self.equation):
            menu.reported.connect(self.reports.append)
            menu.refused.connect(self.refusals.append)
        self.tabs.resize(640, 480)
        self.tabs.show()
        self.wait()

    def plots(self):
        return {"Fit": self.fit, "Error": self.error, **self.tabs.plots(), **self.extra}

    def wait(self):
        self.qtbot.waitUntil(
            lambda: not (self.document.runner.busy or self.export.busy or self.tabs.busy), timeout=60000
        )

    def load(self, project):
        self.document.load(project)
        self.wait()

    def pick(self, menu, *texts, name=None):
        self.chosen = str(self.folder / name) if name else ""
        for text in texts:
            menu.aboutToShow.emit()
            entry = next(a for a in menu.actions() if re.sub("&(.)", r"\1", a.text()).startswith(text))
            menu = next((sub for sub in menu.findChildren(QMenu) if sub.menuAction() is entry), None)
        entry.trigger()
        self.wait()
        return Path(self.chosen)

    def report(self, name=None):
        path = self.pick(self.export, "Report", name=name)
        self.export.report_dialog.format.show_value(".html")
        self.export.report_dialog.save_button.click()
        self.wait()
        return path


@pytest.fixture
def desk(qtbot, tmp_path, monkeypatch):
    desk = Desk(qtbot, tmp_path)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (desk.chosen, ""))
    yield desk
    desk.tabs.close()
    desk.runner.close()
    desk.document.close()
    for widget in (desk.fit, desk.error, desk.tabs):
        widget.hide()
        widget.deleteLater()


def test_the_report_has_light_plots_and_the_looks(desk):
    desk.appearance.change(dark=True)
    for key in ("qq", "terms"):
        desk.tabs.open_view(key)
    desk.document.step_complexity(1)
    desk.wait()
    desk.document.reveal()
    desk.wait()
    page = desk.report("report.html").read_text(encoding="utf-8")
    images = [QImage.fromData(b64decode(data)) for data in re.findall(r'base64,([^"]*)', page)]
    assert [image.pixelColor(0, 0).name() for image in images] == ["#ffffff"] * 3
    assert "Looks at test rows of this data: 1." in page
    assert desk.tabs.views["terms"].isVisible()


@pytest.mark.parametrize(
    ("entry", "name", "said"),
    [
        ("Error Table", "out.csv", "Saved “out.csv”."),
        ("Rows", "out.csv", "Saved “out.csv”, with the sealed test rows left blank."),
        ("Python", "out.py", "Saved the script, and beside it “out-data.csv”, which it reads."),
    ],
)
def test_a_name_without_its_suffix_gets_it_but_replaces_nothing(desk, entry, name, said):
    desk.pick(desk.export, entry, name="out")
    assert desk.reports == [said]
    (desk.folder / name).write_text("kept")
    desk.pick(desk.export, entry, name="out")
    assert "already exists" in desk.refusals[0]
    assert (desk.folder / name).read_text() == "kept"


def test_the_source_is_never_written(desk):
    source = desk.folder / "mixed.csv"
    source.write_text("kept")
    desk.document.originals.add(source)
    desk.pick(desk.export, "Rows", name="mixed.csv")
    assert "never changed" in desk.refusals[0]
    assert source.read_text() == "kept"


def test_a_cancelled_dialog_does_nothing_and_a_bad_folder_is_refused(desk):
    desk.report()
    desk.report("nowhere/report.html")
    assert (desk.reports, len(desk.refusals), list(desk.folder.iterdir())) == ([], 1, [])


def test_a_busy_runner_keeps_its_job(desk):
    release, results = threading.Event(), []
    desk.runner.submit(lambda _: release.wait(60), results.append, results.append)
    desk.export.save_rows()
    release.set()
    desk.wait()
    assert (results, desk.reports) == ([True], [])
    assert "still being read or written" in desk.refusals[0]


def test_entries_are_enabled_only_for_a_current_analysis(desk):
    def enabled():
        return {a.isEnabled() for menu in (desk.export, desk.equation) for a in menu.actions() if a.text()}

    assert enabled() == {True}
    desk.document.edit(replace(desk.document.project, target="kind"), "target")
    assert enabled() == {False}
    desk.wait()
    assert enabled() == {False}
    desk.document.undo()
    desk.wait()
    assert enabled() == {True}


def test_the_equation_is_copied_in_the_form_that_is_asked_for(desk):
    desk.load(project_of("year", complexity=2))
    desk.pick(desk.equation, "In Plain", "Text")
    assert "year^2" in QApplication.clipboard().text()
    desk.pick(desk.equation, "In Centred", "Excel")
    assert "((A2-1990)/10)^2" in QApplication.clipboard().text()
    assert desk.reports[-1].startswith("Copied the equation. Put “year” in A2. Its functions have their English names")


def test_a_long_equation_is_written_on_the_runner(desk):
    desk.load(MODELS["ridge"])
    desk.equation.copy("python")
    assert desk.runner.busy
    desk.wait()
    assert "def predict(year, z, kind):" in QApplication.clipboard().text()


def test_the_shortcuts_work_in_the_window(user):
    assert user.report("report.pdf").read_bytes().startswith(b"%PDF")
    user.press("Ctrl+Shift+C")
    assert QApplication.clipboard().image().width() == 1890


def test_closing_the_window_ends_the_reports_preview(user):
    user.window.menus.export.open_report()
    runner = user.window.menus.export.report_dialog.task.runner
    user.window.close()
    user.wait()
    assert not (runner.busy or user.window.isVisible() or user.window.menus.export.report_dialog)
