"""--impute in the model report and in the report on an exposure."""

import json
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import analysis as an
from analysis.cli import main
from analysis.reporting.model_report.fitting import default_effort
from analysis.reporting.model_report.planning.checks import check_report
from analysis.reporting.settings import exposure_report, model_report

LONG = pd.read_csv(Path(__file__).parent.parent / "reference" / "pooling_long.csv")
DATA = LONG.loc[LONG[".imp"] == 0, ["admit", "gre", "gpa", "rank", "w", "band"]]
QUICK = {"folds": 3, "repeats": 1, "n_boot": 10}


@pytest.fixture
def study(tmp_path):
    DATA.to_csv(tmp_path / "gaps.csv", index=False)
    return {"file": tmp_path / "gaps.csv", "outcome": "admit"}


def test_the_model_report_gives_the_pooled_model_beside_the_complete_cases(study, from_template):
    given = {"model": "gre + gpa + factor(rank)", "impute": 5, "auxiliary": "w", "seed": 3}
    page = from_template(model_report.Settings.checked(study | QUICK | given))
    formula = "admit ~ gre + gpa + factor(rank)"
    pooled = an.logistic(formula, DATA, impute=5, auxiliary="w", seed=3).coefficients()[1:]
    complete = an.logistic(formula, DATA).coefficients()[1:]
    table = page["tables"]["imputation_coefficients"]
    assert table["pooled"].tolist() == approx(pooled["estimate"].tolist())
    assert table["complete_cases"].tolist() == approx(complete["estimate"].tolist())
    assert page["values"]["n"] == 200
    assert page["values"]["incomplete"] == 200 - len(DATA.dropna())
    methods = " ".join(page["values"]["methods"])
    assert "imputed 5 times (seed 3)" in methods
    assert "imputed again in each resample" in methods
    assert "likelihood ratio" not in methods


def test_the_caution_about_lost_rows_offers_it(study, from_template):
    settings = model_report.Settings.checked(study | {"model": "gre + gpa"})
    assert "give impute (--impute)" in from_template(settings, only=["show_data"])["text"]


def test_small_counts_of_gaps_are_not_given_away(study, from_template):
    few = DATA.dropna().reset_index(drop=True)
    few.loc[:2, "gre"] = None
    few.to_csv(study["file"], index=False)
    settings = model_report.Settings.checked(study | {"impute": 3, "min_cell": 5})
    page = from_template(settings, only=["show_imputation"])
    assert "incomplete" not in page["values"]
    assert "missing_patterns" not in page["tables"]
    assert "missing" not in page["tables"]["imputation_methods"]
    assert f"{len(few) - 3} records" not in page["text"]
    assert "imputed values are not drawn" in page["text"]


def test_no_small_count_of_gaps_follows_by_subtraction(study, from_template):
    data = DATA.dropna().reset_index(drop=True)
    data.loc[:49, "gre"] = data.loc[1:50, "gpa"] = None
    data.to_csv(study["file"], index=False)
    settings = model_report.Settings.checked(study | {"impute": 3, "min_cell": 5})
    page = from_template(settings, only=["show_imputation"])
    assert "51 records" not in page["text"]
    assert f"{len(data) - 51} records" not in page["text"]


def test_a_validation_report_says_how_gaps_were_scored(study, tmp_path):
    an.logistic("admit ~ gre + gpa", DATA[::2], impute=3).save(tmp_path / "model.json")
    DATA[1::2].to_csv(study["file"], index=False)
    out = tmp_path / "check.html"
    main(["validate", str(tmp_path / "model.json"), str(study["file"]), "--out", str(out)])
    page = out.read_text(encoding="utf-8")
    assert "include the records with a gap" in page
    assert "given its mean risk" in page


def test_without_a_formula_the_model_is_logistic_and_leaves_out_the_auxiliary_columns(study):
    given = study | {"impute": True, "auxiliary": ["w"], "select": "stepwise"}
    plans = an.ModelReport(given).plan(DATA)
    assert [plan.kind for plan in plans] == ["stepwise", "logistic"]
    assert {plan.formula for plan in plans} == {"admit ~ gre + gpa + rank + band"}
    assert len(plans[0].rows) == plans[0].fit().n == 200


def test_the_exposure_report_from_the_command(study, tmp_path):
    words = "--outcome admit --exposure gpa --compare 3 --compare 4 --model gre --subgroup band"
    out = tmp_path / "r.html"
    main(["report", str(study["file"]), *words.split(), "--impute", "4", "--out", str(out)])
    record = json.loads(out.with_suffix(".json").read_bytes())
    fits = (an.logistic("admit ~ gre + gpa", DATA, impute=impute) for impute in (4, None))
    expected = [model.contrast("gpa", 3, 4).estimate for model in fits]
    table = pd.DataFrame(record["tables"]["imputation_odds_ratios"])
    assert table["estimate"].tolist() == approx(expected)
    assert 0 < record["values"]["interaction_p_value band"] < 1


def test_the_methods_claim_no_test_of_a_subgroup_that_could_not_be_fitted(study, tmp_path):
    DATA.assign(ward=["a"] * 197 + ["b"] * 3).to_csv(study["file"], index=False)
    words = "--outcome admit --exposure gpa --model gre --subgroup band --subgroup ward --impute 3"
    out = tmp_path / "r.html"
    main(["report", str(study["file"]), *words.split(), "--out", str(out)])
    page = out.read_text(encoding="utf-8")
    assert "could not be estimated by ward" in page
    assert "Modification by band was tested" in page


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"impute": "1"}, "from 2 to 1,000"),
        ({"auxiliary": "w"}, "Give impute too"),
        ({"impute": True, "auxiliary": "weight"}, "'weight'"),
        ({"impute": True, "select": "auc"}, "selected by p-value"),
        ({"impute": True, "model": "{kind: penalized}"}, "impute has no effect"),
        ({"model": "{kind: stepwise, impute: 5, criterion: aic}"}, "selected by p-value"),
    ],
)
def test_what_cannot_be_done_is_refused_before_the_run(study, given, words):
    with pytest.raises(an.AnalysisError, match=words):
        check_report(model_report.Settings.checked(study | given))


def test_a_study_file_may_say_true_or_a_number(study):
    for given, read in ((True, True), ("true", True), ("30", 30), (30, 30), (None, False)):
        settings = exposure_report.Settings.checked(study | {"exposure": "gpa", "impute": given})
        assert settings.impute == read
        assert type(settings.impute) is type(read)


def test_a_users_own_imputed_model_keeps_the_crude_one_on_its_rows(study, run_template):
    fit = 'models = [an.logistic("admit ~ gpa + gre", data, impute=3)]'
    ran = run_template(
        study | {"exposure": "gpa"},
        until="report.adopt(",
        edits={"report.plan(": fit},
        template="exposure_report",
    )
    assert [model.n for model in ran.models] == [200, 200]


def test_many_rows_are_slow_to_impute_however_few_the_columns():
    few, many = (
        an.logistic("admit ~ gre + gpa + rank", rows, impute=2)
        for rows in (DATA, DATA.sample(20_000, replace=True, random_state=0, ignore_index=True))
    )
    assert (default_effort([few]), default_effort([many])) == ((5, 200), (1, 50))
