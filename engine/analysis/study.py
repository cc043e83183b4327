"""A project's data, split and sweep: everything that does not depend on which complexity is shown."""

import hashlib
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Floats
from ..base.problems import Notice
from ..base.progress import Progress, pulse, unreported
from ..base.settings import changed
from ..base.wording import listed
from ..data.dependence import Dependence
from ..data.sample import Sample, check_sample
from ..models.family import Axis
from ..models.recipe import MEAN, Recipe
from ..project.defaults.folds import dependence_of
from ..project.defaults.model import lowest_choice
from ..project.defaults.settling import settled
from ..project.project import Project, Rule
from ..project.seek import NOT_SOUGHT
from ..project.split import sample_of
from ..project.usable import UsableRows
from ..validation.evaluate import Evaluation, evaluate
from ..validation.folds import Folds, Split
from ..validation.misses import Miss, MissKind, miss_kind
from ..validation.rules import Comparison
from ..validation.sweep import Sweep
from .advice import Advice, filled_gaps, split_advice, uneven_test_share, unseen_levels, unused_inputs
from .inference.chi_squared import ChiSquared

_CHANCE, _FEW_MEASUREMENTS = 0.01, 20


class Study(Struct, frozen=True, eq=False, dict=True, weakref=True):
    """It holds the values of training rows only; of the test rows it keeps just the indices and a digest."""

    project: Project  # with its defaults filled in
    usable: UsableRows
    split: Split
    evaluation: Evaluation
    baseline: Evaluation  # its first candidate predicts the mean
    true_mse: Floats | None
    notices: tuple[Notice, ...]
    advice: tuple[Advice, ...]
    was_auto: bool  # the method of validation was left to the defaults

    @property
    def baseline_mse(self) -> float:
        return float(self.baseline.sweep.cv_mse[0])

    @property
    def sweep(self) -> Sweep:
        return self.evaluation.sweep

    @property
    def axis(self) -> Axis:
        return self.evaluation.axis

    @property
    def sample(self) -> Sample:
        return self.evaluation.sample

    @cached_property
    def dependence(self) -> Dependence:
        """Of every row of the table."""
        return dependence_of(self.project, self.usable, self.was_auto)

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.evaluation, self.dependence.take(self.split.training_rows))

    @cached_property
    def _auto_choice(self) -> int:
        choice = self.comparison.choice(self.lowest)
        is_plain = self.project.recipe.is_direct and self.project.recipe.starts_at_mean and not self.project.x_error
        if self.project.y_error and is_plain:
            return next((at for at in range(self.lowest, choice) if self._does_as_well(at, choice)), choice)
        is_measured = self.project.goal == "estimate" and len(self.project.inputs) == 1 and not self.project.surface
        if is_measured and is_plain and len(self.sample) < _FEW_MEASUREMENTS:
            return next((at for at in range(self.lowest, choice) if self._passes_f_tests(at, choice)), choice)
        return choice

    def _passes_f_tests(self, simpler: int, chosen: int) -> bool:
        """On a few rows the folds often favour a bend by luck, so the next two candidates or theirs must show it."""
        from scipy.special import fdtrc

        mse, plain = self.sweep.train_mse, self.evaluation.fit(simpler)
        for at in {simpler + 1, min(simpler + 2, chosen), chosen}:
            richer = self.evaluation.fit(at)
            if plain is None or richer is None or richer.predictor.is_penalised or mse[at] <= self.sweep.rounding:
                return False
            extra = richer.predictor.parameters - plain.predictor.parameters
            spare = len(self.sample) - richer.predictor.parameters
            if extra > 0 and fdtrc(extra, spare, max(mse[simpler] / mse[at] - 1, 0) * spare / extra) < _CHANCE:
                return False
        return True

    def _does_as_well(self, simpler: int, chosen: int) -> bool:
        """With error bars the noise is known, so lucky folds need not decide: χ² must fall by more than chance."""
        plain, richer = self.evaluation.fit(simpler), self.evaluation.fit(chosen)
        if plain is None or richer is None or richer.predictor.is_penalised:
            return False
        gain = (self.sweep.train_mse[simpler] - self.sweep.train_mse[chosen]) * self.sample.total_weight
        left = ChiSquared(
            self.sweep.train_mse[chosen] * self.sample.total_weight, len(self.sample) - richer.predictor.parameters
        )
        extra = richer.predictor.parameters - plain.predictor.parameters
        return not left.bars_look_too_large and ChiSquared(max(gain, 0) / left.widening**2, extra).p_value > _CHANCE

    @property
    def lowest(self) -> int:
        return lowest_choice(self.project, self.sweep.cv_mse)

    def miss(self, complexity: int | None) -> Miss:
        """Of a candidate or, for None, of the mean."""
        if complexity not in self._misses:
            kind = self._miss_kind
            self._misses[complexity] = (
                Miss.of(self.baseline, 0, kind) if complexity is None else Miss.of(self.evaluation, complexity, kind)
            )
        return self._misses[complexity]

    @cached_property
    def _misses(self) -> dict[int | None, Miss]:
        return {}

    @cached_property
    def _miss_kind(self) -> MissKind:
        return miss_kind(self.evaluation)

    def chosen(self, rule: Rule) -> int:
        if self.axis.default is not None:
            return self.axis.default
        return self._auto_choice if rule == "auto" else self.sweep.best if rule == "best" else self.sweep.one_se

    @cached_property
    def held_out_count(self) -> int:
        return int(self.split.folds.sizes.sum())

    @cached_property
    def held_out_spread(self) -> float:
        """The total sum of squares of the rows that are scored."""
        scored, sample = self.split.folds.labels >= 0, self.sample
        y, weights = sample.y[scored], None if sample.weights is None else sample.weights[scored]
        if not np.ptp(y):  # the mean of equal numbers can miss them by a rounding
            return 0.0
        return float(sample.weighed((y - np.average(y, 0, weights)) ** 2, np.flatnonzero(scored)).sum())

    @cached_property
    def _digest(self) -> str:
        project = self.project
        recipe = changed(project.recipe, family=project.recipe.family.up_to(0).as_fitted())
        digest = hashlib.sha256(repr((project.target, project.inputs, recipe)).encode())
        test = Sample.of_table(project.table, project.inputs, project.target, self.split.test_rows)
        for array in (self.sample.x.T, self.sample.y, test.x.T, test.y):
            digest.update(np.ascontiguousarray(array).data)
        digest.update(b"" if self.sample.weights is None else self.sample.weights.tobytes())
        digest.update(b"" if self.sample.x_errors is None else self.sample.x_errors.tobytes())
        return digest.hexdigest()[:24]

    @cached_property
    def rows_digest(self) -> str:
        return rows_digest(self.project, self.sample, self.split)

    def fingerprint(self, complexity: int) -> str:
        """Names one fitted model facing one test set. Changing only the folds leaves it the same."""
        return f"{self._digest}-{complexity}"


