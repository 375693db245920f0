"""``workbook validate``, and the same sections in a model report."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import analysis as an
from analysis.cli import main
from analysis.core.yaml_text import to_yaml

FORMULA = "y ~ age + creatinine + ward"


def cohort(n, seed, shift=0.0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "age": rng.normal(60, 10, n).round(),
            "creatinine": rng.lognormal(0, 0.3, n).round(2),
            "ward": rng.choice(["east", "west", "north"], n),
            "month": 202401 + rng.integers(0, 4, n),
            "site": rng.choice(list("ABCDE"), n),
        }
    )
    log_odds = (data["age"] - 65) / 12 + data["creatinine"] - 1 + 0.4 * (data["ward"] == "west")
    return data.assign(y=rng.binomial(1, expit(log_odds + shift)))


OLD, NEW = cohort(1500, 0), cohort(1200, 1)
MODEL = an.logistic(FORMULA, OLD, name="A")


@pytest.fixture
def validate(from_template, tmp_path):
    """Run the template's cells without a kernel, and give its record."""

    def run(data, model=MODEL, **given):
        data.to_csv(tmp_path / "later.csv", index=False)
        if not isinstance(model, Path):
            model.save(tmp_path / "model.json")
            model = tmp_path / "model.json"
        given = {"file": tmp_path / "later.csv", "model": model, "outcome": None} | given
        record = from_template(given, template="validation_report")
        return record | {"top": " ".join(record["findings"] + record["worries"])}

    return run


