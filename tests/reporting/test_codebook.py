from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import analysis as an
from analysis.core.errors import DataError
from analysis.reporting.model_report.planning.cohort import read_cohort
from analysis.reporting.model_report.planning.second_file import read_second_file
from analysis.reporting.model_report.settings import Settings
from analysis.reporting.parameters.study import read_study

FAULTS = Path(__file__).parents[1] / "faults"
AGES = {"file": FAULTS / "code-999.csv", "outcome": "died"}


def test_a_written_model_asks_about_a_code_and_the_default_one_does_not():
    with pytest.raises(DataError, match=r"--missing.*--numbers"):
        read_cohort(Settings.checked(AGES | {"model": "age + smoker"}))
    cohort = read_cohort(Settings.checked(AGES))
    assert cohort.rows["age"].max() == 85
    assert any("999" in note for note in cohort.flow.source.notes)


def test_a_study_file_carries_a_codebook_that_the_report_does_not_quote(tmp_path):
    study = tmp_path / "study.yml"
    study.write_text(
        f"version: 2\nfile: {AGES['file']}\noutcome: died\nmodel: age + smoker\ncodebook:\n"
        "  age: {missing: 999}\n  smoker: {levels: [yes, no, a private word]}\n"
    )
    settings = Settings.checked(read_study(study, Settings))
    cohort = read_cohort(settings)
    assert len(cohort.complete) == 291 and cohort.data["smoker"].cat.categories[0] == "yes"
    assert settings.shareable()["codebook"] == "study.yml" and "again.yml" in settings.advice()


def test_a_validation_file_is_read_through_the_first_files_codebook(tmp_path):
    first, second = FAULTS / "value-labels.sav", tmp_path / "codes.csv"
    codes = pyreadstat.read_sav(first)[0].astype(object).rename(columns=str.upper)
    codes.loc[0, "AGE"] = "unknown"
    codes.to_csv(second, index=False)
    cohort = read_cohort(
        Settings.checked(
            {"file": first, "outcome": "died", "model": "nyha + age", "validation": second}
        )
    )
    model = an.logistic("died ~ nyha + age", cohort.rows)
    flow = read_second_file(cohort, {"A": lambda data: model.score_rows(data).unscored})
    assert flow.reasons["age is not a number"].sum() == 1 and flow.used.sum() == 299
    read, stored = (
        data.iloc[1:].reset_index(drop=True) for data in (flow.source.data, cohort.data)
    )
    pd.testing.assert_frame_equal(read, stored, check_dtype=False)
