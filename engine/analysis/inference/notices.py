"""What a fitted model could not determine."""

from collections.abc import Iterator

from ...base.problems import Notice
from ...base.wording import listed, quoted, rounded
from ...models.losses.scoring import is_firth
from .aliases import aliases_of
from .model import FittedModel


def model_notices(model: FittedModel) -> list[Notice]:
    return [*_collinear(model), *_parameters(model), *_unfitted_groups(model), *separation(model), *_error_bars(model)]


def separation(model: FittedModel) -> Iterator[Notice]:
    if not (model.loss.link and model.has_terms and model.is_least_squares):
        return
    if is_firth(model.loss, model.predictor.fitting_basis(model.prepared.x), model.prepared, model.fitted):
        parted = "yes from no" if model.loss.outcome == "yes-no" else "some rows with no events from the rest"
        cause = f"The inputs part {parted} perfectly, so the rows put no upper limit on an effect."
        yield Notice(
            "separated", f"{cause} Firth's penalty keeps the estimates finite. Trust their sign, not their size."
        )


def _collinear(model: FittedModel) -> Iterator[Notice]:
    causes = []
    for alias in aliases_of(model):
        column, *named = (f"“{model.term_labels[at]}”" for at in (alias.column, *alias.sources))
        causes.append(f"{column} " + (f"follows from {listed(named, 3)}" if named else "is constant"))
    shown = 3 if len(causes) <= 3 else 1
    more = f"; and {len(causes) - shown:,} more" if len(causes) > shown else ""
    if causes:
        yield Notice("collinear-columns", f"Left out as collinear: {'; '.join(causes[:shown])}{more}.")


def _parameters(model: FittedModel) -> Iterator[Notice]:
    if mistake := model.derive_mistake:
        yield Notice("not-derived", f"Your own values are left out. {mistake}")
    if objection := model.predictor.objection:
        yield Notice("undetermined-parameters", objection)
    own = [row for row in model.terms if not row.derived] if model.predictor.expression else []
    if loose := [quoted(row.name) for row in own if row.standing == "loose"]:
        cause = f"These rows do not pin down {listed(loose)}: very different values fit about as well."
        remedy = "Fix a parameter at a known value, add rows where the curve bends or levels off, or try another curve."
        yield Notice("loose-parameters", f"{cause} {remedy}")
    if stopped := [f"{quoted(row.name)} at {rounded(row.value)}" for row in own if row.standing == "at a bound"]:
        cause = f"A bound stops {listed(stopped)}, and the rows would take it further."
        yield Notice("parameter-at-bound", f"{cause} The intervals treat it as fixed there.")


def _error_bars(model: FittedModel) -> Iterator[Notice]:
    parts = {quoted(level): own.chi_squared for level, own in model.separate_levels.items()} or {"": model.chi_squared}
    if widened := {name: found for name, found in parts.items() if found and found.bars_are_too_small}:
        whose, most = (
            f" for {listed(list(widened))}" if "" not in widened else "",
            max(own.widening for own in widened.values()),
        )
        cause = (
            f"The rows scatter more than their error bars allow{whose}: the bars are too small, or the model is wrong."
        )
        factor = f"{'up to ' if len(widened) > 1 else ''}{rounded(most, 2)}"
        yield Notice("error-bars-too-small", f"{cause} The uncertainties are widened {factor} times to match.")


def _unfitted_groups(model: FittedModel) -> Iterator[Notice]:
    if (levels := model.predictor.levels) and levels.unfitted:
        names = [quoted(model.prepared.variables[levels.group].levels[code]) for code in levels.unfitted]
        reason = next(iter(levels.unfitted.values()))
        cause = f"There is no answer for {listed(names)}, and the other groups stand."
        yield Notice("unfitted-groups", f"{cause} For {names[0]}: {reason}")
