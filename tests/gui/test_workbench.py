import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QMenu,
    QScrollArea,
    QScrollBar,
    QTextBrowser,
    QWidget,
)

from engine.analysis.analyst import analyse
from engine.analysis.seal.assessment import assessed
from engine.base.wording import rounded
from engine.project.edits import with_inputs
from gui.pages.data.column_panel import ColumnPanel
from gui.shell.failures import show_failure
from gui.widgets.theme import tall_enough
from tests.gui.user import example


def test_it_opens_on_a_worked_example(user):
    result = user.bench.result
    assert result.headline.text().startswith("Predictions of mpg are typically off by 4.")
    assert "horsepower" in result.written.text.text()
    assert user.sees("392 rows used")
    assert user.bench.fit_plot.layers and user.bench.error_plot.layers


def test_own_file_to_answer_in_three_actions(user):
    noise = np.random.default_rng(0).normal(0, 1, 80)
    rows = [f"{i},{1940 + i},{(i - 30) ** 2 / 20 + noise[i]:.3f},{i % 7}" for i in range(80)]
    user.open(user.write("harvest.csv", "\n".join(["plot,year,yield,rain", *rows])))
    user.choose(user.bench.data.x_choice, "year")
    user.choose(user.bench.data.y_choice, "yield")
    assert user.analysis.study.sweep.one_se == 2
    assert user.sees("Predictions of yield are typically off by") and user.analysis.curves.validation[
        2
    ] == pytest.approx(1, abs=0.2)
    assert "year" in user.bench.result.written.text.text()
    user.click(user.bench.result.scores.reveal_button)
    expected = np.sqrt(assessed(analyse(user.document.project)).assessment.mse)
    assert user.bench.result.scores.values["test"].text().startswith(rounded(expected))


def test_every_kind_of_edit_is_undone_and_redone(student):
    bench, states = student.bench, [student.document.project]
    for step in (
        lambda: student.press("Ctrl+."),
        lambda: student.type(bench.model.main.controls["max_complexity"], "14"),
        lambda: student.choose(bench.validation.method, "Hold-out"),
        lambda: student.click(bench.validation.shuffle_button),
        lambda: student.click(bench.data.generator.new_button),
    ):
        step()
        assert student.document.project not in states
        states.append(student.document.project)
    bench.strip.setFocus()
    for state in states[-2::-1]:
        student.press("Ctrl+Z")
        assert student.analysis.asked == state
    assert (
        bench.validation.method.currentText() == "Auto: k-fold"
        and bench.model.main.controls["max_complexity"].value() == 10
    )
    for state in states[1:]:
        student.press("Ctrl+Y")
        assert student.analysis.asked == state


def test_undo_works_while_a_number_box_has_the_focus(user):
    user.type(user.bench.validation.folds, "5")
    user.press("Ctrl+Z")
    assert user.analysis.study.split.folds.count == 10


def test_everything_fits_1280_by_720(launch):
    user = launch(example("houses"))
    for opened in (user.bench.data.more_inputs, user.bench.model.more):
        user.click(opened)
    assert (user.window.width(), user.window.height()) == (1280, 720)
    for side in user.bench.findChildren(QScrollArea):
        assert side.widget().width() <= side.viewport().width()
    assert user.bench.fit_plot.width() > 580


def test_no_number_is_cut_off_in_a_wide_font(launch, qapp):
    usual, wide = qapp.font(), qapp.font()
    wide.setStretch(115)
    qapp.setFont(wide)
    try:
        boxes = [box for box in launch().bench.findChildren(QAbstractSpinBox) if box.isVisible()]
        assert len(boxes) > 3 and all(box.parentWidget().rect().contains(box.geometry()) for box in boxes)
    finally:
        qapp.setFont(usual)


def test_every_control_has_a_name_and_a_tooltip(student):
    kinds = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox)
    controls = [
        widget
        for widget in student.bench.findChildren(QWidget)
        if isinstance(widget, kinds) and not isinstance(widget, QScrollBar)
        if widget.isVisible() and widget.focusPolicy() != Qt.FocusPolicy.NoFocus
    ]
    assert len(controls) > 20
    assert [control for control in controls if not (control.accessibleName() and control.toolTip())] == []


def test_no_two_commands_share_a_shortcut_or_a_mnemonic(user):
    keys = []

    def walk(actions):
        letters = [text[text.index("&") + 1].lower() for action in actions if "&" in (text := action.text())]
        assert len(letters) == len(set(letters)), [action.text() for action in actions]
        for action in actions:
            keys.extend(shortcut.toString() for shortcut in action.shortcuts())
            if QMenu.menuInAction(action):
                walk(QMenu.menuInAction(action).actions())

    walk(user.window.menuBar().actions())
    assert len(keys) == len(set(keys)) > 20


@pytest.mark.parametrize("name", ["p<0.05", "<b>x</b>", "R&D", "[*]"])
def test_users_text_stays_text(user, name):
    user.open(user.write("odd.csv", f"{name},y{name}\n" + "".join(f"{i},{i * i + i % 3}\n" for i in range(12))))
    bench = user.bench
    assert bench.data.x_choice.currentText() == name
    assert bench.fit_plot.x_axis.title == name
    assert f"y{name}" in bench.result.headline.text() and bench.result.headline.textFormat() == Qt.TextFormat.PlainText
    page = QTextBrowser()
    page.setHtml(bench.result.written.text.text())
    assert name in page.toPlainText().replace("\u2060", "")


def test_help_lists_the_shortcuts_and_about_credits_the_data(user):
    user.press("F1")
    assert "Ctrl+T" in user.window.findChild(QTextBrowser).toPlainText()
    user.pick(QMenu.menuInAction(user.window.menuBar().actions()[-1]), "About")
    assert "Keeling" in user.window.findChildren(QTextBrowser)[1].toPlainText()


def test_an_unexpected_error_is_shown_and_the_work_can_be_saved(user, capsys):
    show_failure(user.window, KeyError, KeyError("<odd>"), None)
    user.wait()
    assert user.sees("Something went wrong") and "<odd>" in capsys.readouterr().err
    user.click(user.window.banner.buttons["Copy details"])
    assert "KeyError: '<odd>'" in QApplication.clipboard().text()
    user.chosen_file = user.folder / "rescued.foldlab"
    user.click(user.window.banner.buttons["Save"])
    assert user.chosen_file.exists()


def test_the_layout_and_theme_are_remembered(launch):
    first = launch()
    first.press("Ctrl+Shift+D")
    first.bench.splitter.setSizes([300, 370])
    sizes = first.bench.splitter.sizes()
    first.window.close()
    second = launch()
    assert second.window.appearance.theme.dark
    assert second.bench.splitter.sizes() == sizes


def test_a_new_house_is_priced_by_keyboard_with_the_answer_in_view(launch):
    user = launch(with_inputs(example("houses"), ["living_area", "sale_date", "wall"]))
    user.press("Ctrl+P")
    user.type(QApplication.focusWidget(), "2500")
    case = user.window.pages.predict.case
    assert "95% interval" in case.interval.text() and not case.interval.visibleRegion().isEmpty()
    assert case.answer.values[0] == 2500


def test_only_a_tiny_system_font_is_enlarged(qapp):
    tiny, large = QFont(qapp.font().family(), 6), QFont(qapp.font().family(), 16)
    assert 14 <= QFontMetrics(tall_enough(tiny)).height() <= 16 and tall_enough(large) == large


def test_a_choice_of_a_column_that_has_just_gone_is_ignored(user):
    panel = user.go("data").findChild(ColumnPanel)
    before = panel.current
    panel.show_column("gone")
    assert panel.current == before
