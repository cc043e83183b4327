import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from engine.sections.answer import verdict_of
from gui.importing.dialog import ImportDialog

SQUARES = "x,y\n" + "".join(f"{i},{i * i}\n" for i in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("x,y\na,b\nc,d\ne,f\n", "no column of numbers"),
        ("x,y\n1,2\n", "only 1 usable row"),
        ("x,y\n1,2\n1,3\n1,4\n", "is constant"),
        ("y\n1\n2\n3\n", "only one column"),
    ],
)
def test_a_bad_file_is_explained_and_the_window_keeps_what_it_had(user, text, message):
    before = user.analysis
    user.open(user.write("bad.csv", text))
    if dialog := user.window.findChild(ImportDialog):
        user.click(dialog.import_button)
    assert user.sees(message, user.window.banner) and user.analysis is before


def test_missing_and_damaged_files_are_explained(user):
    user.open(user.folder / "gone.csv")
    assert user.sees("Cannot open") and list(user.window.banner.buttons) == ["Dismiss"]
    user.open(user.write("broken.foldlab", "not a project"))
    assert user.sees("is damaged") and user.sees("Predictions of mpg")


def test_nan_and_inf_cells_are_dropped_and_counted(user):
    user.open(user.write("gaps.csv", SQUARES + "12,NaN\n13,inf\n14,196\n"))
    if dialog := user.window.findChild(ImportDialog):
        user.click(dialog.import_button)
    assert user.sees("13 of 15 rows used") and user.sees("2 with no value for “y”")


def test_a_clean_file_skips_the_preview_and_a_messy_one_reports_its_guesses(user):
    user.open(user.write("clean.csv", SQUARES))
    assert user.sees("Degree 2 predicts y exactly") and not user.window.findChild(ImportDialog)
    user.open(
        user.write("messy.csv", "Trial results\n\nx;y\n" + "".join(f"{i};{i},5\n" for i in range(30)) + "30;oops\n")
    )
    assert user.document.project.source.name == "clean.csv"
    user.click(user.window.findChild(ImportDialog).import_button)
    user.click(user.bench.data.show_reading)
    assert user.sees("Degree 1 predicts y exactly") and "oops" in user.bench.data.reading.toPlainText()


def test_a_dropped_file_opens(user):
    user.drop(user.write("dropped.csv", SQUARES), user.bench.fit_plot.mapTo(user.window, QPoint(200, 100)))
    assert user.sees("dropped.csv  ▸")


def test_pasted_cells_open_and_count_as_unsaved(user):
    QApplication.clipboard().setText(SQUARES.replace(",", "\t"))
    user.press("Ctrl+V")
    assert user.sees("Degree 2 predicts y exactly") and user.window.isWindowModified()


def test_pasting_nothing_says_so(user):
    QApplication.clipboard().clear()
    user.press("Ctrl+V")
    assert user.sees("no cells to paste")


def test_every_example_opens_fitted(user):
    for entry in user.window.menus.examples.actions()[:-1]:
        if not entry.isSeparator():
            entry.trigger()
            user.wait()
            assert user.document.current and user.sees(verdict_of(user.analysis).headline)
    assert user.questions == []


def test_recent_files_outlast_the_window(launch):
    first = launch()
    first.open(first.write("R&D.csv", SQUARES))
    first.window.close()
    second = launch()
    second.window.recent.aboutToShow.emit()
    assert second.window.recent.actions()[0].text().endswith("R&&D.csv")
    second.pick(second.window.recent, "RD.csv")
    assert second.sees("R&D.csv  ▸")
