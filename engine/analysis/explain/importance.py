"""What matters: the rise in held-out RMSE when an input is dropped and the model fitted again without it.

Shuffling an input would ask the model about rows that cannot exist, such as a total that is not the sum of its parts.
Where refitting for every input would take too long, the input is averaged out instead: it is drawn twice from rows
whose other inputs predict it alike, and (y − f₁)(y − f₂) estimates the squared error of the model that lacks it.
That is the jackknife of the two draws, which serves for a deviance too.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...base.arrays import Floats, Ints
from ...base.problems import InputError
from ...base.progress import Progress, portion, pulse, pulsing, unreported
from ...data.sample import Sample
from ...models.fit import Fit
from ...validation.evaluate import Evaluation, evaluate
from ...validation.folds import Folds
from ...validation.shuffled import shuffled_folds
from ..study import Study, mean_evaluation
from .encoding import Encoding, leading_inputs, some_positions

MOST_MEASURED = 120  # inputs
_MOST_FOLDS = 20
_MOST_REFITTED, _MOST_REFITTED_CELLS, _MOST_PENALISED_CELLS = 30, 500_000, 1_500
_SCORED_ROWS, _CELLS, _SLOW_PREDICTIONS, _DONORS = 4000, 15_000_000, 20_000, 4000
_LEAST_EXPLAINED, _LEAST_PARTIAL = (
    0.9,
    0.5,
)  # of an input by the others, and between two such, to stand in for each other

Inputs = tuple[int, ...]


class Rise(Struct, frozen=True):
    input: str
    rise: float  # in y's units
    se: float  # over the folds; NaN with only one
    together_with: tuple[str, ...] = ()  # the inputs that stand in for it, and were dropped with it


class Importance(Struct, frozen=True):
    entries: tuple[Rise, ...]  # largest first
    rmse: float  # of the same rows, with nothing dropped
    unmeasured: int
    is_refitted: bool


def importance_of(study: Study, complexity: int, progress: Progress = unreported) -> Importance:
    sample, whole = study.sample, study.evaluation.fit(complexity)
    if whole is None or study.sweep.unavailable[complexity]:
        raise InputError("This model cannot be scored on held-out rows, so neither can its inputs. Try a simpler one.")
    measured = leading_inputs(whole.predict, sample, MOST_MEASURED)
    evaluation, others = _on_few_folds(study, complexity, portion(progress, 0, 0.2)), Others.of(sample, measured)
    sets, is_refitted = others.stand_ins(measured), _is_quick_to_refit(evaluation, whole)
    with pulsing(portion(progress, 0.2, 1)) as report:
        errors = _refitted(evaluation, complexity, sets, report) if is_refitted else None
        if errors is None:
            errors, is_refitted = np.array(list(_averaged_out(evaluation, complexity, sets, others, report))), False
    errors = np.minimum(np.where(errors > study.sweep.rounding, errors, 0), 1e300)
    size = evaluation.recipe.objective.size
    rmse, by_fold = size(errors.mean(axis=0)), size(errors[:, 1:]) - size(errors[:, :1])
    spread = by_fold.std(axis=0, ddof=1) / math.sqrt(len(errors)) if len(errors) > 1 else np.full(len(sets), np.nan)
    entries = []
    for at in np.argsort(-rmse[1:], kind="stable").tolist():
        names = [sample.variables[index].name for index in sets[at]]
        rise = float(rmse[at + 1] - rmse[0])
        entries += [Rise(name, rise, float(spread[at]), tuple(own for own in names if own != name)) for name in names]
    return Importance(tuple(entries), float(rmse[0]), len(sample.variables) - len(measured), is_refitted)


class Others(Struct, frozen=True, eq=False):
    """What the other inputs say of each, by the inverse covariance P of their standardised columns."""

    donors: Sample
    encoding: Encoding
    precision: Floats

    @classmethod
    def of(cls, sample: Sample, inputs: Sequence[int]) -> "Others":
        donors = sample.take(some_positions(len(sample), _DONORS))
        encoding = Encoding.of(donors, inputs)
        matrix = encoding.matrix(donors.x)
        rows, columns = matrix.shape
        ridge = 1e-6 + (columns / rows) ** 2
        return cls(donors, encoding, np.linalg.inv(matrix.T @ matrix / rows + ridge * np.eye(columns)))

    def stand_ins(self, inputs: Sequence[int]) -> list[Inputs]:
        """The inputs in sets. Two are joined if each is nearly known from the rest, and partly from the other."""
        roots = {}
        for index, block in self.encoding.blocks.items():
            unexplained = np.linalg.inv(self.precision[np.ix_(block, block)])
            if unexplained.diagonal().min() < 1 - _LEAST_EXPLAINED:
                roots[index] = block, np.linalg.cholesky(unexplained)
        sets = {index: (index,) for index in inputs}
        joined: dict[int, Inputs] = dict(sets)
        for one, (block, root) in roots.items():
            pulse()
            for other, (theirs, their_root) in roots.items():
                partial = root.T @ self.precision[np.ix_(block, theirs)] @ their_root
                if other > one and np.linalg.norm(partial, 2) > _LEAST_PARTIAL:
                    both = tuple(sorted({*joined[one], *joined[other]}))
                    joined |= dict.fromkeys(both, both)
        return list(dict.fromkeys(joined.values()))

    def neighbours(self, x: Floats, dropped: Inputs, offsets: Ints) -> Iterator[Floats]:
        """For each row, a donor from just below it and one from just above, by the dropped inputs' predicted value."""
        block = np.flatnonzero(np.isin(self.encoding.inputs, dropped))
        direction = np.zeros(len(self.precision))
        if len(block):
            slopes = -self.precision[:, block] @ np.linalg.inv(self.precision[np.ix_(block, block)])
            slopes[block] = 0
            direction = slopes[:, np.argmax(np.linalg.norm(slopes, axis=0))]
        scores = self.encoding.matrix(self.donors.x) @ direction
        order = np.argsort(scores, kind="stable")
        own = self.encoding.matrix(x) @ direction
        first, last = (scores[order].searchsorted(own, side) for side in ("left", "right"))
        places = first + (last - first) * np.linspace(0, 1, len(x), endpoint=False)  # among ties, any will do
        for side in (-offsets - 1, offsets + 1):
            moved = places.astype(int) + side
            yield self.donors.x[
                order[
                    np.where((moved < 0) | (moved >= len(order)), moved - 2 * side + np.sign(side), moved) % len(order)
                ]
            ]


