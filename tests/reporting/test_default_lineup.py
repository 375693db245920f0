"""The report with no written model: the additive one, the linear one beside it, and boosting."""

import json

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy.special import expit

import analysis as an
from analysis.cli import main
from analysis.core.estimate import Estimate
from analysis.reporting.model_report.data_section import show_columns
from analysis.reporting.model_report.performance.challenger import challenge, verdict
from analysis.reporting.model_report.planning.cohort import read_cohort
from analysis.reporting.parameters.study import read_study
from analysis.reporting.settings.model_report import Settings

RELEASED = [0.6998757763975155, 0.6710275252525254, 0.6758966948386882]


def bent(n=600, seed=0):
    """The risk is U-shaped in x, which no straight line can follow."""
    rng = np.random.default_rng(seed)
    x, income = rng.normal(size=(2, n))
    data = pd.DataFrame({"x": x, "income": income, "age": rng.integers(30, 80, n)}).round(3)
    data["y"] = 1 * (rng.random(n) < expit(1.5 * x**2 - 1.5 - 0.5 * income))
    data["lab"] = np.where(data.index % 10 < 7, np.nan, rng.normal(size=n).round(2))
    data.loc[::20, "age"] = 999
    return data


def gappy_admissions():
    data = an.load_example("admissions")
    data["essay"] = data["gre"].where(data.index % 5 == 0) / 7
    data["gpa"] = data["gpa"].mask(data.index % 10 == 3)
    data["school"] = np.where(data.index % 2, "north", "south")
    data.loc[[0, 1, 5, 6], "school"] = "east"
    data.loc[[2, 4, 7, 8], "school"] = "west"
    return data


def settings_for(data, folder, **given):
    data.to_csv(folder / "data.csv", index=False)
    return Settings.checked({"file": folder / "data.csv", "outcome": "y", **given})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    bent().to_csv(folder / "data.csv", index=False)
    flags = ["--monotone", "income=down", "--profile", "x=2", "--n-boot", "10"]
    command = ["report", str(folder / "data.csv"), "--outcome", "y", *flags]
    assert main([*command, "--out", str(folder / "r.html")]) == 0
    return folder


def test_the_additive_model_leads_on_every_row_and_column(folder):
    record = json.loads((folder / "r.json").read_bytes())
    values, tables, findings = record["values"], record["tables"], " ".join(record["findings"])
    aucs = {name: auc["estimate"] for name, auc in values["cross_validated_auc"].items()}
    assert list(aucs) == ["A", "A (linear)", "Gradient boosting"]
    assert aucs["A"] > 0.75 and aucs["A (linear)"] < 0.65
    assert (values["n"], values["left_out"]) == (600, 0)
    assert {row["model"]: row["n"] for row in tables["auc"]} == {"A": 600, "A (linear)": 570}
    assert tables["importance-a"][0]["term"] == "x"
    assert "p_value" not in tables["importance-a"][0] and "odds-ratios-a" not in tables
    assert len(tables["odds-ratios-a-linear"]) == 3
    assert "ranks records better than the linear model, which has fewer columns" in findings
    assert findings.casefold().count("gradient boosting") == 1
    words = BeautifulSoup((folder / "r.html").read_text("utf-8"), "html.parser").get_text()
    for sentence in (
        "999 (30 rows) lies far from the other values, so it is taken as a gap of its own kind",
        "It does without lab",
        "Why model A gives a risk of",
        "The risk could only fall with income.",
    ):
        assert sentence in words


def test_the_saved_main_model_scores_every_row(folder):
    saved, scored = folder / "r_files/models/a.json", folder / "scored.csv"
    assert main(["score", str(saved), str(folder / "data.csv"), "--out", str(scored)]) == 0
    model = an.additive("y ~ .", an.read_data(folder / "data.csv"), monotone={"income": "down"})
    risks = pd.read_csv(scored)["probability"]
    assert risks.notna().all()
    np.testing.assert_allclose(risks, model.predict()["estimate"], rtol=1e-9)


