import numpy as np
import pytest
from pytest import approx
from scipy.special import ndtri

import analysis as an


def test_each_size_is_the_first_that_meets_its_criterion():
    found = an.minimum_sample_size(parameters=24, prevalence=0.174, r_squared=0.288)
    n, most = np.arange(100, 1000), 1 - (0.174**0.174 * 0.826**0.826) ** 2
    # The apparent R-squared that shrinks to 0.288, by iterating van Houwelingen's formula.
    apparent = np.full(len(n), 0.5)
    for _ in range(200):
        slope = 1 + 24 / (n * np.log(1 - apparent))
        apparent = (apparent + 0.288 / slope) / 2
    met = slope >= 0.9, (apparent - 0.288) / most <= 0.05, 1.96**2 * 0.174 * 0.826 / n <= 0.05**2
    assert found.criteria["n"].tolist() == [n[criterion][0] for criterion in met]
    assert found.n == found.criteria["n"].max()


def test_an_auc_gives_the_r_squared_of_a_large_sample(simulate):
    model = an.logistic("y ~ x0", simulate(400_000, 1, np.sqrt(2) * ndtri(0.8), rate=0.2))
    expected = 1 - np.exp((model.deviance - model.null_deviance) / model.n)
    found = an.minimum_sample_size(parameters=5, prevalence=0.2, auc=0.8)
    assert found.r_squared == approx(expected, rel=0.015)


def test_a_model_supplies_its_shrunken_r_squared(model):
    found, ratio = an.minimum_sample_size(model), 499.9765 - 458.5175
    assert found.r_squared == approx((1 - 5 / ratio) * (1 - np.exp(-ratio / 400)), rel=1e-4)
    assert (found.parameters, found.available, found.enough) == (5, 400, False)


def test_candidates_count_whether_chosen_or_not(simulate):
    found = an.minimum_sample_size(an.forward_select("y ~ .", simulate(200, 30, 0), n_terms=2))
    assert found.parameters == 30
    assert "no better than chance" in found.notes[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"prevalence": None}, "parameters and prevalence"),
        ({"r_squared": 0.6}, "under 0.478"),
        ({"auc": 0.5}, "above 0.5"),
        ({"auc": 0.7, "r_squared": 0.1}, "not both"),
        ({"parameters": 0}, "parameters"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.minimum_sample_size(**{"parameters": 5, "prevalence": 0.1} | settings)


def test_clusters_are_refused_by_name(trap):
    with pytest.raises(an.AnalysisError, match="weights or cluster"):
        an.minimum_sample_size(an.logistic("y ~ n1", trap("23"), cluster="subject"))
