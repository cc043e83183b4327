import re
import threading
from functools import partial

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from engine.base.problems import InputError
from engine.base.progress import unreported
from engine.io.read.reading import read_table, read_text
from gui.files.arrivals import fitted
from gui.importing import ImportDialog
from tests.engine.io.read.test_blocks import PLATE

TEXT = "Log\nday;<b>v</b>;site\n01/02/2024;1.200;7\n01/03/2024;-9;8\n"
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def open_dialog(qtbot):
    dialogs = []  # qtbot holds widgets weakly, so it would not close one that the test has dropped

    def opened(read=None, first=None):
        read = read or partial(read_text, TEXT)
        dialog = ImportDialog("log.csv", read, first or read(), None)
        dialogs.append(dialog)
        dialog.show()
        qtbot.waitExposed(dialog)
        return dialog

    yield opened
    for dialog in dialogs:
        dialog.reject()
        dialog.deleteLater()


def settled(qtbot, dialog):
    """The preview's cells, once the read has ended."""
    qtbot.waitUntil(lambda: not dialog.progress.isVisible())
    model = dialog.preview.model()
    return [[model.index(row, col).data() for col in range(model.columnCount())] for row in range(model.rowCount())]


def choose(qtbot, box, label):
    qtbot.mouseClick(box, LEFT)
    view = box.view()
    place = view.visualRect(box.model().index(box.findText(label), 0)).center()
    qtbot.mouseMove(view.viewport(), place)
    qtbot.mouseClick(view.viewport(), LEFT, pos=place)
    if view.isVisible():  # Qt ignores a release that follows the opening click too closely
        qtbot.keyClick(view, Qt.Key.Key_Return)
    assert box.currentText() == label


def test_it_shows_the_rows_the_guesses_and_users_text_as_typed(qtbot, open_dialog):
    dialog = open_dialog()
    assert settled(qtbot, dialog) == [["2024-02-01", "1200", "7"], ["2024-03-01", "-9", "8"]]
    assert dialog.preview.model().headerData(1, Qt.Orientation.Horizontal) == "<b>v</b>\nnumber"
    assert "Column “<b>v</b>”: “1.200” in row 3" in dialog.notices.toPlainText()
    assert dialog.form.separator.currentText() == "Automatic (semicolon)"
    assert not dialog.form.sheet.isVisible()


def test_overrides_reach_the_imported_table(qtbot, open_dialog):
    dialog = open_dialog()
    choose(qtbot, dialog.form.decimal, "Point: 1.5")
    choose(qtbot, dialog.form.date_order, "Month first")
    qtbot.keyClicks(dialog.form.missing, "x; -9")
    assert settled(qtbot, dialog) == [["2024-01-02", "1.2", "7"], ["2024-01-03", "—", "8"]]
    cell = dialog.preview.visualRect(dialog.preview.model().index(0, 2))
    qtbot.mouseClick(dialog.preview.viewport(), LEFT, pos=cell.center())
    choose(qtbot, dialog.form.kind, "Text (category)")
    settled(qtbot, dialog)
    qtbot.mouseClick(dialog.import_button, LEFT)
    assert dialog.result() == QDialog.DialogCode.Accepted
    assert dialog.reading.table.column("site").levels == ("7", "8")


def test_a_bad_choice_is_explained_inline_and_can_be_taken_back(qtbot, open_dialog):
    dialog = open_dialog()
    choose(qtbot, dialog.form.kind, "Text (category)")
    qtbot.keyClick(dialog.form.header_row, Qt.Key.Key_PageUp)
    settled(qtbot, dialog)
    assert "Row 12 is blank or past the end" in dialog.status.text()
    assert not dialog.import_button.isEnabled()
    choose(qtbot, dialog.form.header, "No header")
    assert len(settled(qtbot, dialog)) == 4
    assert dialog.import_button.isEnabled()


