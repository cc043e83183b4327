"""Find the formula, as a family: its complexities are the best formula of each size."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from msgspec.structs import replace

from ...base.arrays import Floats, Ints
from ...base.problems import InputError
from ...base.progress import pulse
from ...base.settings import Setting, Settings
from ...base.wording import listed, quoted
from ...data.sample import Sample, Variable
from ..family import Axis, Family, Option, Path
from .fit import Refitter
from .record import Formula, Outcome, Record, Stage

if TYPE_CHECKING:
    from .findings import Discovery, Findings

Effort = Literal["brief", "usual", "long", "longest"]
EFFORTS: dict[Effort, float] = {"brief": 0.1, "usual": 1, "long": 4, "longest": 16}
MOST_INPUTS = 20
_LONGEST_NAME = 28  # characters of a formula that can stand in a legend

_EFFORT = Setting(
    "Search",
    "How long to look. Long tries four times as many formulas as usual, and longest sixteen times.",
    choices={name: name.capitalize() for name in EFFORTS},
)
_EXPONENTIALS = Setting("Exponentials", "Formulas may use exp, and an input as a power.")
_LOGARITHMS = Setting("Logarithms", "Formulas may use the natural logarithm.")
_WAVES = Setting("Sines and cosines", "Formulas may use sin and cos.")
_SIGMOIDS = Setting("Tanh and arctan", "Formulas may use tanh and atan, which level off at both ends.")
_LATER = "Find the formula without it, and then take the formula into Curve or formula."
_SCRIPT = '''
from scipy.optimize import least_squares as minimise

# The search is not repeated here: these are the formulas that it found, and only their constants are fitted again.
# Foldlab's validation errors are larger where it matters, since it searched afresh without each fold's rows.
FORMULAS = [
{% for formula in family.record.outcome.front %}
    (
        lambda X, p: {{ family.record.tree_of(formula) | code(formula.constants | map("first") | list) }},
        {{ dict(formula.constants) | repr }},
        {{ formula.knee | repr }},
    ),
{% endfor %}
]
{{ constant("STRAYS", family.record.outcome.strays) }}  # the inputs and y of the rows that the search left out


class Formula(BaseEstimator):
    """Least squares, of asinh(y / knee) where the noise grows with y. Rounded constants stay if they fit as well."""

    def __init__(self, complexity):
        self.complexity = complexity

    def fit(self, X, y, sample_weight=1):
        formula, start, knee = FORMULAS[self.complexity]
        kept = [(*row, value) not in STRAYS for row, value in zip(X[INPUTS].to_numpy(), y)]
        scale, units = (lambda v: np.arcsinh(v / knee)) if knee else np.asarray, np.array([*start.values()])

        def misses(shares):
            fitted = formula(X, dict(zip(start, shares * units)))
            return np.asarray((scale(y) - scale(fitted)) * np.sqrt(sample_weight))[kept]

        self.constants_, ones = start, np.ones(len(start))
        if start:
            best = minimise(misses, ones, x_scale="jac", ftol=1e-14, xtol=1e-14, gtol=None)
            if np.sum(misses(ones) ** 2) > 2 * best.cost * np.exp(1 / len(y)):
                self.constants_ = dict(zip(start, best.x * units))
        return self

    def predict(self, X):
        return np.asarray(FORMULAS[self.complexity][0](X, self.constants_)) + np.zeros(len(X))


def estimator(complexity):
    return Formula(complexity)
'''


class Discover(Family, Settings, frozen=True, tag="discover"):
    """Without a record it has one candidate, the whole search, so that the plain loop gives the nested error."""

    effort: Annotated[Effort, _EFFORT] = "usual"
    exponentials: Annotated[bool, _EXPONENTIALS] = True
    logarithms: Annotated[bool, _LOGARITHMS] = True
    waves: Annotated[bool, _WAVES] = True
    sigmoids: Annotated[bool, _SIGMOIDS] = True
    record: Record | None = None  # no setting, so any change of the model drops it

    title: ClassVar[str] = "Find the formula"
    knob: ClassVar[str] = "Size"
    script: ClassVar[str] = _SCRIPT
    screens: ClassVar[bool] = False
    method: ClassVar[str] = (
        "Formulas were found by symbolic regression, and the one with the shortest description length was chosen. "
        "Constants were fitted by nonlinear least squares, with the noise taken as even or as growing with y, "
        "whichever is likelier."
    )
    refuses: ClassVar[Mapping[Option, str]] = {
        "loss": f"The search compares formulas by least squares, and sets stray rows aside by itself. {_LATER}",
        "groups": f"A search for each group would give formulas that cannot be compared. {_LATER}",
        "scale": "The search decides for itself whether the noise grows with y. Fit y as it is.",
    }
    estimates: ClassVar[bool] = True
    needs_a_number: ClassVar[bool] = True
    takes_x_errors: ClassVar[bool] = False  # a fold's own search is known by its rows, which must stay as they are
    smooth: ClassVar[bool] = False

    @property
    def functions(self) -> set[str]:
        allowed = {"exp": self.exponentials, "log": self.logarithms, "sin cos": self.waves, "tanh atan": self.sigmoids}
        return {function for names, is_allowed in allowed.items() if is_allowed for function in names.split()}

    def axis(self, variables: Sequence[Variable]) -> Axis:
        own = [variable for variable in variables if not variable.marks_gaps]
        if texts := [quoted(variable.name) for variable in own if variable.kind == "category"]:
            holds, them = ("holds", "it") if len(texts) == 1 else ("hold", "them")
            cause = f"{listed(texts)} {holds} text, and a formula takes numbers."
            raise InputError(f"{cause} Leave {them} out of the inputs, or filter the rows to one kind.", "model")
        if len(own) > MOST_INPUTS:
            cause = f"There are {len(own):,} inputs, and a formula is sought among {MOST_INPUTS} at most."
            raise InputError(f"{cause} Leave some out; the lasso shows which matter.", "model")
        if self.record is None:
            return Axis("Search", ("1",), ("the search's formula",))
        front = self.record.outcome.front
        sizes, labels = tuple(str(formula.size) for formula in front), tuple(formula.typeset for formula in front)
        names = ("a constant", *map(_name_of, front[1:]))
        return Axis("Size of the formula", sizes, names, self.record.outcome.chosen, labels)

    def check(self, sample: Sample, table_rows: Ints) -> None:
        self.axis(sample.variables)

    def discovery(self, sample: Sample, seed: int = 0, domain: Floats | None = None) -> "Discovery":
        from .findings import Discovery  # the search is large, and the launch should not load it

        return Discovery(sample, self.functions, EFFORTS[self.effort], seed, domain)

    def fit_path(self, sample: Sample) -> Path:
        if record := self.record:
            own = record.outcome_for(sample)
            formulas = [own.counterpart(record.outcome, at) for at in range(len(record.outcome.front))]
        else:
            discovery = self.discovery(numbers := numbers_of(sample))
            for _ in discovery.steps():
                pulse()
            record = record_of(discovery.findings(), numbers, "", "done")
            own, formulas = record.outcome, [record.outcome.choice]
        refitter = Refitter(record, own, sample)
        fits = {formula: refitter.fit(formula) for formula in dict.fromkeys(formulas)}
        return Path([fits[formula] for formula in formulas])

    def details(self, complexity: int, variables: Sequence[Variable]) -> list[str]:
        words = super().details(complexity, variables)
        return [word for word in words if word != "search usual"]

    def as_fitted(self) -> Self:
        """Other folds change the record, but not its formulas."""
        return replace(self, record=self.record and Record("", "done", (), (), self.record.outcome))


def _name_of(formula: Formula) -> str:
    is_short = len(formula.typeset) <= _LONGEST_NAME
    return f"the formula {formula.typeset}" if is_short else f"the formula of size {formula.size}"


def numbers_of(sample: Sample) -> Sample:
    """Without the marks of filled gaps."""
    kept = sample.numeric()
    return replace(sample, variables=tuple(sample.variables[at] for at in kept), x=sample.x[:, kept])


def record_of(findings: "Findings", sample: Sample, subject: str, stage: Stage) -> Record:
    inputs = tuple(variable.name for variable in sample.variables)
    rivals = tuple((Formula.of(rival.found, inputs), rival.parting) for rival in findings.rivals)
    return Record(subject, stage, inputs, tuple(sample.typical.tolist()), Outcome.of(findings, sample), rivals)
