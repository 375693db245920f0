import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import analysis as an
from analysis.cli import main
from analysis.models.overlap import repeated_rows
from analysis.reporting.model_report.fitted_models.leaks import leak_cautions
from analysis.reporting.model_report.fitted_models.odds_ratios import in_words, odds_ratio_table
from analysis.reporting.model_report.fitting import (
    default_effort,
)
from analysis.reporting.model_report.planning.cohort import read_cohort
from analysis.reporting.model_report.planning.formulas import read_models
from analysis.reporting.model_report.planning.plans import plans_of
from analysis.reporting.model_report.planning.second_file import read_second_file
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
        additive=False,
        repeats=1,
        n_boot=10,
    )
    worries = " ".join(json.loads(files.json.read_bytes())["worries"])
    for sign in (
        "bmi is missing",
        "patient_id has 60 values in 120 rows",
        "(separation)",
        "days_alive (1.000) alone",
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
        ({"monotone": "gree=up"}, "Did you mean 'gre'"),
        ({"monotone": "gre=rising"}, "'up' or 'down'"),
        ({"monotone": "gre=up", "model": "gre"}, "no effect without an additive model"),
        ({"enter": 0.05}, "no effect unless"),
        ({"profile": ["gpa=high"]}, "must be a number"),
        ({"profile": ["rank=5"], "categories": ["rank"]}, "no level '5'"),
        ({"subgroup": ["admit"]}, "outcome itself"),
        ({"subgroup": ["blank"]}, "no value in any row"),
        ({"weights": "admit"}, "given twice"),
        ({"model": ["name + gre"]}, "250 different values in 400 records"),
        ({"select": "forward", "force": ["gree"]}, "Did you mean 'gre'"),
    ],
)
def test_bad_settings_are_refused_before_a_kernel_starts(tmp_path, admissions, settings, message):
    names = [f"P{row % 250}" for row in range(400)]
    data = admissions.assign(rare=1 * (admissions.index == 0), name=names, blank=np.nan)
    data.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(an.AnalysisError, match=message):
        Settings.checked({"file": tmp_path / "a.csv", "outcome": "admit", **settings}).check()


def second_file(folder, first, second, **given):
    first.to_csv(folder / "a.csv", index=False)
    second.to_csv(folder / "b.csv", index=False)
    given |= {"file": folder / "a.csv", "validation": folder / "b.csv", "outcome": "admit"}
    given["additive"] = False
    cohort = read_cohort(Settings.checked(given))
    models = [plan.fit() for plan in plans_of(cohort)[0]]
    scorers = {m.name: lambda data, m=m: m.score_rows(data).unscored for m in models}
    return read_second_file(cohort, scorers)


def test_training_rows_are_recognized_whatever_their_order_types_and_numbers(admissions, smoking):
    numbered = admissions.assign(rownames=range(400))
    again = admissions.sample(frac=1, random_state=0).astype(float).assign(rownames=range(400))
    assert repeated_rows(numbered, again) == 400
    assert repeated_rows(admissions[:250], admissions[200:]) >= 50
    assert repeated_rows(smoking, smoking[::-1]) == len(smoking)


@pytest.mark.parametrize("name", ["admissions", "smoking", "spam"])
def test_rows_that_match_by_chance_are_not_training_rows(name):
    data = an.load_example(name)
    for seed, share in enumerate([0.1, 0.5, 0.7, 0.9]):
        first = data.sample(frac=share, random_state=seed)
        assert repeated_rows(first, data.drop(first.index)) == 0


def test_a_selection_of_nothing_tested_on_its_own_rows_claims_nothing(tmp_path, admissions):
    admissions.to_csv(tmp_path / "a.csv", index=False)
    admissions[::-1].to_parquet(tmp_path / "b.parquet")
    given = {"file": tmp_path / "a.csv", "validation": tmp_path / "b.parquet", "outcome": "admit"}
    given |= {"categories": "rank", "select": "forward", "enter": 1e-12, "cutoff": 0.3}
    files = an.run_report(
        "model_report", tmp_path / "r.html", n_boot=10, repeats=1, side_files=False, **given
    )
    record = json.loads(files.json.read_bytes())
    assert "400 of its 400 usable rows" in " ".join(record["worries"])
    assert "has no predictors" in " ".join(record["findings"])
    assert "slope" not in " ".join(record["findings"])
    assert "held-out" not in files.html.read_text("utf-8").casefold()


def test_all_models_share_the_validation_rows_and_a_loss_is_pointed_out(tmp_path, admissions):
    other = admissions.assign(rank=admissions["rank"].replace(4, 5))
    flow = second_file(tmp_path, admissions, other, model=["gre", "factor(rank)"])
    assert flow.used.tolist() == (admissions["rank"] != 4).tolist()
    assert "because rank has a level that the model has not seen" in next(flow.cautions())


def test_the_validation_file_loses_no_row_that_was_meant_for_the_first(tmp_path, admissions):
    assert second_file(tmp_path, admissions, admissions, skip_rows=[2, 3]).used.sum() == 400
    own = {"validation_reading": "skip_rows=5"}
    assert second_file(tmp_path, admissions, admissions, **own).used.sum() == 399


