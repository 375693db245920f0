import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import analysis as an
from analysis import ranking
from analysis.plots.ranking import draw_auc_path, draw_gains, draw_pair_losses

FORMULA = "admit ~ gre + gpa"


@pytest.fixture
def study(admissions):
    return ranking.CaseStudy.build(FORMULA, admissions[:250], admissions[250:])


def test_the_five_problems_keep_their_constraints_and_agree(study):
    events, others = study.sample(100)
    solved = {n: ranking.solve_problem(n, events, others, bound=0.01) for n in range(1, 6)}
    assert {solution.ties for solution in solved.values()} == {"loss"}
    for number in (1, 2):
        assert solved[number].coefficients.abs().max() <= 0.01
    gap = events.mean() - others.mean()
    for number in (4, 5):
        assert gap @ solved[number].coefficients == pytest.approx(gap @ solved[3].coefficients)
    assert [solved[n].objective for n in (2, 4, 5)] == pytest.approx([solved[1].objective] * 3)
    assert solved[1].objective < solved[3].objective


def test_samples_are_nested_and_keep_the_share_of_events(study, admissions):
    small, large = study.sample(50), study.sample(10_000)
    assert len(small[0]) == round(50 * admissions.admit[:250].mean())
    assert sum(map(len, small)) == 50
    assert sum(map(len, large)) == 250
    np.testing.assert_array_equal(small[1], large[1][: len(small[1])])


def test_held_out_rows_are_scored_without_refitting(study, admissions):
    table = study.by_size([60, 250, 900])
    assert list(table.index.unique("rows")) == [60, 250]
    test = admissions[250:]
    expected = roc_auc_score(
        test.admit, an.logistic(FORMULA, admissions[:250]).predict(test).log_odds
    )
    assert table.loc[(250, "3. Logistic"), "held_out_auc"] == pytest.approx(expected)
    direct = table.xs("4. Two matrices", level="method")
    assert direct.loc[250, "held_out_gain"] == pytest.approx(
        direct.loc[250, "held_out_auc"] - expected
    )
    np.testing.assert_array_equal(draw_gains(direct).lines[-1].get_ydata(), direct["held_out_gain"])


def test_rows_that_cannot_be_scored_are_not_held_out(admissions):
    test = admissions[250:].astype(float)
    test.loc[250, "gpa"], test.loc[251, "admit"], test.loc[252, "rank"] = np.nan, np.nan, 9
    study = ranking.CaseStudy.build("admit ~ gpa + C(rank)", admissions[:250], test)
    assert len(study.held_out.events) == 147


def test_each_method_is_best_at_its_own_objective(study):
    table = study.stand_ins(250)
    gain = ["held_out_gain", "ci_low", "ci_high"]
    by_size = study.by_size([250]).loc[(250, "4. Two matrices"), gain]
    assert table.loc["Direct", gain].tolist() == by_size.tolist()
    assert table["buffered_auc"].idxmax() == "Buffered AUC"
    assert table["apparent_auc"].max() == table.loc["Direct", "apparent_auc"]


def test_the_path_passes_through_both_solutions(study):
    first, second = (ranking.solve_problem(n, *study.sample(100)) for n in (3, 4))
    path = study.path(100, first, second)
    assert path.loc[1.0, "apparent"] == pytest.approx(second.auc - first.auc)
    assert len(draw_auc_path(path).get_legend().texts) == 2
    assert len(draw_pair_losses().lines) == 3


def test_costs_are_those_of_the_real_matrix(study):
    differences = ranking.difference_matrix(*study.sample(100))
    cost = study.costs([100]).iloc[0]
    assert cost["pairs"] == len(differences)
    assert cost["Differences, MB"] == pytest.approx(differences.to_numpy().nbytes / 1e6)
