"""Projects that every equation and export must get right."""

import numpy as np
from msgspec.structs import replace

from engine.data.table import Column, Table
from engine.project.project import new_project
from engine.validation.settings import Validation
from tests.engine.projects import recipe

AWKWARD = ("p<0.05", "<b>x</b>", "R&D", "=1+1", 'a"b')


def mixed_table(rows=60):
    random = np.random.default_rng(7)
    x, z = random.uniform(1, 9, rows), random.normal(0, 2, rows)
    kind = random.integers(0, 3, rows).astype(float)
    seconds = np.round((x - 1) * 450)
    return Table(
        (
            Column("x", "number", x),
            Column("z", "number", z),
            Column("year", "number", np.round(1950 + 8 * x, 1)),
            Column("unix time", "number", 1.7e9 + seconds),
            Column("day", "date", np.round(18000 + 200 * x)),
            Column("moment", "date", 20000 + seconds / 86400),
            Column("flag", "number", (random.random(rows) < 0.4).astype(float)),
            Column("kind", "category", kind, ("NA", 'say "b", then', "é\\c")),
            Column("size", "category", random.integers(0, 2, rows).astype(float), ("04", "4")),
            Column("rare", "category", np.where(np.arange(rows) < 8, np.arange(rows), 8 + kind), tuple("abcdefghijk")),
            Column("team", "number", np.arange(rows) % 7.0),
            Column("y", "number", 5 * np.sin(x) + x * z / 4 + 2 * kind + random.normal(0, 0.3, rows)),
        )
    )


def project_of(*inputs, complexity=None, validation=None, table=None, target="y", **model):
    project = new_project(table or mixed_table(), "mixed.csv", target, inputs)
    model = recipe(**{"max_complexity": 3 if complexity is None else complexity} | model)
    return replace(project, recipe=model, complexity=complexity, validation=validation or Validation(folds=3))


def awkward_project():
    """Awkward text as the name of the source, of every column, and of every level."""
    table = mixed_table()
    columns = [replace(table.column(old), name=new) for old, new in zip(("x", "z", "flag", "y"), AWKWARD, strict=False)]
    columns.append(Column(AWKWARD[4], "category", np.arange(60) % 5.0, AWKWARD))
    project = project_of(*AWKWARD[:3], AWKWARD[4], complexity=2, table=Table(tuple(columns)), target=AWKWARD[3])
    return replace(project, source=replace(project.source, name="</title><script>'''\n\"\"\".csv"))


FEATURES = "-x^2, log(x), 2^-z, x-(z-1), 1/(x*x+1), (-z)^3, 2^x^0.5, sqrt(abs(z)), step(z), log2(x+z^2), sin(pi*x/3)"
MODELS = {
    "mean": project_of("x", complexity=0),
    "polynomial": project_of("x", complexity=7),
    "years": project_of("year", complexity=8),
    "unix time": project_of("unix time", complexity=5),
    "dates": project_of("day", complexity=6),
    "timestamps": project_of("moment", complexity=6),
    "no intercept": project_of("x", "kind", "size", complexity=3, intercept=False),
    "categories only": project_of("kind", "size", complexity=1),
    "unseen levels": project_of("x", "rare", complexity=2),
    "interactions": project_of("year", "z", "flag", "kind", complexity=2, interactions=True),
    "screened": project_of("flag", "x", "z", "team", "size", complexity=2, keep_top=2),
    "features": project_of("x", "z", "size", complexity=11, family="features", features=FEATURES),
    "features, no intercept": project_of("x", complexity=2, family="features", features="1, ln(x)", intercept=False),
    "spline": project_of("year", "z", "kind", complexity=4, family="spline"),
    "spline of timestamps": project_of("moment", complexity=3, family="spline"),
    "spline, no intercept": project_of("x", "z", complexity=2, family="spline", intercept=False),
    "fourier": project_of("x", "z", "kind", complexity=3, family="fourier", trend_degree=2),
    "fourier of dates": project_of("day", complexity=2, family="fourier"),
    "fourier of timestamps": project_of("moment", complexity=2, family="fourier", trend_degree=0),
    "fourier of unix time": project_of("unix time", complexity=2, family="fourier", period=60.0),
    "ridge": project_of("year", "z", "kind", complexity=16, family="ridge", ridge_degree=3, interactions=True),
    "ridge, no intercept": project_of("x", complexity=14, family="ridge", ridge_degree=4, intercept=False),
    "awkward": awkward_project(),
}