@pytest.mark.parametrize(
    ("change", "message"),
    [({"admit": 0}, "No usable row has admit = 1"), ({"gre": np.nan}, "gre is missing in 400")],
)
def test_a_validation_file_with_no_auc_is_refused(tmp_path, admissions, change, message):
    with pytest.raises(an.AnalysisError, match=f"In the validation file: .*{message}"):
        second_file(tmp_path, admissions, admissions.assign(**change))


def test_a_length_of_follow_up_is_suspected_sooner_than_other_terms():
    alone = {"age": 0.85, "futime": 0.9, "days_to_death": 0.8, "time": 0.6, "times_late": 0.8}
    named = [caution.split()[0] for caution in leak_cautions(pd.Series(alone))]
    assert named == ["futime", "days_to_death"]


def test_a_wide_model_by_firths_method_takes_the_quicker_ways(admissions):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 80))).add_prefix("x")
    wide = an.logistic("y ~ .", data.assign(y=np.arange(2000) % 2), firth=True)
    small = an.logistic("admit ~ gre", admissions, firth=True)
    assert (wide.practical_ci, default_effort([wide])) == ("wald", (1, 50))
    assert (small.practical_ci, default_effort([small])) == ("profile", (5, 200))


def test_a_slip_stops_the_default_model_but_a_mixed_column_is_left_out(tmp_path, admissions):
    data = admissions.astype({"gre": object})
    data["ticket"] = [row if row % 5 else f"PC {row % 3}" for row in range(400)]
    data.loc[10, "gre"] = "n.d."
    data.to_csv(tmp_path / "a.csv", index=False)
    given = {"file": tmp_path / "a.csv", "outcome": "admit"}
    with pytest.raises(an.AnalysisError, match=r"'gre' holds numbers, but also 'n.d.' \(row 12\)"):
        read_cohort(Settings.checked(given))
    cohort = read_cohort(Settings.checked(given | {"missing": "n.d."}))
    assert (cohort.predictors, list(cohort.passed_over)) == (["gre", "gpa", "rank"], ["ticket"])


def test_an_odds_ratio_in_words_has_its_direction_and_step():
    # The odds are 30/10 without the drug and 10/30 with it, so their ratio is 1/9.
    data = pd.DataFrame(
        {"died": [1, 0, 1, 0], "arm": ["a", "a", "b", "b"], "dose": [0, 0, 100, 100]}
    ).loc[np.repeat(range(4), [30, 10, 10, 30])]

    def words(term):
        model = an.logistic(f"died ~ {term}", data.reset_index(drop=True))
        return in_words(model, odds_ratio_table(model), term)

    assert "lower where arm is b than where it is a, by a factor of 0.11 (" in words("arm")
    assert f"lower with each rise of 10 in dose, by a factor of {9**-0.1:.2f} (" in words("dose")
    assert words("ns(dose, 1)") == ""


def test_a_repeated_subject_does_not_leak_across_folds(tmp_path, resample):
    # Noise that is constant within a subject can only predict a subject that was trained on.
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.normal(size=(100, 25))).add_prefix("x")
    people = people.assign(patient_id=range(100), died=rng.integers(0, 2, 100))
    people.loc[np.repeat(range(100), 5)].to_csv(tmp_path / "visits.csv", index=False)
    given = {"file": tmp_path / "visits.csv", "outcome": "died", "repeats": 2, "n_boot": 10}
    given["additive"] = False

    def auc(**options):
        return resample(given | options).out_of_fold.auc

    assert auc().ci_low < 0.5
    assert auc().estimate == auc(cluster="patient_id").estimate
    assert read_cohort(Settings(**given, independent=True)).settings.cluster is None
    with pytest.raises(an.AnalysisError, match="patient_id repeats"):
        Settings(**given, select="stepwise", criterion="aic").check()


def test_cutoffs_of_a_two_valued_model_are_those_of_its_table(tmp_path):
    # The risks are 20/100 and 73/100, and a fold's own lie on either side of them.
    counts = {"died": [1, 0, 1, 0], "smoker": [0, 0, 1, 1], "n": [20, 80, 73, 27]}
    pd.DataFrame(counts).to_csv(tmp_path / "t.csv", index=False)
    given = {"outcome": "died", "frequency": "n", "cutoff": [0.199, 0.729], "n_boot": 10}
    given["model"] = "smoker"
    an.run_report("model_report", tmp_path / "r.html", file=tmp_path / "t.csv", **given)
    assert table(tmp_path, "cutoffs")[["tp", "fp"]].to_numpy().tolist() == [[93, 107], [73, 27]]


def test_later_visits_of_the_same_subjects_are_not_an_external_test(tmp_path):
    rng = np.random.default_rng(0)
    for name, weights in (("early", {"w": 2}), ("late", {})):
        visits = {"id": np.arange(120) // 3, "x": rng.normal(size=120), **weights}
        visits["y"] = rng.random(120) < 0.5
        pd.DataFrame(visits).to_csv(tmp_path / f"{name}.csv", index=False)
    paths = {"file": tmp_path / "early.csv", "validation": tmp_path / "late.csv"}
    given = {"outcome": "y", "weights": "w", "repeats": 1, "n_boot": 10, "side_files": False}
    files = an.run_report("model_report", tmp_path / "r.html", **paths, **given)
    record = json.loads(files.json.read_bytes())
    assert "late.csv" not in " ".join(record["findings"])
    for words in ("it shares 40 values of id", "late.csv has no column w"):
        assert words in " ".join(record["worries"])
