"""The printed card is the model: in scoring, in every fold, saved and updated."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit

import analysis as an
from analysis.cli import main
from analysis.models.by_column.sample import Sample
from analysis.models.plain_terms import Levels
from analysis.scorecards.coefficients import RIDGE, fit_coefficients
from analysis.scorecards.refinement import PRECISION, refined
from analysis.scorecards.rounding import Effect

RULE = (
    "A number between two bins counts with the smaller numbers. "
    "One that is smaller than any listed counts with the smallest."
)


def lowest_named(label):
    """Give the least number that a range's label names."""
    if label.startswith("under") or label.endswith("or less"):
        return -np.inf
    return float(label.split()[0].replace(",", ""))


def names(label, value):
    """Say whether a bin's label names a value, in so many words."""
    if pd.isna(value):
        return "missing" in label
    label = label.partition(" (or")[0]
    if isinstance(value, str):
        return value in label.split(", ")
    if value == -999 or label.startswith(("code", "missing")):
        return label == f"code {value:g}"
    if label.endswith("or more"):
        return value >= lowest_named(label)
    end = float(re.findall(r"-?[\d,.]+", label)[-1].replace(",", ""))
    return lowest_named(label) <= value and (value < end if "under" in label else value <= end)


def points_on_paper(bins, value, has_rule):
    """Read one predictor's points as a person with the printed card would."""
    named = [points for label, points in bins.items() if names(label, value)]
    if named or pd.isna(value) or isinstance(value, str):
        assert len(named) <= 1
        return sum(named)
    assert has_rule, f"The card does not say what {value} gets."
    ranges = [label for label in bins if not label.startswith(("code", "missing"))]
    below = [label for label in ranges if lowest_named(label) < value]
    return bins[below[-1] if below else ranges[0]]


def by_hand(card, data):
    printed, has_rule = card.to_frame(), RULE in " ".join(str(card).split())
    totals = np.full(len(data), printed.loc[printed["bin"] == "", "points"].sum())
    for name, rows in printed[printed["bin"] != ""].groupby("predictor"):
        bins = dict(zip(rows["bin"], rows["points"], strict=True))
        totals += [points_on_paper(bins, value, has_rule) for value in data[name]]
    return totals


