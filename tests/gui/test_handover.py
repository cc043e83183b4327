"""One analyst's job, from a dropped file to a report and next month's data: by mouse, and again by keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.plots.press import QtPress

ODD = 17


def birds(seed, count=150):
    """Within each species, depth rises with length. Over all of them, it falls."""
    random, lines = np.random.default_rng(seed), ["species,sex,len,dep"]
    for row in range(count):
        kind, size = row % 3, random.normal()
        depth = 23 if (row, seed) == (ODD, 0) else 19 - 2 * kind + 0.6 * size + random.normal(0, 0.3)
        species, sex = ["Adelie", "Chinstrap", "Gentoo"][kind], "" if row % 40 == 7 else ["female", "male"][row % 2]
        lines.append(f"{species},{sex},{38 + 5 * kind + 2 * size:.2f},{depth:.2f}")
    return "\n".join(lines)


@pytest.fixture
def printed(monkeypatch):
    """The pages that were set as PDF."""
    pages, typeset = [], QtPress.pdf
    monkeypatch.setattr(QtPress, "pdf", lambda press, html: typeset(press, pages.append(html) or html))
    return pages


def check_trend_reverses(user):
    slopes = [np.diff(guide.y)[0] for guide in user.bench.fit_plot.cloud.guides]
    assert len(slopes) == 3 and min(slopes) > 0
    assert np.diff(user.analysis.model.fit.predict(np.array([[36.0], [50.0]])))[0] < 0
    assert user.bench.fit_plot.y_axis.title == "Bill depth (mm)" and user.sees(" mm.")


def check_files(user, printed):
    assert QImage(str(user.folder / "figure.png")).width() == round(85 / 25.4 * 300)
    assert (user.folder / "report.pdf").read_bytes().startswith(b"%PDF")
    assert f"Excluded row {ODD + 1}: Measurement error." in printed[0]


def check_replaced(user, before):
    project = user.analysis.asked
    assert project.source.name == "next.csv" and project.table.row_count == 180
    assert (project.target, project.inputs, project.colour_by) == ("Bill depth", ("Bill length",), "species")
    assert (project.recipe, project.validation, user.analysis.unit) == (before.recipe, before.validation, "mm")


def click_entry(user, menu, text):
    (entry,) = [action for action in menu.actions() if text in action.text().replace("&", "")]
    menu.popup(QPoint())
    user.click(menu, menu.actionGeometry(entry).center())


def click_choice(user, choice, text):
    choice.showPopup()
    view = choice.view()
    place = view.visualRect(view.model().index(choice.findText(text), 0)).center()
    QTest.qWait(QApplication.doubleClickInterval())  # a list ignores the release of the click that opened it
    QTest.mouseMove(view.viewport(), place)
    user.click(view.viewport(), place)


def test_by_mouse(user, printed):
    window = user.window
    user.drop(user.write("birds.csv", birds(0)), QPoint(500, 200))
    data = user.go("data")
    assert data.table.rows.shape_of(user.document.project.table.column("sex")).gaps > 0
    for section, name in ((3, "Bill length"), (4, "Bill depth")):
        top = data.table.headings
        user.click(top.viewport(), QPoint(top.sectionViewportPosition(section) + 20, 8))
        user.type(data.column.name, name, finish=False)
        user.type(data.column.unit, "mm", finish=False)
        data.table.view.setFocus()
    plot = user.go("fit").fit_plot
    click_choice(user, user.bench.fit_bar.colour, "species")
    check_trend_reverses(user)

    x = user.document.project.table.column("Bill length").values[ODD]
    user.circle(plot, [(x - 1, 22), (x + 1, 22), (x + 1, 23.4), (x - 1, 23.4)])
    click_entry(user, window.menus.rows, "Show in the Sheet")
    assert [data.table.rows.order[index.row()] for index in data.table.view.selectionModel().selectedRows()] == [ODD]
    user.click(data.exclude_button)
    click_choice(user, data.exclude.reason, "Measurement error")
    user.click(data.exclude.exclude)

    user.go("fit")
    click_entry(user, window.menus.export, "Figure")
    dialog, user.chosen_file = window.menus.export.figure_dialog, user.folder / "figure.png"
    click_choice(user, dialog.form.preset, "Journal, one column (85 mm)")
    user.click(dialog.save_buttons["png"])
    dialog.reject()
    user.chosen_file = user.folder / "report.pdf"
    click_entry(user, window.menus.export, "Report")
    click_choice(user, window.menus.export.report_dialog.format, "PDF")
    user.click(window.menus.export.report_dialog.save_button)
    check_files(user, printed)

    before, user.chosen_file = user.document.project, user.write("next.csv", birds(1, 180))
    click_entry(user, user.go("data").update_menu, "Replace")
    check_replaced(user, before)


def tab_to(widget):
    for _ in range(100):
        if widget.hasFocus():
            return
        QTest.keyClick(QApplication.focusWidget() or widget.window(), Qt.Key.Key_Tab)
    pytest.fail(f"Tab never reaches {widget.accessibleName()}")


def key_in(user, widget, text):
    tab_to(widget)
    QTest.keyClicks(widget, text)
    user.wait()


def test_by_keyboard(user, printed):
    window = user.window
    user.open(user.write("birds.csv", birds(0)))
    for old, name in (("len", "Bill length"), ("dep", "Bill depth")):
        user.press("Ctrl+F")
        data = window.pages.data
        user.press("Ctrl+A")
        key_in(user, data.search, old)
        key_in(user, data.column.name, name)
        key_in(user, data.column.unit, "mm")
        user.press("Return")
    user.press("Ctrl+3")
    key_in(user, user.bench.fit_bar.colour, "sp")
    check_trend_reverses(user)

    user.press("Ctrl+2")
    tab_to(data.table.view)
    for keys in ("Ctrl+Home", "End", "Ctrl+Shift+O", "Ctrl+Shift+O", "Ctrl+Home", "Down", "Up"):
        user.press(keys)
    assert user.document.selection.tolist() == [ODD]
    user.press("Ctrl+Shift+X")
    key_in(user, data.exclude.reason, "Measurement error")
    user.press("Return")

    user.press("Ctrl+Shift+E")
    dialog, user.chosen_file = window.menus.export.figure_dialog, user.folder / "figure.png"
    dialog.activateWindow()
    user.wait()
    key_in(user, dialog.form.preset, "J")
    key_in(user, dialog.save_buttons["png"], " ")
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    user.chosen_file = user.folder / "report.pdf"
    user.press("Ctrl+E")
    dialog = window.menus.export.report_dialog
    dialog.activateWindow()
    user.wait()
    key_in(user, dialog.format, "P")
    key_in(user, dialog.save_button, " ")
    check_files(user, printed)

    before, user.chosen_file = user.document.project, user.write("next.csv", birds(1, 180))
    user.press("Ctrl+Shift+R")
    check_replaced(user, before)
