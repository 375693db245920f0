import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

from analysis.inputs.sampling import Sampling

DATA = pd.DataFrame(
    {
        "a": [3, 1, 4, 1, 5, 9, 2, 6],
        "b": [2, 7, 1, 8, 2, 8, 1, 8],
        "weights": [1.5, 2, 1, 3, 2.5, 1, 4, 2],
        "cluster": [0, 0, 1, 1, 1, 2, 3, 3],
        "frequency": [1, 2, 1, 3, 1, 1, 2, 1],
    }
)
VALUES = DATA[["a", "b"]].to_numpy(float).T
EVERYONE = np.ones(8, dtype=bool)
# vcov(svymean(~ a + b, svydesign(...))) in R's survey package, with rows repeated by frequency.
SURVEY = {
    ("weights",): [0.6855145070444, 0.01794587161142, 1.796838092045],
    ("weights", "cluster"): [0.2730490934416, 0.03384378379888, 0.2718597717939],
    ("weights", "frequency"): [0.2815031340893, -0.1065296022887, 1.184951435658],
    ("weights", "cluster", "frequency"): [0.1680501337752, -0.2775850993688, 1.475753861148],
}


def design(*keywords):
    return Sampling.read(8, DATA, **{name: name for name in keywords})


@pytest.mark.parametrize("keywords", SURVEY)
def test_the_covariance_is_that_of_rs_survey_package(keywords):
    sampling = design(*keywords)
    shares = sampling.mass(8) / sampling.mass(8).sum()
    influence = (shares * (values - values @ shares) for values in VALUES)
    for found in (sampling.covariance_of_means(VALUES), sampling.covariance(influence, 8)):
        assert_allclose(found[np.triu_indices(2)], SURVEY[keywords], rtol=1e-11)


@pytest.mark.parametrize("keywords", SURVEY)
def test_scores_by_pattern_equal_scores_by_row(keywords):
    xt, of_row = VALUES[:, :3], np.array([0, 1, 2, 2, 1, 0, 0, 2])
    residuals, sampling = np.linspace(-1, 1, 8), design(*keywords)
    expected = sampling.covariance(residuals * xt[:, of_row], 8)
    assert_allclose(sampling.covariance_of_scores(xt, residuals, of_row), expected)
    assert_allclose(sampling.covariance_of_scores(xt[:, of_row], residuals, None), expected)


def test_a_plain_sample_has_the_textbook_covariance():
    assert_allclose(design().covariance_of_means(VALUES), np.cov(VALUES) / 8)


def test_one_cluster_gives_no_variance():
    assert np.isnan(design("cluster").covariance_of_means(VALUES, [DATA["cluster"] == 1])).all()


def test_equal_clusters_have_one_df_less_than_their_number():
    pairs = Sampling(cluster=np.arange(8) // 2)
    assert pairs.df([EVERYONE]) == approx(3)
    assert pairs.effective_size(EVERYONE) == approx(4)
    assert design("cluster").df([EVERYONE]) < 3
    assert design("weights").df([EVERYONE]) == np.inf


def test_a_cluster_drawn_twice_is_written_out_as_two():
    sampling = design("cluster", "frequency")
    rows, drawn = sampling.written_out(np.array([2, 2, 0, 0, 0, 1, 1, 1]) * sampling.frequency)
    assert_array_equal(rows, [0, 0, 1, 1, 5, 6, 7])
    assert_array_equal(drawn.cluster, [0, 1, 0, 1, 2, 3, 3])
    assert_array_equal(drawn.frequency, sampling.frequency[rows])
