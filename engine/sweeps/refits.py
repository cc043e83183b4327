"""A sweep for any family: everything is learned afresh from each fold's fitting rows."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints
from ..bases.categories import alone_in_category
from ..bases.family import Family, Learned, Stage
from ..bases.screening import screened, screened_without_each_row
from ..fitting.fit import Fit, Solution
from ..fitting.nested import solve_nested
from ..fitting.ridge import solve_ridge
from ..problems import InputError
from ..progress import Progress, portion, unreported
from ..sample import Sample
from ..splits.folds import Folds
from .sweep import Scores, Sweep, Tally, fold_scores, rounding_floor, row_scores

# The shortcut r / (1 - h) loses too many digits below this, so such rows are really refitted.
SHORTCUT_FLOOR = 1e-4


class Sweeper:
    """Scores every candidate of a family on these folds, and hands out the fits behind the scores."""

    def __init__(self, family: Family, sample: Sample, folds: Folds, progress: Progress = unreported) -> None:
        self.family, self.sample, self.folds = family, sample, folds
        self._solutions: dict[tuple[int | None, int], Solution] = {}
        mse, se, sse = self._validate(progress)
        train_mse = np.concatenate([solution.sse for solution in self._whole()]) / len(sample)
        scored = np.isfinite(mse) & np.isfinite(sse) & np.isfinite(train_mse)
        reasons = tuple(None if ok else _reason(train_mse[c], mse[c]) for c, ok in enumerate(scored))
        if not scored.any():
            raise InputError(f"No model of this family can be scored. {reasons[0]}", "model")
        mse, se, sse = (np.where(scored, values, np.nan) for values in (mse, se, sse))
        self.sweep = Sweep(train_mse, mse, se, sse, reasons, rounding_floor(sample.y))

    def fit(self, complexity: int, fold: int | None = None) -> Fit | None:
        """The model fitted to a fold's fitting rows, or to all rows. None if they cannot determine it."""
        stage, candidate = self.family.locate(complexity)
        solution = self._solution(fold, stage)
        return solution.fit(candidate) if np.isfinite(solution.sse[candidate]) else None

    def predict_all(self, x: Floats) -> Floats:
        """Predictions of every candidate fitted to all rows: (rows, inputs) -> (candidates, rows)."""
        return np.vstack([solution.predict_all(x) for solution in self._whole()])

    def residuals(self, complexity: int, progress: Progress = unreported) -> Floats:
        index, candidate = self.family.locate(complexity)
        stage = self.family.stages[index]
        learned = stage.learn(self.sample, screened(self.sample, self.family.keep_top))
        progress(0.5)
        return np.asarray(solve(stage, learned, self.sample.y).in_sample(learned[1], self.sample.y)[0][candidate])

    def held_out_residuals(self, complexity: int, progress: Progress = unreported) -> Floats:
        """Each row's error when it was held out; NaN for a row that never was."""
        residuals = np.full(len(self.sample), np.nan)
        stage, candidate = self.family.locate(complexity)
        for rows, errors in self._held_out(stage, progress):
            residuals[rows] = errors[candidate]
        return residuals

    def _validate(self, progress: Progress) -> Scores:
        stages = self.family.stages
        by_stage = []
        for index, stage in enumerate(stages):
            batches = self._held_out(index, portion(progress, index / len(stages), (index + 1) / len(stages)))
            with np.errstate(over="ignore"):
                if self.folds.is_leave_one_out or self.folds.count == 1:
                    tally = Tally(stage.candidates)
                    for _, errors in batches:
                        tally.add(errors**2)
                    by_stage.append(row_scores(tally))
                else:
                    sums, sizes = zip(*(((e**2).sum(axis=1), len(rows)) for rows, e in batches), strict=True)
                    by_stage.append(fold_scores(np.array(sums), np.array(sizes, float)))
        mse, se, sse = np.concatenate(by_stage, axis=1)
        return mse, se, sse

    def _held_out(self, stage: int, progress: Progress) -> Iterator[tuple[Ints, Floats]]:
        """Rows and their held-out errors (candidates, rows): one fold at a time, or in batches for leave-one-out."""
        if self.folds.is_leave_one_out:
            done = 0
            for rows, errors in self._left_out(stage):
                done += len(rows)
                progress(done / len(self.sample))
                yield rows, errors
            return
        for fold in range(self.folds.count):
            progress(fold / self.folds.count)
            rows = np.flatnonzero(self.folds.held_out(fold))
            yield rows, self.sample.y[rows] - self._solution(fold, stage).predict_all(self.sample.x[rows])

    def _left_out(self, index: int) -> Iterator[tuple[Ints, Floats]]:
        """Exact leave-one-out. While the design stays the same, leaving out a row turns r into r / (1 - h)."""
        sample, stage = self.sample, self.family.stages[index]
        alone = alone_in_category(sample)
        refit = np.flatnonzero(alone).tolist()
        for inputs, alike in screened_without_each_row(sample, self.family.keep_top):
            alike = alike[~alone[alike]]
            labels = stage.signature(sample, inputs)[alike] if stage.signature else np.zeros(len(alike))
            for label in np.unique(labels):
                rows = alike[labels == label]
                if len(rows) == 1:
                    refit.append(int(rows[0]))
                    continue
                if stage.signature:
                    design, _ = stage.learn(sample.take(self.folds.fitting(rows[0])), inputs)
                    matrix = design.matrix(sample.x)
                else:
                    design, matrix = stage.learn(sample, inputs)
                solution = solve(stage, (design, matrix), sample.y)
                residuals, leverages = solution.in_sample(matrix[rows], sample.y[rows])
                unsafe = (1 - leverages < SHORTCUT_FLOOR).any(axis=0)
                refit += rows[unsafe].tolist()
                yield rows[~unsafe], residuals[:, ~unsafe] / (1 - leverages[:, ~unsafe])
        for row in refit:
            yield np.array([row]), sample.y[row] - self._solve(row, index).predict_all(sample.x[[row]])

    def _whole(self) -> list[Solution]:
        return [self._solution(None, stage) for stage in range(len(self.family.stages))]

    def _solution(self, fold: int | None, stage: int) -> Solution:
        if (fold, stage) in self._solutions:
            return self._solutions[fold, stage]
        solution = self._solve(fold, stage)
        # Hundreds of folds of a wide model would fill memory, so those are solved again when asked for.
        width = len(solution.design.products)
        if fold is None or (len(self._solutions) + 1) * width * min(width, len(self.sample)) < 20_000_000:
            self._solutions[fold, stage] = solution
        return solution

    def _solve(self, fold: int | None, stage: int) -> Solution:
        rows = self.sample if fold is None else self.sample.take(self.folds.fitting(fold))
        return solve_stage(self.family, stage, rows)


def _reason(train_mse: float, cv_mse: float) -> str:
    if np.isnan(train_mse):
        return "There are too few rows or distinct values of x to determine it. Use a simpler model or more data."
    if np.isinf(cv_mse):
        return "Its validation error is too large to represent. Use a simpler model."
    return (
        "Once rows are held out, too few rows or distinct values of x remain to determine it. "
        "Use a simpler model or more data."
    )


def solve(stage: Stage, learned: Learned, y: Floats) -> Solution:
    if stage.penalties:
        return solve_ridge(*learned, y, stage.penalties)
    return solve_nested(*learned, y, stage.candidates)


def solve_stage(family: Family, index: int, sample: Sample) -> Solution:
    stage = family.stages[index]
    return solve(stage, stage.learn(sample, screened(sample, family.keep_top)), sample.y)
