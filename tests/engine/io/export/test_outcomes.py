"""Exports and scores follow a yes or no, a share and a count."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.special import expit

from engine.analysis.analyst import analyse
from engine.base.problems import InputError
from engine.data.table import Column, Table
from engine.io.export.script import write_script
from engine.project.outcomes import with_outcome
from engine.validation.settings import Validation
from tests.engine.io.export.cases import mixed_table, project_of
from tests.engine.io.export.test_script import check


def outcome_table(rows=120):
    table, random = mixed_table(rows), np.random.default_rng(1)
    x, z, kind = (table.column(name).values for name in ("x", "z", "kind"))
    eta, size = 0.4 * (x - 5) + 0.3 * z + 0.5 * (kind == 1), 1.0 * random.integers(5, 30, rows)
    return Table(
        (
            *table.columns,
            Column("total", "number", size),
            Column("sold", "category", 1.0 * (random.random(rows) < expit(eta)), ("No", "Yes")),
            Column("parted", "number", 1.0 * (x > 4)),
            Column("part", "number", 1.0 * random.binomial(size.astype(int), expit(eta))),
            Column("claims", "number", 1.0 * random.poisson(size * np.exp(eta - 2)) * (kind < 2)),
            Column("visits", "number", 1.0 * random.poisson(2 + 30 * np.exp(-x / 2))),
        )
    )


def outcome_of(target, *inputs, **model):
    project = project_of(*inputs, table=outcome_table(), target=target, **{"max_complexity": 2} | model)
    outcome = "count" if target in ("claims", "visits") else "yes-no"
    return with_outcome(project, outcome, "total" if target in ("claims", "part") else None)


PAIRS = (("x", "kind"), ("z", "x"))
SCRIPTS = {
    "yes-no": outcome_of("sold", "x", "z", "kind"),
    "weighted": replace(outcome_of("sold", "x", "kind", intercept=False), weights="total"),
    "separated": outcome_of("parted", "x", "z"),
    "unseen levels": outcome_of("part", "x", "rare"),
    "a level with no claims": outcome_of("claims", "x", "kind", family="spline"),
    "separate": outcome_of("claims", "x", "kind", by="kind", grouping="separate", max_complexity=1),
    "shifted": outcome_of("sold", "x", "kind", by="kind", grouping="shifted", max_complexity=1),
    "ridge": outcome_of("part", "x", "kind", family="ridge", ridge_degree=2),
    "lasso": outcome_of("sold", "x", "z", family="lasso", products=PAIRS),
    "additive": outcome_of("claims", "x", "z", family="additive"),
    "kernel": outcome_of("sold", "x", "z", family="kernel", only_learned=True),
    "trees": outcome_of("visits", "x", "kind", family="trees"),
    "blend": outcome_of("part", "x", "kind", family="blend"),
    "curve": outcome_of("visits", "x", family="curve", curve="exponential"),
    "products": outcome_of("sold", "x", "z", "kind", products=PAIRS),
    "products of a number": project_of("x", "z", "kind", products=PAIRS, intercept=False),
    "penalised products": project_of("x", "z", "kind", products=PAIRS, family="ridge", ridge_degree=1),
}


@pytest.mark.usefixtures("few_trees")
@pytest.mark.parametrize("case", SCRIPTS)
def test_the_script_repeats_it(case, tmp_path):
    is_slow = case in ("shifted", "ridge", "lasso", "penalised products")  # pandas takes seconds over their fits
    check(replace(SCRIPTS[case], validation=Validation("holdout")) if is_slow else SCRIPTS[case], tmp_path)


def test_a_script_that_could_not_agree_is_refused(tmp_path):
    project = outcome_of("sold", "x", "kind", family="ridge", by="kind", grouping="shifted")
    with pytest.raises(InputError, match="ordinary input"):
        write_script(tmp_path / "repeat.py", analyse(project))
