from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from engine.io.save.project_file import load_project
from engine.project.figure_style import AxisStyle, SeriesStyle


def opened(user):
    user.press("Ctrl+Shift+E")
    dialog = user.window.menus.export.figure_dialog
    dialog.activateWindow()
    user.wait()
    return dialog


def test_a_style_is_previewed_saved_with_the_project_and_needs_no_refit(student):
    model, dialog = student.analysis.model, opened(student)
    form, plain = dialog.form, dialog.preview.image
    student.click(form.residuals)
    assert dialog.preview.image != plain
    form.setCurrentIndex(1)
    student.type(form.y_axis.low, "-2,5")
    form.setCurrentIndex(2)
    student.choose(form.series.colour, "Red")
    student.type(form.series.text, "Rows")
    dialog.reject()
    student.wait()
    assert student.document.current.model is model and student.window.isWindowModified()

    student.chosen_file = student.folder / "work.foldlab"
    student.press("Ctrl+S")
    (style,) = load_project(student.chosen_file)[0].figures
    assert (style.plot, style.residuals, style.y) == ("Fit", True, AxisStyle("y", low=-2.5))
    assert style.series == (SeriesStyle("Training", text="Rows", colour="#d55e00"),)
    dialog = opened(student)
    assert dialog.form.figure_style == style and dialog.form.y_axis.low.text() == "-2.5"
    student.choose(dialog.plot, "Error")
    assert not dialog.form.figure_style.series and not dialog.form.residuals.isEnabled()
    dialog.reject()
    student.press("Ctrl+Z")
    assert not student.document.project.figures


def test_a_limit_that_is_no_number_or_leaves_no_room_is_refused_and_can_be_mended(student):
    dialog = opened(student)
    dialog.form.setCurrentIndex(1)
    low, save = dialog.form.x_axis.low, dialog.save_buttons["png"]
    student.type(low, "left")
    assert "not a number" in dialog.status.text() and not low.text()
    student.type(low, "50")
    assert "no room" in dialog.preview.message and not save.isEnabled()
    student.type(low, "0")
    student.chosen_file = student.folder / "figure.png"
    student.click(save)
    assert QImage(str(student.chosen_file)).width() == 1890
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
