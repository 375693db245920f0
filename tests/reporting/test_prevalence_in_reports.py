import json
from pathlib import Path

import pandas as pd
import pytest

import analysis as an
from analysis.cli import main
from analysis.reporting.settings.model_report import Settings

STUDY = Path(__file__).parents[1] / "faults" / "case-control.csv"


def test_a_case_control_report_gives_the_populations_figures(tmp_path):
    later = pd.read_csv(STUDY).iloc[50:]
    later.assign(marker=later["marker"] + 0.013).to_csv(tmp_path / "later.csv", index=False)
    flags = "--outcome status --model marker --prevalence 0.02 --profile marker=1 --cutoff 0.03"
    effort = "--repeats 1 --n-boot 20"
    files = ["--validation", str(tmp_path / "later.csv"), "--out", str(tmp_path / "r.html")]
    assert main(["report", str(STUDY), *flags.split(), *effort.split(), *files]) == 0

    tables = json.loads((tmp_path / "r.json").read_bytes())["tables"]
    assert pd.DataFrame(tables["profiles"])["risk"].item() == pytest.approx(0.034, abs=5e-4)
    cut = pd.DataFrame(tables["cutoffs"]).iloc[0]
    true, false = 0.02 * cut["sensitivity"], 0.98 * (1 - cut["specificity"])
    assert cut["ppv"] == pytest.approx(true / (true + false))
    page = (tmp_path / "r.html").read_text()
    assert "a population in which 2% have it" in page
    assert "weighted to a prevalence of 2%, which they cannot test" in page
    assert an.load_model(tmp_path / "r_files/models/a.json").prevalence == 0.02


def test_cbind_is_refused_by_name():
    with pytest.raises(an.AnalysisError, match=r"takes no cbind"):
        Settings.checked({"file": STUDY, "outcome": "dead", "model": ["cbind(dead, alive) ~ dose"]})
