"""Sites' AUCs pooled by random effects."""

import numpy as np
from scipy.special import expit

from analysis.validation.pooling import pool_areas


def test_the_intervals_cover_the_mean_and_a_new_site():
    rng, of_mean, of_new_site = np.random.default_rng(0), [], []
    for _ in range(400):
        truths, errors = rng.normal(1, 0.3, 9), rng.uniform(0.08, 0.25, 8)
        areas = expit(rng.normal(truths[:8], errors))
        pooled, (low, high) = pool_areas(areas, errors * areas * (1 - areas))
        of_mean.append(pooled.ci_low < expit(1) < pooled.ci_high)
        of_new_site.append(low < expit(truths[8]) < high)
    assert 0.92 < np.mean(of_mean) < 0.98
    assert 0.9 < np.mean(of_new_site) < 0.98


def test_few_sites_say_nothing_of_a_new_one():
    assert pool_areas(np.array([0.7, 0.75, 0.8]), np.full(3, 0.02))[1] is None
