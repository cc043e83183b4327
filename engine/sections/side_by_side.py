"""Models side by side, as a paper sets them: a column for each, with standard errors under the coefficients."""

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.effects.rivals import Rival
from ..analysis.inference.model import FittedModel
from ..analysis.inference.summary import summary_of
from ..base.wording import listed, rounded
from ..data.phrases import digits_for
from ..models.predictor import Coefficient
from ..models.terms import inputs_of
from .findings import Findings
from .interval_words import errors_sentence, left_out_sentence
from .parts import Field, Grid, Part, Words, numbers, texts
from .term_words import baselines_of, term_title
from .topic import Topic

_MOST_MODELS, _MOST_TERMS = 6, 100
_STARS = (0.05, 0.01, 0.001)


class SideBySide(Topic):
    key = "models"
    name = "Side by side"
    question = "How do the coefficients change from model to model? Pin a model to add it."

    def applies(self, analysis: Analysis) -> bool:
        project = analysis.project
        has_rivals = bool(project.pins) or (project.effect is not None and len(project.inputs) > 1)
        return has_rivals and _is_tabled(analysis.model)

    def title(self, analysis: Analysis) -> str:
        return f"Models of {analysis.project.target}, side by side"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis = findings.analysis
        rivals = [rival for rival in findings.rivals if _is_tabled(rival.model)]
        rivals = [*rivals[:1], *rivals[1:][1 - _MOST_MODELS :]]
        if len(rivals) < 2:
            return
        tables = [{term_title(rival.model, row): row for row in rival.model.terms} for rival in rivals]
        names = _in_order(analysis, rivals, tables)
        labels = [*(line for name in names for line in (name, "")), *_measures(analysis.model)]
        columns = zip(rivals, tables, strict=True)
        fields = [
            _column(f"({at})", rival.model, [own.get(name) for name in names])
            for at, (rival, own) in enumerate(columns, 1)
        ]
        yield Grid("Models side by side", [texts("Term", labels), *fields])
        yield Words(" ".join(filter(None, _notes(analysis, rivals))), "note")


def _is_tabled(model: FittedModel) -> bool:
    return model.has_terms and model.predictor.levels is None and 0 < model.term_count <= _MOST_TERMS


def _in_order(analysis: Analysis, rivals: Sequence[Rival], tables: Sequence[dict[str, Coefficient]]) -> list[str]:
    """The effect's terms, the other inputs as they enter, the products, and last the intercept."""
    ranks: dict[str, tuple[int, bool]] = {}
    for rival, table in zip(rivals, tables, strict=True):
        for name, row in table.items():
            inputs = [rival.model.prepared.variables[index].name for index in inputs_of(row.term or ())]
            ranks.setdefault(name, (len(inputs) or 99, analysis.project.effect not in inputs))
    return sorted(ranks, key=ranks.__getitem__)


def _column(title: str, model: FittedModel, rows: Sequence[Coefficient | None]) -> Field:
    cells: list[tuple[float, str]] = []
    for row in rows:
        if row is None:
            cells += [(math.nan, "")] * 2
            continue
        digits, stars = max(3, digits_for(row.value, row.standard_error) - 1), sum(row.p_value < p for p in _STARS)
        error = f"({rounded(row.standard_error, 3)})" if math.isfinite(row.standard_error) else ""
        cells += [(row.value, rounded(row.value, digits) + "*" * stars), (row.standard_error, error)]
    rows_fitted, *others = _measures(model).values()
    cells += [(rows_fitted, f"{rows_fitted:,}"), *((value, rounded(value, 3)) for value in others)]
    return replace(numbers(title, [value for value, _ in cells]), shown_as=[text for _, text in cells])


def _measures(model: FittedModel) -> dict[str, float]:
    return {
        "n": model.rows,
        "R²" if model.loss.outcome == "number" else "Pseudo-R²": summary_of(model).r_squared,
        f"Validation {model.loss.error_name}": float(model.loss.size(model.cv_mse)),
    }


def _notes(analysis: Analysis, rivals: Sequence[Rival]) -> Iterator[str]:
    if link := analysis.model.loss.link:
        yield f"{analysis.model.loss.title}: the exponential of a coefficient is its {link.ratio}."
    for at, rival in enumerate(rivals, 1):
        if scale := rival.model.fit.preparation.scale:
            yield f"Model {at} is fitted to the {scale.noun} of {analysis.project.target}."
    yield "Standard errors are in brackets. * p < 0.05, ** p < 0.01, *** p < 0.001."
    if baselines := {name: level for rival in rivals for name, level in baselines_of(rival.model).items()}:
        yield f"Reference levels: {listed([f'{level} for {name}' for name, level in baselines.items()], 8)}."
    kinds: dict[str, list[str]] = {}
    for at, rival in enumerate(rivals, 1):
        kinds.setdefault(errors_sentence(rival.model), []).append(f"({at})")
    for sentence, places in kinds.items():
        yield (
            sentence if len(kinds) == 1 or not sentence else f"In {listed(places)}, {sentence[0].lower()}{sentence[1:]}"
        )
    yield "All are fitted to the same rows, and validated on the same folds."
    yield left_out_sentence(analysis.study.usable)
