"""Models side by side, as a paper sets them: a column for each, with a coefficient's uncertainty under it."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.effects.rivals import Rival
from ..analysis.inference.aliases import arbitrary_terms
from ..analysis.inference.model import FittedModel
from ..analysis.inference.notices import separation
from ..analysis.inference.summary import summary_of
from ..base.wording import capitalised, counted, listed, rounded
from ..data.round_steps import per_step
from ..models.predictor import Coefficient
from ..models.terms import Level, Power, inputs_of
from .effect_words import step_of
from .findings import Findings
from .interval_words import errors_sentences, left_out_sentence
from .parts import Field, Grid, Part, Words, numbers, texts
from .term_words import baselines_of, term_title
from .topic import Topic

_MOST_MODELS, _MOST_TERMS, _MOST_LEVELS = 6, 100, 12
_STARS = (0.05, 0.01, 0.001)

Cell = tuple[float, str]  # a value, and how it reads
Line = tuple[str, list[Cell]]  # a label, and a cell for each model
_BLANK: Cell = (math.nan, "")


class SideBySide(Topic):
    key = "models"
    name = "Side by side"
    question = "How do the coefficients change from model to model? Pin a model to add it."

    def applies(self, analysis: Analysis) -> bool:
        project = analysis.project
        has_rivals = bool(project.pins) or (project.effect is not None and len(project.inputs) > 1)
        return has_rivals and _is_tabled(analysis, analysis.model)

    def title(self, analysis: Analysis) -> str:
        return f"Models of {analysis.project.target}, side by side"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis = findings.analysis
        rivals = [rival for rival in findings.rivals if _is_tabled(analysis, rival.model)]
        rivals = [*rivals[:1], *rivals[1:][1 - _MOST_MODELS :]]
        if len(rivals) < 2:
            return
        measures = [*_folded_lines(analysis, rivals), *_measures(analysis, rivals)]
        lines = [*_term_lines(analysis, rivals), *measures]
        fields = [_field(analysis, at, [cells[at] for _, cells in lines]) for at in range(len(rivals))]
        yield Grid("Models side by side", [texts("Term", [label for label, _ in lines]), *fields], footer=len(measures))
        yield Words(" ".join(filter(None, _notes(analysis, rivals))), "note")


def _is_tabled(analysis: Analysis, model: FittedModel) -> bool:
    return model.has_terms and model.predictor.levels is None and 0 < len(_listed(analysis, model)) <= _MOST_TERMS


def _folded(analysis: Analysis, model: FittedModel) -> dict[int, str]:
    """Adjusters with many levels, or that fix each other. A paper says only that they are in the model."""
    arbitrary = {
        each.prepared.variables[index].name
        for each in (model, analysis.model)
        for term in arbitrary_terms(each)
        for index in inputs_of(term)
    }
    return {
        at: own.name
        for at, own in enumerate(model.prepared.variables)
        if (len(own.levels) > _MOST_LEVELS or own.name in arbitrary) and own.name != analysis.project.effect
    }


def _listed(analysis: Analysis, model: FittedModel) -> list[Coefficient]:
    """The intercept is no ratio."""
    folded = _folded(analysis, model).keys()
    rows = [row for row in model.terms if folded.isdisjoint(inputs_of(row.term or ()))]
    return [row for row in rows if row.term != ()] if model.loss.link else rows


def _term_lines(analysis: Analysis, rivals: Sequence[Rival]) -> Iterator[Line]:
    """The effect's terms, the other inputs as they enter, the products, and last the intercept."""
    tables = [{term_title(rival.model, row): row for row in _listed(analysis, rival.model)} for rival in rivals]
    ranks: dict[str, tuple[int, bool]] = {}
    entangled: set[str] = set()  # inputs with a term that is neither a line nor a level
    for rival, table in zip(rivals, tables, strict=True):
        for name, row in table.items():
            inputs = [rival.model.prepared.variables[index].name for index in inputs_of(row.term or ())]
            ranks.setdefault(name, (len(inputs) or 99, analysis.project.effect not in inputs))
            match row.term:
                case (Level(),) | (Power(_, 1),):
                    pass
                case _:
                    entangled.update(inputs)
    for name in sorted(ranks, key=ranks.__getitem__):
        rows, step, column = [table.get(name) for table in tables], 1.0, analysis.project.table.find(name)
        if (
            column
            and column.kind != "category"
            and name not in entangled
            and (analysis.response or column.kind == "date")
        ):
            step = step_of(analysis, name)
            name = per_step(column, step)
        above, below = zip(*(_ratios if analysis.model.loss.link else _coefficients)(rows, step), strict=True)
        yield from ((name, list(above)), ("", list(below)))


