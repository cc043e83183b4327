"""How measurements lie in a laboratory's table: error bars beside their values, and replicates or groups side by side.

Names decide, and the numbers must bear them out, so that an ordinary table of different quantities is left as it is.
"""

import re
from itertools import groupby

import numpy as np
from msgspec import Struct

from ..base.arrays import Floats
from .table import Column, Table

DATA_SET = "Data set"  # the column that says which series of a Prism table a row is from
_MOST_COLUMNS = 1_600
_LETTERS = "ABCDEFGHIJKLMNOP"
_UNIT = re.compile(r"\s*(?:\((?P<round>[^()]*)\)|\[(?P<square>[^\[\]]*)\])$")
_ERROR = (
    r"(?:err(?:or)?s?|error bars?|unc(?:ertainty)?|sigma|σ|±|\+/?-"
    r"|s\.?d\.?|s\.?e\.?m?\.?|std|st\.? ?dev|std[ _]?err)"
)
_MEAN = re.compile(r"^(?:mean|avg|average)[ _.]|[ _.](?:mean|avg|average)$", re.IGNORECASE)
_UNNAMED = re.compile(r"column \d+")  # as the reader calls one under a merged heading
_NUMBERED = re.compile(r"(?i)(.*?)[ _.#:-]*(?:\b|_)(?:rep(?:licate|eat)?|trial|run|[ryn])?[ _.#]*\(?\d{1,2}\)?")
_UNITS_OF_STUDY = re.compile(r"(?:subject|patient|sample|compound|drug|group|strain|mouse|animal|batch|well)\b", re.I)
_PLAINLY_A_UNIT = re.compile(
    r"%|°[CF]?|[kMcmµμunpf]?(?:[mgsLlMVAWJNKΩ]|mol|Hz|Pa|eV)|h|hr|min|sec|hours|days|pp[mb]|[^\W\d]{1,4}/[^\W\d]{1,3}\d?"
)
_DOSE = re.compile(r"dose|conc|dilution|^log|^lg|^\[.+\]|\b[munpµμ]M\b|g/m?l\b", re.IGNORECASE)


class SideBySide(Struct, frozen=True):
    x: str
    names: tuple[str, ...]  # the columns of y
    groups: tuple[str, ...]  # that each belongs to. They are all alike where there are only replicates

    @property
    def is_grouped(self) -> bool:
        return len(set(self.groups)) > 1


def name_and_unit(heading: str) -> tuple[str, str]:
    """Of "mass (g)" or "mass [g]"."""
    found = _UNIT.search(heading)
    if not (found and found.start()):
        return heading, ""
    return heading[: found.start()], (found["round"] or found["square"] or "").strip()


def unit_in(heading: str) -> str:
    """Of "Dose (nM)", but not of "Dose (planned)": brackets hold other things too."""
    unit = name_and_unit(heading)[1]
    return unit if _PLAINLY_A_UNIT.fullmatch(unit) else ""


def error_bars_in(table: Table) -> dict[str, str]:
    """For each column that has one, the column of its error bars: dV, V_err or u(V) for V, or "SD" just after it."""
    numbers = [column for column in table.columns[:_MOST_COLUMNS] if column.kind == "number"]
    by_name: dict[str, str] = {}
    for column in numbers:
        for name in (column.name, bare := name_and_unit(column.name)[0], _MEAN.sub("", bare)):
            by_name.setdefault(name, column.name)
    found: dict[str, str] = {}
    for before, column in zip([None, *numbers], numbers, strict=False):
        owners = [by_name.get(name) for name in _owners(column.name)]
        if before and re.fullmatch(_ERROR, name_and_unit(column.name)[0], re.IGNORECASE):
            owners.append(before.name)
        owner = next((name for name in owners if name and name != column.name), None)
        if owner and not (column.values < 0).any() and (column.values > 0).any():
            found.setdefault(owner, column.name)
    return found


def _owners(heading: str) -> list[str]:
    """The names that it could be the error of."""
    before = r"(?:[dDΔδ]|delta)[ _]?(.+)", r"[uσs]\((.+)\)", r"u_(.+)", rf"(?i:{_ERROR})(?: in | of |[ _.]?)(.+)"
    patterns = *before, rf"(.+?)[ _.]?(?i:{_ERROR})"
    names = heading, name_and_unit(heading)[0]
    return [found[1] for name in names for pattern in patterns if (found := re.fullmatch(pattern, name))]


def is_dose(column: Column) -> bool:
    """By its name, or because its values are a dilution series."""
    return names_a_dose(column.name) or _is_a_dilution(np.unique(column.values))