def test_a_card_of_whole_numbers_says_what_any_other_number_gets(loans, tmp_path):
    data = loans.assign(late=loans["age"] // 16 - 1, rents=(loans["home"] == "rent").astype(int))
    data["change"] = data["months"].clip(0) - 30
    edges = {"late": [1, 2], "rents": [1], "change": [-10, 0, 15]}
    card = an.scorecard("bad ~ late + rents + change", data, bins=edges, pdo=200)
    assert card.woe()["bin"].tolist() == [
        *("0", "1", "2 or more", "0", "1"),
        *("-11 or less", "-10 to -1", "0 to 14", "15 or more"),
    ]
    values = [-11, -10.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.5, 14.5, 15]
    new = pd.DataFrame(dict.fromkeys(edges, values))
    # In a column of 0 and 1, a -1 is taken for the code of a gap, and gets no score.
    new["rents"] = new["rents"].replace(-1, -0.25)
    assert card.total(new).tolist() == by_hand(card, new).tolist()

    card.save(tmp_path / "card.json")
    loaded = an.load_model(tmp_path / "card.json")
    loaded.to_excel(tmp_path / "card.xlsx")
    sheet = pd.read_excel(tmp_path / "card.xlsx", "Card", header=None, engine="openpyxl")
    assert {RULE, "-10 to -1"} <= set(sheet.to_numpy().ravel())
    drawn = {" ".join(text.get_text().split()) for text in loaded.nomogram().plot().texts}
    assert RULE in drawn


def test_a_card_of_fractions_needs_no_rule(loans):
    assert "between two bins" not in str(an.scorecard("bad ~ income + home", loans))


@pytest.mark.parametrize("scale", [(600, 50, 20), (200, 0.5, 35.5), (10, 4, 1)])
def test_the_printed_points_give_exactly_the_risks(loans, later, scale):
    points, odds, pdo = scale
    card = an.scorecard("bad ~ .", loans, points=points, odds=odds, pdo=pdo)
    totals = by_hand(card, later)
    assert card.total(later).tolist() == totals.tolist()
    risks = 1 / (1 + odds * 2 ** ((totals - points) / pdo))
    np.testing.assert_allclose(card.predict(later)["estimate"], risks, rtol=1e-12)
    assert card.predict()["estimate"].mean() == pytest.approx(loans["bad"].mean(), abs=0.02)


def test_a_risk_score_has_small_points_and_a_risk_for_each_total(loans, later):
    card = an.scorecard("bad ~ .", loans, max_points=4, max_predictors=3)
    points = card.to_frame().groupby("predictor")["points"]
    assert len(points) == 3
    assert (points.min() == 0).all()
    assert points.max().max() <= 4
    table = card.risk_table().set_index("total")["risk"]
    assert table.index.tolist() == list(range(points.max().sum() + 1))
    assert table.is_monotonic_increasing
    np.testing.assert_allclose(card.predict(later)["estimate"], table[by_hand(card, later)])
    assert card.predict()["estimate"].sum() == pytest.approx(loans["bad"].sum())


def test_plain_terms_are_whole_points(card, later):
    terms = card.plain_terms()
    log_odds = np.full(len(later), terms.intercept)
    for product in terms.products:
        (part,) = product.parts
        values = later[part.input.label]
        if isinstance(part, Levels):
            own = values.map(part.values).to_numpy(float)
        else:
            own = part.coefficients[part.edges.searchsorted(values, "right"), 0]
            own = values.map(part.codes).fillna(pd.Series(own)).mask(values.isna(), part.missing)
        assert [terms.points.points(value) for value in own] == list(
            card.points(later)[product.term]
        )
        log_odds += own
    np.testing.assert_allclose(log_odds, card.predict(later)["log_odds"], atol=1e-12)


def test_coefficients_maximize_the_penalized_likelihood():
    rng = np.random.default_rng(0)
    evidence, mass, optimism = rng.normal(size=(4, 400)), rng.integers(1, 4, 400), np.arange(4.0)
    events = rng.random(400) < expit(np.array([1, 0.5, -0.5, 0]) @ evidence - 1)

    def loss(b):
        fit = mass @ log_expit(np.where(events, 1, -1) * (b[0] + b[1:] @ evidence))
        return optimism @ b[1:] + RIDGE * b[1:] @ b[1:] / 2 - fit

    best = minimize(loss, np.zeros(5), bounds=[(None, None)] + [(0, None)] * 4, tol=1e-14).x
    fit = fit_coefficients(
        evidence, optimism, np.ones(4), Sample(events * 1.0, mass * 1.0), np.ones(4)
    )
    np.testing.assert_allclose(fit.slopes, best[1:], atol=1e-5)
    assert fit.slopes[2] == 0


def test_refined_bins_maximize_the_penalized_likelihood_in_their_order():
    rng = np.random.default_rng(0)
    first, second = rng.integers(0, 4, (2, 2000))
    truth = np.array([-1, 0.5, -0.2, 0.8])[first] + np.array([0.2, 0.6, -0.6, 0])[second]
    events = rng.random(2000) < expit(truth)
    # The second has two bins that are tied, and last in each are the strays.
    starts = np.array([[-0.6, -0.2, 0.2, 0.6, 0], [0.3, 0.3, -0.3, -0.1, 0]])

    def log_odds(moved):
        return moved[:5][first] + moved[5:][second]

    def loss(moved):
        moves = np.delete(moved - starts.ravel(), 5)
        fit = log_expit(np.where(events, 1, -1) * log_odds(moved)).sum()
        return (PRECISION * moves @ moves / 2 - fit) / 2000

    rules = [
        {"type": "ineq", "fun": lambda b: np.diff(b[[0, 1, 4, 2, 3]])},
        {"type": "ineq", "fun": lambda b: np.diff(b[[7, 8, 9, 5]])},
        {"type": "eq", "fun": lambda b: b[5] - b[6]},
    ]
    best = minimize(loss, starts.ravel(), constraints=rules, tol=1e-12).x
    effects = [Effect(starts[0], first), Effect(starts[1], second)]
    sample = Sample(events * 1.0, np.ones(2000))
    found, rows = refined(effects, [1, 1], log_odds(starts.ravel()), sample)
    # A hundredth is under a third of a point on the usual scale.
    np.testing.assert_allclose(rows, log_odds(best), atol=0.01)
    assert found[0].log_odds[1] == found[0].log_odds[2] == found[0].log_odds[-1] == 0
    assert found[1].log_odds[0] == found[1].log_odds[1]
    assert np.ptp(rows - found[0].log_odds[first] - found[1].log_odds[second]) < 1e-9


def test_reasons_are_the_largest_shortfalls(card, later):
    lost = card.woe().groupby("predictor", sort=False)["points"].max() - card.points(later)
    reasons = card.reasons(later, most=6)
    for row in range(60):
        expected = lost.iloc[row][card.headers].sort_values(ascending=False, kind="stable")
        found = [
            re.match(r"(\w+): .* \((\d+) points? lost", text) for text in reasons.iloc[row, 1:]
        ]
        assert [(m[1], int(m[2])) for m in found if m] == list(expected[expected > 0].items())


def test_a_row_that_cannot_be_read_has_no_points_and_no_reasons(card, later):
    new = later.head(2).astype({"age": object}).set_axis(["a", "a"])
    new.iloc[1, new.columns.get_loc("age")] = "old"
    assert card.total(new).isna().tolist() == [False, True]
    assert card.points(new).isna().all(axis=1).tolist() == [False, True]
    assert (card.reasons(new)["reason_1"] == "").tolist() == [False, True]


def test_the_risk_table_counts_outcomes_by_band(card, later):
    table = card.risk_table(later, step=50)
    bands = later.assign(risk=card.predict(later)["estimate"]).groupby(by_hand(card, later) // 50)
    assert table["n"].tolist() == bands.size().tolist()
    np.testing.assert_allclose(table[["risk", "observed"]], bands[["risk", "bad"]].mean())


def test_a_fold_is_the_card_of_its_own_rows(card, loans):
    training, held = card.training, np.arange(len(loans)) % 3 == 0
    in_fold = training.recipe.fit(training.dataset, 1.0 * ~held).log_odds_of(training.dataset)
    alone = an.scorecard("bad ~ .", loans[~held])
    risks = 1 / (1 + 50 * 2 ** ((by_hand(alone, loans[held]) - 600) / 20))
    np.testing.assert_allclose(expit(in_fold[held]), risks, rtol=1e-12)
    assert not alone.to_frame().equals(card.to_frame())


def test_binning_noise_does_not_fool_cross_validation():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(400, 25))).add_prefix("x")
    data["y"] = rng.integers(0, 2, 400)
    card = an.scorecard("y ~ .", data)
    assert len(card.headers) < 6
    assert an.cross_validate(card, folds=5, repeats=1).auc.estimate < 0.57
    # The same bins, chosen beforehand, would pass for a discovery.
    found = {own.name: own.bins.edges for own in card.predictor.characteristics}
    leaked = an.scorecard("y ~ .", data, bins=found)
    assert an.cross_validate(leaked, folds=5, repeats=1).auc.estimate > 0.6


