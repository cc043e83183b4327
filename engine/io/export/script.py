"""A Python script that repeats the analysis with scikit-learn, and beside it the rows and folds that it reads.

The script shares no code with the engine, so it checks it. Each family brings its own part, as `Family.script`.
"""

import ast
import math
from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path
from pprint import pformat

import numpy as np
from msgspec.structs import replace

from ...analysis.analysis import Analysis
from ...analysis.measure.inverse import can_solve
from ...base.arrays import Ints
from ...base.problems import InputError
from ...base.progress import Progress, unreported
from ...base.settings import changed
from ...data.formulas.syntax import FUNCTIONS, Call, Input, Negation, Node, Number, Operation
from ...data.table import Column
from ...models.crossed import Crossed, Products
from ...models.predictor import Predictor
from ...models.recipe import flat_settings
from ...project.split import weighted_sample
from ...project.split_words import method_name
from ..escapes import as_text
from ..save.atomic import atomic_write
from ..templating import environment
from .csv_file import beside, write_csv


def write_script(path: str | Path, analysis: Analysis, progress: Progress = unreported) -> Path:
    """Returns the data file. It takes a name that is free, since the user has agreed to replace only `path`."""
    project = analysis.project
    if project.x_error or (project.recipe.grouping == "separate" and project.recipe.family.shares):
        what = "error bars in x" if project.x_error else "shared parameters"
        raise InputError(f"scikit-learn cannot repeat a fit with {what}. Copy the equation, or export the report.")
    if project.recipe.objective.link and project.recipe.grouping == "shifted" and not analysis.model.is_least_squares:
        cause = "scikit-learn cannot repeat a penalised fit of this kind of y with an offset for each group."
        raise InputError(f"{cause} Use the group as an ordinary input, or export the report.")
    path = Path(path)
    names = (f"{path.stem}-data{f'-{number}' * (number > 1)}.csv" for number in count(1))
    taken = {other.name.casefold() for other in path.parent.glob("*")}
    data_path = path.with_name(next(name for name in names if name.casefold() not in taken))
    columns, rows = _steps(analysis) if analysis.forecast else (_data(analysis), _rows(analysis))
    with atomic_write(path) as script, atomic_write(data_path) as data:
        script.write(_source(analysis, data_path.name, columns, rows).encode())
        write_csv(data, columns, progress, rows)
    return data_path


def _data(analysis: Analysis) -> list[Column]:
    """Role, fold, target, inputs and any weights. Dates are day counts, as the model sees them."""
    project, split = analysis.project, analysis.study.split
    inputs = map(project.table.column, project.inputs)
    own = [
        replace(c, kind="number") if c.kind == "date" else c for c in (project.table.column(project.target), *inputs)
    ]
    role, fold = np.zeros((2, project.table.row_count))
    role[split.test_rows], fold[split.training_rows] = 1, split.folds.labels + 1
    added = [Column("role", "category", role, ("training", "test")), Column("fold", "number", fold)]
    if analysis.study.sample.weights is not None:
        weights, rows = np.zeros(len(role)), _rows(analysis)
        weights[rows] = weighted_sample(project, rows).row_weights
        added.append(Column("weight", "number", weights))
    added = beside(own, added)
    return [*added[:2], *own, *added[2:]]


def _steps(analysis: Analysis) -> tuple[list[Column], Ints]:
    """The same for a forecast, whose rows have been gathered into steps."""
    project, study = analysis.project, analysis.study
    samples = [study.sample, *([analysis.assessment.sample] if analysis.assessment else [])]
    values = np.vstack([np.column_stack([each.y, each.x, each.row_weights]) for each in samples]).T
    columns = map(project.table.column, (project.target, *project.inputs))
    own = [
        replace(c, kind="category" if c.levels else "number", values=v) for c, v in zip(columns, values, strict=False)
    ]
    rows = np.arange(values.shape[1])
    folds = np.append(study.split.folds.labels + 1.0, np.zeros(len(rows) - len(study.sample)))
    added = [
        Column("role", "category", 1.0 * (rows >= len(study.sample)), ("training", "test")),
        Column("fold", "number", folds),
    ]
    added = beside(own, added + ([Column("weight", "number", values[-1])] if project.weights else []))
    return [*added[:2], *own, *added[2:]], rows


def _coming(analysis: Analysis) -> dict[str, object]:
    """A forecast's inputs at the steps to come."""
    x = np.vstack([member.x for member in analysis.forecast.members]) if analysis.forecast else np.empty((0, 0))
    columns = zip(map(analysis.project.table.column, analysis.project.inputs), x.T.tolist(), strict=False)
    return {own.name: [as_text(own.text(code)) for code in values] if own.levels else values for own, values in columns}


