import numpy as np

from analysis.kernels.penalized_path import log_loss


def test_the_series_give_the_log_loss():
    for log_odds in [*np.linspace(-45, 45, 181), 1e-9, -1e6, 1e6]:
        for y, sign in ((0.0, 1), (1.0, -1)):
            found = log_loss(np.full(9, log_odds), np.full(9, y), np.full(9, 1 / 9))
            np.testing.assert_allclose(found, np.logaddexp(0, sign * log_odds), 1e-13, 1e-17)