def test_the_closing_block_gives_the_same_figures_again(folder, resample):
    page = BeautifulSoup((folder / "r.html").read_text("utf-8"), "html.parser")
    (block,) = (pre.get_text() for pre in page.select("pre") if "version: 2" in pre.get_text())
    (folder / "study.yml").write_text(block)
    ran = resample(Settings.checked(read_study(folder / "study.yml", Settings)))
    refits = ran.report.refits
    result = challenge(ran.report.cohort.settings, ran.main, refits.main)
    again = [own.auc.estimate for own in (*refits.folds.values(), result.boosted)]
    recorded = json.loads((folder / "r.json").read_bytes())["values"]["cross_validated_auc"]
    assert again == [auc["estimate"] for auc in recorded.values()]
    # The challenger met the folds of the main model's first repeat.
    assert result.boosted.predictions["fold"].equals(refits.main.predictions["fold"])
    assert result.main.predictions.equals(refits.main.predictions)


@pytest.mark.parametrize("first_line", ["version: 1\n", ""])
def test_a_version_1_study_file_fits_the_linear_model_that_it_did(tmp_path, first_line, resample):
    gappy_admissions().to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "s.yml").write_text(f"{first_line}file: a.csv\noutcome: admit\ncategories: rank\n")
    settings = Settings.checked(read_study(tmp_path / "s.yml", Settings))
    ran = resample(settings)
    (model,), refits = ran.models, ran.report.refits
    assert (model.name, model.n, settings.has_challenger) == ("A", 360, False)
    # The figures of release 0.1.0 for this study file.
    figures = [model.roc().auc, refits.main.auc.estimate, refits.corrected["A"].auc.estimate]
    np.testing.assert_allclose(figures, RELEASED, atol=1e-9)
    shared = settings.shareable()
    assert (shared["version"], shared["additive"], shared["pool_rare_levels"]) == (2, False, False)


@pytest.mark.parametrize(
    ("given", "names", "has_challenger"),
    [
        ({}, ["A", "A (linear)"], True),
        ({"challenger": False}, ["A", "A (linear)"], False),
        ({"additive": False}, ["A"], False),
        ({"main": "A (linear)"}, ["A (linear)", "A"], True),
        ({"maximize_auc": True}, ["A", "A (linear)", "A (highest AUC)"], True),
        ({"select": "forward"}, ["A (selected)", "A"], False),
        ({"model": "ns(x, 3)"}, ["A"], False),
        ({"model": "ns(x, 3)", "additive": True, "challenger": True}, ["A", "A (additive)"], True),
    ],
)
def test_flags_choose_the_models(tmp_path, given, names, has_challenger):
    settings = settings_for(bent(200), tmp_path, **given)
    settings.check()
    assert [entry.name for entry in read_cohort(settings).entries] == names
    assert settings.has_challenger == has_challenger


def test_the_linear_models_options_reach_the_default_models(tmp_path, fit_models):
    data = an.load_example("admissions").rename(columns={"admit": "y"})
    settings = settings_for(data, tmp_path, firth="always", reference="rank=4")
    additive, linear = fit_models(settings)
    assert linear.firth and linear.reference == additive.reference == {"rank": "4"}
    assert additive.curve("rank").set_index("level").loc["4", "estimate"] == 0


def noise(n_rows, n_columns):
    columns = np.random.default_rng(0).normal(size=(n_rows, n_columns)).round(2)
    return pd.DataFrame(columns).add_prefix("x").assign(y=np.arange(n_rows) % 2)