def names_a_dose(name: str) -> bool:
    return bool(_DOSE.search(name))


def is_dilution(name: str) -> bool:
    return bool(re.fullmatch(r"(?i)dil(?:ution|\.)?(?:[ _]?factor)?|df", name_and_unit(name)[0]))


def dilution_column(table: Table) -> Column | None:
    return next((column for column in table.columns if column.kind == "number" and is_dilution(column.name)), None)


def side_by_side(table: Table) -> SideBySide | None:
    """Where the first column is x, and all the others are one quantity: for several replicates or groups, or both."""
    columns = [column for column in table.columns if not np.isnan(column.values).all()]
    if not 3 <= len(columns) <= _MOST_COLUMNS or table.computed or error_bars_in(table):
        return None
    # A plate also names its samples, and may give their dilutions. Its unknowns have no x.
    numbers = [column for column in columns if column.kind == "number"]
    numbers = numbers[:1] + [column for column in numbers[1:] if not is_dilution(column.name)]
    if len(numbers) < 3:
        return None
    x, *others = numbers
    if not (_is_a_series(x.values) and _are_alike(others)):
        return None
    names = tuple(column.name for column in others)
    stems = _stems(names)
    runs = [(stem, len(list(run))) for stem, run in groupby(stems)]
    if _stems((x.name,))[0] in stems:
        return None
    if all(count > 1 for _, count in runs):
        if len(runs) == 1 and _UNITS_OF_STUDY.match(stems[0]) and len(numbers) == len(columns):
            return SideBySide(x.name, names, names)
        if _agree(others, stems):
            return SideBySide(x.name, names, stems)
    if len(numbers) < len(columns):
        return None
    is_labelled = all(len(name) == 1 and name.isupper() and name not in "XYZ" for name in names)
    if (is_dose(x) or is_labelled or all(map(_UNITS_OF_STUDY.match, names))) and "y" not in map(str.lower, names):
        return SideBySide(x.name, names, names)
    return None


def plate_grid(table: Table) -> tuple[str, tuple[str, ...]] | None:
    """The column of row letters and the columns of wells, where rows A, B, C lie under the headings 1, 2, 3."""
    wells = tuple(column.name for column in table.columns if column.name.isdecimal() and column.kind == "number")
    if len(wells) < 3 or list(map(int, wells)) != list(range(1, len(wells) + 1)) or table.row_count > len(_LETTERS):
        return None
    letters = list(_LETTERS[: table.row_count])
    rows = (own.name for own in table.columns if own.levels and list(map(own.text, own.values)) == letters)
    return next(((name, wells) for name in rows), None)


def _stems(names: tuple[str, ...]) -> tuple[str, ...]:
    """Without a replicate's number. A column with no name belongs to the heading before it."""
    stems: list[str] = []
    for name, following in zip(names, [*names[1:], ""], strict=True):
        if stems and _UNNAMED.fullmatch(name):
            stems.append(stems[-1])
        elif _UNNAMED.fullmatch(following) or following == f"{name} (2)":  # the 1 of "Drug 1" is then its own
            stems.append(name)
        else:
            found = _NUMBERED.fullmatch(name) or re.fullmatch(r"(\D+)\d{1,2}", name)
            stems.append(found[1] if found else name)
    return tuple(stems)


def _is_a_series(x: Floats) -> bool:
    """Whether it only rises or only falls, as values that were set do."""
    steps = np.diff(x[~np.isnan(x)])
    return len(steps) >= 2 and bool((steps > 0).all() or (steps < 0).all())


def _is_a_dilution(x: Floats) -> bool:
    steps = np.abs(np.diff(np.log(x[x > 0])))
    return len(steps) >= 3 and bool(steps.min() > 0.4 and steps.max() < 2 * steps.min())


def _are_alike(columns: list[Column]) -> bool:
    """Whether they could be one quantity: no units differ, and most are of one size."""
    sizes = np.array([np.nanmax(np.abs(column.values)) for column in columns])
    units = {column.unit or name_and_unit(column.name)[1] for column in columns}
    units = {unit for unit in units if unit and not unit.isdigit()}
    return len(units) < 2 and bool(np.sort(sizes)[(len(sizes) - 1) // 2] > sizes.max() / 5)


def _agree(columns: list[Column], stems: tuple[str, ...]) -> bool:
    """Whether replicates differ far less from each other than the rows do."""
    values = np.ma.masked_invalid([column.values for column in columns])
    within = [values[[stem == own for own in stems]].var(axis=0).mean() for stem in set(stems)]
    return bool(np.mean(within) < 0.15 * values.var())
