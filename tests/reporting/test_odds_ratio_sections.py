"""The tables of odds ratios and of terms, written without a kernel."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import analysis as an
from analysis.reporting.model_report.fitted_models.odds_ratios import (
    odds_ratio_table,
    show_odds_ratios,
)
from analysis.reporting.model_report.fitted_models.terms import show_terms

FAULTS = Path(__file__).parents[1] / "faults"
FIGURES = ["estimate", "ci_low", "ci_high"]


@pytest.fixture
def sections(written):
    def write(formula, data, **options):
        model = an.logistic(formula, data, name="A", **options)
        table = odds_ratio_table(model)

        def section(report):
            show_odds_ratios(report, model, table)
            show_terms(report, model, table, pd.Series(0.5, model.terms), main=True)

        return written(section)

    return write


def test_curves_and_interactions_match_rms(sections, admissions):
    data = admissions.assign(top=(admissions["rank"] == 1).astype(int))
    tables = sections("admit ~ top * ns(gre, 3) + ns(gpa, 3)", data)["tables"]
    ratios = tables["odds-ratios-a"].set_index("term").iloc[:, :3]
    assert len(ratios) == 6
    # contrast() and anova() of lrm, with the same knots in rcs().
    expected = {
        "top 1 against 0, at gre = 580": [3.866561148, 1.681382813, 8.891666427],
        "gre 660 against 520, at top = 1": [0.5071879326, 0.1101388914, 2.335592774],
        "gpa 3.67 against 3.13": [2.322932286, 1.23408983, 4.37246485],
    }
    assert_allclose(ratios.loc[list(expected)], list(expected.values()), rtol=1e-6)
    bends = tables["terms-a"].set_index("term").filter(like="non-linear", axis=0)
    assert_allclose(bends[["chi_square", "df"]], [[2.431422409, 4], [3.204848248, 2]], rtol=1e-6)


def test_plain_rows_keep_their_profile_intervals(admissions):
    model = an.logistic("admit ~ gpa + gre + I(gre**2) + factor(rank)", admissions)
    table = odds_ratio_table(model)
    assert list(table.index[:3]) == ["gpa", "gre 660 against 520", "rank: 1 (reference)"]
    profiles = model.odds_ratios("profile").loc[["gpa", "rank[4]"], FIGURES]
    assert_allclose(table.loc[["gpa", "rank: 4"], FIGURES], profiles)


def test_an_empty_cell_is_named_and_has_no_estimate(sections):
    data = pd.read_csv(FAULTS / "empty-cell.csv")
    out = sections("y ~ arm * stage", data)
    ratios = out["tables"]["odds-ratios-a"].set_index("term")["odds_ratio"]
    assert "No record has arm = A and stage = low." in out["text"]
    assert np.isnan(ratios["arm B against A, at stage = low"])
    rates = data[data["stage"] == "top"].groupby("arm")["y"].mean()
    odds = rates / (1 - rates)
    assert ratios["arm B against A, at stage = top"] == pytest.approx(odds["B"] / odds["A"])
    assert ratios["stage top against mid, at arm = A"] > 0


def test_a_shrunken_model_has_its_contrasts_without_intervals(admissions):
    model = an.penalized("admit ~ ns(gpa, 2) + gre", admissions, l1_ratio=0, strength=0.05)
    log_odds = model.predict(pd.DataFrame({"gpa": [3.13, 3.67], "gre": 500}))["log_odds"]
    row = odds_ratio_table(model).loc["gpa 3.67 against 3.13"]
    assert row["estimate"] == pytest.approx(np.exp(log_odds[1] - log_odds[0]))
    assert np.isnan(row["ci_low"])


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(0)
    rate, weak = rng.normal(size=(2, 3000))
    data = {"rate": rate, "grade": rate + rng.normal(size=3000) / 20, "weak": weak}
    return pd.DataFrame(data).assign(y=rng.random(3000) < expit(rate + 0.25 * weak))


def test_a_weak_term_is_not_quoted_while_near_copies_hide_a_strong_one(sections, loans):
    out = sections("y ~ rate + grade + weak", loans)
    assert not out["findings"]
    assert "can point the wrong way" in out["worries"][0]
    assert "is that of rate, followed by weak" in sections("y ~ rate + weak", loans)["findings"][0]


@pytest.mark.parametrize(
    "formula", ["y ~ rate + I(2 * rate) + weak", "y ~ rate + exp(rate) + weak"]
)
def test_nor_while_one_column_is_split_between_terms(sections, loans, formula):
    out = sections(formula, loans)
    assert not out["findings"]
    assert not out["worries"]


def test_nor_on_the_word_of_four_clusters(sections, loans):
    out = sections("y ~ rate + weak", loans, cluster=np.arange(3000) % 4)
    assert not out["findings"]
    assert out["tables"]["terms-a"]["vif"].isna().all()
