"""Any family, fitted by the levels of a category: a curve for each, or one shape with an offset for each."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..base.arrays import Bools, Floats, Ints
from ..base.problems import InputError
from ..base.wording import quoted
from ..data.sample import Sample, Variable
from .family import UNDETERMINED, Axis, Family, Path
from .predictor import Coefficient, Covariance, Levels, Predictor, tidy_within
from .shifted import shifted_path
from .steps import Selected, transformed

Grouping = Literal["common", "shifted", "separate"]
MOST_GROUPS, _MOST_SHARING = 1_000, 400
TOO_FEW = "Its rows are too few for this model. Choose a simpler one, or one shape for all groups."


class ByGroup(Family, Struct, frozen=True):
    """It wraps a family, and hands it every input but the one named `by`."""

    inner: Family
    by: str
    form: Grouping

    def others(self, variables: Sequence[Variable]) -> Selected:
        kept = [index for index, variable in enumerate(variables) if variable.name != self.by]
        if not 0 < len(kept) < len(variables) or variables[self.place(variables)].kind != "category":
            raise InputError("A fit by group needs an x, and a category that names the groups. Choose both.", "model")
        return Selected(tuple(variables[index] for index in kept), kept)

    def place(self, variables: Sequence[Variable]) -> int:
        return [variable.name for variable in variables].index(self.by)

    def axis(self, variables: Sequence[Variable]) -> Axis:
        return self.inner.axis(self.others(variables).variables)

    def check(self, sample: Sample, table_rows: Ints) -> None:
        others = self.others(sample.variables)
        most = _MOST_SHARING if self.inner.shares else MOST_GROUPS
        if (count := len(np.unique(sample.x[:, self.place(sample.variables)]))) > most:
            cause = f"“{self.by}” has {count:,} groups, and the limit is {most:,}."
            raise InputError(f"{cause} Filter some out, or use it as an ordinary input.", "model")
        self.inner.check(transformed(sample, others), table_rows)

    def unread(self, variables: Sequence[Variable]) -> list[int]:
        others = self.others(variables)
        return [others.kept[index] for index in self.inner.unread(others.variables)]

    def up_to(self, complexity: int) -> Self:
        return replace(self, inner=self.inner.up_to(complexity))

    def fit_path(self, sample: Sample) -> Path:
        """The common form has lost its group to a step by now, so only the other two come here."""
        group, others = self.place(sample.variables), self.others(sample.variables)
        if self.form == "shifted":
            return shifted_path(self.inner, sample, group, others)
        rest, members = transformed(sample, others), dict(rows_by_level(sample.x[:, group]))
        paths = dict(zip(members, self.inner.fit_groups(list(map(rest.take, members.values()))), strict=True))
        return SeparatePath(sample, group, others, self.inner.fit_path(rest), paths, self.inner.shares)


def rows_by_level(codes: Floats) -> Iterator[tuple[int, Ints]]:
    """Each level that occurs, with its rows. A gap belongs to none."""
    order = np.argsort(codes, kind="stable")[: np.count_nonzero(codes == codes)]
    for rows in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(order) else ():
        yield int(codes[rows[0]]), rows


def fallen(failing: Bools, pooled: Path) -> Bools:
    """Of (groups, candidates). A candidate stands where most groups fit it, and the rest have the pooled curve."""
    failures = failing.sum(axis=0)
    return np.asarray((2 * failures > len(failing)) | ((failures > 0) & [bool(why) for why in pooled.reasons]))


def for_level(name: str, said: str | None) -> str:
    return f"For {quoted(name)}: {said}"


class SeparatePath(Path):
    """A group that cannot fit a candidate takes the curve through all the rows."""

    def __init__(
        self, sample: Sample, group: int, others: Selected, pooled: Path, paths: dict[int, Path], shares: bool
    ) -> None:
        self._names, self._group, self._others = sample.variables[group].levels, group, others
        self._sample, self._pooled, self.paths, self._shares = sample, pooled, paths, shares
        self._failing = {
            code: np.array([bool(reason) or at >= path.distinct for at, reason in enumerate(path.reasons)])
            for code, path in paths.items()
        }
        falls = fallen(np.array(list(self._failing.values())), pooled)
        self.reasons = tuple(self._reason(at) if does else None for at, does in enumerate(falls))
        self.cells, self.distinct = sample.x.size * len(self.reasons), pooled.distinct

    @property
    def objection(self) -> str | None:
        """Only where no group has an answer."""
        if not all(path.objection for path in self.paths.values()):
            return None
        code, path = next(iter(self.paths.items()))
        return for_level(self._names[code], path.objection)

    def restarted(self, folds: Sequence[Path]) -> Path:
        theirs = [path.paths for path in folds if isinstance(path, SeparatePath)]
        paths = {
            code: own.restarted([each[code] for each in theirs if code in each]) for code, own in self.paths.items()
        }
        return SeparatePath(self._sample, self._group, self._others, self._pooled, paths, self._shares)

    def predictor(self, complexity: int) -> "Separate":
        unfitted = self._unfitted(complexity)
        fits = {code: path.predictor(complexity) for code, path in self.paths.items() if code not in unfitted}
        pooled = None if self._pooled.reasons[complexity] else self._pooled.predictor(complexity)
        return (Sharing if self._shares else Separate)(self._group, self._others, fits, pooled, unfitted)

    def predict_all(self, x: Floats) -> Floats:
        found, rest = np.full((len(self.reasons), len(x)), np.nan), self._others.apply(x)
        for code, rows in rows_by_level(x[:, self._group]):
            found[:, rows] = self.paths.get(code, self._pooled).predict_all(rest[rows])
            if code in self._failing and self._failing[code].any():
                found[np.ix_(self._failing[code], rows)] = self._pooled.predict_all(rest[rows])[self._failing[code]]
        found[[bool(reason) for reason in self.reasons]] = np.nan
        return found

    def _unfitted(self, at: int) -> dict[int, str]:
        reasons = {code: path.reasons[at] for code, path in self.paths.items() if self._failing[code][at]}
        return {code: TOO_FEW if not reason or reason == UNDETERMINED else reason for code, reason in reasons.items()}

    def _reason(self, at: int) -> str:
        code, reason = next(iter(self._unfitted(at).items()))
        return for_level(self._names[code], reason)


class Separate(Predictor, Struct, frozen=True, eq=False, dict=True):
    """A level with no fit of its own is predicted by the curve through all the rows."""

    group: int  # the input that holds the levels
    others: Selected
    fits: dict[int, Predictor]
    pooled: Predictor | None
    unfitted: dict[int, str]

    @property
    def parameters(self) -> float:
        return sum(fit.parameters for fit in self.fits.values())

    @property
    def is_penalised(self) -> bool:
        return any(fit.is_penalised for fit in self.fits.values())

    @property
    def typical(self) -> Predictor:
        return self.pooled or next(iter(self.fits.values()))

    @cached_property
    def levels(self) -> Levels:
        objections = {code: objection for code, fit in self.fits.items() if (objection := fit.objection)}
        return Levels(self.group, self.others, self.fits, True, self.unfitted | objections)

    def predict(self, x: Floats) -> Floats:
        found = np.full(len(x), np.nan)
        for fit, rows, inputs in self._each(x):
            found[rows] = fit.predict(inputs)
        return found

    def leverage(self, x: Floats) -> Floats:
        found = np.full(len(x), np.nan)
        for fit, rows, inputs in self._each(x):
            found[rows] = fit.leverage(inputs)
        return found

    def basis(self, x: Floats) -> Floats:
        """Block diagonal."""
        rest = self.others.apply(x)
        return np.hstack([fit.basis(rest) * (x[:, [self.group]] == code) for code, fit in self.fits.items()])

    def _each(self, x: Floats) -> Iterator[tuple[Predictor, Ints, Floats]]:
        rest = self.others.apply(x)
        for code, rows in rows_by_level(x[:, self.group]):
            if fit := self.fits.get(code, self.pooled):
                yield fit, rows, rest[rows]


class Sharing(Separate, frozen=True, eq=False, dict=True):
    """One fit to all the groups, with one noise. Its basis has the common columns, then each group's own."""

    @cached_property
    def _columns(self) -> dict[int, Ints]:
        """Where each level's basis lies in the whole."""
        common = width = next(iter(self.fits.values())).common
        columns = {}
        for code, fit in self.fits.items():
            own = fit.basis(np.empty((0, len(self.others.kept)))).shape[1] - common
            columns[code], width = np.r_[:common, width : width + own], width + own
        return columns

    @cached_property
    def _width(self) -> int:
        return len(np.unique(np.concatenate(list(self._columns.values()))))

    @property
    def parameters(self) -> float:
        return self._width

    @cached_property
    def levels(self) -> Levels:
        objections = {code: objection for code, fit in self.fits.items() if (objection := fit.objection)}
        return Levels(self.group, self.others, self.fits, False, self.unfitted | objections, shares=True)

    def basis(self, x: Floats) -> Floats:
        found, rest = np.zeros((len(x), self._width)), self.others.apply(x)
        for code, rows in rows_by_level(x[:, self.group]):
            if fit := self.fits.get(code):
                found[np.ix_(rows, self._columns[code])] = fit.basis(rest[rows])
        return found

    def tidy(self, sample: Sample, covariance: Covariance) -> list[Coefficient]:
        """Every level's rows in full, so that the shared ones repeat."""
        rest, names, whole = transformed(sample, self.others), sample.variables[self.group].levels, np.eye(self._width)
        return [
            replace(row, level=names[code])
            for code, rows in rows_by_level(sample.x[:, self.group])
            if code in self.fits
            for row in tidy_within(self.fits[code], rest.take(rows), covariance, whole[self._columns[code]])
        ]
