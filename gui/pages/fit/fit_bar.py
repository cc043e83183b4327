"""The tools above the fit plot."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSizePolicy, QToolButton, QWidget

from engine.analysis.checks.replicates import has_replicates
from engine.analysis.levels import colour_column

from ...plots.fit_plot import FitPlot
from ...widgets.controls import Choice, Line, action, button, menu_button
from ...widgets.layouts import row
from ...widgets.texts import column_title
from ...widgets.theme import GAP, TIGHT

_OVERLAYS = {
    "fold_curves": ("Each &Fold's Curve", "The fit made without each fold. Wide scatter is a sign of overfitting."),
    "truth": ("&True Curve", "The function that simulated rows really come from."),
    "residuals": ("&Residual Sticks", "How far each row lies from its prediction."),
    "confidence_band": ("95% &Confidence Band", "Where the true curve probably lies."),
    "prediction_band": ("95% &Prediction Band", "Where one new y will probably fall."),
    "means": ("&Means and Error Bars", "The mean of the replicates at each x, with one standard error, for the rows."),
}
_LOGS = {
    "log_x": ("Logarithmic &X Axis", "Equal ratios get equal room, and zero is set apart. The model is the same."),
    "log_y": ("Logarithmic &Y Axis", "Equal ratios get equal room. The model is the same."),
}
_HINTS = {
    "look": "Click or circle points to select them.",
    "edit": "Drag a point; double-click to add one.",
    "draw": "Click or drag to add points.",
}


class FitBar(QWidget):
    def __init__(self, plot: FitPlot) -> None:
        super().__init__()
        self.plot, self.document = plot, plot.document
        tip = (
            "While this is on, dragging a point or pressing Ctrl and an arrow key changes its row, and a double-click "
            "adds a row. Each change is marked, and can be undone."
        )
        self.edit_action = _switch(self, "&Edit Points", tip, "Ctrl+M")
        self.edit_action.toggled.connect(self._set_editing)
        self.draw_action = _switch(self, "Draw &Points", "Click or drag on the plot to add points.", "Ctrl+D")
        self.draw_action.toggled.connect(self._set_drawing)
        self.show_menu = QMenu("&Show on the Fit", self, toolTipsVisible=True)
        self.overlays = {name: _switch(self.show_menu, *words) for name, words in _OVERLAYS.items()}
        for name, overlay in self.overlays.items():
            overlay.setChecked(getattr(plot.overlays, name))
            overlay.toggled.connect(partial(self._show_overlay, name))
        self.show_menu.addSeparator()
        self.logs = {name: _switch(self.show_menu, *words) for name, words in _LOGS.items()}
        for name, log in self.logs.items():
            log.toggled.connect(partial(self._change, name, "choice of axis"))
        self.show_menu.addSeparator()
        tip = "Show all the points again. Scroll to zoom, and drag with the right button to pan."
        action(self.show_menu, "Reset &View", tip, "Ctrl+0", plot.reset_view)

        tip = "The input on the horizontal axis. The curve and the points hold the others at typical values."
        self.along = Choice("Plot along", tip, partial(self._change, "along", "choice of axis"))
        tip = "Colour the points by a category. If it is one of the inputs, each level gets the model's own curve."
        self.colour = Choice("Colour by", tip, partial(self._change, "colour_by", "choice of colour"))
        self._along_row, self._colour_row = (
            row(text, choice, spacing=TIGHT) for text, choice in (("Along", self.along), ("Colour", self.colour))
        )
        self.hint = Line(muted=True)
        self.show_button = menu_button("Show", "Residuals, bands, log axes and the whole view.", self.show_menu)
        self.draw_button, self.edit_button = _button(self.draw_action, "Draw"), _button(self.edit_action, "Edit points")
        self.map_button = button("Contour map", "See y over two inputs, and find the settings that give the best y.")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(GAP, 3, TIGHT, 3)
        layout.setSpacing(GAP)
        for widget in (self._along_row, self._colour_row, self.hint):
            layout.addWidget(widget, 1)
        for widget in (self.map_button, self.draw_button, self.edit_button, self.show_button):
            layout.addWidget(widget)
        self._offered: object = None
        self.document.paced.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        project, analysis = self.document.project, self.document.current
        screened_to = analysis.model.numeric_inputs if analysis and project.recipe.keep_top else None
        kept = [project.inputs[index] for index in screened_to or ()]
        categories = [column.name for column in project.table.columns if column.kind == "category"]
        if is_forecast := bool(project.recipe.family.horizon):  # one series, along its time
            categories = []
        if (project.inputs, kept, categories, is_forecast) != self._offered:
            self._offered = project.inputs, kept, categories, is_forecast
            titles = {name: column_title(project.table.column(name)) for name in [*kept, *project.inputs]}
            self.along.offer(titles | {name: f"{titles[name]} (kept by screening)" for name in kept})
            self.colour.offer({"": "None"} | {name: name for name in categories})
            self._along_row.setVisible(len(project.ungrouped_inputs) > 1 and not is_forecast)
            self._colour_row.setVisible(bool(categories))
            self.hint.setVisible((len(project.inputs) <= 1 or is_forecast) and not categories)
        self.map_button.setVisible(len(project.ungrouped_inputs) > 1 and not is_forecast)
        self.overlays["truth"].setEnabled(project.truth is not None)
        self.overlays["means"].setVisible(analysis is not None and has_replicates(analysis))
        if project.inputs:
            self.along.show_value(project.plotted_input)
            self.colour.show_value(column.name if (column := colour_column(project)) else "")
            for (name, log), on_axis in zip(self.logs.items(), (project.plotted_input, project.target), strict=True):
                log.setEnabled(project.table.column(on_axis).kind == "number")
                if log.isChecked() != getattr(project, name):
                    log.toggle()
        self._show_mode()

    def _show_mode(self) -> None:
        editing = self.document.editing
        self.edit_action.setChecked(editing)
        if not editing:
            self.draw_action.setChecked(False)
        self.draw_button.setVisible((editing and self.document.project.invented) or self.draw_action.isChecked())
        hint = _HINTS["draw" if self.draw_action.isChecked() else "edit" if editing else "look"]
        analysis = self.document.analysis
        self.hint.setText("" if analysis and analysis.forecast and not analysis.forecast.steps_are_rows else hint)

    def _show_overlay(self, name: str, shown: bool) -> None:
        self.plot.show_overlays(**{name: shown})

    def _set_editing(self, editing: bool) -> None:
        if editing != self.document.editing:
            self.document.set_editing(editing)
            self._show_mode()
            self.plot.redraw()

    def _set_drawing(self, drawing: bool) -> None:
        self.plot.editor.drawing = drawing
        if drawing:
            self.document.set_editing(True)
        self._show_mode()
        self.plot.redraw()

    def _change(self, field: str, text: str, value: Any) -> None:
        self.document.edit(replace(self.document.project, **{field: value}), text)


def _switch(owner: QWidget, text: str, tip: str, keys: str = "") -> QAction:
    made = action(owner, text, tip, keys)
    made.setCheckable(True)
    return made


def _button(default: QAction, text: str) -> QToolButton:
    default.setIconText(text)
    widget = QToolButton()
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
    widget.setDefaultAction(default)
    widget.setAccessibleName(text)
    return widget
