import json
from pathlib import Path

import pandas as pd
from numpy.testing import assert_allclose

from analysis.reporting.model_report.settings import Settings

R = json.loads((Path(__file__).parents[1] / "reference" / "survey.json").read_text())


def test_clusters_that_gaps_empty_stay_in_a_reports_design(tmp_path, fit_models):
    pd.DataFrame(R["data"]).to_csv(tmp_path / "survey.csv", index=False)
    design = {"weights": "w", "cluster": "psu", "strata": "stratum"}
    settings = Settings(file=tmp_path / "survey.csv", outcome="y", model=["gappy + arm"], **design)
    table = fit_models(settings)[0].coefficients().drop(columns="statistic")
    assert_allclose(table, R["fits"]["gaps"]["table"], rtol=1e-6)
