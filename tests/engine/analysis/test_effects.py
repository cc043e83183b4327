"""Effects, ANOVA, adjusted means and models side by side, against statsmodels and scipy."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

from engine.base.problems import InputError
from engine.cli.library import analyze
from engine.linalg.studentized_range import range_95, range_p

TEXTBOOK = {"errors": "classical"}


def study(seed=0, rows=240):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"arm": random.choice(["aaaa", "bbbb", "cccc"], rows, p=[0.5, 0.3, 0.2])})
    frame["age"] = random.normal(50, 10, rows) + 6 * (frame.arm == "bbbb")
    frame["mass"] = frame.age + random.normal(0, 4, rows)
    frame["site"] = random.choice(["north", "south"], rows)
    frame["eta"] = 0.06 * (frame.age - 50) + 0.8 * (frame.arm == "cccc")
    frame["y"] = frame.eta + random.normal(0, 1, rows)
    frame["ill"] = (random.random(rows) < 1 / (1 + np.exp(-frame.eta))).astype(int)
    return frame


def table(result, section, name):
    return pd.DataFrame(result.sections[section]["tables"][name])


@pytest.mark.parametrize(("errors", "robust"), [("classical", None), ("unequal", "hc2")])
def test_type_two_tests_with_products_are_those_of_statsmodels(errors, robust):
    frame = study()
    found = analyze(frame, "y", ["arm", "age", "site"], effect="arm", product=["arm*age", "site*arm"], errors=errors)
    fit = smf.ols("y ~ arm * age + arm * site", frame).fit()
    expected = sm.stats.anova_lm(fit, typ=2, robust=robust)
    assert [each.term for each in found.anova] == ["arm", "age", "site", "arm*age", "arm*site"]
    assert found.model.sse == pytest.approx(fit.ssr)
    for each in found.anova:
        row = expected.loc[each.term.replace("*", ":")]
        assert each.df == row.df
        if robust is None:
            assert (each.statistic, each.p_value) == pytest.approx((row.F, row["PR(>F)"]))
        else:  # Hotelling's correction shrinks a joint test a little
            assert 0.95 * row.F < each.statistic < row.F * (1 + 1e-9)


def test_variance_inflation_is_that_of_statsmodels_and_is_said():
    frame = study()
    found = analyze(frame, "y", ["age", "mass", "site"], effect="age", product=["age*site"], **TEXTBOOK)
    design = smf.ols("y ~ site + age + mass", frame).exog
    expected = [variance_inflation_factor(design, column) for column in (2, 3, 1)]
    assert [each.vif for each in found.anova[:3]] == pytest.approx(expected)
    assert "hard to tell apart" in found.sections["anova"]["text"][0]


def test_the_effect_with_a_product_is_the_average_over_the_rows():
    frame = study()
    found = analyze(frame, "y", ["arm", "age"], effect="arm", product=["arm*age"], **TEXTBOOK)
    fit = smf.ols("y ~ arm * centred", frame.assign(centred=frame.age - frame.age.mean())).fit()
    for effect, term in zip(found.effect, ["arm[T.bbbb]", "arm[T.cccc]"], strict=True):
        assert (effect.value, effect.standard_error) == pytest.approx((fit.params[term], fit.bse[term]))
    simple = table(found, "interactions", "arm by age")
    at = np.quantile(frame.age, 0.9, method="nearest") - frame.age.mean()
    assert simple.Estimate.iloc[-1] == pytest.approx(fit.params["arm[T.cccc]"] + at * fit.params["arm[T.cccc]:centred"])


def test_a_logistic_effect_is_the_marginal_effect_and_odds_ratio_of_statsmodels():
    frame = study()
    fit = smf.logit("ill ~ site + age", frame).fit(disp=False)
    margins = fit.get_margeff(dummy=True)
    for place, name in enumerate(["site", "age"]):
        (effect,) = analyze(frame, "ill", ["site", "age"], effect=name).effect
        expected = margins.margeff[place], margins.margeff_se[place], fit.pvalues.iloc[place + 1]
        assert (effect.value, effect.standard_error, effect.p_value) == pytest.approx(expected, rel=1e-5)
        assert (effect.ratio_low, effect.ratio_high) == pytest.approx(np.exp(fit.conf_int().iloc[place + 1]).tolist())


def test_a_table_of_frequencies_gives_the_effect_of_its_rows_written_out():
    frame = study()
    counts = frame.groupby(["arm", "site"]).ill.agg(ill="sum", tested="count").reset_index()
    short = analyze(counts, "ill", ["arm", "site"], effect="site", out_of="tested", **TEXTBOOK).effect[0]
    long = analyze(frame, "ill", ["arm", "site"], effect="site", **TEXTBOOK).effect[0]
    assert (short.value, short.standard_error, short.ratio) == pytest.approx(
        (long.value, long.standard_error, long.ratio)
    )


def test_pairwise_differences_are_tukeys():
    frame = study()
    found = table(analyze(frame, "y", ["arm"], effect="arm", **TEXTBOOK), "means", "Pairwise differences")
    expected = stats.tukey_hsd(*(own for _, own in frame.y.groupby(frame.arm)))
    pairs = [1, 2, 2], [0, 0, 1]
    assert found["p-value"].tolist() == pytest.approx(expected.pvalue[pairs], rel=1e-4)
    assert found["95% from"].tolist() == pytest.approx(expected.confidence_interval().low[pairs], rel=1e-4)


@pytest.mark.parametrize(("count", "freedom"), [(2, 3), (3, 2), (5, 12), (20, 40), (8, 5000)])
def test_the_studentized_range_is_scipys(count, freedom):
    q = np.array([0.5, 3.0, 6.0])
    assert range_p(q, count, freedom) == pytest.approx(stats.studentized_range.sf(q, count, freedom), rel=2e-3)
    assert stats.studentized_range.sf(range_95(count, freedom), count, freedom) == pytest.approx(0.05, rel=2e-3)


def test_adjusted_means_are_predictions_at_the_same_mix():
    frame = study()
    found = table(analyze(frame, "y", ["arm", "age"], effect="arm", **TEXTBOOK), "means", "Means")
    at = smf.ols("y ~ arm + age", frame).fit().get_prediction(pd.DataFrame({"arm": found.arm, "age": frame.age.mean()}))
    assert found["Adjusted mean"].tolist() == pytest.approx(at.predicted_mean)
    assert found["95% to"].tolist() == pytest.approx(at.conf_int()[:, 1])


def test_models_side_by_side_share_their_rows_and_count_those_left_out():
    frame = study()
    frame.loc[:11, "age"] = np.nan
    result = analyze(frame, "y", ["site", "age", "arm"], effect="site", **TEXTBOOK)
    found = table(result, "models", "Models side by side")
    for column, terms in zip(["(1)", "(2)", "(3)"], ["site", "site + age", "site + age + arm"], strict=True):
        fit = smf.ols(f"y ~ {terms}", frame.dropna()).fit()
        assert found[column][:2].tolist() == pytest.approx([fit.params["site[T.south]"], fit.bse["site[T.south]"]])
        assert found[column].iloc[-3:-1].tolist() == pytest.approx([228, fit.rsquared])
    assert "12 with no value for “age”" in result.verdict


def test_it_claims_a_cause_only_after_random_assignment_and_no_finding_from_noise():
    frame = study()
    assert " is associated with higher y" in analyze(frame, "y", ["age"], effect="age").verdict
    assert " raises y by " in analyze(frame, "y", ["age"], effect="age", randomised=True).verdict
    assert analyze(frame, "y", ["site"], effect="site").verdict.startswith("No clear association")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"product": ["age*agge"]}, "Did you mean"),
        ({"product": ["age"]}, r"a\*b"),
        ({"product": ["age*age"]}, "different"),
    ],
)
def test_a_bad_product_is_refused_with_its_remedy(options, words):
    with pytest.raises(InputError, match=words):
        analyze(study(), "y", ["age"], **options)


def test_adjusted_effects_and_simultaneous_differences_cover():
    effects, families = [], []
    for seed in range(120):
        frame = study(seed, 90)
        frame["y"] = frame.eta + (frame.y - frame.eta) * np.where(frame.arm == "cccc", 2.5, 1)
        result = analyze(frame, "y", ["arm", "age"], effect="arm", max_degree=1, folds=2)
        effects.append(result.effect[1].low < 0.8 < result.effect[1].high)
        if seed < 60:
            pairs = table(result, "means", "Pairwise differences")
            families.append(((pairs["95% from"] < [0, 0.8, 0.8]) & (pairs["95% to"] > [0, 0.8, 0.8])).all())
    assert min(np.mean(effects), np.mean(families)) >= 0.9


def test_models_of_a_yes_or_no_stand_side_by_side_as_odds_ratios_for_round_steps():
    frame = study().assign(days=lambda own: 100 * own.age)
    result = analyze(frame, "ill", ["days", "site"], effect="days")
    found, fit = table(result, "models", "Models side by side"), smf.logit("ill ~ days + site", frame).fit(disp=False)
    ratio, low, high = np.exp(1000 * np.append(fit.params["days"], fit.conf_int().loc["days"]))
    assert found["Term"][0] == "days, per 1,000"
    assert found["(2)"][:2].tolist() == [f"{ratio:.2f}***", f"({low:.2f} to {high:.2f})"]
    assert found.set_index("Term")["(1)"]["Events"] == str(frame.ill.sum())
    assert result.verdict.startswith("Each 1,000 more of days")
    assert f"The odds ratio is {ratio:.2f} ({low:.2f} to {high:.2f})." in result.verdict
    assert result.effect[0].ratio == pytest.approx(np.exp(fit.params["days"]))


def test_an_adjuster_with_many_levels_takes_one_line():
    frame = study().assign(town=[f"t{row % 30}" for row in range(240)])
    found = table(analyze(frame, "y", ["age", "town"], effect="age"), "models", "Models side by side")
    assert found["Term"].dropna().tolist()[:3] == ["age", "Intercept", "town (30 levels)"]


def test_the_luckiest_of_many_levels_is_not_the_headline():
    frame = study().assign(town=[f"t{row % 30:02}" for row in range(240)])
    frame["y"] -= frame.groupby("town").y.transform("mean") - 1.5 * (frame.town == "t07")
    result = analyze(frame, "y", ["town"], effect="town", **TEXTBOOK)
    assert min(each.p_value for each in result.effect) < 0.05 < smf.ols("y ~ town", frame).fit().f_pvalue
    assert result.verdict.startswith("No clear association of town with y")


def test_the_effect_of_a_date_is_given_by_the_year():
    frame = study().assign(day=pd.date_range("2001-01-01", periods=240, freq="30D"))
    frame["y"] += np.arange(240) * 30 / 365.25
    assert analyze(frame, "y", ["day"], effect="day").verdict.startswith(
        "Each year later in day is associated with higher y, by 1.0"
    )


def test_a_rare_outcome_is_not_praised_for_the_accuracy_that_guessing_has():
    frame = study(rows=1500)
    frame["ill"] = (frame.y > 2.4).astype(int)
    verdict = analyze(frame, "ill", ["age", "arm"], degree=1).verdict
    assert verdict.startswith("For ill, it ranks a “1” above a “0”") and "for always guessing “0”" in verdict


def test_a_table_for_a_paper_names_firths_penalty():
    frame = study()
    frame.loc[frame.site == "north", "ill"] = 0
    assert "Firth" in str(analyze(frame, "ill", ["site", "age"], effect="site").sections["models"])


def priced():
    """Each town has one price and lies in one site, so neither can be told from the town."""
    frame = study().assign(town=[f"town {row % 8}" for row in range(240)])
    return frame.assign(price=(np.arange(240) % 8) ** 1.5, site=np.where(np.arange(240) % 8 < 3, "north", "south"))


@pytest.mark.parametrize("inputs", [["price", "town"], ["town", "price"], ["site", "town"], ["town", "site"]])
def test_the_effect_of_an_input_that_another_fixes_is_refused(inputs):
    with pytest.raises(InputError, match=r"cannot be told apart from that of “town”.*Untick “town”"):
        analyze(priced(), "y", inputs, effect=next(name for name in inputs if name != "town"))


def test_the_slope_of_an_input_that_another_fixes_is_not_the_headline():
    verdict = analyze(priced(), "y", ["price", "town"], goal="estimate", degree=1).verdict
    assert verdict.startswith("The effect of “price” cannot be told apart")


def test_adjusters_that_fix_each_other_leave_the_effect_right_and_claim_nothing_themselves():
    frame = priced()
    result = analyze(frame, "y", ["age", "price", "town"], effect="age", degree=1, **TEXTBOOK)
    fit = smf.ols("y ~ age + town", frame).fit()
    assert result.effect[0].p_value == pytest.approx(fit.pvalues["age"])
    assert [each.term for each in result.anova] == ["age", "town"]
    assert "overlap too little" not in str(result.sections["anova"])
    terms = table(result, "models", "Models side by side")["Term"].dropna().tolist()
    assert terms[:4] == ["age", "Intercept", "price", "town (8 levels)"]
