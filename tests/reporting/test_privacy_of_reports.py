"""Whole reports on files with planted secrets, keys and small cells."""

import base64
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.cli import main
from analysis.core.errors import DataError
from analysis.reporting.model_report.planning.cohort import read_cohort
from analysis.reporting.settings.model_report import Settings

FAULTS = Path(__file__).parents[1] / "faults"
COUNTS = ("n", "events", "rows", "missing", "left_out", "tp", "fp", "fn", "tn")
QUICK = ["--repeats", "1", "--folds", "4", "--n-boot", "20"]


def planted(seed):
    """Sixty people with six visits each, whose secrets are each held by four or fewer."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(60), 6)
    level = rng.normal(size=60)
    ward = np.array(["Attic secret", *["Cellar secret"] * 4, *rng.choice(["east", "west"], 55)])
    x = level[who] + rng.normal(size=360) / 2
    data = {
        "Wer": np.array([f"Person{i} secret" for i in range(60)])[who],
        "age": rng.integers(30, 80, 60)[who].astype(float),
        "x": x,
        "ward": ward[who],
        "remark": [f"secret {seed}a", f"secret {seed}b", "secret c", *["none"] * 357],
        "job": np.array(["Spy secret", *rng.choice(["cook", "clerk"], 59)])[who],
        "y": (x + rng.logistic(size=360) > 0).astype(int),
    }
    return pd.DataFrame(data)


def everything_in(folder):
    """Give the names and text of all outputs, with any embedded pictures opened up."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    text = " ".join(f"{path.name} {path.read_bytes().decode(errors='replace')}" for path in files)
    embedded = re.findall(r"svg\+xml;base64,([\w+/=]+)", text)
    return " ".join([text, *(base64.b64decode(picture).decode() for picture in embedded)])


def run(folder, command, data, *options):
    data.to_csv(folder / "data.csv", index=False)
    out = folder / "out" / "r.html"
    out.parent.mkdir()
    words = [command, folder / "data.csv", "--outcome", "y", *options, "--out", out]
    assert main(list(map(str, words))) == 0
    return out.parent


def test_no_secret_leaves_a_model_report_and_its_models_still_score(tmp_path):
    data, other = planted(0), planted(1)
    other.to_csv(tmp_path / "other.csv", index=False)
    models = ["--model", "A: x + ward + remark", "--model", "B: ."]
    extras = ["--subgroup", "ward", "--subgroup", "job", "--validation", tmp_path / "other.csv"]
    out = run(tmp_path, "report", data, *models, *extras, "--profile", "x=1", *QUICK)
    text = everything_in(out)
    assert "secret" not in text.casefold()
    assert "east" in text and "(rare 1)" in text and "(rare levels)" in text

    saved = an.load_model(out / "r_files" / "models" / "a.json")
    own = an.logistic("y ~ x + ward + remark", data, cluster="Wer")
    assert saved.predict(data)["estimate"].equals(own.predict(data)["estimate"])
    pooled = an.load_model(out / "r_files" / "models" / "b.json")
    risks = pooled.predict(data.iloc[[0, 0]].assign(job=["Spy secret", "pilot"]))
    assert risks["estimate"].nunique() == 1 and risks["note"].str.contains("rare").all()


def counts_in(value):
    if isinstance(value, dict):
        for name, item in value.items():
            if name in COUNTS and isinstance(item, int | float):
                yield item
            yield from counts_in(item)
    elif isinstance(value, list):
        for item in value:
            yield from counts_in(item)


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("report", ["--model", "x + age + job", "--subgroup", "ward", "--cutoff", "0.03", *QUICK]),
        ("markers", ["--score", "x", "--score", "age", "--threshold", "x=-2", "--n-boot", "200"]),
    ],
)
def test_min_cell_leaves_no_small_count(tmp_path, command, options):
    data = planted(0)
    data.loc[[5, 50, 100], "age"] = np.nan
    out = run(tmp_path, command, data, *options, "--min-cell", "10")
    counts = list(counts_in(json.loads((out / "r.json").read_bytes())))
    assert 357 in counts and 360 not in counts
    assert not [n for n in counts if 0 < n < 10]
    page = (out / "r.html").read_text(encoding="utf-8")
    assert "360 rows" not in page and "has a count under 10" in page


def cohort_of(data, folder, **settings):
    data.to_csv(folder / "data.csv", index=False)
    return read_cohort(Settings(file=folder / "data.csv", outcome="y", **settings))


def test_a_default_model_drops_a_column_of_remarks_and_keeps_rows_without_a_key(tmp_path):
    data = planted(0)
    data.loc[::10, "Wer"] = None
    cohort = cohort_of(data, tmp_path)
    assert cohort.predictors == ["age", "x", "ward", "job"]
    assert cohort.settings.cluster == "Wer" and len(cohort.rows) == 360


@pytest.mark.parametrize("header", ["patient_nbr", "animal_id", "患者", "v1"])
def test_a_key_under_any_header_is_the_cluster_unless_forced_in(tmp_path, header):
    data = pd.read_csv(FAULTS / "repeated-subjects.csv").rename(columns={"patient_nbr": header})
    cohort = cohort_of(data, tmp_path)
    assert cohort.settings.cluster == header and header not in cohort.predictors
    assert header in cohort_of(data, tmp_path, include=[header]).predictors
    in_python = an.cross_validate(an.logistic("y ~ .", data), repeats=1)
    told = an.cross_validate(an.logistic(f"y ~ . - {header}", data), repeats=1, groups=header)
    assert in_python.auc.estimate == told.auc.estimate


@pytest.mark.parametrize("header", ["PT", "index", "account", "spend_to_date"])
def test_a_clotting_time_is_a_predictor(tmp_path, header):
    data = pd.read_csv(FAULTS / "clotting-time.csv").rename(columns={"died": "y", "PT": header})
    cohort = cohort_of(data, tmp_path)
    assert cohort.predictors == ["age", header] and cohort.settings.cluster is None


def test_a_column_in_doubt_stops_the_report_until_it_is_settled(tmp_path):
    data = pd.read_csv(FAULTS / "clotting-time.csv").rename(columns={"died": "y"})
    data["place"] = data.pop("PT").rank(method="first")
    with pytest.raises(DataError, match=r"'place'.*--exclude.*--include"):
        cohort_of(data, tmp_path)
    assert cohort_of(data, tmp_path, include=["place"]).predictors == ["age", "place"]
    assert cohort_of(data, tmp_path, exclude=["place"]).predictors == ["age"]
