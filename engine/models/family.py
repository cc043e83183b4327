"""What a model family is: its own settings, and a way to fit every complexity to some rows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self, cast

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats, Ints
from ..base.progress import batches
from ..base.settings import MAX_DEGREE, Setting, changed, declared
from ..data.sample import Sample, Variable
from ..linalg.laws import Law
from .predictor import Predictor

# What any family combines with, unless it refuses. "loss" is any but least squares; "robust" is one for a number.
Option = Literal["weights", "loss", "robust", "groups", "scale"]

UNDETERMINED = "These rows cannot determine it."  # `evaluate` words this reason, since it knows which rows they were

# Settings that several families share. One name has one meaning, so a value carries over when the family changes.
_HIGHEST = Setting(
    "Highest to try", "The highest degree, or the most knots or harmonics.", flag="--max-degree", low=0, high=MAX_DEGREE
)
Highest = Annotated[int, _HIGHEST]
Intercept = Annotated[bool, Setting("Intercept", "Without the constant term, a polynomial passes through zero.")]
_PRODUCTS = "Add products of inputs, so that the effect of one can depend on another."
Interactions = Annotated[bool, Setting("Interactions", _PRODUCTS, several_inputs=True)]


class Axis(Struct, frozen=True):
    """A family's candidates, simplest first."""

    title: str
    ticks: tuple[str, ...]  # each complexity, on that axis
    names: tuple[str, ...]  # each complexity, in a sentence
    default: int | None = None  # chosen whatever the rule, where the others are only there to be beaten
    labels: tuple[str, ...] = ()  # to write beside each on a plot, where its tick does not say what it is

    @classmethod
    def counting(cls, title: str, names: Sequence[str]) -> "Axis":
        return cls(title, tuple(map(str, range(len(names)))), tuple(names))

    def __len__(self) -> int:
        return len(self.names)


class Path:
    """For each complexity, a predictor or the reason that there is none. A subclass can share work between them."""

    cells = 0  # roughly how many numbers it holds
    distinct = np.inf  # on these rows, the candidates from here on only repeat the one before

    def __init__(self, fits: Sequence[Predictor | str]) -> None:
        self._fits = fits
        self.reasons = tuple(fit if isinstance(fit, str) else None for fit in fits)

    @property
    def objection(self) -> str | None:
        """Why it is no answer, though it may predict. Only the fit to all rows is asked: a fold need only predict."""
        return None

    def restarted(self, folds: Sequence["Path"]) -> "Path":
        """The fit to all rows, once it has also been started from the optimum of each of these folds."""
        return self

    def predictor(self, complexity: int) -> Predictor:
        """Only for a complexity that has no reason."""
        return cast(Predictor, self._fits[complexity])

    def predict_all(self, x: Floats) -> Floats:
        """(rows, inputs) -> (candidates, rows), with NaN where there is no prediction."""
        return np.array([np.full(len(x), np.nan) if isinstance(fit, str) else fit.predict(x) for fit in self._fits])

    def continued(self, complexity: int, sample: Sample) -> "Path | None":
        """That candidate, from where it stands to its optimum on like rows. None unless that saves a long search."""
        return None

    def predict_fitted(self, x: Floats, rows: slice) -> Floats:
        """The same, where `x` holds these of the rows that it was fitted to. A path may remember the answer."""
        return self.predict_all(x)

    def sse(self, fitted: Sample) -> Floats:
        """Each candidate's weighted sum of squared errors, on the rows that it was fitted to."""
        return self.total_loss(fitted, lambda _, errors: errors**2)

    def total_loss(self, fitted: Sample, squares: Callable[[Floats, Floats], Floats]) -> Floats:
        total = np.zeros(len(self.reasons))
        with np.errstate(over="ignore"):
            for rows in batches(len(fitted), len(total)):
                residuals = fitted.y[rows] - self.predict_fitted(fitted.x[rows], rows)
                total += fitted.weighed(squares(fitted.y[rows], residuals), rows).sum(axis=1)
        return total


class JoinedPath(Path):
    """Of candidates that were fitted apart."""

    def __init__(self, fits: Sequence[Predictor | str], objection: Callable[[], str | None]) -> None:
        super().__init__(fits)
        self._objection = objection

    @property
    def objection(self) -> str | None:
        return self._objection()


