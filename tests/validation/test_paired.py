import numpy as np
import pytest
from pytest import approx

import analysis as an
from analysis.validation.cross_validation.variance import spread_of


def test_each_model_gets_the_folds_that_it_would_get_alone(model, admissions):
    small = an.logistic("admit ~ gre", admissions)
    both = an.compare_cross_validated(model, small, seed=4)
    alone = [an.cross_validate(m, seed=4).auc.estimate for m in (model, small)]
    assert both.models["cross_validated_auc"].tolist() == alone
    assert both.difference.estimate == approx(alone[0] - alone[1])
    assert an.compare_cross_validated(small, model, seed=4).difference.ci_low == approx(
        -both.difference.ci_high
    )


def test_with_many_rows_it_is_delongs_paired_test(simulate):
    data = simulate(5000, 3, 0.6)
    first, second = an.logistic("y ~ x0 + x1", data), an.logistic("y ~ x1 + x2", data)
    found = an.compare_cross_validated(first, second).difference
    assert found.std_error == approx(an.compare_auc(first.roc(), second.roc()).std_error, rel=0.03)


def test_a_model_does_not_differ_from_itself(model):
    found = an.compare_cross_validated(model, model, repeats=1).difference
    assert (found.estimate, found.p_value) == (0, 1)


def test_models_are_compared_on_the_rows_that_all_have(admissions):
    data = admissions.assign(gpa=admissions["gpa"].mask(np.arange(400) < 40))
    both = an.compare_cross_validated(*(an.logistic(f"admit ~ {x}", data) for x in ("gre", "gpa")))
    assert [len(result.predictions) for result in both.results.values()] == [360, 360]
    assert "40 rows" in both.facts["Left out"]


def test_a_row_that_one_model_cannot_score_is_left_out_for_all(trap):
    models = [an.logistic(formula, trap("18")) for formula in ("y ~ x", "y ~ x + site")]
    both = an.compare_cross_validated(*models, folds="fold")
    assert [result.folds["n"].sum() for result in both.results.values()] == [58, 58]
    assert "for every model" in both.notes[0]


def test_other_outcomes_and_single_models_are_refused(model, admissions):
    with pytest.raises(an.AnalysisError, match="two or more"):
        an.compare_cross_validated(model)
    with pytest.raises(an.AnalysisError, match="outcomes or their event"):
        an.compare_cross_validated(model, an.logistic("admit ~ gre", admissions, event=0))


def test_a_useless_term_is_seldom_found_to_matter(simulate):
    # On noise every model's true AUC is 0.5. An interval that covers 82% rejects about 9 of these.
    samples = (simulate(1000, 2, 0, seed) for seed in range(50))
    pairs = ([an.logistic(f, data) for f in ("y ~ x0", "y ~ x0 + x1")] for data in samples)
    assert sum(an.compare_cross_validated(*pair).difference.p_value < 0.05 for pair in pairs) <= 4


def test_what_two_folds_cost_the_larger_model_counts_as_error(simulate):
    data = simulate(200, 16, 0.3)
    models = an.logistic("y ~ x0", data), an.logistic("y ~ .", data)
    both = an.compare_cross_validated(*models, folds=2, repeats=1)
    lost = (both.models["apparent_auc"] - both.models["cross_validated_auc"]).clip(lower=0) / 3
    one, other = (result.influence for result in both.results.values())
    noise = spread_of(models[0].training.dataset, one - other, paired=True).std_error()
    assert both.difference.std_error == approx(np.hypot(noise, lost.diff().iloc[1]))
