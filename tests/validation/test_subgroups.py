import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import logit

import analysis as an


def test_each_subgroup_is_measured_as_it_would_be_alone(scored):
    data = scored.assign(high=(scored["gre"] > 600).astype(object))
    found = an.by_subgroup("admit", "risk", "high", data, weights="w")
    logits = []
    for value, part in data.groupby("high"):
        row = found.table.loc[str(value)]
        area = an.roc("admit", "risk", part, weights="w").auc_ci()
        alone = an.calibration("admit", "risk", part, weights="w")
        assert (row["auc"], row["ci_low"]) == approx((area.estimate, area.ci_low))
        assert (row["slope_low"], row["brier"]) == approx(
            (alone.slope.ci_low, alone.brier.estimate)
        )
        logits.append((logit(area.estimate), area.std_error / area.estimate / (1 - area.estimate)))
    (first, first_error), (second, second_error) = logits
    assert found.test.statistic == approx(
        (first - second) ** 2 / (first_error**2 + second_error**2)
    )


def test_clusters_that_span_subgroups_make_the_test_paired(scored):
    blurred = scored["risk"] * np.random.default_rng(0).uniform(0.7, 1, 200)
    both = pd.concat([scored.assign(eye="left"), scored.assign(eye="right", risk=blurred)])
    found = an.by_subgroup("admit", "risk", "eye", both, cluster=both.index.to_numpy())
    paired = an.compare_auc(
        an.roc(scored["admit"], scored["risk"]), an.roc(scored["admit"], blurred)
    )
    assert found.test.statistic == approx(paired.statistic**2, rel=0.05)


def test_gaps_and_one_sided_subgroups_are_shown(scored):
    by = np.where(scored["admit"] == 0, np.arange(200) % 3, 0).astype(float)
    by[:5] = np.nan
    found = an.by_subgroup("admit", "risk", by, scored)
    assert found.table.index.tolist() == ["0", "1", "2", "(missing)"]
    assert found.table["n"].sum() == 200
    assert np.isnan(found.table.loc["1", "auc"])
    assert "leaves out 1, 2 and (missing)" in found.notes[0]


def test_cross_validated_subgroups_never_pool_folds(admissions):
    found = an.cross_validate(an.logistic("admit ~ factor(rank)", admissions)).by_subgroup("rank")
    assert found.table["auc"].tolist() == approx([0.5] * 4)
    assert found.table["slope"].isna().all()


def test_one_subgroup_of_equal_folds_is_the_cross_validation(simulate):
    data = simulate(400, 2, 0.8).sort_values("y").iloc[np.r_[:100, -100:0]]
    result = an.cross_validate(an.logistic("y ~ .", data), 5, 1, method="ledell")
    row = result.by_subgroup(np.ones(200)).table.iloc[0]
    assert row["auc"] == approx(result.auc.estimate)
    assert row["std_error"] == approx(result.auc.std_error, rel=0.05)


def test_too_many_subgroups_are_refused(model, admissions):
    with pytest.raises(an.AnalysisError, match="bands"):
        an.by_subgroup("admit", model.predict(), np.arange(400), admissions)
