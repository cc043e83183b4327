"""One row for each group: what it was fitted for, how that compares with the first group's, and the spread."""

from collections.abc import Iterator

from ..analysis.analysis import Analysis
from ..analysis.inference.model import FittedModel
from ..analysis.measure.comparisons import comparisons_of, spreads_of
from ..base.wording import capitalised, listed
from ..data.table import titled
from ..models.predictor import Coefficient
from ..project.column_names import names_a_unit
from .findings import Findings
from .parts import Field, Grid, Part, Words, filled, numbers, p_values, texts
from .terms import STANDINGS, estimate_fields, headline_row, name_of, unit_of, with_interval
from .topic import Topic

FEWEST_SUMMARISED = 5  # groups; so many are more likely a sample of subjects than a few named things
_MOST_COLUMNS = 3  # quantities


class EachGroup(Topic):
    key = "each_group"
    name = "Each group"

    def applies(self, analysis: Analysis) -> bool:
        return analysis.forecast is None and bool(main_rows(analysis.model))

    def title(self, analysis: Analysis) -> str:
        return f"Each {analysis.project.group}"

    def parts(self, findings: Findings) -> Iterator[Part]:
        analysis = findings.analysis
        yield (grid := each_group_grid(analysis))
        is_compared = any(field.column.name == "p-value" for field in grid.fields)
        pairs = "Each comparison is of that one pair, with no allowance for the others." if is_compared else ""
        yield Words(" ".join(filter(None, ["Low and high are 95% limits.", pairs, shared_sentence(analysis)])), "note")
        if summary := summary_grid(analysis):
            yield summary


def main_rows(model: FittedModel) -> list[Coefficient]:
    """Of any one group: what it is fitted for or, where that is shared or unknown, the first parameters that vary."""
    levels = list(model.described_levels.values())
    if (
        not levels
        or levels[0].term_count > 2
        or model.loss.link
        or levels[0].predictor.components(levels[0].prepared.x[:1])
    ):
        return []
    one = max(levels[:20], key=lambda own: len(own.terms))
    main = [
        *filter(None, [headline_row(one)]),
        *(row for row in one.terms if row.headline or row.beside or row.is_users),
    ]
    main = [row for row in main if not row.shared] or [row for row in one.terms if not (row.shared or row.derived)]
    unique: dict[str, Coefficient] = {}
    for row in (row for row in main if row.standing != "fixed"):
        unique.setdefault(row.name, row)
    return list(unique.values())[:_MOST_COLUMNS]


def each_group_grid(analysis: Analysis) -> Grid:
    model, main = analysis.model, main_rows(analysis.model)
    fitted, levels = model.described_levels, model.predictor.levels
    assert levels is not None
    every = model.prepared.variables[levels.group].levels
    reasons = {every[code]: reason for code, reason in levels.unfitted.items()}
    names = [name for name in every if name in fitted or name in reasons]
    tables = [{} if name in reasons else {row.name: row for row in fitted[name].terms} for name in names]
    one, fields = next(iter(fitted.values())), [texts(capitalised(analysis.project.group or ""), names)]
    for wanted in main:
        rows = [table.get(wanted.name) for table in tables]
        fields += estimate_fields(one, rows, name_of(wanted), analysis.unit, wanted)
    if len(names) < FEWEST_SUMMARISED or not names_a_unit(analysis.project.group or ""):  # no subject is a reference
        fields += _compared(model, main[0], names)

    def remark(name: str, table: dict[str, Coefficient]) -> str:
        if name in reasons:
            return f"No answer. {reasons[name]}"
        standings = ((row, table[row.name].standing if row.name in table else "undetermined") for row in main)
        return "; ".join(f"{name_of(row)} {STANDINGS[own]}" for row, own in standings if own in STANDINGS)

    return Grid("Each group", filled([*fields, texts("Remark", map(remark, names, tables))]))


def _compared(model: FittedModel, row: Coefficient, names: list[str]) -> list[Field]:
    found = {each.level: each for each in comparisons_of(model) if each.parameter == row.name}
    if not found:
        return []
    first = next(iter(found.values()))
    is_ratio = first.ratio == first.ratio

    def column(key: str) -> list[float]:
        return [getattr(found[name], key) if name in found else float("nan") for name in names]

    title, word = (f"Ratio to {first.against}", "ratio") if is_ratio else (f"Less {first.against}", "difference")
    return [
        numbers(title, column(word), f"Its {name_of(row)} against that of {first.against}."),
        numbers(f"{capitalised(word)} low", column("low"), "The 95% interval."),
        numbers(f"{capitalised(word)} high", column("high"), "The 95% interval."),
        p_values(column("p_value"), "How often chance alone would part this pair as far."),
    ]


def summary_grid(analysis: Analysis) -> Grid | None:
    model = analysis.model
    if len(model.described_levels) < FEWEST_SUMMARISED:
        return None
    one, rows = next(iter(model.described_levels.values())), {row.name: row for row in main_rows(model)}
    if not (spreads := [each for each in spreads_of(model) if each.parameter in rows]):
        return None
    about = (rows[each.parameter] for each in spreads)
    titles = {"mean": "Mean", "sd": "SD", "low": "95% from", "high": "95% to", "geometric_mean": "Geometric mean"}
    titles |= {"median": "Median", "minimum": "Lowest", "maximum": "Highest"}
    fields = [
        texts("Across the groups", (titled(name_of(row), unit_of(one, row, analysis.unit)) for row in about)),
        numbers("n", [each.count for each in spreads], decimals=0),
        *(numbers(title, [getattr(each, key) for each in spreads]) for key, title in titles.items()),
    ]
    return Grid("Across the groups", filled(fields))


def shared_sentence(analysis: Analysis) -> str:
    one = next(iter(analysis.model.described_levels.values()))
    rows = [row for row in one.terms if row.shared and not row.derived and row.standing != "undetermined"]
    said = [f"the {name_of(row)} is {with_interval(one, row, unit_of(one, row, analysis.unit))}" for row in rows]
    return f"In every group, {'; '.join(said)}." if said else ""


def shared_names(model: FittedModel) -> str:
    one = next(iter(model.described_levels.values()), model)
    names = [name_of(row) for row in one.terms if row.shared and not row.derived]
    return listed(names) if names else ""
