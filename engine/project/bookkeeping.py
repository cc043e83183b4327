"""Columns that record how a row was collected or filed, and not what was found: IDs, weights, a survey's paradata."""

import re
from collections.abc import Sequence

import numpy as np

from ..data.table import Column
from .column_names import ID_NAME, names_a_unit, words_of

# All of these match a name or a label as `words_of` spells it.
_FILING = re.compile(
    r"(?:.* )?(?:zip(?: ?code)?|post(?:al)? ?code|(?:tele)?phone|sku|barcode|e ?mail(?: address)?"
    r"|(?:design|sampling|survey|stratification) ?weights?|(?:order|invoice|receipt|transaction) (?:no|nr|number))"
    r"|(?:last |date )?(?:updated|modified)(?: at| on| date)?"
)
_LATITUDE, _LONGITUDE = re.compile(r"(?:.* )?lat(?:itude)?"), re.compile(r"(?:.* )?(?:lon|lng|long|longitude)")
_NUMBERED_QUESTION = re.compile(r"q[0-9]+[a-z]?(?:[_.].*)?", re.IGNORECASE)
_OF_A_SURVEY = re.compile(
    r"progress|finished|last ?page|ip(?: ?addr(?:ess)?)?|(?:user|start) ?language|distribution channel"
    r"|(?:respondent|response|collector) ?(?:id|no|number)|(?:submit|submission|completion|recorded) ?(?:date|time)"
    r"|(?:.* of )?interview(?:er)?(?: ?(?:date|time|day|month|year|length|duration|id|no|number|mode))?"
)
_PARADATA_TOO = re.compile(
    r"status|response type|seed|duration(?: in \w+| \w+)?|time (?:taken|spent|to complete)|group time ?[0-9]+"
    r"|.*(?:first click|last click|page submit|click count|captcha score)"
)
_FIRST_ROWS, _FEWEST_ROWS = 2_000, 10


def bookkeeping_in(columns: Sequence[Column]) -> set[str]:
    """Their names. A latitude alone is a measurement, but with a longitude it is an address."""
    latitudes, longitudes = ({own.name for own in columns if _says(own, each)} for each in (_LATITUDE, _LONGITUDE))
    found = {column.name for column in columns if _says(column, _FILING) or _is_an_id(column)}
    if len(columns) > 2 and columns[0].name == "column 1" and columns[1].name != "column 2":  # R's and pandas' labels
        found |= {columns[0].name} if _numbers_each_row(columns[0]) else set()
    return found | paradata_in(columns) | (latitudes | longitudes if latitudes and longitudes else set())


def paradata_in(columns: Sequence[Column]) -> set[str]:
    """When and how a questionnaire was filled in. In any other table, a start time or a duration is data."""
    if not is_questionnaire(columns):
        return set()
    patterns = _OF_A_SURVEY, _PARADATA_TOO, _LATITUDE, _LONGITUDE
    return {own.name for own in columns if own.kind == "date" or any(_says(own, each) for each in patterns)}


def is_questionnaire(columns: Sequence[Column]) -> bool:
    """By two signs. Up to four numbered questions count as one, since they may be quarters."""
    signs = sum("?" in own.name + own.label or _says(own, _OF_A_SURVEY) for own in columns)
    numbered = sum(bool(_NUMBERED_QUESTION.fullmatch(own.name)) for own in columns)
    return signs + (numbered > 0) + (numbered > 4) > 1


def _says(column: Column, pattern: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(words_of(text)) for text in (column.name, column.label) if text)


def _is_an_id(column: Column) -> bool:
    """A “class” of 0 and 1 is an outcome, and a “lipid” is not a different whole number in every row."""
    if column.kind == "date" or ID_NAME.fullmatch(column.name):
        return column.kind != "date"
    if names_a_unit(column.name):
        values = column.values[:_FIRST_ROWS]
        return not np.any(values % 1 > 0) and len(np.unique(values)) > 2
    return column.name.casefold().endswith("id") and len(column.values) >= _FEWEST_ROWS and _numbers_each_row(column)


def _numbers_each_row(column: Column) -> bool:
    values = column.values[:_FIRST_ROWS]
    return bool(np.all(values % 1 == 0)) and len(np.unique(values)) == len(values)
