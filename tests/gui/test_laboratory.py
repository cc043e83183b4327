"""A laboratory's jobs, from typed measurements to a table or a figure that can be sent on."""

import csv

import numpy as np
from PySide6.QtGui import QGuiApplication

from engine.io.export.report import findings_of, write_report
from engine.project.figure_style import FigureStyle
from gui.plots.fit_curves import curves
from gui.plots.layers import Band, ErrorBars
from gui.plots.press import QtPress
from tests.engine.analysis.measure.test_comparisons import DOSES, NAMES, responses
from tests.engine.analysis.measure.test_unknowns import plate_text
from tests.engine.models.curves.test_peaks import X, simulated
from tests.gui.pages.fit.test_measurements import cells

CURRENTS = np.arange(1, 9)
VOLTS, BARS = [4.76, 9.43, 14.3, 18.6, 23.6, 28.4, 32.7, 37.7], [0.1, 0.14, 0.18, 0.22, 0.26, 0.3, 0.34, 0.38]


def figure_of(user):
    return QtPress().figure(user.analysis, "fit", "svg", FigureStyle()).decode()


def report_of(user):
    write_report(path := user.folder / "report.html", [findings_of(user.analysis, 0)], QtPress())
    return path.read_text(encoding="utf-8")


def test_typed_measurements_give_a_slope_with_its_uncertainty(user):
    user.press("Ctrl+N")
    user.keys("I (mA)\tV (V)\tdV\n" + "".join(map("{}\t{}\t{}\n".format, CURRENTS, VOLTS, BARS)))
    user.press("Ctrl+3")
    (slope, _), covariance = np.polyfit(CURRENTS, VOLTS, 1, w=1 / np.array(BARS), cov="unscaled")
    result = f"{slope:.3f} ± {covariance[0, 0] ** 0.5:.3f} V per mA"
    assert user.bench.result.headline.text().startswith(f"The slope is {result}, with χ² = ")
    (bars,) = [layer for layer in user.bench.fit_plot.layers if isinstance(layer, ErrorBars)]
    np.testing.assert_allclose(bars.y_high - bars.y, BARS)
    assert result in figure_of(user) and result in report_of(user)
    user.click(user.bench.parameters.derive)
    user.keys("R = 1000*slop")
    assert user.sees("not a parameter")
    user.keys("e\n")
    assert user.bench.result.headline.text().startswith(f"R is {1000 * slope:.0f} ±")


def test_compounds_share_their_plateaus_and_are_compared(user):
    rows = "".join(map("{},{},{}\n".format, DOSES, responses(0), NAMES))
    user.open(user.write("plate.csv", f"dose,y,compound\n{rows}"))
    user.choose(user.bench.data.group_choice, "compound")
    shapes, panel = user.bench.model.family_controls["curve"], user.bench.groups
    user.click(shapes.button)
    assert all(tile.isEnabled() for tile in shapes.tiles.values()) and shapes.tiles["dose-response"].is_best
    user.click(shapes.tiles["dose-response"])
    user.click(panel.share)
    for name in ("top", "bottom"):
        user.click(panel.share.boxes[name])
    table = cells(panel.levels)
    assert [row[0] for row in table] == ["A", "B", "C"] and user.sees("agree with sharing the bottom and top")
    ic50, ratio, low, high = (float(table[1][at]) for at in (1, 4, 5, 6))
    assert 45 < ic50 < 80 and low < 3 < high and low < ratio < high
    assert f"IC50 = {table[1][1]}" in figure_of(user) and "Ratio to A" in report_of(user)


def test_a_curve_starts_on_the_shape_that_validates_best_and_each_peak_is_drawn(user):
    user.open(user.write("spectrum.csv", "x,y\n" + "".join(map("{},{}\n".format, X, simulated(1, 3)[1]))))
    user.choose(user.bench.model.family, "Curve or formula")
    user.press("Escape")
    assert user.sees("There are 3 peaks") and len(cells(user.bench.parameters.table)) == 3
    plot = user.bench.fit_plot
    assert sum(isinstance(layer, Band) for layer in curves(user.analysis, plot.cloud, plot.overlays, plot.frame)) == 3
    user.click(user.bench.parameters.errors_button)
    assert user.bench.error_plot.isVisible() and user.bench.model.slider.value() == 3


def test_unknowns_are_read_off_a_plate_and_then_off_a_folder(user):
    user.open(user.write("wide.csv", "kind,y\n" + "a,1\nb,2.5\na,1.2\nb,3\n" * 5))
    page = user.go("predict")  # x from y does not apply to a category, so its tab goes
    user.go("fit")
    paths = [user.write(f"plate {at}.csv", plate_text(at)) for at in range(3)]
    user.open(paths[1])
    user.open(paths[0])
    last = user.go("predict").tabs.tabRect(page.tabs.count() - 1)
    assert last.width() > 0 and page.tabs.rect().contains(last.center())
    user.click(page.tabs, last.center())
    QGuiApplication.clipboard().setText("QC\t0.45\t0.46\t1:2")
    page.readings.entry.paste()
    user.wait()
    assert [row[0] for row in cells(page.readings.table)] == ["P1", "P2", "QC"]
    export = user.window.menus.export
    user.pick(export, "Repeat on a Folder")
    assert user.sees("4 files done; 1 failed", export.batch_dialog)
    user.chosen_file = user.folder / "all.csv"
    user.click(export.batch_dialog.save_button)
    rows = list(csv.DictReader(user.chosen_file.read_text(encoding="utf-8-sig").splitlines()))
    assert [round(float(row["P2"]) / 12) for row in rows[:3]] == [1] * 3 and rows[3]["problem"]
    export.batch_dialog.reject()
