"""The keyword impute. Its figures are those of pooling its own completed data sets."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import analysis as an
from analysis.core.notes import code_of
from analysis.pooled.imputations import imputations_needed
from analysis.pooled.summaries import gap_patterns, shares_by_value
from analysis.selection.imputed import SelectedTerms
from analysis.selection.walk import StepwiseRecipe

REFERENCE = Path(__file__).parent.parent / "reference"
LONG = pd.read_csv(REFERENCE / "pooling_long.csv")
DATA = LONG[LONG[".imp"] == 0].drop(columns=[".imp", ".id"]).reset_index(drop=True)
FORMULA = "admit ~ gre + gpa * band + factor(rank)"


@pytest.fixture(scope="module")
def model():
    return an.logistic(FORMULA, DATA, impute=5, auxiliary=["w"])


def codes(model):
    return [code_of(note) for note in model.notes]


@pytest.mark.parametrize(
    "design", [{}, {"weights": "w", "cluster": "school"}, {"frequency": "people"}]
)
def test_it_pools_its_own_completed_data(design):
    data = DATA.assign(people=1 + DATA.index % 3)
    model = an.logistic(FORMULA, data, impute=4, **design)
    pooled = an.logistic(FORMULA, model.completed_data(), impute=".imp", **design)
    pd.testing.assert_frame_equal(model.coefficients(), pooled.coefficients(), rtol=1e-6)
    pd.testing.assert_frame_equal(model.term_tests(), pooled.term_tests(), rtol=1e-6)
    expected = pooled.average_effect("gpa", 3, 4, by="band").to_frame()
    for by in ("band", data["band"]):
        found = model.average_effect("gpa", 3, 4, by=by).to_frame()
        pd.testing.assert_frame_equal(found, expected, rtol=1e-6)
    assert model.n == pooled.n == (data["people"].sum() if "frequency" in design else 200)


def test_the_seed_alone_settles_the_figures(model):
    again, other = (an.logistic(FORMULA, DATA, impute=5, auxiliary="w", seed=s) for s in (0, 1))
    assert again.coefficients().equals(model.coefficients())
    assert not other.coefficients().equals(model.coefficients())


def test_the_number_follows_von_hippel():
    # By hand: logit(0.3) + 1.96 * sqrt(2 / 5) gives 0.597, and 1 + (0.597 / 0.05) ** 2 / 2 = 72.2.
    assert imputations_needed(0.3, 5) == 73
    formula = "admit ~ gre + gpa"
    chosen = an.logistic(formula, DATA, impute=True)
    assert chosen.imputations > 20
    fixed = an.logistic(formula, DATA, impute=chosen.imputations)
    assert_allclose(chosen.coefficients(), fixed.coefficients())


def test_complete_cases_are_the_usual_fit_whose_note_offers_imputation(model):
    usual = an.logistic(FORMULA, DATA)
    assert_allclose(model.complete_cases().coefficients(), usual.coefficients(), rtol=1e-6)
    assert "rows_lost" in codes(usual)
    assert "rows_lost" not in codes(model)


def test_without_gaps_it_is_the_usual_fit():
    model = an.logistic("admit ~ gre", DATA, impute=True)
    assert model.coefficients().equals(an.logistic("admit ~ gre", DATA).coefficients())
    assert "nothing_imputed" in codes(model)


@pytest.mark.parametrize("fit", [an.logistic, an.stepwise])
def test_without_gaps_it_still_scores_a_new_row_that_has_one(fit, tmp_path):
    data = an.load_example("admissions")
    model = fit("admit ~ gre + gpa", data, impute=True)
    model.save(tmp_path / "model.json")
    new = pd.DataFrame({"gre": [400, None, 800], "gpa": 3.4})
    for own in (model, an.load_model(tmp_path / "model.json")):
        low, gap, high = own.predict(new)["estimate"]
        assert low < gap < high
    usual = fit("admit ~ gre + gpa", data)
    assert an.cross_validate(model, repeats=1).auc.estimate == pytest.approx(
        an.cross_validate(usual, repeats=1).auc.estimate
    )


def test_refitted_to_complete_rows_it_gets_the_likelihood_ratio_test():
    smaller, larger = "admit ~ gre + gpa", an.logistic(FORMULA, DATA)
    found, expected = (
        an.compare_models(an.logistic(smaller, DATA, impute=number), larger).tests
        for number in (3, None)
    )
    assert found["p_value"].item() == pytest.approx(expected["p_value"].item())


def test_the_design_matrix_makes_up_no_value_for_a_gap(model):
    has_gap = DATA[model.headers].isna().any(axis=1)
    assert model.design_matrix().isna().any(axis=1).equals(has_gap)


@pytest.mark.parametrize(("outcome", "words"), [(1, "with the event"), (0, "without the event")])
def test_a_column_that_only_one_outcome_has_is_refused(outcome, words):
    data = DATA.assign(gre=DATA["gre"].where(DATA["admit"] == outcome))
    with pytest.raises(an.AnalysisError, match=f"gre was recorded only in rows {words}"):
        an.logistic(FORMULA, data, impute=2)


def test_a_column_with_hardly_a_value_is_refused():
    def with_values(count):
        return DATA.assign(gre=DATA["gre"].dropna().iloc[:count])

    with pytest.raises(an.AnalysisError, match="gre has 9 values"):
        an.logistic("admit ~ gre + gpa", with_values(9), impute=2)
    assert an.logistic("admit ~ gre + gpa", with_values(10), impute=2).n == len(DATA)


def test_it_validates_compares_and_saves(model, tmp_path):
    assert an.cross_validate(model, folds=3, repeats=1).auc.estimate > 0.5
    smaller = an.logistic("admit ~ gre + gpa * band", DATA, impute=5)
    test = an.compare_models(smaller, model).tests.iloc[0]
    assert test["p_value"] == pytest.approx(model.term_tests().loc["factor(rank)", "p_value"])
    assert "refitted" in an.compare_models(an.logistic("admit ~ gpa", DATA), model).notes[0]
    model.save(tmp_path / "model.json")
    loaded = an.load_model(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.predict(DATA), model.predict())
    pd.testing.assert_frame_equal(loaded.coefficients(), model.coefficients())


def test_selection_tests_each_term_as_mice_does():
    expected = json.loads((REFERENCE / "pooling.json").read_text())["tests"]
    designs = an.logistic(FORMULA, LONG, impute=".imp").completions
    walk = SelectedTerms(StepwiseRecipe("backward", "p", 0.15, 0.15, ())).walk(designs)
    first = [move.p_value for step, move in walk.weighed if step == 1]
    assert_allclose(first, [expected[term][3] for term in ("gpa:band", "gre", "rank")], rtol=1e-4)


def test_selection_gives_one_set_of_terms_and_is_redone_in_each_fold():
    model = an.stepwise(FORMULA, DATA, 0.03, 0.03, impute=5, force="band")
    assert {"band", "factor(rank)"} <= set(model.terms)
    assert "gpa:band" not in model.terms
    pooled = an.logistic(model.formula, model.completed_data(), impute=".imp")
    assert_allclose(model.coefficients(), pooled.coefficients(), rtol=1e-6)
    assert model.predict()["estimate"].notna().all()
    assert model.complete_cases().terms == model.terms
    shares = an.cross_validate(model, folds=5, repeats=1).selection["share"]
    assert shares["band"] == 1
    assert shares.between(0, 1, "neither").any()


def test_summaries_count_people_and_hide_small_groups(model):
    patterns = gap_patterns(model.training.dataset)
    counts = DATA[["gpa", "rank"]].isna().value_counts()
    assert patterns["n"].tolist() == counts.tolist()
    gpa = DATA["gpa"].dropna()
    bands = shares_by_value(model.drawn, "gpa", 60)["observed"]
    assert (bands * len(gpa)).round().min() >= 60
    edge = float(bands.index[0].removeprefix("under "))
    assert bands.iloc[0] == pytest.approx((gpa < edge).mean())
    levels = shares_by_value(model.drawn, "rank", 35)["observed"] * DATA["rank"].count()
    assert levels.index[-1] == "(other levels)"
    assert np.round(levels.min()) >= 35
    assert len(model.plot_imputed().axes) == len(model.plot_convergence().axes) == 2


@pytest.mark.parametrize(
    ("fit", "options", "words"),
    [
        (an.logistic, {"impute": 1}, "impute must be a whole number"),
        (an.logistic, {"impute": 2.5}, "impute must be a whole number"),
        (an.logistic, {"impute": "yes"}, "'yes'"),
        (an.logistic, {"auxiliary": ["w"]}, "Give impute"),
        (an.logistic, {"impute": 2, "auxiliary": ["weight"]}, "'weight'"),
        (an.stepwise, {"impute": 2, "criterion": "aic"}, "AIC needs a single likelihood"),
        (an.stepwise, {"impute": ".imp"}, "completed elsewhere"),
        (an.forward_select, {"impute": 2}, "forward_select does not impute"),
        (an.penalized, {"impute": True}, "penalized does not impute"),
        (an.maximize_auc, {"impute": True}, "maximize_auc does not impute"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(fit, options, words):
    with pytest.raises(an.AnalysisError, match=words):
        fit(FORMULA, DATA, **options)