def test_many_levels_of_noise_earn_no_points(loans):
    postcodes = np.random.default_rng(0).integers(0, 150, len(loans)).astype(str)
    card = an.scorecard("bad ~ age + income + area", loans.assign(area="p" + postcodes))
    assert card.information_value().loc["area", "iv"] > 0.15
    assert card.headers == ["age", "income"]


def test_frequencies_are_repeated_rows_and_weights_have_no_scale(loans):
    data = loans.head(800).assign(w=np.random.default_rng(0).integers(1, 4, 800))
    terms = "bad ~ income + age + months + home"
    repeated = an.scorecard(terms, data.loc[data.index.repeat(data["w"])], groups=False)
    assert an.scorecard(terms, data, frequency="w").woe().equals(repeated.woe())
    weighted = an.scorecard(terms, data, weights="w")
    assert an.scorecard(terms, data, weights=data["w"] * 1e3).to_frame().equals(weighted.to_frame())


def test_repeated_visits_tell_no_more_than_one(loans):
    once = loans.head(700).drop(columns="months").assign(person=np.arange(700))
    thrice = pd.concat([once] * 3, ignore_index=True)
    clustered = an.scorecard("bad ~ .", thrice, cluster="person")
    alone = an.scorecard("bad ~ .", once.drop(columns="person"))
    assert clustered.headers == alone.headers
    assert (clustered.total(once) - alone.total(once)).abs().max() <= 2