def _on_few_folds(study: Study, complexity: int, progress: Progress) -> Evaluation:
    """Very many folds are merged into ten, which parts no group."""
    folds = study.split.folds
    if folds.count <= _MOST_FOLDS or folds.forward:
        return study.evaluation
    dealt = shuffled_folds(folds.count, 10, study.project.validation.seed).labels
    return evaluate(study.project.recipe.up_to(complexity), study.sample, Folds(dealt[folds.labels], 10), progress)


def _is_quick_to_refit(evaluation: Evaluation, fit: Fit) -> bool:
    recipe, sample = evaluation.recipe, evaluation.sample
    most = _MOST_PENALISED_CELLS
    if fit.predictor.linear and (recipe.is_direct or (recipe.objective.link and not fit.predictor.is_penalised)):
        most = _MOST_REFITTED_CELLS if recipe.is_direct else _MOST_REFITTED_CELLS // 10
    # Some families name their inputs, or bend whichever comes first, so without one they are another model.
    is_same_model = recipe.family.screens and not (recipe.family.bends_one_input or recipe.grouping or recipe.keep_top)
    is_few = len(sample.variables) <= _MOST_REFITTED and sample.x.size <= most
    return is_same_model and is_few and not recipe.family.is_slow


def _refitted(evaluation: Evaluation, complexity: int, sets: Sequence[Inputs], progress: Progress) -> Floats | None:
    """(folds, 1 + sets): the MSE with every input, then without each set. None if some model cannot be fitted."""
    sample, folds, errors = evaluation.sample, evaluation.folds, [_fold_errors(evaluation, complexity)]
    for position, dropped in enumerate(sets):
        kept = [index for index in range(len(sample.variables)) if index not in dropped]
        rest = replace(sample, variables=tuple(sample.variables[index] for index in kept), x=sample.x[:, kept])
        report = portion(progress, position / len(sets), (position + 1) / len(sets))
        try:
            without = (
                evaluate(evaluation.recipe.up_to(complexity), rest, folds, report)
                if kept
                else mean_evaluation(sample, folds, evaluation.recipe)
            )
        except InputError:
            return None
        # With fewer inputs the highest degree may add nothing, and then the one below is the same model.
        scored = np.flatnonzero(np.isfinite(without.sweep.cv_mse[: complexity + 1]))
        if not len(scored):
            return None
        errors.append(_fold_errors(without, int(scored[-1])))
    return np.column_stack(errors)


def _fold_errors(evaluation: Evaluation, complexity: int) -> Floats:
    """Each fold's share of the pooled error."""
    sample, labels = evaluation.sample, evaluation.folds.labels + 1
    squares = evaluation.recipe.objective.squares(sample.y, evaluation.held_out_residuals(complexity))
    totals = np.bincount(labels, np.nan_to_num(sample.weighed(squares)))[1:]
    return np.asarray(totals / np.bincount(labels, evaluation.recipe.objective.units(sample))[1:].mean())


def _averaged_out(
    evaluation: Evaluation, complexity: int, sets: Sequence[Inputs], others: Others, progress: Progress
) -> Iterator[list[float]]:
    sample, folds, loss = evaluation.sample, evaluation.folds, evaluation.recipe.objective
    affordable = _SLOW_PREDICTIONS if evaluation.recipe.family.is_slow else _CELLS // len(sample.variables)
    rows = max(min(_SCORED_ROWS, affordable // len(sets)) // folds.count, 10)
    held = [np.flatnonzero(folds.held_out(fold)) for fold in range(folds.count)]
    held = [np.resize(own[some_positions(len(own), rows)], min(rows, 8 * len(own))) for own in held]
    scored, ends = sample.take(np.concatenate(held)), np.cumsum([0, *map(len, held)])
    offsets = np.concatenate([np.arange(len(own)) // len(np.unique(own)) for own in held])
    drawn = [[donors[:, own] for donors in others.neighbours(scored.x, own, offsets)] for own in sets]
    for fold in range(folds.count):
        progress(fold / folds.count)
        if (fit := evaluation.fit(complexity, fold)) is None:
            raise InputError("This model needs nearly every row, so its inputs cannot be tested. Try a simpler one.")
        these = np.arange(ends[fold], ends[fold + 1])
        own = scored.take(these)
        residuals = own.y - fit.predict(own.x)
        errors = [loss.average(own, loss.squares(own.y, residuals.copy()))]
        for dropped, draws in zip(sets, drawn, strict=True):
            x = np.vstack([own.x, own.x])
            x[:, dropped] = np.vstack([values[these] for values in draws])
            with np.errstate(over="ignore", invalid="ignore"):
                misses = own.y - fit.predict(x).reshape(2, -1)
                misses = np.where(np.isfinite(misses), misses, residuals)
                squares = 2 * loss.squares(own.y, misses.mean(axis=0)) - loss.squares(own.y, misses).mean(axis=0)
                errors.append(loss.average(own, squares))
        yield errors
