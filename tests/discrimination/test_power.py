import numpy as np
import pytest
from pytest import approx
from scipy.special import ndtri

import analysis as an


def test_one_curve_equals_proc(proc, gpa):
    sizes = {"n_events": 41, "n_non_events": 72}
    found = {
        "power": an.power_auc(0.73, **sizes),
        "n_events": an.power_auc(0.73, power=0.95, ratio=1.7),
        "alpha": an.power_auc(0.73, **sizes, power=0.95, alpha=None),
        "one_sided": an.power_auc(0.73, power=0.9, alternative="one-sided"),
        "pilot": an.power_auc(gpa),
    }
    for name, plan in found.items():
        expected = proc["power"][name]
        assert {figure: getattr(plan, figure) for figure in expected} == approx(expected, abs=1e-9)
    assert an.power_auc(**sizes, power=proc["power"]["power"]["power"]).auc == approx(
        0.73, abs=1e-9
    )


def draw(rng, events, non_events):
    outcome = np.arange(events + non_events) < events
    noise = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], len(outcome))
    scores = noise + np.sqrt(2) * np.outer(outcome, ndtri([0.85, 0.77]))
    return [an.roc(outcome, score) for score in scores.T]


def test_two_curve_power_equals_simulation():
    rng = np.random.default_rng(0)
    rejected = [an.compare_auc(draw(rng, 60, 120)).p_value < 0.05 for _ in range(600)]
    plan = an.power_compare_auc(0.85, 0.77, correlation=0.6, n_events=60, n_non_events=120)
    assert plan.power == approx(np.mean(rejected), abs=0.055)


SPANS = [{"specificity": (0.8, 1)}, {"sensitivity": (0.7, 0.9)}]


@pytest.mark.parametrize("span", [{}, *SPANS])
def test_a_large_pilot_agrees_with_the_normal_model(span):
    pilot = draw(np.random.default_rng(0), 50_000, 50_000)
    plan = {"power": 0.9, "ratio": 3, **span}
    model = an.power_compare_auc(pilot[0].auc, pilot[1].auc, correlation=0.6, **plan)
    found = an.power_compare_auc(*pilot, **plan)
    assert found.difference == approx(model.difference, rel=0.05)
    assert found.n_events * found.difference**2 == approx(
        model.n_events * model.difference**2, rel=0.03
    )


@pytest.mark.parametrize("span", SPANS)
def test_partial_power_from_a_tied_pilot_follows_the_bootstrap_test(gre, rank, span):
    z = an.compare_auc(gre, rank, n_boot=10_000, **span).statistic
    expected = 127 * ((ndtri(0.975) + ndtri(0.8)) / z) ** 2
    assert an.power_compare_auc(gre, rank, power=0.8, **span).n_events == approx(expected, rel=0.06)


def test_pilot_size_follows_from_procs_z_in_either_order(proc, gre, rank):
    expected = 127 * ((ndtri(0.975) + ndtri(0.8)) / proc["tests"]["paired"]["statistic"]) ** 2
    assert an.power_compare_auc(gre, rank, power=0.8).n_events == approx(expected)
    assert an.power_compare_auc(rank, gre, power=0.8).n_events == approx(expected)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: an.power_auc(0.7), "Exactly one"),
        (lambda: an.power_auc(0.4, power=0.8), "above 0.5"),
        (lambda: an.power_auc(0.7, power=80), "between 0 and 1"),
        (lambda: an.power_auc(n_events=2, power=0.99), "No AUC"),
        (lambda: an.power_compare_auc(0.7, 0.8, power=0.8), "give correlation"),
        (lambda: an.power_compare_auc(0.7, 0.7, correlation=0, power=0.8), "equal"),
        (lambda: an.power_auc(an.roc([0, 1], [0, 1], weights=[1, 2])), "cannot honour weights"),
    ],
)
def test_impossible_plans_are_refused(ask, message):
    with pytest.raises(an.AnalysisError, match=message):
        ask()
