import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.special import logit

import analysis as an
from analysis.resampling.bootstrap import Bootstrap
from analysis.validation.bootstrap.corrections import plus_632

COLUMNS = ["apparent", "training", "test", "optimism", "corrected"]
MEASURES = ["auc", "slope", "brier"]


def test_on_the_same_resamples_it_equals_rms(formula, admissions, r, monkeypatch):
    counts = np.array([list(digits) for digits in r["counts"]], dtype=float)
    monkeypatch.setattr(Bootstrap, "counts", lambda self, number: counts[number])
    table = an.optimism(an.logistic(formula, admissions.iloc[:120]), len(counts)).table
    for measure in MEASURES:
        assert table.loc[measure, COLUMNS].tolist() == approx(r["validate_few"][measure], abs=1e-5)
    assert table["out_of_bag"].tolist() == approx(r["out_of_bag"], abs=1e-5)


def test_on_its_own_resamples_it_agrees_with_rms(model, r):
    table = an.optimism(model, 1000).table
    for measure in MEASURES:
        noise = table.loc[measure, "std_error"] * np.sqrt(1 / 1000 + 1 / 2000)
        expected = r["validate_many"][measure][-1]
        assert table.loc[measure, "estimate"] == approx(expected, abs=3 * noise)
        assert table.loc[measure, "ci_low"] < expected < table.loc[measure, "ci_high"]


def test_the_auc_interval_allows_for_the_noise_in_the_fitted_model(model):
    found = an.optimism(model, 50)
    training, test = found.replicates["auc_training"], found.replicates["auc_test"]
    reach = stats.t.ppf(0.975, 127 - 1) * np.hypot((training - test).std(), test.std())
    centres = found.table.loc["auc", ["corrected", "plus_632", "out_of_bag"]]
    low = centres.min()
    assert logit(found.auc.ci_low) == approx(logit(low) - reach / (low * (1 - low)))
    above = stats.t.ppf(0.975, 127 - 1) * np.sqrt((training - test).var() + 2 * test.var())
    assert found.auc.ci_high == approx(centres.max() + above)


def test_in_a_large_sample_the_intervals_are_those_of_a_fixed_model(simulate):
    data = simulate(3000, 2, 1)
    model = an.logistic("y ~ .", data)
    found, fixed = an.optimism(model, 1000), an.validate(model, data)
    for own, usual in [
        (found.auc, fixed.auc),
        (found.slope, fixed.measured.slope),
        (found.brier, fixed.measured.brier),
    ]:
        assert own.ci_high - own.ci_low == approx(usual.ci_high - usual.ci_low, rel=0.15)


def test_on_noise_the_slope_may_be_under_0_and_is_not_1(simulate):
    found = an.optimism(an.logistic("y ~ .", simulate(300, 20, 0)), 100)
    assert found.replicates["slope_test"].quantile(0.025) > 0
    assert found.slope.ci_low < 0 < found.slope.estimate < found.slope.ci_high < 1


def test_both_corrections_lie_in_one_interval(simulate):
    model = an.logistic("y ~ .", simulate(60, 6, 0.5))
    first, second = (an.optimism(model, 40, method=name).table for name in ("optimism", ".632+"))
    assert first[["ci_low", "ci_high"]].equals(second[["ci_low", "ci_high"]])
    for table in (first, second):
        assert table["estimate"].between(table["ci_low"], table["ci_high"]).all()


def test_plus_632_follows_efron_and_tibshirani():
    # A rule that memorizes coin tosses, and one that does not over-fit at all.
    assert plus_632(0, 0.5, 0.5) == approx(0.5)
    assert plus_632(0.3, 0.2, 0.5) == approx(0.368 * 0.3 + 0.632 * 0.2)
    weight = 0.632 / (1 - 0.368 * 0.25)
    assert plus_632(0.9, 0.8, 0.5) == approx((1 - weight) * 0.9 + weight * 0.8)


def test_the_brier_score_without_information_is_that_of_all_pairs(model, admissions):
    found = an.optimism(model, 20, method=".632+")
    pairs = np.subtract.outer(
        admissions["admit"].to_numpy(), model.predict()["estimate"].to_numpy()
    )
    apparent, out_of_bag = found.table.loc["brier", ["apparent", "out_of_bag"]]
    assert found.brier.estimate == approx(plus_632(apparent, out_of_bag, (pairs**2).mean()))


def test_selection_is_redone_and_a_short_correction_is_flagged(simulate):
    found = an.optimism(an.forward_select("y ~ .", simulate(120, 30, 0), n_terms=4), 60)
    assert found.apparent_auc - found.auc.estimate > 0.1
    assert found.auc.ci_low < 0.5
    assert (found.selection["share"] > 0).sum() > 20
    assert any("Prefer cross_validate" in note for note in found.notes)


def test_frequencies_draw_people(trap):
    data = trap("11")
    counted = an.optimism(an.logistic("y ~ dose", data, frequency="count"), 200).table
    expanded = data.loc[data.index.repeat(data["count"])]
    listed = an.optimism(an.logistic("y ~ dose", expanded), 200).table
    assert counted[COLUMNS].to_numpy() == approx(listed[COLUMNS].to_numpy(), abs=1e-6)
    assert counted.loc["auc", "out_of_bag"] == approx(listed.loc["auc", "out_of_bag"], abs=0.01)


def test_groups_are_drawn_whole(trap):
    data = trap("23")
    once = an.optimism(an.logistic("y ~ n1 + n2", data.drop_duplicates("subject")), 50).table
    grouped = an.optimism(an.logistic("y ~ n1 + n2", data), 50, groups="subject").table
    assert grouped.loc["auc"].tolist() == approx(once.loc["auc"].tolist())


def test_weights_count(formula, admissions):
    model = an.logistic(formula, admissions, weights=1 + np.arange(400) % 7)
    found = an.optimism(model, 20)
    assert found.apparent_auc == approx(model.roc().auc)
    assert found.table.loc["slope", "training"] == approx(1)


def test_degenerate_models_say_what_is_missing(trap, simulate):
    empty = an.optimism(an.logistic("y ~ 1", trap("20")), 20)
    assert empty.auc.estimate == 0.5
    assert np.isnan(empty.slope.estimate)
    assert "no finite slope" in str(empty)
    assert "rare level" in str(an.optimism(an.logistic("y ~ x + site", trap("18")), 50))
    perfect = an.optimism(an.logistic("y ~ .", simulate(30, 1, 20)), 20).auc
    assert perfect.ci_low < 0.95 < perfect.estimate == 1


@pytest.mark.parametrize("setting", [{"n_boot": 1}, {"seed": -1}, {"method": "x"}, {"level": 2}])
def test_bad_settings_are_named(model, setting):
    with pytest.raises(an.AnalysisError, match=next(iter(setting))):
        an.optimism(model, **setting)


def test_a_resample_that_leaves_nobody_out_still_counts(admissions):
    # One resample of three clusters in about five draws them all.
    model = an.logistic("admit ~ gre + gpa", admissions, cluster=np.arange(400) % 3)
    result = an.optimism(model, 40)
    assert result.replicates["slope_out_of_bag"].isna().any()
    assert result.failed == 0
    assert result.auc.ci_low < result.auc.estimate < result.apparent_auc


def test_resamples_with_fewer_rows_than_coefficients_are_refused():
    # They can score only the rows that they drew, on which noise has an AUC of 1.
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 20))).add_prefix("x")
    model = an.logistic("y ~ .", data.assign(y=np.arange(30) % 3 == 0))
    with pytest.raises(an.AnalysisError, match="too few different rows"):
        an.optimism(model, 20)
