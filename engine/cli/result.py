"""What the library's `analyze` returns: the command's JSON as typed values, with NaN for an undefined number."""

import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..analysis.analysis import Analysis
from ..analysis.checks.influence import Influence
from ..analysis.explain.importance import Rise
from ..analysis.inference.prediction import predict_table
from ..analysis.measure.comparisons import Comparison, Spread
from ..analysis.measure.groups import Form
from ..analysis.measure.inverse import Solution
from ..analysis.measure.unknowns import Measured
from ..analysis.seal.scoring import Score
from ..base.arrays import Bools, Floats
from ..base.problems import Notice
from ..data.table import Table
from ..io.read.frames import table_of_frame
from ..io.read.later_files import with_model_columns
from ..io.render.plain import as_plain
from ..sections.findings import Findings
from ..sections.registry import printed_sections
from .analyze import predicted_file
from .analyze_json import as_fields


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Rows(Record, frozen=True):
    used: int
    dropped: int
    test_rows: list[int]


class Validation(Record, frozen=True):
    method: str
    column: str | None
    folds: int


class Effect(Record, frozen=True):
    name: str
    value: float
    standard_error: float
    low: float
    high: float
    p_value: float
    ratio: float
    ratio_low: float
    ratio_high: float


class TermTest(Record, frozen=True):
    term: str
    df: int
    statistic: float
    p_value: float
    vif: float


class Setting(Record, frozen=True):
    standing: str
    low: float | str
    high: float | str
    rivals: list[float | str]


class Optimum(Record, frozen=True):
    aim: float | str
    inputs: dict[str, float | str]
    value: float
    low: float
    high: float
    run_low: float
    run_high: float
    settings: dict[str, Setting]
    reached: bool
    on_edge: bool
    saddle: bool
    far_from_rows: bool


class Candidate(Record, frozen=True):
    complexity: int
    name: str
    train_mse: float
    cv_mse: float
    cv_se: float
    cv_sse: float
    cv_loss: float
    unavailable: str | None


class Parameter(Record, frozen=True):
    value: float
    standard_error: float
    low: float
    high: float
    standing: str


class Model(Record, frozen=True):
    complexity: int
    rows: int
    errors: str
    outcome: str
    penalty: float | None
    refitted: bool
    scale: str | None
    held_out_r_squared: float
    terms: list[str]
    coefficients: list[float]
    standard_errors: list[float]
    low: list[float]
    high: list[float]
    p_values: list[float]
    sse: float
    sigma: float
    residual_sd: float
    r_squared: float
    centred: bool
    log_likelihood: float
    aic: float
    bic: float
    parameters: dict[str, Parameter]
    derived: dict[str, Parameter]
    formula: str | None
    peaks: list[dict[str, Parameter]]
    chi_squared: float | None
    chi_squared_p_value: float | None


class Test(Record, frozen=True):
    mse: float
    se: float
    rows: int


class Entry(Record, frozen=True):
    name: str
    cv_mse: float
    cv_se: float


class Search(Record, frozen=True):
    entries: list[Entry]
    chosen: int
    readable: int
    cost_of_readability: float
    simplest: int
    nested_mse: float | None
    nested_se: float | None
    left_out: list[str]


class Prediction(Record, frozen=True):
    value: float
    low: float
    high: float
    extrapolated: bool
    count: float | None = None  # expected of the row's exposure or total, with its 95% prediction interval
    count_low: float | None = None
    count_high: float | None = None


class By(Record, frozen=True, tag_field="kind", tag="fit"):
    forms: dict[str, Form]
    levels: dict[str, Model]
    comparisons: list[Comparison]
    summary: list[Spread]
    sharing_p_value: float
    differ: bool
    p_value: float
    verdict: str


class LackOfFit(Record, frozen=True):
    values: int
    p_value: float


class ForecastStep(Record, frozen=True):
    time: str | float
    value: float
    low: float
    high: float


class MethodRecord(Record, frozen=True):
    complexity: int
    name: str
    rmse: float
    wins: int


class InputWorth(Record, frozen=True):
    name: str
    value: float
    low: float
    high: float


class ForecastRecord(Record, frozen=True):
    step: str
    season: int
    combine: str
    origins: int
    horizon: int
    methods: list[MethodRecord]
    beats_last_value: bool
    against_last_value: str
    withheld_rows: int


class LevelForecast(Record, frozen=True):
    forecast: list[ForecastStep]
    rmse: float


class ForecastBy(Record, frozen=True, tag_field="kind", tag="forecast"):
    levels: dict[str, LevelForecast]


class Predicted(Struct, frozen=True, eq=False):
    """An array for each field, with a value for each row."""

    value: Floats
    low: Floats  # of the 95% prediction interval
    high: Floats
    extrapolated: Bools
    warnings: tuple[Notice, ...]


class Result(Record, frozen=True, dict=True):
    goal: str
    inputs: list[str]
    rows: Rows
    validation: Validation
    decisions: list[Notice]
    candidates: list[Candidate]
    best: int
    one_se: int
    verdict: str
    model: Model
    effect: list[Effect]
    anova: list[TermTest]
    optimum: Optimum | None
    test: Test | None
    test_looks: int
    score: Score | None
    search: Search | None
    importance: list[Rise] | None
    intervals: str
    forecast: list[ForecastStep] | None
    forecast_record: ForecastRecord | None
    forecast_inputs: list[InputWorth] | None
    influence: list[Influence]
    by: By | ForecastBy | None
    lack_of_fit: LackOfFit | None
    solutions: list[Solution]
    unknowns: list[Measured]
    predictions: list[Prediction]
    warnings: list[Notice]

    @property
    def sections(self) -> dict[str, Any]:
        """As in the JSON. They are written when they are asked for."""
        return as_plain(printed_sections(vars(self)["findings"]))

    def predict(self, table: Any) -> Predicted:
        """For a file, a table, a frame or a dict that has the model's inputs."""
        analysis: Analysis = vars(self)["findings"].analysis
        if isinstance(table, str | os.PathLike):
            found = predicted_file(analysis, Path(table))
        else:
            rows = table if isinstance(table, Table) else table_of_frame(table)
            found = predict_table(analysis.model, with_model_columns(analysis.project, rows)[0], analysis.response)
        limits = found.predictions
        return Predicted(limits.values, limits.low, limits.high, found.extrapolated, found.notices)


def result_of(findings: Findings) -> Result:
    result = msgspec.convert(msgspec.to_builtins(as_fields(findings), enc_hook=lambda value: value.item()), Result)
    vars(result)["findings"] = findings  # beside the fields, so that it is neither printed nor compared
    return result
