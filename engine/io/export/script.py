"""A Python script that repeats the analysis with scikit-learn, and beside it the rows and folds that it reads."""

from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from ...analysis.analysis import Analysis
from ...base.progress import Progress, unreported
from ...data.table import Column
from ...project.project import Project
from ...project.split_words import method_name
from ...validation.folds import Folds
from ..save.atomic import atomic_write
from .csv_file import beside, write_csv
from .script_terms import constant, penalties, term_functions

_HEAD = '''"""Repeats a Foldlab analysis on the same folds. It needs pandas and scikit-learn 1.7 or later."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import {regressor}
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import {splitter}cross_val_score
from sklearn.pipeline import make_pipeline
'''
_TERMS = """class Terms(TransformerMixin, BaseEstimator):
    def __init__(self, complexity):
        self.complexity = complexity

    def fit(self, X, y):
        self.fitted_, self.numbers_ = X, NUMBERS{screening}
        return self

    def transform(self, X):
        columns = terms(X, self.fitted_, self.numbers_, self.complexity)
        return np.column_stack(columns or [np.zeros(len(X))])"""
_SCREENING = """
        if len(NUMBERS) > {keep}:  # keep those most correlated with y, on the fitting rows alone
            strength = (X[NUMBERS].sub(X[NUMBERS].mean()).mul(y - y.mean(), axis=0).sum() / X[NUMBERS].std()).abs()
            self.numbers_ = sorted(strength.fillna(0).nlargest({keep}).index, key=NUMBERS.index)"""
_SWEEP = """names = [{role!r}, {fold!r}, TARGET, *NUMBERS, *CATEGORIES]
kinds = dict.fromkeys([TARGET, *NUMBERS], float) | dict.fromkeys(CATEGORIES, str)
data = pd.read_csv(DATA, header=0, names=names, dtype=kinds, keep_default_na=False)
training = data[data[{role!r}] == "training"]
X, y, fold = training[NUMBERS + CATEGORIES], training[TARGET], training[{fold!r}].to_numpy()
folds = {folds}

print("complexity      training MSE    validation MSE        in Foldlab")
errors = {{}}
for complexity, expected in FOLDLAB_MSE.items():
    scores = cross_val_score(model(complexity), X, y, cv=folds, scoring="neg_mean_squared_error", error_score="raise")
    errors[complexity] = -scores.mean()
    training_error = mean_squared_error(y, model(complexity).fit(X, y).predict(X))
    print(f"{{complexity:10}}{{training_error:18.10g}}{{errors[complexity]:18.10g}}{{expected:18.10g}}")
print("Lowest validation error at complexity", min(errors, key=errors.get))

chosen = model(CHOSEN).fit(X, y)"""
_TEST = """test = data[data[{role!r}] == "test"]
test_error = mean_squared_error(test[TARGET], chosen.predict(test[X.columns]))
print(f"Test MSE at complexity {{CHOSEN}}: {{test_error:.10g}} (in Foldlab: {mse:.10g})")"""
_REFIT = "chosen = model(CHOSEN).fit(data[X.columns], data[TARGET])  # once assessed, fitted again to all rows"


def write_script(path: str | Path, analysis: Analysis, progress: Progress = unreported) -> Path:
    """Returns the data file. It takes a name that is free, since the user has agreed to replace only `path`."""
    path = Path(path)
    names = (f"{path.stem}-data{f'-{number}' * (number > 1)}.csv" for number in count(1))
    taken = {other.name.casefold() for other in path.parent.glob("*")}
    data_path = path.with_name(next(name for name in names if name.casefold() not in taken))
    columns, split = _data(analysis), analysis.study.split
    rows = np.flatnonzero(analysis.study.usable.used) if analysis.assessment else split.training_rows
    with atomic_write(path) as script, atomic_write(data_path) as data:
        script.write(_source(analysis, data_path.name, columns[0].name, columns[1].name).encode())
        write_csv(data, columns, progress, rows)
    return data_path