def test_the_command_updates_a_model_and_its_study_block_runs_again(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    later = cohort(1200, 2, shift=0.8)
    later.to_csv("later.csv", index=False)
    model = an.logistic(FORMULA, cohort(40000, 3), name="A")
    model.save("model.json")
    saved = Path("model.json").read_bytes()
    assert main(["validate", "model.json", "later.csv", "--out", "model.html"]) == 1
    assert main(["validate", "later.csv"]) == 1
    assert "Give a saved model" in capsys.readouterr().err
    assert main(["validate", "model.json", "later.csv", "--cutoff", "0.4", "--out", "a.html"]) == 0
    record = json.loads(Path("a.json").read_bytes())
    risks = model.predict(later)["estimate"]
    assert record["values"]["auc"]["A"]["estimate"] == pytest.approx(
        roc_auc_score(later["y"], risks)
    )
    assert (record["values"]["calibration_verdict"], record["values"]["update"]) == (
        "poor",
        "intercept",
    )
    updated = an.load_model("a_files/models/updated.json")
    assert updated.predict(later)["estimate"].mean() == pytest.approx(later["y"].mean())
    Path("study.yml").write_text(to_yaml(record["settings"]))
    assert main(["validate", "study.yml", "--out", "b.html", "--no-side-files"]) == 0
    assert json.loads(Path("b.json").read_bytes())["tables"] == record["tables"]
    assert Path("model.json").read_bytes() == saved


@pytest.mark.parametrize(
    ("later", "why"),
    [
        (NEW.drop(columns="y"), "has no column y"),
        (NEW.assign(y=np.nan), "has no values of y yet"),
        (NEW.assign(y=0), "has no usable record with y = 1"),
    ],
)
def test_without_outcomes_a_changed_unit_is_named_first(validate, later, why):
    record = validate(later.assign(creatinine=later["creatinine"] * 88.4))
    assert why in record["findings"][0]
    assert "creatinine (changed unit)" in record["findings"][1]
    assert record["values"]["alarms"] == {"creatinine": "changed_unit"}
    assert "auc" not in record["tables"]


def test_a_dead_feed_gets_a_report_and_no_error(validate):
    record = validate(NEW.assign(age=np.nan), period="month")
    assert "age is missing or unreadable in every record" in record["top"]


def test_a_fault_that_began_late_is_dated_and_stops_an_update(validate):
    later = NEW.assign(age=NEW["age"].mask(NEW["month"] == 202404, 60))
    record = validate(later, period="month")
    assert "In period 202404 of later.csv, age has the same value (60)" in record["top"]
    assert "No update is offered" in record["text"]
    periods = record["tables"]["performance_by_period"].set_index("month")
    first = later[later["month"] == 202401]
    assert periods.loc["202401", "auc"] == pytest.approx(
        roc_auc_score(first["y"], MODEL.predict(first)["estimate"])
    )
    assert periods["n"].sum() == len(later)


def test_the_training_file_is_no_external_test(validate):
    record = validate(OLD[::-1])
    assert "is not an external test" in record["top"]
    assert "held-out" not in record["text"].casefold()


def test_rare_text_and_small_counts_stay_off_the_page(validate):
    later = NEW.copy()
    later.loc[:2, ["ward", "site"]], later.loc[3:4, "age"] = "Quillfeather", np.nan
    record = validate(later, subgroup=["site"], period="month", min_cell=5)
    assert "Quillfeather" not in record["text"]
    assert not re.search(r"\b1,200\b", record["text"])
    drift = record["tables"]["drift"].set_index("column")
    assert np.isnan(drift.loc["age", "gaps"])
    assert "unseen" not in drift


def test_a_published_model_meets_an_outcome_that_is_coded_otherwise(validate, tmp_path):
    paper = "outcome: died\ncoefficients: {Intercept: -6.4, age: 0.083, creatinine: 1.0}\n"
    (tmp_path / "paper.yml").write_text(paper)
    later = NEW.assign(status=NEW["y"].map({1: "dead", 0: "alive"})).drop(columns="y")
    record = validate(later, tmp_path / "paper.yml", outcome="status", event="dead", period="month")
    (auc,) = record["values"]["auc"].values()
    score = 0.083 * NEW["age"] + NEW["creatinine"]
    assert auc["estimate"] == pytest.approx(roc_auc_score(NEW["y"], score), abs=1e-4)
    assert not record["worries"]


def test_a_version_1_model_is_validated(validate):
    path = Path(__file__).parents[1] / "regression" / "model_version_1.json"
    smoking = an.load_example("smoking").sample(2000, random_state=0)
    record = validate(smoking, path)
    assert "holds no summary of its development data" in record["text"]
    assert record["values"]["n"] == smoking["eversmk"].count()


def test_the_models_weights_are_used_or_missed(validate):
    weights = np.arange(1500) % 4 + 1
    model = an.additive(FORMULA, OLD.assign(w=weights), weights="w", name="A")
    later = NEW.assign(w=weights[:1200])
    expected = roc_auc_score(NEW["y"], model.predict(NEW)["estimate"], sample_weight=later["w"])
    assert validate(later, model)["values"]["auc"]["A"]["estimate"] == pytest.approx(expected)
    assert "has no column w" in validate(NEW.drop(columns="y"), model)["top"]


@pytest.fixture
def report_on(from_template, tmp_path):
    def run(sections, first, second=None, **given):
        first.to_csv(tmp_path / "first.csv", index=False)
        if second is not None:
            second.to_csv(tmp_path / "second.csv", index=False)
            given["validation"] = tmp_path / "second.csv"

        given = {"file": tmp_path / "first.csv", "additive": False, "repeats": 1} | given
        return from_template(given | {"outcome": "y", "n_boot": 2}, only=sections)

    return run


external = ["show_ranking", "show_external"]


def test_a_second_file_has_its_own_figures_at_a_cutoff_and_its_gaps_compared_fairly(report_on):
    first, second = (d.assign(age=d["age"].mask(d.index % 3 == 0)) for d in (OLD, NEW))
    record = report_on(external, first, second, model=FORMULA[4:], cutoff=0.4)
    assert record["values"]["external_alarms"] == {}
    table = record["tables"]["external_net_benefit"].set_index("rows")
    assert list(table.index) == ["in cross-validation", "in second.csv"]
    rows = second.dropna()
    flagged = an.logistic(FORMULA, first).predict(rows)["estimate"] >= 0.4
    found, false = (flagged & (rows["y"] == 1)).mean(), (flagged & (rows["y"] == 0)).mean()
    assert table.loc["in second.csv", "net_benefit"] == pytest.approx(found - false * 0.4 / 0.6)
    assert table.loc["in second.csv", "sensitivity"] == pytest.approx(found / rows["y"].mean())


def test_stuck_predictors_in_a_second_file_are_named_among_the_findings(report_on):
    record = report_on(external, OLD, NEW.assign(age=61, creatinine=1.0), model=FORMULA[4:])
    assert re.search("age .stuck.* and creatinine .stuck", " ".join(record["findings"]))
    assert "agree well" not in record["text"]


def test_the_latest_period_is_scored_by_a_model_that_never_saw_it(report_on):
    record = report_on(["show_latest_period"], OLD, period="month", exclude="site")
    assert "month" not in record["variables"].main.headers
    early, late = OLD[OLD["month"] < 202404], OLD[OLD["month"] == 202404]
    risks = an.logistic(FORMULA, early).predict(late)["estimate"]
    (auc,) = record["values"]["period_auc"].values()
    assert auc["estimate"] == pytest.approx(roc_auc_score(late["y"], risks))
    assert "latest period (month 202404)" in record["findings"][0]


def test_each_site_is_scored_by_a_model_that_never_saw_it(report_on):
    # A site of two people, whose AUC is 0 or 1, must not sway the mean.
    data = pd.concat([OLD, OLD.groupby("y").head(1).assign(site="Z")], ignore_index=True)
    record = report_on(["show_sites"], data, site="site", model=FORMULA[4:])
    areas = [
        roc_auc_score(own["y"], an.logistic(FORMULA, data.drop(own.index)).predict(own)["estimate"])
        for _, own in data[:1500].groupby("site")
    ]
    assert record["tables"]["site_subgroups-site"]["auc"].tolist() == pytest.approx(areas)
    assert record["values"]["site_auc"]["estimate"] == pytest.approx(np.mean(areas), abs=0.005)
    assert "At a new site" in record["findings"][0]


def test_a_file_drawn_by_outcome_is_weighed_back_to_its_population(validate):
    population = cohort(12000, 5)
    sample = population[(population["y"] == 1) | (population.index % 4 == 0)]
    record = validate(sample, prevalence=population["y"].mean(), period="month")
    mean_risk = record["tables"]["case_mix"]["mean_risk"].iloc[-1]
    assert mean_risk == pytest.approx(MODEL.predict(population)["estimate"].mean(), abs=0.01)
    assert record["tables"]["drift"]["psi"].max() < 0.02
    assert "update" not in record["values"]


def test_a_model_of_counts_is_validated_on_counts(validate):
    def counted(data):
        return data.groupby(["ward", "age"])["y"].agg(dead="sum", n="size").reset_index()

    model = an.logistic("cbind(dead, n - dead) ~ age + ward", counted(OLD), name="A")
    record = validate(counted(NEW), model)
    expected = roc_auc_score(NEW["y"], model.predict(NEW)["estimate"])
    assert record["values"]["auc"]["A"]["estimate"] == pytest.approx(expected)
    assert record["values"]["n"] == len(NEW)
