"""The flags that filter rows, compute columns and choose reference levels."""

import argparse
import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..base.problems import InputError
from ..data.formulas.parser import BRACKETED, FormulaError
from ..data.table import Table
from ..project import columns
from ..project.project import Project
from ..project.reference import with_reference

_DEFINITION = re.compile(rf"""\s*({BRACKETED}|"[^"]*"|'[^']*'|“[^”]*”|`[^`]*`|[^=<>!]*?)\s*=(?!=)(.*)""", re.DOTALL)
_CONTEXT = 40  # characters shown on each side of a mistake


def add_data_flags(parser: argparse.ArgumentParser) -> None:
    flag = parser.add_argument_group("preparing the table").add_argument
    where = "use only the rows that meet it, such as 'species = \"Adelie\" and mass > 3000'; repeatable"
    flag("--where", action="append", metavar="CONDITION", help=where)
    stack = "use replicates, groups or dates that lie side by side, in place of --x and --y"
    flag("--stack", action="store_true", help=stack)
    add = 'a computed column, such as "shape = length / depth"; repeatable'
    flag("--add", action="append", default=[], metavar="NAME=FORMULA", help=add)
    reference = "the level that a category's others are compared with; repeatable"
    flag("--reference", action="append", default=[], metavar="COL=LEVEL", help=reference)


def with_data_flags(project: Project, options: argparse.Namespace) -> Project:
    for definition in options.add:
        if not (found := _DEFINITION.fullmatch(definition)):
            raise InputError(f'--add “{definition}” names no column. Write it as in "shape = length / depth".')
        name, formula = found[1], found[2].strip()
        is_quoted = len(name) > 1 and name[0] in "[\"'“`" and name[-1] in "]\"'”`"
        with _pointed("--add", formula):
            project = columns.with_computed(project, name[1:-1].replace("]]", "]") if is_quoted else name, formula)
    conditions = [condition for condition in options.where or () if condition.strip()]
    for condition in conditions:
        with _pointed("--where", condition):
            columns.with_filter(project, condition)
    joined = " and ".join(f"({condition})" if len(conditions) > 1 else condition for condition in conditions)
    project = project if options.where is None else columns.with_filter(project, joined)
    for text in options.reference:
        name, level = column_and_value("--reference", text, project.table)
        project = with_reference(project, name, level)
    return project


def column_and_value(flag: str, text: str, table: Table) -> tuple[str, str]:
    """Of COL=VALUE, where either side may itself hold an equals sign, as in age=>=65."""
    parted = [(text[: sign.start()].strip(), text[sign.end() :].strip()) for sign in re.finditer("=", text)]
    if not parted:
        raise InputError(f"{flag} “{text}” gives no value. Write the column, an equals sign and the value.")
    name, value = next((pair for pair in parted if table.find(pair[0])), parted[0])
    return (table.find(name) or table.column(name)).name, value


@contextmanager
def _pointed(flag: str, text: str) -> Iterator[None]:
    try:
        yield
    except FormulaError as error:
        first = max(0, error.start - _CONTEXT)
        shown = re.sub(r"\s", " ", text[first : min(error.end, error.start + _CONTEXT) + _CONTEXT])
        marks = " " * (error.start - first) + "^" * min(max(error.end - error.start, 1), _CONTEXT)
        raise InputError(f"{flag}: {error}\n  {shown}\n  {marks}") from None
