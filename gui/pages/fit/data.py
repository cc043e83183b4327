"""Where the data comes from, and which columns and rows are used."""

from msgspec.structs import replace
from PySide6.QtWidgets import QLabel, QPlainTextEdit

from engine.base.settings import declared
from engine.base.wording import counted, listed
from engine.project import edits
from engine.project.error_bars import with_error_bars
from engine.project.goals import QUESTIONS, Question, question_of, with_effect, with_question
from engine.project.project import Project
from engine.project.reference import with_reference

from ...state.document import Document
from ...widgets.controls import Choice, Line, button, checkbox, described, menu_button
from ...widgets.layouts import column, field, row
from ...widgets.popover import Popover
from ...widgets.texts import column_title, tooltip
from ...widgets.theme import TIGHT, Appearance
from .flags import InputFlags
from .generator import GeneratorBox
from .input_picker import InputPicker
from .outcome import OutcomeLines
from .products import ProductsButton
from .reference import ReferenceChoice
from .section import Section

_Y_NAMES = {"predict": "Predict", "measure": "Fit", "effect": "Explain", "forecast": "Forecast"}


class DataPanel(Section):
    """The window gives the Open, Examples and Filter buttons their actions."""

    def __init__(self, document: Document, appearance: Appearance, flags: InputFlags) -> None:
        super().__init__("Data", "data", document, appearance)
        self.open_button = button("Open…", "Open a CSV file, a workbook or a project. You can also drop one here.")
        self.examples_button = menu_button("Examples", "Real data, simulated data, or a blank canvas.")
        tip = "What you want to know. It sets the defaults, the headline and which controls show."
        self.goal_choice = Choice("Goal", tip, self._choose_goal, QUESTIONS)
        tip = "The input whose effect you want. The other inputs are adjusted for."
        self.effect_choice = Choice("Effect of", tip, self._choose_effect)
        self._effect_line = field("effect of", self.effect_choice)
        self.reference_choice = ReferenceChoice("Compared with", self._choose_reference)
        self._reference_line = field("compared with", self.reference_choice)
        setting = declared(Project)["randomised"]
        self.randomised = checkbox(setting.label, setting.help, self._set_randomised)
        self.products, self.outcome = ProductsButton(document), OutcomeLines(document)
        self._design_line = row(self.randomised, None, self.products, spacing=TIGHT)
        self._y_name = QLabel("Predict")
        self.generator = GeneratorBox(document, appearance)
        self.y_choice = Choice("Target y", "y: the column to predict: numbers, or a yes or no.", self._choose_y)
        self.x_choice = Choice("Input x", "x: the column to predict from.", self._choose_x)
        self.picker = InputPicker(document, appearance, flags)
        tip = "Predict from several columns at once."
        self.more_inputs = Popover("More", "More inputs", tip, self.picker, lines=28)
        tip = "Fit each group of this column its own curve, and see whether the groups really differ."
        self.group_choice = Choice("Split by", tip, self._choose_group)
        self._group_line = field("split by", self.group_choice)
        tip = "The column with each row's standard deviation in y. For x too, see Options > Weights."
        self.bars_choice = Choice("Error bars", tip, self._choose_bars)
        self._bars_line = field("error bars", self.bars_choice)
        self.count, self.left_out = Line(), Line(muted=True)
        self.filter_button = button("Filter", "Use only the rows that meet a condition.", icon_name="filter")
        tip = "What was guessed or skipped when the file was read."
        self.reading = described(QPlainTextEdit(readOnly=True), "Notes on reading the file", tip)
        self.show_reading = Popover("", "Notes on reading the file", tip, self.reading, "warning", lines=28)
        self._offered: object = None
        self._notices: object = None
        self.lay_out(
            row(self.heading, None, self.open_button, self.examples_button, spacing=TIGHT),
            field("I want to", self.goal_choice),
            field(self._y_name, self.y_choice),
            self.outcome,
            field("from", self.x_choice, self.more_inputs),
            self._bars_line,
            self._group_line,
            self._effect_line,
            self._reference_line,
            self._design_line,
            row(
                column(self.count, self.left_out, spacing=0), None, self.show_reading, self.filter_button, spacing=TIGHT
            ),
            self.generator,
        )

    def refresh(self) -> None:
        project = self.document.project
        if (roles := (project.table, project.inputs, project.target, project.group, project.effect)) != self._offered:
            self._offered = roles
            self._offer_columns()
        self.goal_choice.show_value(question := question_of(project))
        self._y_name.setText(_Y_NAMES[question])
        self.group_choice.setEnabled("groups" not in project.recipe.family.refuses)
        self._offer_bars(question)
        self.outcome.refresh()
        self.products.refresh()
        self.randomised.setChecked(project.randomised)
        self.randomised.setVisible(bool(project.effect))
        self._design_line.setVisible(bool(project.effect or project.recipe.products_among(project.inputs)))
        self._show_count()
        if (notices := project.source.notices) != self._notices:
            self._notices = notices
            self.reading.setPlainText("\n\n".join(notice.message for notice in notices))
            self.show_reading.setVisible(bool(notices))

    def _offer_columns(self) -> None:
        project = self.document.project
        titles = {column.name: column_title(column) for column in project.table.columns}
        self.y_choice.offer(titles)
        self.y_choice.show_value(project.target)
        self.x_choice.offer(titles)
        self.x_choice.setPlaceholderText(counted(len(project.ungrouped_inputs), "input"))
        self.x_choice.show_value(project.ungrouped_inputs[0] if len(project.ungrouped_inputs) == 1 else None)
        groups = edits.group_columns(project)
        self.group_choice.offer({None: "Nothing", **{name: name for name in groups}})
        self.group_choice.show_value(project.group)
        self._group_line.setVisible(bool(groups) and not project.effect)
        self.effect_choice.offer({name: title for name, title in titles.items() if name != project.target})
        self.effect_choice.show_value(project.effect)
        self._effect_line.setVisible(bool(project.effect))
        if project.effect:
            self.reference_choice.show_column(project.table.column(project.effect))
        self._reference_line.setVisible(bool(project.effect and project.table.column(project.effect).levels))
        self.more_inputs.setVisible(len(titles) > 2)

    def _offer_bars(self, question: Question) -> None:
        project = self.document.project
        others = (
            column for column in project.table.columns[:200] if column.name not in (project.target, *project.inputs)
        )
        is_measured = question == "measure" and project.outcome in ("auto", "number")
        names = [column.name for column in others if column.kind == "number"] if is_measured else []
        self.bars_choice.offer({"": "None", **{name: name for name in filter(None, [*names, project.y_error])}})
        self.bars_choice.show_value(project.y_error)
        self._bars_line.setVisible(bool(names or project.y_error))

    def _choose_bars(self, name: str) -> None:
        project = self.document.project
        self.document.edit(with_error_bars(project, name, project.x_error), "choice of error bars")

    def _show_count(self) -> None:
        """Always two lines, so that the controls below stay where they are."""
        document, condition = self.document, self.document.project.filter
        usable = document.analysis.study.usable if document.analysis and not document.problem else None
        count, short, whole = "", "", ""
        if usable and usable.dropped:
            count = f"{usable.used_count:,} of {usable.used_count + usable.dropped:,} rows used"
            short, whole = listed(usable.reasons, 1), f"Left out: {listed(usable.reasons, 20)}."
        elif usable:
            count, short, whole = f"{counted(usable.used_count, 'row')} used", "none left out", "No row is left out."
        if usable and document.analysis and (sealed := document.analysis.unfitted_rows):
            short = short if usable.dropped else f"{sealed:,} of them sealed"
            whole += f" {sealed:,} of the rows are sealed for a final test, so the model is not fitted to them."
        self.count.setText(count)
        self.left_out.setText(f"where {condition}" if condition else short)
        for line in (self.count, self.left_out):
            line.setToolTip(tooltip(f"Filter: {condition}. " * bool(condition) + whole))

    def _choose_goal(self, question: Question) -> None:
        project = self.document.decided if question == "measure" else self.document.project
        self.document.edit(with_question(project, question), "choice of goal")

    def _choose_effect(self, name: str) -> None:
        self.document.edit(with_effect(self.document.project, name), "choice of effect")

    def _set_randomised(self, randomised: bool) -> None:
        self.document.edit(replace(self.document.project, randomised=randomised), "random assignment")

    def _choose_reference(self, level: str) -> None:
        if effect := (project := self.document.project).effect:
            self.document.edit(with_reference(project, effect, level), "choice of baseline")

    def _choose_x(self, name: str) -> None:
        project = self.document.project
        self.document.edit(edits.with_inputs(project, dict.fromkeys([name, project.group or name])), "choice of x")

    def _choose_group(self, name: str | None) -> None:
        self.document.edit(edits.with_groups(self.document.project, name), "choice of groups")

    def _choose_y(self, name: str) -> None:
        self.document.edit(edits.with_chosen_y(self.document.project, name), "choice of y")
