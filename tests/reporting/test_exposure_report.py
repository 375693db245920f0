"""The report on one exposure, against two-by-two tables worked by hand."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import analysis as an
from analysis.cli import main
from analysis.reporting.exposure_report.study import read_exposure_study
from analysis.reporting.settings.exposure_report import Settings

# Within each age, the odds ratio is exactly 2. Exposure is commoner among the old.
CELLS = [
    ("young", "no", 40, 400),
    ("young", "yes", 20, 100),
    ("old", "no", 50, 100),
    ("old", "yes", 200, 200),
]


@pytest.fixture
def cohort(tmp_path):
    rows = [
        (age, smoker, died)
        for age, smoker, events, others in CELLS
        for died in [1] * events + [0] * others
    ]
    data = pd.DataFrame(rows, columns=["age", "smoker", "died"]).sample(frac=1, random_state=0)
    data["dose"] = np.random.default_rng(0).normal(10, 2, len(data)).round(2)
    data.to_csv(tmp_path / "cohort.csv", index=False)
    return tmp_path / "cohort.csv"


def study(cohort, **given):
    return read_exposure_study(Settings.checked({"file": cohort, "outcome": "died", **given}))


def test_the_command_leads_with_the_association(cohort, tmp_path):
    words = ["report", str(cohort), "--outcome", "died", "--exposure", "smoker", "--model", "age"]
    assert main([*words, "--subgroup", "age", "--out", str(tmp_path / "r.html")]) == 0
    record = json.loads((tmp_path / "r.json").read_bytes())
    findings, values = " ".join(record["findings"]), record["values"]
    assert "smoker yes against no is 2.00" in findings
    assert f"crude one is {220 * 500 / (300 * 90):.2f}" in findings
    assert "do not show that the odds ratio differs by age" in findings
    never, ever = (
        np.average(risks, weights=[560, 550]) for risks in ([1 / 11, 1 / 3], [1 / 6, 1 / 2])
    )
    assert values["risk_difference"]["smoker yes against no"]["estimate"] == approx(ever - never)
    assert values["risk_ratio"]["smoker yes against no"]["estimate"] == approx(ever / never)
    assert "400 (76.9%)" in json.dumps(record["tables"]["characteristics"])
    assert "AUC" not in findings
    assert "cross_validated_auc" not in values


def test_an_amount_gets_a_curve_only_where_no_model_is_written(cohort):
    default, written = study(cohort, exposure="dose"), study(cohort, exposure="dose", model="age")
    assert default.formulas["Crude"] == "died ~ rcs(dose, 4)"
    assert written.formulas == {"Crude": "died ~ dose", "Adjusted": "died ~ age + dose"}
    quartiles = pd.read_csv(cohort)["dose"].quantile([0.25, 0.75]).tolist()
    assert [written.changes[0].first, written.changes[0].second] == approx(quartiles, abs=0.005)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"exposure": "smokr"}, "Did you mean 'smoker'"),
        ({"exposure": "smoker", "cutoff": [0.2]}, "about prediction"),
        ({"exposure": "smoker", "subgroup": ["smoker"]}, "another role"),
        ({"exposure": "dose", "compare": ["1"]}, "two values"),
        ({"exposure": "dose", "compare": ["1", "many"]}, "must hold numbers"),
    ],
)
def test_settings_that_do_not_fit_are_refused(cohort, given, message):
    with pytest.raises(an.AnalysisError, match=message):
        study(cohort, **given)
