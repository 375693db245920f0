"""Numeric columns against R's glmnet, whose figures come from reference/penalized.R."""

import json
from pathlib import Path

import numpy as np
import pytest

import analysis as an
from analysis.regularization.tuning import tuning_curve
from analysis.resampling.folds import Folds

GLMNET = json.loads((Path(__file__).parent.parent / "reference" / "penalized.json").read_text())
TALL = [*range(1, 6), *range(15, 18), *range(41, 47), 58, 67, 85]


@pytest.fixture(scope="module")
def samples():
    caravan = an.load_example("caravan")
    tall = caravan.iloc[:1500, TALL]
    return {
        "plain": (tall, {}),
        "weighted": (tall, {"weights": 1 + np.arange(1, 1501) % 7 / 2}),
        "forced": (tall, {"force": list(tall.columns[[0, 2]])}),
        "wide": (caravan.iloc[28:60, [*range(1, 43), 85]], {}),
    }


@pytest.mark.parametrize("case", ["plain", "weighted", "forced", "wide"])
def test_coefficients_at_a_given_strength(samples, case):
    data, options = samples[case]
    for fit in GLMNET[case]:
        settings = {"l1_ratio": fit["l1_ratio"], "strength": fit["strength"]}
        model = an.penalized("Purchase ~ .", data, **settings, **options)
        found, expected = model.coefficients()["estimate"], np.array(fit["coefficients"])
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6)
        np.testing.assert_array_equal(found == 0, expected == 0)


def test_grid_curve_and_choices_on_the_same_folds(samples):
    data, options = samples["weighted"]
    model, expected = an.penalized("Purchase ~ .", data, **options), GLMNET["tuned"]
    design, recipe = model.training.dataset, model.training.recipe
    grid = recipe.pose(design, design.counts).grid()
    np.testing.assert_allclose(grid[: len(expected["grid"])], expected["grid"], rtol=1e-6)

    folds = Folds.given(np.arange(len(data)) % 5, design.counts)
    curve = tuning_curve(design, folds, grid[:35], lambda counts: recipe.pose(design, counts))
    np.testing.assert_allclose(curve.deviances, expected["deviance"], atol=2e-5)
    np.testing.assert_allclose(curve.std_errors, expected["std_error"], atol=2e-5)
    for rule in ("best", "one_se"):
        assert grid[curve.choose(rule)] == pytest.approx(expected[rule], rel=1e-6)