def test_the_order_of_rows_changes_nothing(card, loans):
    assert an.scorecard("bad ~ .", loans.sample(frac=1, random_state=0)).woe().equals(card.woe())


def test_a_saved_card_is_the_same_and_needs_only_its_own_columns(card, loans, later, tmp_path):
    card.save(tmp_path / "card.json")
    loaded = an.load_model(tmp_path / "card.json")
    assert "noise" not in loaded.headers
    assert loaded.predict(later.drop(columns="noise")).equals(card.predict(later))
    assert loaded.woe(data=loans).equals(card.woe())
    assert str(loaded) == str(card)
    drift = an.drift(loaded, later.assign(age=later["age"] // 2 + 9)).to_frame()["psi"]
    assert drift["age"] > 0.25 > drift["income"]


def test_a_scored_file_has_totals_and_reasons(card, later, tmp_path):
    model, given, out = (tmp_path / name for name in ("card.json", "new.csv", "scored.csv"))
    card.save(model)
    later.assign(total=1).to_csv(given, index=False)
    assert not main(["score", str(model), str(given), "--out", str(out)])
    scored = pd.read_csv(out, keep_default_na=False)
    assert scored["total_points"].tolist() == by_hand(card, later).tolist()
    assert scored["reason_1"].tolist() == card.reasons(later)["reason_1"].tolist()


@pytest.mark.parametrize("how", ["intercept", "slope"])
def test_recalibrating_keeps_the_points_and_the_anchor(card, later, how, tmp_path):
    new = later[(later["bad"] == 1) | (later.index % 2 == 0)]
    card.update(new, how).save(tmp_path / "new.json")
    updated = an.load_model(tmp_path / "new.json")
    assert updated.points(new).equals(card.points(new))
    assert updated.total(new).tolist() == by_hand(updated, new).tolist()
    assert updated.predict(new)["estimate"].sum() == pytest.approx(new["bad"].sum())
    risk = updated.risk_table(step=1).set_index("total").loc[550, "risk"]
    assert risk == pytest.approx(1 / (1 + 50 * 2**-2.5), rel=0.25 if how == "slope" else 0.02)


def test_a_refit_keeps_the_bins(loans, later, tmp_path):
    data, new = (own.assign(decade=own["age"] // 10) for own in (loans, later))
    card = an.scorecard("bad ~ income + months + factor(decade)", data, pdo=40)
    card.save(tmp_path / "card.json")
    refit = an.load_model(tmp_path / "card.json").update(new, "refit")
    assert refit.woe()["bin"].tolist() == card.woe()["bin"].tolist()
    assert refit.woe("income")["n"].sum() == len(new)
    assert refit.plain_terms().points == card.plain_terms().points


def test_a_prevalence_moves_the_base_points(card, loans):
    rare = an.scorecard("bad ~ .", loans, prevalence=0.02)
    rate = loans["bad"].mean()
    shift = np.log(0.02 / 0.98 * (1 - rate) / rate)
    np.testing.assert_allclose(rare.predict()["log_odds"], card.predict()["log_odds"] + shift)
    assert set(rare.total() - card.total()) == {round(-shift * 20 / np.log(2))}


def test_columns_with_nothing_to_bin_give_a_flat_card():
    data = pd.DataFrame({"same": 1.0, "empty": np.nan, "word": "a", "y": [0, 0, 1] * 20})
    for card in (an.scorecard("y ~ same + empty + word", data, max_points=n) for n in (None, 3)):
        assert card.headers == []
        np.testing.assert_allclose(card.predict()["estimate"], 1 / 3, atol=0.005)


def test_the_plot_has_a_bar_for_each_bin(card):
    figure = card.plot_woe(["income", "home"])
    for ax, name in zip(figure.axes, ["income", "home"], strict=True):
        np.testing.assert_allclose([bar.get_width() for bar in ax.patches], card.woe(name)["woe"])
