"""The default cross-validated interval of a flexible learner: honest, but not far too wide."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score

import analysis as an

RUNS, ROWS = 12, 300


def draw(generator, rows, auc):
    events = np.arange(rows) % 3 == 0
    x = generator.standard_normal((rows, 2)) + ndtri(auc) * events[:, None]
    return pd.DataFrame(x, columns=["a", "b"]).assign(y=events)


def hanley_mcneil_error(auc, events, others):
    pairs = (events - 1) * (auc / (2 - auc) - auc**2)
    pairs += (others - 1) * (2 * auc**2 / (1 + auc) - auc**2)
    return np.sqrt((auc * (1 - auc) + pairs) / (events * others))


# On noise the true variance is 2.5 times that of a fixed score, so 1.6 times the width is due.
@pytest.mark.parametrize(("auc", "most"), [(0.5, 2), (0.85, 1.4)])
def test_it_covers_and_is_little_wider_than_that_of_a_fixed_score(auc, most):
    generator, covered, ratios = np.random.default_rng(11), 0, []
    booster = GradientBoostingClassifier(n_estimators=5, max_depth=2, learning_rate=0.5)
    for _ in range(RUNS):
        model = an.from_estimator(booster, "y ~ .", draw(generator, ROWS, auc))
        found, new = an.cross_validate(model, folds=5, repeats=1).auc, draw(generator, 6000, auc)
        true = roc_auc_score(new["y"], model.predict(new)["estimate"])
        covered += found.ci_low <= true <= found.ci_high
        fixed = 2 * 1.96 * hanley_mcneil_error(found.estimate, ROWS / 3, 2 * ROWS / 3)
        ratios.append((found.ci_high - found.ci_low) / fixed)
    assert covered >= RUNS - 2
    assert 1 < np.mean(ratios) < most