class Family:
    """Declare one as `class Name(Family, Settings, frozen=True, tag="name")`, with its settings as fields.

    It is not itself a struct, so that a file's family is looked up in the registry when the file is read.
    """

    __slots__ = ()

    title: ClassVar[str]  # in the window's list
    knob: ClassVar[str]  # its complexity, in a word
    # A Jinja template of Python source that defines `estimator(complexity)`: the same model in scikit-learn.
    script: ClassVar[str]
    screens: ClassVar[bool] = True  # whether some of its inputs may be taken away
    method: ClassVar[str] = "Models from simple to complex were fitted by least squares."  # for a report
    not_tried: ClassVar[str] = ""  # why its path ends early, where that is not for want of rows
    refuses: ClassVar[Mapping[Option, str]] = {}  # each with its reason
    estimates: ClassVar[bool] = False  # it is chosen for what it says of the rows, so it is fitted to them all
    has_local_optima: ClassVar[bool] = False  # so that its fit to all rows is restarted from the folds'
    takes_a_link: ClassVar[bool] = True  # False where its formula is one for y itself, whatever the outcome
    takes_x_errors: ClassVar[bool] = True  # whether it may be refitted to rows that are moved to their true x
    has_fixed_basis: ClassVar[bool] = False  # it is least squares, on columns whose span no y or weight changes
    needs_a_number: ClassVar[bool] = False  # among its inputs
    bends_one_input: ClassVar[bool] = False  # the first number, while any others stay straight
    is_slow: ClassVar[bool] = False  # to fit and to predict, so that nothing does much of either unasked
    penalties: ClassVar[tuple[float, ...]] = ()  # each candidate's, if its complexity is a penalty on fixed terms
    smooth: ClassVar[bool] = True  # whether a few points are enough to draw it

    @classmethod
    def tag(cls) -> str:
        return str(cast(Any, cls).__struct_config__.tag)

    def axis(self, variables: Sequence[Variable]) -> Axis:
        raise NotImplementedError

    def fit_path(self, sample: Sample) -> Path:
        """Everything is learned from these rows, which have no gaps. A model that is too large raises InputError."""
        raise NotImplementedError

    def fit_paths(self, samples: Sequence[Sample]) -> Sequence[Path]:
        """One for each sample. A family may fit them together."""
        return [self.fit_path(sample) for sample in samples]

    def fit_likelihood(self, sample: Sample, law: Law, /) -> Path | None:
        """For a yes or no, or a count, where its penalty needs more than reweighted least squares."""
        return None

    def variants(self, sample: Sample) -> list[Self]:
        """With each setting that is left to the rows filled in, in the ways worth validating, simplest first."""
        return [self]

    def fit_groups(self, samples: Sequence[Sample]) -> Sequence[Path]:
        """The same, for the groups of one table, which may have parameters in common."""
        return self.fit_paths(samples)

    @property
    def shares(self) -> bool:
        """Whether groups have parameters in common."""
        return False

    def passes_over(self, setting: str) -> bool:
        """Whether its other settings leave this one with nothing to do."""
        return False

    def unread(self, variables: Sequence[Variable]) -> list[int]:
        """The inputs that its settings leave unused."""
        return []

    def check(self, sample: Sample, table_rows: Ints) -> None:
        """Refuse rows that it cannot take, naming them."""

    @property
    def starts_at_mean(self) -> bool:
        """Whether complexity 0 ignores the inputs."""
        return False

    @property
    def horizon(self) -> int:
        """How many steps ahead it forecasts; 0 if it is no forecast."""
        return 0

    def as_fitted(self) -> Self:
        """Without the settings that change no prediction."""
        return self

    def up_to(self, complexity: int) -> Self:
        """With no candidates beyond this one, where that saves work."""
        has_highest = "max_complexity" in declared(type(self))
        return changed(self, max_complexity=min(complexity, MAX_DEGREE)) if has_highest else self

    def suited_to(self, variables: Sequence[Variable]) -> Self:
        """With settings that make a good start on these inputs, for someone who has just chosen it."""
        return self

    def details(self, complexity: int, variables: Sequence[Variable]) -> list[str]:
        """A few words for each setting that shapes this candidate."""
        words = []
        for name, setting in declared(type(self)).items():
            value, label = getattr(self, name), setting.label.lower()
            if name == "max_complexity" or value is None or (setting.several_inputs and len(variables) < 2):
                continue
            if setting.kind is not bool:
                words.append(f"{label} {value}")
            elif value != setting.default:
                words.append(label if value else f"no {label}")
        return words
