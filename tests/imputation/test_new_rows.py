import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import analysis as an
from analysis.saved.scoring import score_file

FORMULA = "y ~ x * z + g + flag"


def people(n, seed):
    random = np.random.default_rng(seed)
    group = random.choice(3, n, p=[0.5, 0.3, 0.2])
    z = random.normal(size=n) + 0.7 * group
    x = 0.6 * z + random.normal(size=n)
    flag = 1.0 * (random.random(n) < expit(x - 1))
    y = random.random(n) < expit(1.5 * x - 0.4 * x * z + 0.8 * (group == 1) + flag - 1.5)
    columns = {"y": y * 1, "x": x, "z": z, "g": np.array(["a", "b", "c"])[group], "flag": flag}
    return pd.DataFrame(columns | {"helper": np.exp(x + random.normal(0, 0.2, n))})


def with_gaps(data, names=("x", "g", "flag"), share=0.25):
    random = np.random.default_rng(9)
    return data.assign(**{n: data[n].mask(random.random(len(data)) < share) for n in names})


@pytest.fixture(scope="module")
def model():
    return an.logistic(FORMULA, with_gaps(people(5000, 0)), impute=5, auxiliary=["helper"])


def test_a_risk_is_the_mean_over_what_the_gap_could_be():
    """Given z, x is normal, so the true risk is an integral. The risk at its mean is far lower."""
    data = people(20_000, 1)
    data["y"] = np.random.default_rng(2).random(20_000) < expit(2 * data["x"] - 4)
    model = an.logistic("y ~ x + z", with_gaps(data, ["x"]), impute=3)
    z = np.array([-0.5, 0.5, 2.0])
    points, weights = np.polynomial.hermite_e.hermegauss(40)
    expected = expit(2 * (0.6 * z[:, None] + points) - 4) @ weights / weights.sum()
    risks = model.predict(pd.DataFrame({"x": np.nan, "z": z}))["estimate"].to_numpy()
    assert risks == pytest.approx(expected, rel=0.08)
    assert expit(2 * 0.6 * z[0] - 4) < expected[0] / 3


@pytest.mark.parametrize("lacking", [["x"], ["g"], ["z", "flag"], ["x", "g", "flag"]])
def test_risks_are_calibrated_whatever_is_lacking(model, lacking):
    """Columns that are complete in the training rows may be lacking too."""
    new = people(4000, 3).drop(columns="helper")
    whole = model.predict(new)["estimate"]
    risks = model.predict(new.assign(**dict.fromkeys(lacking)))["estimate"]
    thirds = pd.qcut(risks, 3, labels=False)
    assert (risks - whole).groupby(thirds).mean().abs().max() < 0.025


def test_a_gap_widens_the_interval_and_is_noted(model):
    row = pd.DataFrame({"x": [0.6, None], "z": 1.0, "g": "b", "flag": 0})
    whole, gapped = (own for _, own in model.predict(row).iterrows())
    assert gapped["ci_low"] < whole["ci_low"] < whole["ci_high"] < gapped["ci_high"]
    assert (whole["note"], gapped["note"]) == ("", "x is missing and was imputed")


def test_a_row_has_one_risk_alone_or_in_any_file_and_with_any_outcome(model):
    new = with_gaps(people(200, 4), ["x", "z", "g", "flag", "helper"], 0.4)
    together = model.predict(new)["estimate"]
    assert together.notna().all()
    assert model.predict(new[::-1].assign(y=1 - new["y"]))["estimate"][::-1].equals(together)
    for row in range(15):
        assert model.predict(new.iloc[[row]])["estimate"].item() == together[row]


def test_a_risk_depends_on_the_models_own_columns_alone(model):
    new = people(500, 5).assign(x=np.nan)
    selected = an.stepwise("y ~ x + z + helper", with_gaps(people(800, 0)), impute=3, enter=1e-4)
    assert "helper" not in selected.headers
    for own in (model, selected):
        assert own.predict(new).equals(own.predict(new.drop(columns="helper")))


def test_a_bad_cell_is_not_taken_for_a_gap(model):
    rows = pd.DataFrame({"x": ["tall", None], "z": 1.0, "g": ["a", "new"], "flag": 0})
    assert model.predict(rows)["estimate"].isna().all()


def test_a_saved_model_scores_a_file_as_the_original_does(model, tmp_path):
    model.save(tmp_path / "model.json")
    loaded, new = an.load_model(tmp_path / "model.json"), with_gaps(people(60, 6)).round(3)
    assert loaded.imputes
    pd.testing.assert_frame_equal(loaded.predict(new), model.predict(new), check_exact=True)
    new.to_csv(tmp_path / "new.csv", index=False)
    score_file(tmp_path / "model.json", tmp_path / "new.csv", tmp_path / "out.csv")
    scored = pd.read_csv(tmp_path / "out.csv")
    assert scored["probability"].to_numpy() == pytest.approx(model.predict(new)["estimate"])


def test_a_saved_model_holds_no_donor_and_no_rare_name(tmp_path):
    data = with_gaps(people(300, 7)).assign(job=["astronaut", *np.resize(["cook", "vet"], 299)])
    data.loc[:1, "g"] = "Quetzal"
    model = an.logistic("y ~ x + g", data, impute=3, auxiliary=["job"])
    model.save(tmp_path / "model.json")
    text = (tmp_path / "model.json").read_text()
    assert "astronaut" not in text
    assert "Quetzal" not in text
    quantiles = json.loads(text)["filler"]["margins"][0]["quantiles"]
    assert len(quantiles) <= data["x"].count() / 5
    assert data["x"].min() < min(quantiles) < max(quantiles) < data["x"].max()
    new = data.assign(x=np.nan)
    loaded = an.load_model(tmp_path / "model.json")
    assert loaded.predict(new)["estimate"].equals(model.predict(new)["estimate"])


def test_a_prevalence_moves_every_rows_log_odds_alike(model, tmp_path):
    new = with_gaps(people(50, 8))
    model.with_prevalence(0.01).save(tmp_path / "rare.json")
    moved = an.load_model(tmp_path / "rare.json").predict(new)
    shift = logit(0.01) - logit(model.events / model.n)
    assert (moved["log_odds"] - model.predict(new)["log_odds"]).to_numpy() == pytest.approx(shift)


def test_an_update_counts_the_rows_with_gaps(model):
    new = with_gaps(people(800, 10))
    new["y"] *= np.arange(800) % 2
    for how in ("intercept", "slope"):
        risks = model.update(new, how).predict(new)["estimate"]
        assert risks.sum(skipna=False) == pytest.approx(new["y"].sum())
    assert model.closed_test(new).choice != "none"
    with pytest.raises(an.AnalysisError, match="have gaps"):
        model.update(new, "refit")
    assert model.update(new.dropna(), "refit").predict(new)["estimate"].notna().all()
