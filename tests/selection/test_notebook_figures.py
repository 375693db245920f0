"""The admissions and variable-count reports, against statsmodels and scikit-learn."""

import json

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from sklearn.metrics import roc_auc_score

import analysis as an


def test_admissions(admissions, tmp_path):
    files = an.run_report("admissions", tmp_path / "r.html", test_size=0.4, n_splits=20, seed=3)
    record = json.loads(files.json.read_bytes())
    values, tables = record["values"], record["tables"]
    train, valid = an.split(admissions, "admit", 0.4, seed=3)
    assert [row["applicants"] for row in tables["samples"]] == [240, 160, 400]

    terms = " + ".join(values["terms"]).replace("rank", "C(rank, Treatment(4))")
    peer = smf.logit(f"admit ~ {terms}", train).fit(disp=0)
    ours = [row for row in tables["coefficients"] if row["term"] != "Intercept"]
    standardized = peer.params * peer.model.exog.std(axis=0, ddof=1) / (np.pi / np.sqrt(3))
    assert sorted(row["estimate"] for row in ours) == approx(sorted(peer.params[1:]))
    assert sorted(row["standardized"] for row in ours) == approx(sorted(standardized[1:]))

    risk = peer.predict(valid).round(12)
    exact, binned = (roc_auc_score(valid["admit"], score) for score in (risk, risk // 0.002))
    assert [row["Held-out AUC"] for row in tables["agreement"]] == approx([exact, exact, binned])
    assert tables["agreement"][1]["Somers' D or Gini"] == approx(2 * exact - 1)
    assert values["held_out_auc"]["estimate"] == approx(exact)
    assert sum(row["splits"] for row in tables["chosen"]) == 20


def test_how_many_variables_on_another_file(simulate, tmp_path):
    data = simulate([1.2, 0.8, 0, 0, 0, 0], 400).rename(columns={"x1": "<b>cost $"})
    data = data.assign(y=data["y"].map({1: "ill", 0: "well"}), patient_id=np.arange(400))
    data.loc[:9, "x2"] = np.nan
    data.assign(leak=data["y"]).to_csv(tmp_path / "mine.csv", index=False)
    settings = {"outcome": "y", "event": "ill", "exclude": "x5", "rule": "one_se", "n_boot": 10}
    files = an.run_report(
        "how_many_variables", tmp_path / "r.html", file=tmp_path / "mine.csv", **settings
    )
    record = json.loads(files.json.read_bytes())
    values, tables = record["values"], record["tables"]
    assert values["terms"] == ["x0", "<b>cost $"]
    assert "<b>cost" not in files.html.read_text(encoding="utf-8")
    assert [row["column"] for row in tables["screened_out"]] == ["patient_id"]
    assert [row["candidates"] for row in tables["passed_over"]] == ["leak"]
    assert [row["rows"] for row in tables["split"]] == [234, 156, 390]
    assert len(tables["steps"]) == 5

    data = data.rename(columns={"<b>cost $": "x1"}).assign(ill=(data["y"] == "ill").astype(int))
    train, test = an.split(data[10:], "y", 0.4)
    risk = smf.logit("ill ~ x0 + x1", train).fit(disp=0).predict(test)
    assert values["test_auc"] == approx(roc_auc_score(test["ill"], risk))
    without_test = an.forward_select("ill ~ x0 + x1 + x2 + x3 + x4", train, rule="one_se", folds=3)
    nested = an.cross_validate(without_test, folds=5, repeats=1).auc
    assert values["nested_auc"]["estimate"] == approx(nested.estimate)


@pytest.mark.parametrize(
    ("notebook", "settings", "message"),
    [
        ("admissions", {"reference_rank": 5}, "reference_rank must be"),
        ("how_many_variables", {"outcome": "purchase"}, "Did you mean 'Purchase'"),
        ("how_many_variables", {"exclude": "PBRAN"}, "Did you mean 'PBRAND'"),
        ("how_many_variables", {"event": "Maybe"}, "'Maybe' is not in 'Purchase'"),
        ("how_many_variables", {"delimiter": ";"}, "give file too"),
    ],
)
def test_bad_parameters_are_refused(notebook, settings, message, tmp_path):
    with pytest.raises(an.AnalysisError, match=message):
        an.run_report(notebook, tmp_path / "r.html", **settings)