def _rows(analysis: Analysis) -> Ints:
    return np.flatnonzero(analysis.study.usable.used) if analysis.assessment else analysis.study.split.training_rows


def _first_curve(analysis: Analysis) -> Predictor:
    """By group, the one that all groups start from."""
    fit = analysis.study.evaluation.fit(analysis.complexity)
    assert fit is not None
    return fit.predictor.typical


def _source(analysis: Analysis, data_name: str, columns: list[Column], rows: Ints) -> str:
    project, study, family = analysis.project, analysis.study, analysis.project.recipe.family
    templates = environment()

    def code(tree: Node, parameters: Sequence[str] = ()) -> str:
        names = [*(f"X[{name!r}]" for name in project.ungrouped_inputs), *(f"p[{name!r}]" for name in parameters)]
        return ast.unparse(ast.parse(_code(tree, names)))

    templates.filters.update(repr=repr, code=code)
    templates.globals.update(constant=_constant, family=family, variables=study.sample.variables, analysis=analysis)
    templates.globals.update(linked=project.recipe.objective.link is not None)
    own_variables = [variable for variable in study.sample.variables if variable.name != project.group]
    own = {"first_curve": partial(_first_curve, analysis), "variables": own_variables}
    lines = templates.from_string(family.script).render(own).splitlines()
    errors = study.sweep.cv_mse.tolist()
    if family.has_local_optima:  # the script starts from the shown curve, and can fit no other
        errors = [mse if at == analysis.complexity else math.nan for at, mse in enumerate(errors)]
    weighing = _weighing(analysis)
    return templates.get_template("script.py.jinja").render(
        recipe=project.recipe,
        imports=[line for line in lines if line.startswith("from ")],
        estimator="\n".join(line for line in lines if not line.startswith("from ")).strip(),
        intercept=flat_settings(project.recipe).get("intercept", True),
        interactions=flat_settings(project.recipe).get("interactions", False),
        screens=bool(project.recipe.keep_top and family.screens),
        along=project.ungrouped_inputs[0],
        source=project.source.name,
        method=method_name(project, study.split),
        folds=study.split.folds,
        data_name=data_name,
        role=columns[0].name,
        fold=columns[1].name,
        weight=columns[-1].name if weighing else None,
        weighing=weighing,
        products=_products(analysis),
        readings=list(project.readings) if project.readings and can_solve(analysis) else None,
        target=project.target,
        coming=_coming(analysis),
        levels={column.name: _levels(column, rows) for column in columns[3:] if column.kind == "category"},
        scored=[f"{at}: {mse:.10g}," for at, mse in enumerate(errors) if mse == mse],
    )


def _weighing(analysis: Analysis) -> str:
    """What the weights are. Empty if there are none."""
    project, totals = analysis.project, analysis.response and analysis.response.totals
    factors = [project.weights or "1 / the error bar, squared"] if project.is_weighted else []
    return " times ".join([*factors, totals.name] if totals else factors)


def _products(analysis: Analysis) -> dict[tuple[str, ...], int]:
    """Each chosen pair, with the complexity at which it enters. Under a penalty, it is there from the first."""
    recipe, sample = analysis.project.recipe, analysis.study.sample
    if not isinstance(family := recipe.fitted_family, Crossed):
        return {}
    unscreened = changed(recipe, keep_top=None).prepare(sample)[1]
    parts = [part for part in family.design(unscreened).parts if isinstance(part, Products)]
    return {
        tuple(unscreened.variables[own.slots[0][1]].name for own in (part.first, part.second)): (
            part.step if recipe.family.has_fixed_basis else 0
        )
        for part in parts
        if part.slots
    }


def _levels(column: Column, rows: Ints) -> list[str]:
    """As the data file spells them, and only those that it holds."""
    return [as_text(column.text(code)) for code in np.unique(column.values[rows]) if code == code]


def _constant(name: str, value: object) -> str:
    text = pformat(value, width=110 - len(name), compact=True, sort_dicts=False)
    return f"{name} = " + text.replace("\n", "\n" + " " * (len(name) + 3))


def _code(node: Node, names: Sequence[str]) -> str:
    """With every bracket. Python itself drops those that it does not need."""
    match node:
        case Number(value):
            return "np.pi" if value == math.pi else repr(value).removesuffix(".0")
        case Input(index):
            return names[index]
        case Negation(operand):
            return f"(-{_code(operand, names)})"
        case Call("step", argument):
            return f"np.heaviside({_code(argument, names)}, 1)"
        case Call(function, argument):
            return f"np.{FUNCTIONS[function].__name__}({_code(argument, names)})"
        case Operation(operator, left, right):
            return f"({_code(left, names)} {operator.replace('^', '**')} {_code(right, names)})"
