"""SPSS and Stata files, with the labels of their variables and of their values, through pyreadstat."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ...base.problems import Notice
from ...base.progress import Progress, portion
from ...base.wording import listed
from ...data.table import Column
from .fields import Field, damage_explained, reading_of
from .options import ReadOptions
from .outcome import Reading
from .readstat_process import contents_of
from .wording import quoted

NO_ANSWER = re.compile(
    r"(?:.*\W)?(?:missing|refus\w+|don.?t know|do not know|dk|no answer|not (?:applicable|asked|answered|stated)"
    r"|inapplicable|n/?a|unknown|keine angabe|wei(?:ß|ss) nicht)(?:\W.*)?",
    re.IGNORECASE,
)


def read_labelled(path: Path, is_stata: bool, options: ReadOptions, progress: Progress) -> Reading:
    """Values that the file declares missing are missing."""
    with damage_explained("Stata" if is_stata else "SPSS"):
        columns, labels, value_labels = contents_of(path, is_stata, options.encoding, progress)
        frame = pl.DataFrame(columns)
    notices: list[Notice] = []
    fields = [
        _field(cells, label or "", value_labels.get(cells.name, {}), options.keep_codes, notices)
        for cells, label in zip(frame, labels, strict=True)
    ]
    return reading_of(fields, options, portion(progress, 0.6, 1), notices)


def _field(cells: pl.Series, label: str, labels: Mapping[Any, str], keep_codes: bool, notices: list[Notice]) -> Field:
    """A category, unless only a few values have labels, as the ends of a scale and the codes for no answer do."""
    used = cells.drop_nulls().unique().sort().to_list() if labels else []
    used = [value for value in used if value != "" and value == value]
    named = {value: text for value in used if (text := " ".join(labels.get(value, "").split()))}
    if not named:
        return Field(cells.name, cells, label)
    answers = [value for value in used if not NO_ANSWER.fullmatch(named.get(value, ""))]
    if cells.dtype == pl.String or 4 * sum(value in named for value in answers) >= 3 * len(answers):
        codes = cells.replace_strict(used, range(len(used)), default=None, return_dtype=pl.Float64).to_numpy()
        levels = [named.get(value) or str(value).removesuffix(".0") for value in used]
        return Field(cells.name, cells, label, Column(cells.name, "category", codes, tuple(levels)).relabelled(levels))
    if keep_codes or len(answers) == len(used):
        return Field(cells.name, cells, label)
    codes_used = [value for value in used if NO_ANSWER.fullmatch(named.get(value, ""))]
    spelled = listed([f"{value:g} ({quoted(named[value])})" for value in codes_used])
    message = (
        f"Column {quoted(cells.name)}: {spelled} was read as missing. "
        "If it is a real value, choose “Keep codes such as -999” (--keep-codes)."
    )
    notices.append(Notice("missing-code", message))
    return Field(cells.name, cells.set(pl.Series(np.isin(cells.to_numpy(), codes_used)), None), label)