def _data(analysis: Analysis) -> list[Column]:
    """Role, fold, target, numbers and categories. Dates are day counts, as the model sees them."""
    project, split = analysis.project, analysis.study.split
    inputs = sorted(map(project.table.column, project.inputs), key=lambda column: column.kind == "category")
    own = [
        replace(c, kind="number") if c.kind == "date" else c for c in (project.table.column(project.target), *inputs)
    ]
    role, fold = np.zeros((2, project.table.row_count))
    role[split.test_rows], fold[split.training_rows] = 1, split.folds.labels + 1
    return [
        *beside(own, [Column("role", "category", role, ("training", "test")), Column("fold", "number", fold)]),
        *own,
    ]


def _source(analysis: Analysis, data_name: str, role: str, fold: str) -> str:
    study, model = analysis.study, analysis.project.model
    splitter, folds = _folds(study.split.folds)
    head = _HEAD.format(regressor="Ridge" if model.family == "ridge" else "LinearRegression", splitter=splitter)
    if preprocessing := {"spline": "SplineTransformer", "features": "StandardScaler"}.get(model.family):
        head += f"from sklearn.preprocessing import {preprocessing}\n"
    screens = model.keep_top is not None and model.family != "features"
    steps = [_SWEEP.format(role=role, fold=fold, folds=folds)]
    if analysis.assessment:
        steps += [_TEST.format(role=role, mse=analysis.assessment.mse), *[_REFIT] * analysis.refitted]
    elif len(study.split.test_rows):
        steps.append("# The test rows were sealed, so the data file does not have them.")
    sections = [
        head + "\n" + "\n".join(_constants(analysis, data_name)),
        *term_functions(model, study.sample),
        _TERMS.format(screening=_SCREENING.format(keep=model.keep_top) if screens else ""),
        _pipeline(analysis.project),
        "\n".join(steps),
    ]
    return "\n\n\n".join(sections) + "\n"


def _constants(analysis: Analysis, data_name: str) -> list[str]:
    study, project = analysis.study, analysis.project

    def named(*kinds: str) -> list[str]:
        return [variable.name for variable in study.sample.variables if variable.kind in kinds]

    scored = [(at, float(f"{mse:.10g}")) for at, mse in enumerate(study.sweep.cv_mse.tolist()) if mse == mse]
    return [
        f"# From {project.source.name!r}, validated by {method_name(project, study.split)!r}.",
        f"DATA = Path(__file__).with_name({data_name!r})",
        constant("TARGET", project.target),
        constant("NUMBERS", named("number", "date")),
        constant("CATEGORIES", named("category")),
        *([constant("DATES", named("date"), "as days since 1970-01-01")] if named("date") else []),
        *([penalties()] if project.model.family == "ridge" else []),
        constant("CHOSEN", analysis.complexity, analysis.model.name),
        "# Foldlab's validation error at each complexity that it could score.",
        "FOLDLAB_MSE = {",
        *("    " + " ".join(f"{at}: {mse}," for at, mse in scored[i : i + 5]) for i in range(0, len(scored), 5)),
        "}",
    ]


def _folds(folds: Folds) -> tuple[str, str]:
    """What to import, and the folds."""
    if folds.forward:
        pairs = "[(np.flatnonzero(fold < k), np.flatnonzero(fold == k)) for k in range(1, fold.max() + 1)]"
        return "", f"{pairs}  # earlier rows fit"
    if folds.is_leave_one_out:
        return "LeaveOneOut, ", "LeaveOneOut()  # one fit for each row, which is slow on thousands of rows"
    return "PredefinedSplit, ", "PredefinedSplit(fold - 1)" + "  # fold 0 is never held out" * (folds.count == 1)


def _pipeline(project: Project) -> str:
    model = project.model
    origin = "" if model.intercept else ", fit_intercept=False"
    if model.family == "ridge":
        body = f'return make_pipeline(Terms(complexity), Ridge(PENALTIES[complexity], solver="svd"{origin}))'
    else:
        scaler = f"StandardScaler({'' if model.intercept else 'with_mean=False'}), " * (model.family == "features")
        body = (
            "# With its default tolerance, LinearRegression silently drops the highest powers.\n"
            f"    return make_pipeline(Terms(complexity), {scaler}LinearRegression(tol=1e-13{origin}))"
        )
    return f"def model(complexity):\n    {body}"
