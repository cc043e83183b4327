"""Exports and scores follow a yes or no, a share and a count."""

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace
from scipy.special import expit
from sklearn import metrics

from engine.analysis.analyst import analyse
from engine.analysis.inference.prediction import predict_table
from engine.analysis.seal.assessment import assessed
from engine.analysis.seal.scoring import score_of
from engine.analysis.seal.sealed_copies import without_sealed_targets
from engine.base.problems import InputError
from engine.data.table import Column, Table
from engine.io.export.errors import write_errors
from engine.io.export.predictions import write_predictions
from engine.io.export.rows import write_rows
from engine.io.export.script import write_script
from engine.io.read.later_files import with_model_columns
from engine.project.edits import with_validation
from engine.project.outcomes import with_outcome
from engine.sections.predictions import score_sentences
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


def read(path):
    return pl.read_csv(path, infer_schema_length=None)


def predicted(analysis, table):
    return predict_table(analysis.model, with_model_columns(analysis.project, table)[0], analysis.response)


def new_rows():
    """As another file would hold them: the classes in another order and letter case."""
    table = outcome_table(300)
    sold = table.column("sold")
    return table.with_column(replace(sold, values=1 - sold.values, levels=("YES", "no")))


def test_a_yes_or_no_is_scored_by_its_calls_and_log_loss():
    analysis, y = analyse(outcome_of("sold", "x", "z")), outcome_table(300).column("sold").values
    found = predicted(analysis, new_rows())
    score, chances = score_of(analysis, found), found.predictions.values
    assert score.rows == 300
    assert score.loss == pytest.approx(metrics.log_loss(y, chances))
    assert score.accuracy == pytest.approx(metrics.accuracy_score(y, chances >= 0.5))
    assert score.auc == pytest.approx(metrics.roc_auc_score(y, chances))
    said = " ".join(score_sentences(analysis, score))
    assert "log loss" in said
    assert "off by" not in said
    assert "interval" not in said


@pytest.mark.parametrize("target", ["claims", "part"])
def test_rows_with_a_total_get_their_expected_count(target, tmp_path):
    analysis, table = analyse(outcome_of(target, "x", "z", "kind")), new_rows()
    found, totals = predicted(analysis, table), table.column("total").values
    write_predictions(tmp_path / "new.csv", found, target)
    written = read(tmp_path / "new.csv")
    np.testing.assert_array_equal(written[target], table.column(target).values)
    np.testing.assert_allclose(written[f"expected {target}"], written[analysis.response.subject] * totals)
    score = score_of(analysis, found)
    assert 0.93 < score.coverage < 1
    if target == "claims":
        expected = metrics.mean_poisson_deviance(table.column(target).values, found.predictions.values * totals)
        assert score.loss == pytest.approx(expected)
    without = predicted(analysis, Table(tuple(own for own in table.columns if own.name != "total")))
    assert without.counts is None
    with pytest.raises(InputError, match="total"):
        score_of(analysis, without)


@pytest.mark.parametrize("target", ["sold", "claims", "part"])
def test_the_sealed_rows_of_the_same_table_stay_sealed(target):
    analysis = analyse(outcome_of(target, "x", "z"))
    found = predicted(analysis, outcome_table())
    assert score_of(analysis, found).sealed_rows == len(analysis.study.split.test_rows) > 0
    assert without_sealed_targets(analysis.study, found).table.find(target) is None


def test_new_rows_that_agree_with_sealed_ones_by_chance_are_scored():
    analysis = analyse(with_validation(outcome_of("sold", "kind", "size"), method="kfold"))
    assert score_of(analysis, predicted(analysis, new_rows())).rows == 300


@pytest.mark.parametrize("target", ["sold", "claims"])
def test_exported_rows_keep_the_users_own_y(target, tmp_path):
    analysis = assessed(analyse(outcome_of(target, "x")))
    write_rows(tmp_path / "rows.csv", analysis)
    write_errors(tmp_path / "errors.csv", analysis)
    own, rows = outcome_table().column(target), read(tmp_path / "rows.csv")
    assert [str(cell) for cell in rows[target]] == [own.text(value) for value in own.values]
    np.testing.assert_allclose(rows[analysis.response.subject], analysis.model.fit.predict(rows[["x"]].to_numpy()))
    errors = read(tmp_path / "errors.csv")
    np.testing.assert_allclose(errors[f"validation {analysis.model.loss.error_name}"], analysis.study.sweep.cv_mse)
    assert not any("MSE" in name for name in errors.columns)
