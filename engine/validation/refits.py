"""A sweep for any family: everything is learned afresh from each fold's fitting rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.problems import InputError
from ..base.progress import Progress, batches, portion, pulsing, unreported
from ..data.sample import Sample
from ..models.family import Family
from ..models.fit import Fit, Solution
from ..models.nested import NestedSolution
from ..models.screening import screened
from .fast.batched import MOST_CELLS, solve_side_by_side
from .fast.pieces import solve_piecewise
from .fast.shared import solve_on_one_basis
from .folds import Folds
from .reasons import IMPRECISE, crowding, unavailable_reason
from .stages import shared_designs, solve_stage
from .sweep import Scores, Sweep, Tally, fold_scores, rounding_floor, row_scores

# The shortcut r / (1 - h) loses too many digits below this, so such rows are really refitted.
SHORTCUT_FLOOR = 1e-4
_MANY_ROWS = 5_000  # with fewer, plain refits are as quick
_KEPT_CELLS = 20_000_000
_SAMPLE_REFIT_CELLS = 5_000  # beyond this, leave-one-out curves all lie under the main one


class Sweeper:
    """Scores every candidate of a family on these folds, and hands out the fits behind the scores."""

    def __init__(self, family: Family, sample: Sample, folds: Folds, progress: Progress = unreported) -> None:
        self.family, self.sample, self.folds = family, sample, folds
        self._solutions: dict[tuple[int | None, int], Solution] = {}
        self._residuals: dict[tuple[int | None, int], Floats] = {}  # where solving gave them anyway
        self._kept_cells, self._imprecise = 0, np.zeros(family.candidates, bool)
        mse, se, sse = self._validate(progress)
        train_mse = np.concatenate([solution.sse for solution in self._whole()]) / len(sample)
        scored = np.isfinite(mse) & np.isfinite(sse) & np.isfinite(train_mse)
        several = len(sample.variables) > 1
        crowded = None if scored[:2].all() else crowding(sample, folds, family.keep_top)
        reasons = tuple(
            None if ok else crowded or (IMPRECISE if imprecise else unavailable_reason(train, validation, several))
            for ok, imprecise, train, validation in zip(scored, self._imprecise, train_mse, mse, strict=True)
        )
        if not scored.any():
            raise InputError(f"No model of this family can be scored. {reasons[0]}", "model")
        mse, se, sse = np.where(scored, [mse, se, sse], np.nan)
        rounding = rounding_floor(sample.y)
        self.sweep = Sweep(train_mse, mse, np.where(mse <= rounding, 0, se), sse, reasons, rounding)

    def fit(self, complexity: int, fold: int | None = None) -> Fit | None:
        """The model fitted to a fold's fitting rows, or to all rows. None if they cannot determine it."""
        stage, candidate = self.family.locate(complexity)
        solution = self._solution(fold, stage)
        return solution.fit(candidate) if np.isfinite(solution.sse[candidate]) else None

    def fold_fits(self, complexity: int, most: int) -> tuple[Fit, ...]:
        """The fits of up to `most` folds, evenly spread: those that are known already, or quick to find."""
        stage, count = self.family.locate(complexity)[0], self.folds.count
        chosen = range(count) if count <= most else np.linspace(0, count - 1, most).round().astype(int).tolist()
        if self.folds.is_leave_one_out:
            if self.sample.x.size > _SAMPLE_REFIT_CELLS:
                return ()
            if missing := [fold for fold in chosen if (fold, stage) not in self._solutions]:
                for fold, solution in zip(missing, self._solve(missing, stage), strict=True):
                    self._keep(fold, stage, solution)
        return tuple(fit for fold in chosen if (fold, stage) in self._solutions and (fit := self.fit(complexity, fold)))

    def fold_mse(self, complexity: int, fold: int) -> float:
        if not self.folds.is_leave_one_out:
            return float(self._fold_sse[fold, complexity] / self.folds.sizes[fold])
        stage, candidate = self.family.locate(complexity)
        with np.errstate(over="ignore"):
            return float(self._errors(self._solution(fold, stage), np.array([fold]))[candidate, 0] ** 2)

    def predict_all(self, x: Floats) -> Floats:
        """Predictions of every candidate fitted to all rows: (rows, inputs) -> (candidates, rows)."""
        return np.vstack([solution.predict_all(x) for solution in self._whole()])

    def residuals(self, complexity: int, progress: Progress = unreported) -> Floats:
        sample, (stage, candidate) = self.sample, self.family.locate(complexity)
        residuals, solution = np.empty(len(sample)), self._solution(None, stage)
        with pulsing(progress) as report:
            _, matrix = self.family.stages[stage].learn(sample, screened(sample, self.family.keep_top))
            for rows in batches(*matrix.shape):
                report(0.5 + 0.5 * rows.start / len(sample))
                residuals[rows] = solution.in_sample(matrix[rows], sample.y[rows])[0][candidate]
        return residuals

    def held_out_residuals(self, complexity: int, progress: Progress = unreported) -> Floats:
        """Each row's error when it was held out; NaN for a row that never was."""
        residuals = np.full(len(self.sample), np.nan)
        stage, candidate = self.family.locate(complexity)
        with pulsing(progress) as report:
            for rows, errors in self._held_out(stage, report):
                residuals[rows] = errors[candidate]
        return residuals

    def _validate(self, progress: Progress) -> Scores:
        count, by_stage = len(self.family.stages), []
        few_folds = not self.folds.is_leave_one_out
        if few_folds and len(self.sample) >= _MANY_ROWS:
            progress = self._solve_ahead(progress)
        elif few_folds and self.family.piecewise and self.folds.count * self.sample.x.size <= MOST_CELLS:
            for fold, stage, solution, residuals in solve_side_by_side(self.family, self.sample, self.folds):
                self._keep(fold, stage, solution)
                self._residuals[fold, stage] = residuals
        for stage in range(count):
            self._solution(None, stage)  # first, because it is the one most likely to be refused as too large
            by_stage.append(self._score_rows(stage, portion(progress, stage / count, (stage + 1) / count)))
        self._fold_sse = np.hstack([fold_sse for _, fold_sse in by_stage])
        mse, se, sse = np.concatenate([scores for scores, _ in by_stage], axis=1)
        return mse, se, sse

    def _solve_ahead(self, progress: Progress) -> Progress:
        """What one pass can solve for many stages or folds; the rest is refitted. Returns the progress that is left."""
        family, sample, folds, first = self.family, self.sample, self.folds, self.family.stages[0]
        with pulsing(portion(progress, 0, 0.6)) as report:
            if family.piecewise:
                order = np.argsort(sample.x[:, screened(sample, family.keep_top)[0]])
                ordered = sample.take(order)
                for done, fold in enumerate([None, *range(folds.count)]):
                    report(done / (folds.count + 1))
                    rows = ordered if fold is None else ordered.take(folds.fitting(fold)[order])
                    for stage, solution in enumerate(solve_piecewise(family, rows)):
                        self._keep(fold, stage, self._note(stage, solution))
            elif first.signature is None and family.keep_top is None:
                for fold, solution in solve_on_one_basis(family, sample, folds, report):
                    self._keep(fold, 0, self._note(0, solution))
            else:
                return progress
        return portion(progress, 0.6, 1)

    def _score_rows(self, stage: int, progress: Progress) -> tuple[Scores, Floats]:
        """A stage's scores, and each fold's SSE (folds, candidates); none for leave-one-out."""
        folds, tally = self.folds, Tally(self.family.stages[stage].candidates)
        fold_sse = np.zeros((0 if folds.is_leave_one_out else folds.count, len(tally.total)))
        with np.errstate(over="ignore"):
            for rows, errors in self._held_out(stage, progress):
                squares = np.square(errors, out=errors)
                if len(fold_sse) <= 1:
                    tally.add(squares)
                if len(fold_sse):
                    fold_sse[folds.labels[rows[0]]] += squares.sum(axis=1)
        return row_scores(tally) if len(fold_sse) <= 1 else fold_scores(fold_sse, folds.sizes), fold_sse

    def _held_out(self, stage: int, progress: Progress) -> Iterator[tuple[Ints, Floats]]:
        """Batches of rows, with their held-out errors (candidates, rows). Outside leave-one-out, one fold a batch."""
        if self.folds.is_leave_one_out:
            yield from self._left_out(stage, progress)
            return
        for fold in range(self.folds.count):
            progress(fold / self.folds.count)
            rows, solution = np.flatnonzero(self.folds.held_out(fold)), self._solution(fold, stage)
            if (fold, stage) in self._residuals:
                yield rows, self._residuals[fold, stage][None, rows]
                continue
            for batch in batches(len(rows), self.family.stages[stage].candidates):
                yield rows[batch], self._errors(solution, rows[batch])

    def _left_out(self, stage: int, progress: Progress) -> Iterator[tuple[Ints, Floats]]:
        """Exact leave-one-out. While the design stays the same, leaving out a row turns r into r / (1 - h)."""
        sample, done = self.sample, 0
        refit = np.ones(len(sample), bool)
        for rows, solution, matrix in shared_designs(self.family, stage, sample):
            self._note(stage, solution)
            # A leverage is itself only as good as the design's condition. At most two rows a term are past a half.
            condition = solution.condition if isinstance(solution, NestedSolution) else 1
            floor = min(max(SHORTCUT_FLOOR, 1e-8 * condition), 0.5)
            for batch in batches(len(rows), matrix.shape[1]):
                progress(0.9 * done / len(sample))
                some = rows[batch]
                residuals, leverages = solution.in_sample(matrix[some], sample.y[some])
                safe = ~(1 - leverages < floor).any(axis=0)
                refit[some[safe]] = False
                done += int(safe.sum())
                yield some[safe], residuals[:, safe] / (1 - leverages[:, safe])
        rest = np.flatnonzero(refit)
        for index, solution in enumerate(self._solve(rest.tolist(), stage)):
            portion(progress, 0.9 * done / len(sample), 1)(index / len(rest))
            yield rest[[index]], self._errors(solution, rest[[index]])

    def _errors(self, solution: Solution, rows: Ints) -> Floats:
        return self.sample.y[rows] - solution.predict_all(self.sample.x[rows])

    def _whole(self) -> list[Solution]:
        return [self._solution(None, stage) for stage in range(len(self.family.stages))]

    def _solution(self, fold: int | None, stage: int) -> Solution:
        return self._solutions.get((fold, stage)) or self._keep(fold, stage, next(self._solve([fold], stage)))

    def _keep(self, fold: int | None, stage: int, solution: Solution) -> Solution:
        """Hundreds of folds of a wide model would fill memory, so those are solved again when asked for."""
        width = len(solution.design.products)
        cells = width * min(width, len(self.sample))
        if fold is None or self._kept_cells + cells < _KEPT_CELLS:
            self._solutions[fold, stage] = solution
            self._kept_cells += cells * (fold is not None)
        return solution

    def _solve(self, folds: Sequence[int | None], stage: int) -> Iterator[Solution]:
        for fold in folds:
            rows = self.sample if fold is None else self.sample.take(self.folds.fitting(fold))
            yield self._note(stage, solve_stage(self.family, stage, rows))

    def _note(self, stage: int, solution: Solution) -> Solution:
        if isinstance(solution, NestedSolution) and solution.imprecise is not None:
            self._imprecise[stage + solution.imprecise : stage + len(solution.sse)] = True
        return solution
