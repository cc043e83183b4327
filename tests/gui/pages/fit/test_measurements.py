"""A calibration, two groups and an outlier, as a new user would meet them."""

from PySide6.QtWidgets import QApplication, QMenu

from engine.io.export.report import findings_of, write_report
from engine.project import edits
from gui.plots.press import QtPress
from tests.engine.analysis.test_measurements import calibration, two_groups, with_outlier


def cells(sheet):
    model = sheet.model()
    return [[model.index(row, at).data() for at in range(model.columnCount())] for row in range(model.rowCount())]


def report_of(user):
    write_report(user.folder / "report.html", [findings_of(user.analysis, 0)], QtPress())
    return (user.folder / "report.html").read_text(encoding="utf-8")


def test_weights_are_accepted_and_pasted_readings_get_limits(launch):
    user = launch(calibration())
    user.click(user.bench.result.notes.shown["fanning"].buttons["Weight by 1/x²"])
    assert user.bench.model.options.weights.formula.line.text() == "1/x^2" and user.sees("weighted")
    page = user.go("predict")
    page.tabs.setCurrentIndex(page.tabs.count() - 1)
    QApplication.clipboard().setText("y\r\n124\r\n604,5\r\n5000\r\n")
    page.readings.entry.paste()
    user.wait()
    low, high, none = cells(page.readings.table)
    assert (
        float(low[2]) < 10 < float(low[3])
        and float(high[2]) < 50 < float(high[3])
        and "above the fitted range" in none[4]
    )
    assert all(text in report_of(user) for text in ("dose from y", "604.5", "the weight 1/x^2", "lack-of-fit p"))
    page.readings.entry.appendPlainText("12 mg")
    assert user.sees("is not a number") and len(user.document.project.readings) == 3
    user.document.undo()
    user.wait()
    assert page.readings.entry.toPlainText() == ""


def test_error_bars_are_chosen_among_the_weights(launch):
    user = launch(calibration())
    menu = user.bench.model.options.weights.menu
    menu.aboutToShow.emit()
    user.pick(next(QMenu.menuInAction(each) for each in menu.actions() if "error bars" in each.text()), "sd")
    assert user.document.project.y_error == "sd" and user.analysis.study.sample.weights[0] == 4


def test_replicates_have_means_with_error_bars(launch):
    user = launch(calibration())
    view = user.go("explain").open_view("replicates")
    user.wait()
    assert "Mean ± SEM" in [key.text for key in view.plot.keys] and user.sees("lack-of-fit p")


def test_splitting_by_a_column_says_how_the_groups_differ(launch):
    user = launch(edits.with_groups(two_groups(2, 1), None))
    user.choose(user.bench.data.group_choice, "site")
    panel = user.bench.groups
    assert (
        user.sees("both the level and the slope")
        and [row[0] for row in cells(panel.levels)] == ["new"] * 2 + ["old"] * 2
    )
    assert "<b>old:</b>" in user.bench.result.written.text.text() and "both the level" in report_of(user)
    user.click(panel.forms.viewport(), panel.forms.visualRect(panel.forms.model().index(1, 0)).center())
    assert user.document.project.recipe.grouping == "shifted" and "site=old" in [row[0] for row in cells(panel.levels)]
    for view in ("matters", "terms", "residuals", "unusual", "learning", "shuffles", "compare"):
        user.go("explain").open_view(view)
        user.wait()
    user.go("fit")
    user.choose(user.bench.data.group_choice, "Nothing")
    assert user.document.project.inputs == ("x",) and not panel.isVisible()


def test_an_unusual_row_is_shown_and_left_out_only_when_asked(launch):
    user = launch(with_outlier())
    view = user.go("explain").open_view("unusual")
    user.wait()
    assert cells(view.table)[0][0] == "30" and "Row 30 pulls the fit" in report_of(user)
    view.table.selectRow(0)
    assert user.document.selection.tolist() == [29] and not user.document.project.excluded
    user.click(view.exclude_button)
    assert user.document.project.excluded.array.tolist() == [29]
    user.click(view.robust_button)
    assert user.document.project.recipe.loss == "huber" and not view.isVisible()
