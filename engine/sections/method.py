"""How the model was fitted and validated, with the error of everything that was tried."""

from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace

from ..analysis.analysis import Analysis
from ..analysis.metrics import METRIC_TITLES, in_metric, margin_in_metric
from ..base.wording import opening_sentence, quoted
from ..project.discovery import discovery_of
from ..project.split_words import describe_split
from .data import rows_used
from .findings import Findings
from .forecast.words import method_sentences
from .parts import Grid, Part, Picture, Words, filled, numbers, texts
from .search_words import board_grid, board_sentences
from .topic import Topic


class Method(Topic):
    key = "method"
    name = "The method"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis = findings.analysis
        yield Words(" ".join(_sentences(analysis)))
        if board := analysis.board:
            yield Words(
                " ".join(["A search tried these models on the same folds.", *board_sentences(analysis.project, board)])
            )
            yield board_grid(board, analysis.entry)
        if analysis.forecast:
            return
        if len(analysis.study.axis) > 1:
            yield Picture(
                "error", "The error of each model tried, on the rows that it was fitted to and on held-out rows."
            )
        if not discovery_of(analysis.project):  # the table of formulas has them
            yield errors_grid(analysis)
        if pins := analysis.pins:
            loss = analysis.model.loss
            fields = [
                texts("Compared on the same folds", [pin.label for pin in pins]),
                numbers(f"Training {loss.error_name}", [float(loss.size(pin.train_mse)) for pin in pins], digits=4),
                numbers(f"Validation {loss.error_name}", [float(loss.size(pin.cv_mse)) for pin in pins], digits=4),
                texts("Remark", [pin.unavailable or "" for pin in pins]),
            ]
            yield Grid("Pinned models", filled(fields))
        if analysis.project.goal == "predict" and not analysis.chances:
            yield Picture("actual", "Each row's prediction against its real value. Nearer the diagonal is better.")


def errors_grid(analysis: Analysis) -> Grid:
    study, curves, metric = analysis.study, analysis.curves, analysis.project.metric
    sweep, title, scored = study.sweep, METRIC_TITLES[metric], study.held_out_count
    weighted = "weighted " if analysis.project.is_weighted else ""
    margins = [margin_in_metric(mse, se, metric, scored) for mse, se in zip(sweep.cv_mse, sweep.cv_se, strict=True)]
    fields = [
        texts(study.axis.title, study.axis.ticks),
        numbers(f"Training {weighted}{title}", curves.training, digits=4),
        numbers(f"Validation {weighted}{title}", curves.validation, digits=4),
        numbers("SE", margins, digits=2),
    ]
    if curves.true is not None:
        fields.append(numbers(f"True {title}", curves.true, digits=4))
    if (peeked := analysis.test_curve) is not None:
        errors = in_metric(peeked * (peeked > sweep.rounding), metric, len(study.split.test_rows))
        fields.append(numbers(f"Test {title}", errors, digits=4))
    fields.append(texts("Remark", remarks(analysis, opening_sentence)))
    # Past the first candidate that cannot be fitted, the rest would only repeat its reason.
    count = min(int(np.flatnonzero(np.isfinite(sweep.train_mse))[-1]) + 2, len(study.axis))
    fields = [replace(field, column=replace(field.column, values=field.column.values[:count])) for field in fields]
    return Grid("Errors", filled(fields), analysis.complexity)


def remarks(analysis: Analysis, shortened: Callable[[str], str] = str) -> list[str]:
    """What there is to say about each candidate. A report's reader has no use for the remedy that follows a cause."""
    marks = {analysis.chosen: "validation's choice", analysis.complexity: "chosen"}
    reasons = analysis.study.sweep.unavailable
    return [", ".join(filter(None, [marks.get(at), reason and shortened(reason)])) for at, reason in enumerate(reasons)]


def _sentences(analysis: Analysis) -> Iterator[str]:
    project, split, weighting = analysis.project, analysis.study.split, analysis.model.weighting
    if analysis.forecast:
        yield from (*method_sentences(analysis, analysis.forecast), rows_used(analysis))
        return
    yield project.recipe.method
    if analysis.effects:
        shown = f"The results are those of {analysis.model.name}."
        delta = ", with its interval by the delta method" if analysis.model.is_least_squares else ""
        yield f"{shown} The effect of {quoted(project.effect or '')} is the average marginal effect{delta}."
    subject = "The model" if analysis.effects else "It"
    yield f"{subject} was scored on rows that were held out of its fit, which is called validation."
    if project.y_error:
        yield f"The error bars in {quoted(project.y_error)} are taken as absolute standard deviations."
        if project.x_error and not project.recipe.family.takes_x_errors:
            yield f"Those in {quoted(project.x_error)} count in χ², but not in the fit."
        elif project.x_error:
            yield f"Those in {quoted(project.x_error)} count too, by orthogonal distance: for a line, York's method."
    elif weighting:
        yield f"Each row has the weight {project.weights}{', with y as fitted' if weighting.reads_y else ''}."
    yield rows_used(analysis)
    yield describe_split(project, split)
    if not split.folds.forward and (len(split.test_rows) or not split.folds.is_leave_one_out):
        yield f"The seed of the shuffle is {project.validation.seed}."
