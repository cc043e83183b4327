import csv
import os
import re

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from engine.io.export import clipboard
from gui.pages.predict.page import PredictPage
from tests.engine.projects import project_of


@pytest.fixture
def page():
    return PredictPage


@pytest.fixture
def predict(bench, parabola, tmp_path, monkeypatch):
    bench.edit(replace(parabola, complexity=2))

    def predicted(text):
        path = tmp_path / "new.csv"
        path.write_text(text, encoding="utf-8")
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        bench.tabs.tabs.setCurrentIndex(2)
        bench.click(bench.tabs.predictions.open_button)
        return bench.tabs.predictions

    return predicted


def expected(bench, x, degree):
    sample = bench.document.analysis.study.sample
    return np.polyval(np.polyfit(sample.x[:, 0], sample.y, degree), x)


def test_rows_are_predicted_flagged_and_follow_the_model(bench, predict):
    view = predict("name,x\na,4\nb,20\nc,\n")
    for degree in (2, 1):
        bench.edit(replace(bench.document.project, complexity=degree))
        cells = bench.cells(view.table)
        shown = [float(text.replace("−", "-")) for text in cells["Predicted y"][:2]]
        assert shown == pytest.approx(expected(bench, [4, 20], degree), rel=5e-3)
    assert (cells["Extrapolated"], cells["name"], cells["Predicted y"][2]) == (["", "yes", ""], list("abc"), "–")
    assert "no prediction for 1 row" in view.notices.text()
    bench.edit(replace(bench.document.project, inputs=("z",)))
    assert "no column named “z”" in view.table.message
    assert not view.save_button.isEnabled()


def test_a_doubtful_file_goes_through_the_preview(bench, predict):
    view = predict("New cases\n\nname;x\na;4,5\nb;six\nc;1,5\n")
    assert "six" in view.later_file.dialog.notices.toPlainText()
    bench.click(view.later_file.dialog.import_button)
    assert bench.cells(view.table)["x"] == ["4.5", "", "1.5"]


def test_a_refused_or_abandoned_file_leaves_the_last_one(qtbot, bench, predict):
    predict("x\n4\n5\n")
    view = predict("w\n1\n2\n")
    assert "lacks a column" in view.status.text()
    predict("New cases\n\nname;x\na;4,5\nb;six\nc;1,5\n")
    qtbot.keyClick(view.later_file.dialog, Qt.Key.Key_Escape)
    assert (view.later_file.dialog, bench.cells(view.table)["x"]) == (None, ["4", "5"])


def test_saving_writes_a_new_file_and_never_the_one_that_was_read(bench, predict, tmp_path, monkeypatch):
    view = predict("x\n4\n20\n")
    (tmp_path / "link.csv").hardlink_to(tmp_path / "new.csv")
    for name, said in (("link.csv", "never changed"), ("nowhere/out.csv", "could not be written"), ("out.csv", "")):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, name=name: (str(tmp_path / name), ""))
        bench.click(view.save_button)
        assert said in view.status.text()
    assert (view.status.isVisible(), view.hint.text()) == (False, "Saved out.csv.")
    assert (tmp_path / "link.csv").read_text() == "x\n4\n20\n"
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [float(row["predicted y"]) for row in rows] == pytest.approx(expected(bench, [4, 20], 2))


def test_copying_gives_all_rows_up_to_a_limit(bench, predict, monkeypatch):
    view = predict("x\n4\n20\n")
    bench.click(view.copy_button)
    assert QGuiApplication.clipboard().text().splitlines()[2].endswith("\tyes\t20")
    monkeypatch.setattr(clipboard, "MOST_COPIED_CELLS", 9)
    bench.click(view.copy_button)
    assert "at most 9 cells" in view.status.text()


@pytest.mark.parametrize("reopened", [False, True])
def test_no_table_is_saved_over_the_source_the_project_or_the_predicted_file(user, tmp_path, reopened):
    source, new, project = tmp_path / "source.csv", tmp_path / "new.csv", tmp_path / "work.foldlab"
    for path in (source, new):
        path.write_text("x,y\n" + "".join(f"{x},{x % 7}\n" for x in range(20)))
    window, view = user.window, user.go("predict").predictions
    for chosen, act in ((source, window.opener.choose_file), (project, window.saver.save), (new, view.ask)):
        user.chosen_file = chosen
        act()
        user.wait()
        if reopened and chosen == project:
            window.document.originals.clear()
            window.opener.open(project)
            user.wait()
    user.go("predict").tabs.setCurrentIndex(2)
    user.wait()
    make_link = os.symlink if os.name == "posix" else os.link  # Windows needs a privilege for the first
    make_link(project, tmp_path / "link.csv")
    for path in (source, new, tmp_path / "link.csv"):
        user.chosen_file, before = path, path.read_bytes()
        for save in (view.save_button.click, window.menus.export.save_rows):
            save()
            user.wait()
        assert path.read_bytes() == before
        assert all(path.name in said.text() for said in (view.status, window.banner))
    window.opener.open(source)
    user.wait()
    assert window.pages.current == "fit"


def test_sealed_targets_are_neither_shown_nor_saved_until_revealed(bench, parabola, predict, tmp_path, monkeypatch):
    x, _, y = (column.values for column in parabola.table.columns)
    split = bench.document.analysis.study.split

    def rows(chosen):
        return predict("x,Y\n" + "".join(f"{x[row]:.15g},{y[row]:.15g}\n" for row in chosen))

    assert "y" in bench.cells(rows(split.training_rows).table)
    view = rows([*split.training_rows, split.test_rows[0]])
    assert "y" not in bench.cells(view.table)
    assert "sealed test rows" in view.notices.text()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out.csv"), ""))
    bench.click(view.save_button)
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig").startswith("x,predicted y,")
    for act, shown in ((bench.document.reveal, True), (bench.document.seal, False)):
        act()
        bench.settle()
        assert ("y" in bench.cells(view.table)) == shown


def test_a_warning_leaves_the_room_to_the_rows(predict):
    view = predict("name,x\na,4\nb,\n")
    assert 0 < view.notices.height() <= view.notices.heightForWidth(view.notices.width())


@pytest.mark.parametrize("scale", [None, "sqrt", "log"])
def test_prices_are_whole_numbers_on_any_scale_of_y(bench, predict, scale):
    x = np.linspace(1, 9, 40)
    prices = project_of(x=x, y=np.random.default_rng(0).normal(100_000 + 20_000 * x, 10_000))
    bench.edit(replace(prices, recipe=replace(prices.recipe, scale=scale), complexity=1))
    cells = bench.cells(predict("x\n4\n5\n").table)
    assert all(re.fullmatch(r"\d{3},\d{3}", text) for text in cells["Predicted y"] + cells["95% low"])
