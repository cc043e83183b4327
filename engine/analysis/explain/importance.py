"""What matters: the rise in held-out RMSE when an input is shuffled. It needs only a model's predictions."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.problems import InputError
from ...base.progress import Progress, portion, pulsing, unreported
from ...base.seeds import Stream, generator
from ...base.wording import listed, quoted
from ...data.sample import Sample
from ...linalg.singular import thin_svd
from ...validation.evaluate import evaluate
from ...validation.folds import Folds
from ...validation.shuffled import shuffled_folds
from ..study import Study
from .encoding import Encoding, leading_inputs, some_rows

MOST_MEASURED = 120  # inputs; each costs a prediction of every scored row
_MOST_FOLDS = 20
_FEWEST_TO_SHUFFLE = 5  # a smaller fold takes its values from all the training rows
_SCORED_ROWS, _CELLS = 4000, 15_000_000
_MOST_REPEATS = 30
_RELATED = 0.7  # the correlation from which two inputs are said to share their importance
_MOST_RELATED = 10  # inputs, among which such pairs are sought

Predict = Callable[[Floats], Floats]


class Rise(Struct, frozen=True):
    input: str
    rise: float  # in y's units
    se: float  # over the folds; NaN with only one


class Importance(Struct, frozen=True):
    entries: tuple[Rise, ...]  # largest first
    rmse: float  # of the same rows, with nothing shuffled
    unmeasured: int
    related: tuple[tuple[str, str, float], ...]  # pairs of leading inputs, with their correlation

    @property
    def decimals(self) -> int:
        """Enough to give the error itself three digits."""
        return max(0, 2 - math.floor(math.log10(max(self.rmse, self.entries[0].rise) or 1)))

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.related:
            pairs = listed([f"{quoted(one)} with {quoted(other)}" for one, other, _ in self.related], 3)
            notes.append(f"Some inputs go together ({pairs}). They share their importance, so read them as one.")
        if self.unmeasured:
            measured = f"Only the {len(self.entries)} inputs that follow the prediction most closely were measured"
            notes.append(f"{measured}, and not the other {self.unmeasured:,}.")
        return notes


def importance_of(study: Study, complexity: int, progress: Progress = unreported) -> Importance:
    """Each fold's own model predicts that fold's held-out rows, so an input that only fits noise gains nothing."""
    sample, whole = study.sample, study.evaluation.fit(complexity)
    if whole is None or study.sweep.unavailable[complexity]:
        raise InputError("This model cannot be scored on held-out rows, so neither can its inputs. Try a simpler one.")
    measured = leading_inputs(whole.predict, sample, MOST_MEASURED)
    folds, models = _fold_models(study, complexity, portion(progress, 0, 0.2))
    random = generator(study.project.validation.seed, Stream.EXPLANATION)
    rows = min(_SCORED_ROWS, _CELLS // (len(measured) * len(sample.variables))) // folds.count + 1
    errors = np.empty((folds.count, 1 + len(measured)))
    with pulsing(portion(progress, 0.2, 1)) as report:
        for fold, predict in enumerate(models):
            report(fold / folds.count)
            held_out = np.flatnonzero(folds.held_out(fold))
            held_out = random.permutation(held_out)[: max(rows, 2 * _FEWEST_TO_SHUFFLE)]
            repeats = min(max(rows // len(held_out), 1), _MOST_REPEATS)
            if len(held_out) < _FEWEST_TO_SHUFFLE:
                donors = random.randint(len(sample), size=repeats * len(held_out))
            else:  # a turn of the shuffled rows, so that none keeps its own value
                donors = np.concatenate([np.roll(held_out, turn) for turn in random.randint(1, len(held_out), repeats)])
            errors[fold] = _errors(predict, sample.take(np.tile(held_out, repeats)), sample.x[donors], measured)
    return _ranked(sample, measured, errors, study.sweep.rounding)


def _fold_models(study: Study, complexity: int, progress: Progress) -> tuple[Folds, Iterator[Predict]]:
    """Very many folds are merged into ten, which parts no group."""
    evaluation, folds = study.evaluation, study.split.folds
    if folds.count > _MOST_FOLDS and not folds.forward:
        dealt = shuffled_folds(folds.count, 10, study.project.validation.seed).labels
        folds = Folds(dealt[folds.labels], 10)
        evaluation = evaluate(study.project.recipe.up_to(complexity), study.sample, folds, progress)

    def model(fold: int) -> Predict:
        if (fit := evaluation.fit(complexity, fold)) is None:
            raise InputError("This model needs nearly every row, so its inputs cannot be tested. Try a simpler one.")
        return fit.predict

    return folds, map(model, range(folds.count))


def _errors(predict: Predict, held_out: Sample, donors: Floats, inputs: Sequence[int]) -> list[float]:
    """The MSE as the rows are, then with each input taken from the donors. A formula may be undefined for some."""
    x, own = held_out.x.copy("F"), predict(held_out.x)
    errors = [held_out.mean((held_out.y - own) ** 2)]
    for index in inputs:
        x[:, index] = donors[:, index]
        predicted = predict(x)
        x[:, index] = held_out.x[:, index]
        with np.errstate(over="ignore"):
            errors.append(held_out.mean((held_out.y - np.where(np.isfinite(predicted), predicted, own)) ** 2))
    return errors


def _ranked(sample: Sample, measured: Sequence[int], errors: Floats, rounding: float) -> Importance:
    errors = np.minimum(np.where(errors > rounding, errors, 0), 1e300)
    rmse, by_fold = np.sqrt(errors.mean(axis=0)), np.sqrt(errors[:, 1:]) - np.sqrt(errors[:, :1])
    rises = rmse[1:] - rmse[0]
    spread = by_fold.std(axis=0, ddof=1) / math.sqrt(len(errors)) if len(errors) > 1 else np.full(len(rises), np.nan)
    order = np.argsort(-rises, kind="stable").tolist()
    entries = tuple(Rise(sample.variables[measured[at]].name, float(rises[at]), float(spread[at])) for at in order)
    leading = [measured[at] for at in order[:_MOST_RELATED] if rises[at] > 0.02 * rises.max()]
    others = [measured[at] for at in order if measured[at] not in leading]
    unmeasured = len(sample.variables) - len(measured)
    return Importance(entries, float(rmse[0]), unmeasured, _related(sample, leading, others))


def _related(sample: Sample, leading: list[int], others: list[int]) -> tuple[tuple[str, str, float], ...]:
    """Each leading input's closest companion further down the list, by canonical correlation, so categories count."""
    rows, inputs = some_rows(sample, 2000), leading + others
    encoding = Encoding.of(rows, inputs)
    matrix, bases = encoding.matrix(rows.x), {}
    for index, block in encoding.blocks.items():
        vectors, sizes, _ = thin_svd(matrix[:, block])
        bases[index] = vectors[:, sizes > 1e-8 * sizes[0]]
    pairs = []
    for position, one in enumerate(leading):
        later = [other for other in inputs[position + 1 :] if one in bases and other in bases]
        closeness = [float(np.linalg.norm(bases[one].T @ bases[other], 2)) for other in later]
        if later and max(closeness) >= max(_RELATED, 3 / math.sqrt(len(rows))):
            other = later[int(np.argmax(closeness))]
            pairs.append((sample.variables[one].name, sample.variables[other].name, max(closeness)))
    return tuple(pairs)