def rows_digest(project: Project, sample: Sample, split: Split) -> str:
    """Errors compare only where this is the same. Weights that follow a model's fitted y count by the observed y."""
    folds = split.folds
    if project.decided and project.decided.fitted_y is not None:
        sample = sample_of(replace(project, decided=None), split.training_rows)
    digest = hashlib.sha256(repr((folds.forward, [variable.kind for variable in sample.variables])).encode())
    for array in (sample.x.T, sample.y, folds.labels.astype(np.int64), sample.weights):
        digest.update(b"" if array is None else np.ascontiguousarray(array).data)
    return digest.hexdigest()[:24]


def study_key(project: Project) -> Project:
    """Two projects with equal keys have the same study."""
    unplotted = replace(project, along=None, colour_by=None, log_x=False, log_y=False, figures=())
    unchosen = replace(unplotted, complexity=None, rule="auto", metric="mse", board=None, effect=None)
    return replace(
        unchosen,
        intervals="auto",
        errors="auto",
        randomised=False,
        threshold=0.5,
        below_zero=False,
        readings=(),
        unknowns=(),
        derive="",
        seek=NOT_SOUGHT,
        refitted=False,
        decided=None,
        title="",
        other_tabs=(),
        tab=0,
    )


def study_of(project: Project, progress: Progress = unreported, earlier: Study | None = None) -> Study:
    """A forecast keeps the fits of an `earlier` study if only its plan has changed."""
    was_auto, found = project.validation.method == "auto", settled(project)
    project, usable, split = found.project, found.usable, found.split
    sample = sample_of(project, split.training_rows)
    pulse()
    constant = check_sample(sample, project.target)
    project.recipe.check(sample, project.target, split.training_rows)
    if earlier and project.recipe.family.horizon and _fits_alike(earlier, project, sample, split):
        evaluation = earlier.evaluation
    else:
        evaluation = evaluate(project.recipe, sample, split.folds, progress)
    advice = () if was_auto else split_advice(project, split)
    pulse()
    notices = [
        *(item.notice for item in advice),
        *filled_gaps(project.recipe, sample),
        *(() if project.recipe.family.horizon else unseen_levels(sample, split.folds)),  # a new store has no record
    ]
    notices += uneven_test_share(project, usable, split) + unused_inputs(project.recipe, sample)
    if constant:
        named = listed([f"“{name}”" for name in constant])
        notices.append(Notice("constant-column", f"Left out for being the same in every training row: {named}."))
    true_mse = None
    if truth := project.truth:
        true_mse = truth.true_mse(evaluation.predict_all(truth.quadrature()[0][:, None]))
    baseline = evaluation if project.recipe.starts_at_mean else mean_evaluation(sample, split.folds, project.recipe)
    return Study(project, usable, split, evaluation, baseline, true_mse, tuple(notices), advice, was_auto)


def _fits_alike(study: Study, project: Project, sample: Sample, split: Split) -> bool:
    is_same_model = (study.project.recipe, study.sample.variables) == (project.recipe, sample.variables)
    return is_same_model and study.rows_digest == rows_digest(project, sample, split)


def mean_evaluation(sample: Sample, folds: Folds, like: Recipe) -> Evaluation:
    """Scored as the recipe `like` is."""
    recipe = MEAN.for_outcome(like.objective.outcome)
    return evaluate(recipe, replace(Sample.of_pairs(sample.y, sample.y), weights=sample.weights), folds)
