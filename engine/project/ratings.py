"""A rating, such as Disagree to Agree, as y: a computed column holds its integer scores, so they can be edited."""

from msgspec.structs import replace

from ..base.wording import listed, quoted
from ..data.computed import reads
from ..data.formulas.row_tokens import name_in_formula, text_in_formula
from ..data.level_order import rating_scores
from ..data.table import Column, Table
from .columns import MAX_COMPUTED, with_computed, with_records
from .project import Project


def with_scores(project: Project, name: str) -> tuple[Project, str]:
    """With the scores of this column, and their column's name. Any column but a rating stands for itself."""
    table, rating = project.table, project.table.column(name)
    if not (formula := _formula(rating)):
        return project, name
    if made := next((own.name for own in table.computed if own.formula == formula), None):
        return project, made
    if (new := f"{name} score") in table.by_name or len(table.computed) >= MAX_COMPUTED:
        return project, name
    project = with_computed(project, new, formula)
    column = replace(project.table.column(new), unit="points", label=rating.label)
    scores = listed([f"{score} for {quoted(level)}" for level, score in rating_scores(rating.levels).items()], 12)
    record = f"{quoted(name)} is scored in equal steps: {scores}."
    return with_records(replace(project, table=project.table.with_column(column)), record), new


def rating_behind(table: Table, name: str) -> Column | None:
    """The column that this one holds the scores of."""
    sources = (table.column(source) for source in reads(table, name))
    return next((own for own in sources if _formula(own) == table.column(name).formula), None)


def _formula(rating: Column) -> str:
    """It leaves a gap for an answer such as “Don't know”, and for one that only a later file has."""
    scores, name = rating_scores(rating.levels), name_in_formula(rating.name)
    tests = "".join(f"if({name} = {text_in_formula(level)}, {score}, " for level, score in scores.items())
    return tests and tests + '""' + ")" * len(scores)
