import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import analysis as an
from analysis.cli import main
from analysis.reporting.model_report.formulas import read_models
from analysis.reporting.settings.model_report import Settings

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "model_report.ipynb"


@pytest.fixture(scope="module")
def smoking_report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    smoking = an.load_example("smoking")
    smoking.to_csv(folder / "smoking.csv", index=False)
    smoking.sample(3000, random_state=0).to_csv(folder / "other.csv", index=False)
    shutil.copy(Path(__file__).with_name("study_version_1.yml"), folder / "study.yml")
    assert main(["report", str(folder / "study.yml"), "--out", str(folder / "r.html")]) == 0
    return folder


def table(folder, name):
    return pd.read_csv(folder / "r_files" / "tables" / f"{name}.csv")


def test_a_version_1_study_file_gives_the_figures_of_r(smoking_report):
    values = json.loads((smoking_report / "r.json").read_bytes())["values"]
    assert (values["n"], values["events"], values["left_out"]) == (11684, 1319, 1964)
    assert_allclose(
        list(values["apparent_auc"].values()), [0.743108094, 0.559015348, 0.722610282], atol=1e-9
    )
    assert_allclose(
        table(smoking_report, "profiles").loc[0, ["risk", "ci_low", "ci_high"]].astype(float),
        [0.1738218845, 0.1616270331, 0.186731907],
        atol=1e-9,
    )
    assert table(smoking_report, "tests").loc[1, "chi_square"] == pytest.approx(194.0295, abs=5e-5)
    assert "knots at 40, 53, 67, 94" in values["methods"][0]
    assert table(smoking_report, "subgroups-lastage")["n"].sum() == 11684


def test_the_saved_model_gives_the_external_auc(smoking_report):
    from sklearn.metrics import roc_auc_score

    other = pd.read_csv(smoking_report / "other.csv").dropna()
    risks = an.load_model(smoking_report / "r_files" / "models" / "a.json").predict(other)
    assert table(smoking_report, "external_auc").loc[0, "auc"] == pytest.approx(
        roc_auc_score(other["mscd"], risks["log_odds"])
    )
    assert {path.suffix for path in (smoking_report / "r_files" / "figures").iterdir()} == {
        ".svg",
        ".png",
    }


def test_a_careless_file_raises_the_worries_and_leaks_nothing(tmp_path):
    rng = np.random.default_rng(0)
    died = rng.random(120) < 0.3
    data = pd.DataFrame(
        {
            "patient_id": [f"P-{7000 + i // 2}" for i in range(120)],
            "died": np.where(died, "yes", "no"),
            "<b>cost</b> $1 to $2": rng.normal(size=120),
            "=ward": rng.choice(["<i>north</i>", "=1+1"], 120),
            "days_alive": np.where(died, 10, 400) + rng.normal(size=120),
            "bmi": np.where(rng.random(120) < 0.3, np.nan, rng.normal(25, 3, 120)),
            "site": "here",
        }
    )
    data.to_csv(tmp_path / "trial.csv", index=False)
    files = an.run_report(
        "model_report",
        tmp_path / "r.html",
        file=tmp_path / "trial.csv",
        outcome="died",
        repeats=1,
        n_boot=10,
    )
    worries = " ".join(json.loads(files.json.read_bytes())["worries"])
    for sign in (
        "bmi is missing",
        "'patient_id' looks like",
        "(separation)",
        "days_alive alone",
        "sample is small",
    ):
        assert sign in worries
    assert list(table(tmp_path, "columns_left_out")["column"]) == ["patient_id", "site"]
    assert "'=ward" in set(table(tmp_path, "terms-a")["term"])
    page = files.html.read_text(encoding="utf-8")
    assert "<b>cost" not in page
    assert "<i>north" not in page
    for path in (files.html, files.notebook, files.json):
        text = path.read_text(encoding="utf-8")
        assert "P-70" not in text
        assert str(tmp_path) not in text


def test_plain_papermill_runs_a_selection(tmp_path, admissions):
    import papermill

    admissions.iloc[:280].to_csv(tmp_path / "first.csv", index=False)
    parameters = {
        "file": str(tmp_path / "first.csv"),
        "categories": "rank",
        "select": "stepwise",
        "repeats": 1,
        "n_boot": 10,
    }
    notebook = papermill.execute_notebook(
        NOTEBOOK, tmp_path / "out.ipynb", parameters, progress_bar=False
    )
    assert "Selection kept 3 of 3 candidate terms: rank, gre and gpa." in json.dumps(notebook)


@pytest.mark.parametrize(
    ("text", "name", "terms"),
    [
        ("Full model: a + b", "Full model", ["a", "b"]),
        ("X:a + b", "X", ["a", "b"]),
        ("a:b + a", "A", ["a", "a:b"]),
        ("a: b", "a", ["b"]),
        ("a + b + a:b", "A", ["a", "b", "a:b"]),
        ("y ~ a", "A", ["a"]),
        ("Z: y ~ .", "Z", ["a", "b"]),
    ],
)
def test_a_label_is_told_from_an_interaction(text, name, terms):
    [(found, formula)] = read_models([text], "y", ["y", "a", "b", "id"], ["id"]).items()
    assert (found, [":".join(term) for term in formula.terms]) == (name, terms)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": ["A: gree"]}, "Did you mean 'gre'"),
        ({"model": ["gre + gpa + gre: gpa"]}, "could end a label"),
        ({"model": ["A: gre", "A: gpa"]}, "Two models"),
        ({"model": ["rank ~ gre"]}, "not for the outcome"),
        ({"model": ["1"]}, "No model has a predictor"),
        ({"outcome": "rank"}, "exactly two values"),
        ({"outcome": "rare"}, "Only 1 usable row has rare = 1"),
        ({"cluster": "shcool"}, "no column 'shcool'"),
        ({"enter": 0.05}, "no effect unless"),
        ({"profile": ["gpa=high"]}, "must be a number"),
        ({"profile": ["rank=5"], "categories": ["rank"]}, "no level '5'"),
        ({"subgroup": ["admit"]}, "outcome itself"),
    ],
)
def test_bad_settings_are_refused_before_a_kernel_starts(tmp_path, admissions, settings, message):
    admissions.assign(rare=1 * (admissions.index == 0)).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(an.AnalysisError, match=message):
        Settings.checked({"file": tmp_path / "a.csv", "outcome": "admit", **settings}).check()