def _coefficients(rows: Sequence[Coefficient | None], step: float) -> Iterator[tuple[Cell, Cell]]:
    """One term in each model, with its standard error. All get the decimals that the least error needs."""
    decimals = _decimals([step * row.standard_error for row in rows if row], 2)
    for row in rows:
        if row is None:
            yield _BLANK, _BLANK
            continue
        value, error = step * row.value, step * row.standard_error
        under = f"({_written(error, decimals)})" if math.isfinite(error) else ""
        yield (value, _written(value, decimals) + _stars(row)), (error, under)


def _ratios(rows: Sequence[Coefficient | None], step: float) -> Iterator[tuple[Cell, Cell]]:
    """One term in each model, with its interval."""
    decimals = max(2, _decimals([step * row.standard_error for row in rows if row], 1) or 0)
    for row in rows:
        if row is None:
            yield _BLANK, _BLANK
            continue
        ratios = np.exp(np.minimum(step * np.array([row.value, row.low, row.high]), 700)).tolist()
        value, low, high = (_written(ratio, decimals if 0.1 <= ratio < 100 else None, 2) for ratio in ratios)
        yield (ratios[0], value + _stars(row)), (math.nan, f"({low} to {high})" if math.isfinite(row.low) else "")


def _decimals(errors: Sequence[float], digits: int) -> int | None:
    least = min((error for error in errors if error > 0), default=0)
    return max(0, digits - 1 - math.floor(math.log10(least))) if 1e-5 < least < 1e9 else None


def _written(value: float, decimals: int | None, digits: int = 3) -> str:
    return rounded(value, digits) if decimals is None else f"{value:z,.{decimals}f}".replace("-", "−")


def _stars(row: Coefficient) -> str:
    return "*" * sum(row.p_value < p for p in _STARS)


def _folded_lines(analysis: Analysis, rivals: Sequence[Rival]) -> Iterator[Line]:
    held = [{own.name for own in rival.model.prepared.variables} for rival in rivals]
    for name in dict.fromkeys(name for rival in rivals for name in _folded(analysis, rival.model).values()):
        levels = analysis.project.table.column(name).levels
        label = f"{name} ({counted(len(levels), 'level')})" if levels else name
        yield label, [(1, "Yes") if name in names else (0, "No") for names in held]


def _measures(analysis: Analysis, rivals: Sequence[Rival]) -> Iterator[Line]:
    models, loss = [rival.model for rival in rivals], analysis.model.loss

    def line(label: str, values: list[float], decimals: int | None) -> Line:
        return label, [(value, _written(value, decimals if math.isfinite(value) else None)) for value in values]

    yield line("n", [model.rows for model in models], 0)
    if analysis.response:
        yield line("Events", [float(model.sample.y @ model.sample.row_weights) for model in models], 0)
    yield line("Pseudo-R²" if analysis.response else "R²", [summary_of(model).r_squared for model in models], 3)
    errors = [float(loss.size(model.cv_mse)) for model in models]
    yield line(f"Validation {loss.error_name}", errors, _decimals(errors, 3))


def _field(analysis: Analysis, at: int, cells: Sequence[Cell]) -> Field:
    """An interval is two numbers in one cell, so a column of ratios is text."""
    title, shown = f"({at + 1})", [text for _, text in cells]
    field = texts(title, shown) if analysis.model.loss.link else numbers(title, [value for value, _ in cells])
    return replace(field, shown_as=shown, centred=True)


def _notes(analysis: Analysis, rivals: Sequence[Rival]) -> Iterator[str]:
    if (link := analysis.model.loss.link) and analysis.response:
        yield f"{analysis.model.loss.title} of the {analysis.response.subject}."
        yield f"{capitalised(link.ratio)}s, with 95% confidence intervals in brackets."
    else:
        yield "Coefficients, with standard errors in brackets."
    for at, rival in enumerate(rivals, 1):
        if scale := rival.model.fit.preparation.scale:
            yield f"Model {at} is fitted to the {scale.noun} of {analysis.project.target}."
    if penalised := [f"({at})" for at, rival in enumerate(rivals, 1) if any(separation(rival.model))]:
        yield f"{listed(penalised)}: fitted with Firth's penalty, since the outcomes are separated."
    yield "* p < 0.05, ** p < 0.01, *** p < 0.001."
    if baselines := {name: level for rival in rivals for name, level in baselines_of(rival.model).items()}:
        yield f"Reference levels: {listed([f'{level} for {name}' for name, level in baselines.items()], 8)}."
    yield from errors_sentences({f"({at})": rival.model for at, rival in enumerate(rivals, 1)})
    yield "All are fitted to the same rows, and validated on the same folds."
    yield left_out_sentence(analysis.study.usable)
