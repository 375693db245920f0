"""A scorecard as a report's main model, and in the commands that read its file."""

import numpy as np
import pytest

import analysis as an

QUICK = {"folds": 3, "repeats": 1, "n_boot": 5}
SECTIONS = ["show_data", "show_models", "show_ranking", "show_methods"]


@pytest.fixture
def data():
    data = an.load_example("admissions")
    data.loc[:29, "gre"] = np.nan
    return data


@pytest.fixture
def given(data, tmp_path):
    data.to_csv(tmp_path / "a.csv", index=False)
    return {"file": tmp_path / "a.csv", "outcome": "admit", **QUICK}


def test_the_flag_makes_a_card_the_main_model(data, given, from_template):
    out = from_template(given | {"scorecard": True, "monotone": {"gpa": "up"}}, only=SECTIONS)
    card = an.scorecard("admit ~ .", data, monotone={"gpa": "up"})
    aucs = out["values"]["cross_validated_auc"]
    assert list(aucs) == ["A", "A (additive)"]
    assert aucs["A"]["estimate"] == pytest.approx(
        an.cross_validate(card, 3, repeats=1).auc.estimate
    )
    assert out["tables"]["scorecard-a"].to_dict("list") == card.to_frame().to_dict("list")
    assert "evidence-a" in out["tables"]
    assert "Model A, a scorecard, has a cross-validated AUC" in out["text"]
    assert "600 points for odds of 50 to 1" in out["values"]["methods"][0]


def test_a_study_gives_the_options_and_small_counts_stay_hidden(data, given, from_template):
    options = {"max_points": 3, "bins": {"gpa": [3.2, 3.6]}}
    given |= {"model": [{"kind": "scorecard", **options}], "min_cell": 5}
    out = from_template(given, only=SECTIONS)
    totals = an.scorecard("admit ~ .", data, **options).risk_table()["total"]
    assert out["tables"]["total-to-risk-a"]["total"].tolist() == totals.tolist()
    assert "evidence-a" not in out["tables"]
    assert "gpa were set by hand" in out["values"]["methods"][0]


def test_a_bad_option_is_refused_before_anything_is_fitted(given, from_template):
    with pytest.raises(an.AnalysisError, match="must increase"):
        from_template(given | {"model": [{"kind": "scorecard", "bins": {"gpa": [3.6, 3.2]}}]})


def test_a_card_and_its_subgroups_are_worded_with_the_labels(data, tmp_path):
    data.rename(columns={"rank": "stage"}).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "book.yml").write_text("gre: {label: Exam}\nstage: {label: Prestige}")
    files = an.run_report(
        "model_report",
        tmp_path / "a.html",
        file=tmp_path / "a.csv",
        codebook=tmp_path / "book.yml",
        outcome="admit",
        model=[{"kind": "scorecard", "max_predictors": 1, "bins": {"gpa": [3.4]}}],
        subgroup=["stage"],
        brief=True,
        **QUICK,
    )
    page = files.document.read_text("utf-8")
    assert "Left off the card, which has room for 1 predictor: Exam and Prestige." in page
    assert page.count(">Prestige</th>") == 2
    assert "was fitted with Prestige" not in page
