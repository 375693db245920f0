"""Candidates that separate some of the rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import analysis as an

FORMULA = "y ~ x + z + site"


@pytest.fixture(scope="module")
def sites():
    """The best predictor is a category, one of whose levels has no events."""
    row = np.arange(400)
    x, risk = np.sin(row * 1.7), np.array([0, 0.2, 0.45, 0.6])[row % 4]
    y = (row * 0.6180339887) % 1 < risk * (1 + 0.5 * x)
    site = np.array(list("abcd"))[row % 4]
    return pd.DataFrame({"y": y.astype(int), "site": site, "x": x, "z": np.cos(row * 0.9)})


def test_the_steps_are_those_of_r(sites):
    # step(glm(y ~ 1, binomial), ~ site + x + z), and add1(test = "Rao") after site.
    by_aic = an.stepwise(FORMULA, sites, criterion="aic").steps
    assert list(by_aic["term"]) == ["site", "x"]
    assert list(by_aic["aic"]) == approx([386.4533208, 350.5549416], abs=1e-4)
    weighed = an.stepwise(FORMULA, sites).details.loc[2].query("move == 'enter'")
    assert list(weighed["statistic"]) == approx([36.299304, 0.050722], abs=1e-3)


@pytest.mark.parametrize("reference", ["a", "b"])
@pytest.mark.parametrize(
    "options",
    [{}, {"method": "backward"}, {"method": "backward", "criterion": "bic"}, {"force": "site"}],
)
def test_it_enters_stays_and_is_fitted_by_firths_method(sites, options, reference):
    model = an.stepwise(FORMULA, sites, reference={"site": reference}, **options)
    assert sorted(model.terms) == ["site", "x"]
    assert model.separating == ("site",)
    whole = an.logistic("y ~ site + x", sites).predict(sites)["estimate"]
    assert model.predict(sites)["estimate"].to_numpy() == approx(whole.to_numpy())


@pytest.mark.parametrize("design", [{}, {"weights": 1 + np.arange(400) % 3}])
def test_both_searches_find_it_in_every_fold(sites, design):
    for search in (an.stepwise, lambda *given, **own: an.forward_select(*given, 2, **own)):
        folds = an.cross_validate(search(FORMULA, sites, **design), 4, repeats=1)
        assert folds.selection.loc["site", "share"] == 1


def test_a_flag_whose_only_signal_is_its_empty_cell_is_not_removed(awkward):
    assert "flag" in an.stepwise("y ~ .", awkward).terms


def test_a_copy_of_the_outcome_and_a_lucky_few_are_still_passed_over(sites):
    data = sites.assign(leak=sites["y"], lucky=sites.index.isin(sites.index[sites["y"] == 0][:3]))
    assert "leak" in an.stepwise("y ~ .", data).passed_over.index
    passed = an.forward_select("y ~ x + lucky + leak", data, 3).passed_over
    assert sorted(passed.index) == ["leak", "lucky"]