def test_a_refused_workbook_offers_its_sheets(qtbot, open_dialog, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("R&D")
    for row in (["x"], [1], [2]):
        sheet.append(row)
    book.save(tmp_path / "b.xlsx")
    with pytest.raises(InputError) as refusal:
        read_table(tmp_path / "b.xlsx")
    dialog = open_dialog(partial(read_table, tmp_path / "b.xlsx"), refusal.value)
    assert "no rows of data" in dialog.status.text()
    choose(qtbot, dialog.form.sheet, "R&D")
    assert settled(qtbot, dialog) == [["1"], ["2"]]
    assert not dialog.form.separator.isVisible()


def test_a_read_runs_on_a_worker_and_escape_cancels_it(qtbot, open_dialog):
    workers = []

    def endless(options, progress):
        workers.append(threading.current_thread())
        while True:
            progress(0.5)

    dialog = open_dialog(endless, read_text(TEXT))
    choose(qtbot, dialog.form.separator, "Tab")
    qtbot.waitUntil(lambda: dialog.progress.value() == 50)
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert dialog.isVisible()
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert not dialog.isVisible()
    assert not workers[0].is_alive()


def test_every_control_has_a_name_a_tip_and_a_tab_stop(open_dialog):
    dialog = open_dialog()
    reached = set()
    for _ in range(20):
        dialog.focusNextChild()
        reached.add(dialog.focusWidget())
    assert {dialog.form.missing, dialog.form.kind, dialog.sheet, dialog.notices, dialog.import_button} <= reached
    assert all(control.accessibleName() and control.toolTip() for control in reached)


@pytest.mark.parametrize("step", [Qt.Key.Key_Tab, Qt.Key.Key_Backtab])
def test_enter_still_imports_after_tabbing_past_the_buttons(qtbot, open_dialog, step):
    dialog = open_dialog()
    dialog.activateWindow()
    qtbot.waitUntil(dialog.isActiveWindow)
    dialog.form.missing.setFocus()
    qtbot.keyClick(dialog.form.missing, step)
    while dialog.focusWidget() is not dialog.form.missing:
        qtbot.keyClick(dialog.focusWidget(), step)
    qtbot.keyClick(dialog.form.missing, Qt.Key.Key_Return)
    assert dialog.result() == QDialog.DialogCode.Accepted


def test_enter_on_cancel_cancels(qtbot, open_dialog):
    dialog = open_dialog()
    dialog.activateWindow()
    qtbot.waitUntil(dialog.isActiveWindow)
    cancel = dialog.buttons.button(dialog.buttons.StandardButton.Cancel)
    cancel.setFocus()
    with qtbot.waitSignal(dialog.rejected):
        qtbot.keyClick(cancel, Qt.Key.Key_Return)


def test_a_long_heading_keeps_its_start_and_has_a_tip(open_dialog):
    dialog = open_dialog(partial(read_text, f"x,<b>{'long ' * 40}end\n1,a\n"))
    model = dialog.preview.model()
    assert re.fullmatch(r"<b>long [a-z ]*…\ntext \(category\)", model.headerData(1, Qt.Orientation.Horizontal))
    assert f"&lt;b&gt;{'long ' * 40}end" in model.headerData(1, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)


def test_choices_reach_the_project(qtbot, open_dialog):
    dialog = open_dialog(partial(read_text, "x,y\n-9,1\n" + "".join(f"{n},{n * n}\n" for n in range(30))))
    qtbot.keyClicks(dialog.form.missing, "-9")
    settled(qtbot, dialog)
    qtbot.mouseClick(dialog.import_button, LEFT)
    (notice,) = fitted("log.csv", dialog.reading, unreported).project.source.notices
    assert "“-9” as missing" in notice.message


def test_a_click_picks_the_other_table_and_a_drag_any_range(qtbot, open_dialog):
    dialog = open_dialog(partial(read_text, PLATE))
    sheet = dialog.sheet

    def place(row, column):
        return sheet.visualRect(sheet.model().index(row - 1, column)).center()

    assert sheet.isVisible() and sheet.model().headerData(8, Qt.Orientation.Vertical) == "9  summary"
    qtbot.mouseClick(sheet.viewport(), LEFT, pos=place(13, 1))
    assert [row[2] for row in settled(qtbot, dialog)] == ["16.1", "17.3", "18.9"]
    qtbot.mousePress(sheet.viewport(), LEFT, pos=place(5, 1))
    qtbot.mouseMove(sheet.viewport(), place(7, 2))
    qtbot.mouseRelease(sheet.viewport(), LEFT, pos=place(7, 2))
    assert settled(qtbot, dialog) == [["1", "0.081"], ["2", "0.094"], ["4", "0.102"]]
    assert dialog.reading.chosen.cell_range == "B5:C7"


def test_a_code_can_be_kept(qtbot, open_dialog):
    dialog = open_dialog(partial(read_text, "x,y\n1,4\n2,-999\n3,5\n"))
    assert settled(qtbot, dialog)[1] == ["2", "—"]
    dialog.form.keep_codes.click()
    assert settled(qtbot, dialog)[1] == ["2", "-999"]


def test_a_file_of_named_columns_has_no_range_to_choose(open_dialog):
    dialog = open_dialog(partial(read_text, '[{"x": 1, "y": 2}, {"x": 2, "y": 5}]'))
    assert not dialog.form.cell_range.isVisible() and not dialog.tabs.isTabVisible(1) and dialog.form.kind.isVisible()


def test_the_sheet_opens_at_a_table_that_starts_far_down(open_dialog):
    settings = "".join(f"Setting {chr(65 + n % 26) * (1 + n // 26)},on\n" for n in range(60))
    dialog = open_dialog(partial(read_text, settings + "\nx,y,z\n" + "".join(f"{n},{n % 7},2.5\n" for n in range(60))))
    assert dialog.sheet.rowAt(0) <= 61 <= dialog.sheet.rowAt(dialog.sheet.viewport().height() - 1)
