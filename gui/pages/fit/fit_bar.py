"""The tools above the fit plot."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSizePolicy, QToolButton, QWidget

from ...plots.fit_plot import FitPlot
from ...widgets.controls import Choice, Text, action, button
from ...widgets.layouts import row
from ...widgets.texts import column_title

_OVERLAYS = {
    "fold_curves": ("Each &Fold's Curve", "The fit made without each fold. Wide scatter is a sign of overfitting."),
    "truth": ("&True Curve", "The function that simulated rows really come from."),
    "residuals": ("&Residual Sticks", "How far each row lies from its prediction."),
    "confidence_band": ("95% &Confidence Band", "Where the mean of y probably lies."),
    "prediction_band": ("95% &Prediction Band", "Where one new y will probably fall."),
}
_HINTS = {False: "Drag a point to move it; double-click to add one.", True: "Click or drag to add points."}


class FitBar(QWidget):
    def __init__(self, plot: FitPlot) -> None:
        super().__init__()
        self.plot, self.document = plot, plot.document
        self.draw_action = action(self, "Draw &Points", "Click or drag on the plot to add points.", "Ctrl+D")
        self.draw_action.setCheckable(True)
        self.draw_action.toggled.connect(self._set_drawing)
        tip = "Show all the points again. Scroll to zoom, and drag the background to pan."
        self.reset_action = action(self, "Reset &View", tip, "Ctrl+0", plot.reset_view)
        self.show_menu = QMenu("&Show on the Fit", self, toolTipsVisible=True)
        self.overlays: dict[str, QAction] = {}
        for name, (text, tip) in _OVERLAYS.items():
            self.overlays[name] = overlay = action(self.show_menu, text, tip)
            overlay.setCheckable(True)
            overlay.setChecked(getattr(plot.overlays, name))
            overlay.toggled.connect(partial(self._show_overlay, name))
        tip = "The input on the horizontal axis. The curve holds the others at typical values."
        self.along = Choice("Plot along", tip, self._choose_along)
        self._along_row = row("Along", self.along)
        self.hint = Text(_HINTS[False], muted=True)
        self.hint.setWordWrap(False)
        self.show_button = button("Show", "Residuals, bands and other curves.")
        self.show_button.setMenu(self.show_menu)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 3, 6, 3)
        layout.setSpacing(4)
        layout.addWidget(self._along_row, 1)
        layout.addWidget(self.hint, 1)
        self.draw_button, self.reset_button = (
            _button(self.draw_action, "Draw"),
            _button(self.reset_action, "Reset view"),
        )
        for widget in (self.draw_button, self.show_button, self.reset_button):
            layout.addWidget(widget)
        self._offered: object = None
        self.document.paced.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        project, analysis = self.document.project, self.document.current
        screened_to = analysis.model.numeric_inputs if analysis and project.recipe.keep_top else None
        kept = [project.inputs[index] for index in screened_to or ()]
        if (project.inputs, kept) != self._offered:
            self._offered = project.inputs, kept
            titles = {name: column_title(project.table.column(name)) for name in [*kept, *project.inputs]}
            self.along.offer(titles | {name: f"{titles[name]} (kept by screening)" for name in kept})
            self._along_row.setVisible(len(project.inputs) > 1)
            self.hint.setVisible(len(project.inputs) == 1)
        self.along.show_value(project.plotted_input)
        self.overlays["truth"].setEnabled(project.truth is not None)

    def _show_overlay(self, name: str, shown: bool) -> None:
        self.plot.show_overlays(**{name: shown})

    def _set_drawing(self, drawing: bool) -> None:
        self.plot.editor.set_drawing(drawing)
        self.hint.setText(_HINTS[drawing])
        self.plot.redraw()

    def _choose_along(self, name: str) -> None:
        self.document.edit(replace(self.document.project, along=name), "choice of axis")


def _button(default: QAction, text: str) -> QToolButton:
    default.setIconText(text)
    widget = QToolButton()
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
    widget.setDefaultAction(default)
    widget.setAccessibleName(text)
    return widget