@pytest.mark.parametrize(
    ("data", "given", "reason"),
    [
        (noise(40, 30), {}, "30 coefficients for 40 complete records, too many"),
        (noise(60, 1).assign(x0=lambda d: d["x0"].where(d.index < 25)), {}, "over half"),
        (noise(60, 2).assign(x0=lambda d: d["x0"].where(d["y"] == 0)), {}, "both outcomes"),
        (noise(60, 2).assign(x0=lambda d: d["x0"] + 10 * d["y"]), {"firth": "never"}, "separat"),
        (
            noise(3000, 1).assign(code=[f"c{i * 7 % 299}" for i in range(3000)]),
            {"include": "code"},
            "too slow",
        ),
    ],
)
def test_a_linear_model_that_cannot_be_fitted_costs_one_sentence(
    tmp_path, data, given, reason, from_template
):
    settings = settings_for(data, tmp_path, **given)
    settings.check()
    edits = {"show_models": "report.show_models([])"}
    out = from_template(settings, until="show_models", only=["show_models"], edits=edits)
    assert [model.n for model in out["variables"].models] == [len(data)]
    assert out["text"].count("No linear model is shown") == 1 and reason in out["text"]


def test_a_slow_default_model_is_bootstrapped_only_if_asked(tmp_path, resample):
    settings = settings_for(noise(400, 25), tmp_path, folds=2)
    assert not resample(settings).corrected
    asked = settings.model_copy(update={"n_boot": 3})
    assert [result.name for result in resample(asked).corrected] == ["A", "A (linear)"]


def test_boosting_finds_what_a_written_model_misses(tmp_path, fit_models):
    data = bent().assign(arm=lambda d: np.where(d.index % 3, "a", "b"), n=2)
    settings = settings_for(data, tmp_path, model="x + income + arm", frequency="n", folds=3)
    (model,) = fit_models(settings)
    result = challenge(settings, model, an.cross_validate(model, 3, repeats=1))
    assert result.gain.ci_low > 0.1
    assert result.boosted.folds["n"].sum() == 1200


@pytest.mark.parametrize(
    ("low", "high", "claim"),
    [
        (0.01, 0.05, "Something is left"),
        (0.001, 0.01, "A little is left"),
        (-0.05, -0.01, "did worse"),
        (-0.03, 0.01, "little or nothing more"),
        (-0.001, 0.05, "cannot tell"),
        (np.nan, np.nan, "cannot tell"),
    ],
)
def test_the_challengers_sentence_claims_what_its_interval_supports(low, high, claim):
    gain = Estimate(label="", estimate=(low + high) / 2, ci_low=low, ci_high=high)
    assert claim in verdict(gain, "model A")


def test_the_report_says_what_labelled_columns_measure(tmp_path, written):
    codebook = tmp_path / "codebook.yml"
    codebook.write_text("gre: {label: <b>Test</b> score, unit: points}\ngpa: {label: Grades}")
    cohort = read_cohort(
        settings_for(an.load_example("admissions"), tmp_path, outcome="admit", codebook=codebook)
    )
    page = written(lambda report: show_columns(report, cohort))
    assert page["tables"]["labels"].to_numpy().tolist() == [
        ["gre", "<b>Test</b> score", "points"],
        ["gpa", "Grades", ""],
    ]
    assert "<b>Test</b> score" in page["text"]


def test_pasted_rows_share_a_fold_in_the_main_model_and_its_challenger(
    tmp_path, resample, fit_models
):
    rng = np.random.default_rng(5)
    noise = pd.DataFrame(rng.normal(size=(200, 4)).round(3)).add_prefix("x")
    noise["y"] = rng.integers(2, size=200)
    settings = settings_for(pd.concat([noise] * 3), tmp_path, outcome="y", repeats=1, n_boot=20)
    ran = resample(settings)
    refits = ran.report.refits
    boosted = challenge(settings, ran.main, refits.main).boosted
    (unrelated, _) = fit_models(settings.model_copy(update={"independent": True}))
    assert unrelated.training.dataset.groups is None
    # Three standard errors of an AUC from 200 people.
    assert [refits.main.auc.estimate, boosted.auc.estimate] == pytest.approx([0.5, 0.5], abs=0.12)
