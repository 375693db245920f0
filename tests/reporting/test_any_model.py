"""Kinds of model in the model report: the long form, and a user's own."""

import json
import textwrap

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.metrics import roc_auc_score

import analysis as an
from analysis.cli import main
from analysis.reporting.model_report.fitted_models.leaks import aucs_alone
from analysis.reporting.model_report.planning.cohort import read_cohort
from analysis.reporting.settings.model_report import Settings

BANDS = """
    from dataclasses import dataclass

    import numpy as np

    import analysis as an


    @dataclass
    class Rates(an.Predictor):
        odds: np.ndarray

        def log_odds(self, columns):
            return np.log(self.odds[band(columns)])


    def band(columns):
        return np.digitize(columns["gpa"].fillna(0), [1, 3.2, 3.6])


    class Bands(an.Recipe):
        method = "Rates within bands"
        takes_gaps = True

        def fit(self, dataset, counts):
            columns, events, weights = dataset.counted(counts)
            yes, no = (np.bincount(band(columns), weights * e, 4) for e in (events, ~events))
            return Rates((yes + 0.5) / (no + 0.5))

        def bootstrap_obstacle(self, dataset):
            return "Bands are not bootstrapped."

        def describe(self, title, cite):
            return f"{title} gave each band its rate {cite('A handbook of bands.')}."


    recipe = Bands()
"""


@pytest.fixture
def folder(tmp_path, admissions):
    gappy = admissions.assign(gpa=admissions["gpa"].mask(admissions.index % 10 == 3))
    gappy[:300].to_csv(tmp_path / "a.csv", index=False)
    gappy[300:].to_csv(tmp_path / "b.csv", index=False)
    (tmp_path / "bands.py").write_text(textwrap.dedent(BANDS))
    return tmp_path


def settings(folder, **given):
    return Settings.checked({"file": folder / "a.csv", "outcome": "admit", **given})


def test_a_users_own_model_leads_every_section(folder):
    given = {"model": "gpa + ns(gre, 2) + factor(rank)", "validation": folder / "b.csv"}
    given |= {"cutoff": 0.3, "subgroup": "rank", "profile": "gpa=3.7, rank=2", "n_boot": 10}
    files = an.run_report(
        "model_report",
        folder / "r.html",
        file=folder / "a.csv",
        outcome="admit",
        recipe=folder / "bands.py",
        main="bands",
        **given,
    )
    record = json.loads(files.json.read_bytes())
    values, tables = record["values"], record["tables"]
    first, second = (pd.read_csv(folder / name) for name in ("a.csv", "b.csv"))
    bands = [np.digitize(data["gpa"].fillna(0), [1, 3.2, 3.6]) for data in (first, second)]
    counts = pd.crosstab(bands[0], first["admit"]).to_numpy() + 0.5
    odds = counts[:, 1] / counts[:, 0]
    assert list(values["cross_validated_auc"]) == ["bands", "A"]
    assert values["apparent_auc"]["bands"] == pytest.approx(
        roc_auc_score(first["admit"], odds[bands[0]])
    )
    assert values["external_auc"]["bands"]["estimate"] == pytest.approx(
        roc_auc_score(second["admit"], odds[bands[1]])
    )
    assert tables["profiles"][0]["risk"] == pytest.approx(odds[3] / (1 + odds[3]))
    assert [(row["model"], row["n"]) for row in tables["auc"]] == [("bands", 300)] * 2 + [
        ("A", 270)
    ] * 3
    assert [row["n"] for row in tables["external_auc"]] == [100, 90]
    assert sum(row["n"] for row in tables["subgroups-rank"]) == 300
    assert "on the 270 complete records" in " ".join(record["findings"])
    assert [name for name in record["files"] if name.startswith("models")] == ["models/a.json"]
    assert "odds-ratios-bands" not in tables
    words = BeautifulSoup(files.html.read_text("utf-8"), "html.parser").get_text()
    for sentence in (
        "cannot be saved as a file",
        "Model bands has no optimism-corrected AUC. Bands are not bootstrapped.\n",
        "Model bands gave each band its rate [1].",
        "[1] A handbook of bands.",
        "auc-workbook's own method",
        "workbook report study.yml --recipe bands.py",
    ):
        assert sentence in words
    assert str(folder) not in words + files.notebook.read_text("utf-8")


def test_beside_a_logistic_model_it_gets_the_same_rows(folder, fit_models):
    models = fit_models(settings(folder, model=".", recipe=folder / "bands.py"))
    assert [(model.name, model.n) for model in models] == [("A", 270), ("bands", 270)]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("recipe: mark.py", "never runs code.*--recipe"),
        ("model: [{kind: own_recipe, recipe: mark.py}]", "no kind of model 'own_recipe'"),
        ("model: [{kind: ..own_recipe}]", "no kind of model"),
        ("model: [{kind: logistic, recipe: mark.py}]", "no parameter 'recipe'"),
    ],
)
def test_a_study_file_cannot_run_code(folder, lines, message, capsys, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "mark.py").write_text("open('ran', 'w').close()")
    (folder / "study.yml").write_text(f"file: a.csv\noutcome: admit\n{lines}\n")
    assert main(["report", "study.yml"]) == 1
    assert pd.Series([capsys.readouterr().err]).str.contains(message).all()
    assert not (folder / "ran").exists()


def test_the_command_line_says_which_code_runs(folder, capsys, monkeypatch):
    monkeypatch.chdir(folder)
    for name in ("theirs", "mine"):
        (folder / f"{name}.py").write_text(f"open('{name}', 'w').close()\n1 / 0")
    (folder / "study.yml").write_text("file: a.csv\noutcome: admit\nrecipe: theirs.py\n")
    assert main(["report", "study.yml", "--recipe", "mine.py"]) == 1
    assert "mine.py failed at line 2. ZeroDivisionError" in capsys.readouterr().err
    assert ((folder / "mine").exists(), (folder / "theirs").exists()) == (True, False)


def test_the_long_form_gives_what_the_flags_give(folder, fit_models):
    flags = settings(folder, select="backward", criterion="bic", force="gre", firth="never")
    long = settings(
        folder,
        model=[
            "{kind: stepwise, name: A (selected), method: backward, criterion: bic, force: gre, "
            "firth: never}",
            {"kind": "logistic", "firth": "never"},
        ],
    )
    again = Settings.checked(long.model_dump())
    short, *others = (read_cohort(given).entries for given in (flags, long, again))
    for entries in others:
        assert [(e.name, e.text) for e in entries] == [(e.name, e.text) for e in short]
        assert entries[0].specification.model_dump(exclude={"name"}) == short[
            0
        ].specification.model_dump(exclude={"name"})
    expected = an.stepwise(
        "admit ~ .", pd.read_csv(folder / "a.csv"), method="backward", criterion="bic", force="gre"
    )
    assert fit_models(long)[0].terms == expected.terms


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"model": [{"kind": "stepwize"}]}, "Did you mean 'stepwise'"),
        ({"model": [{"kind": "stepwise", "enter": "2"}]}, "kind stepwise: enter must be less"),
        ({"model": [{"kind": "forward_auc", "force": "gree"}]}, "Did you mean 'gre'"),
        ({"model": [{"name": "B", "terms": "gre"}]}, "a mapping that has a kind"),
        ({"model": ["gre", "A (selected): gpa"], "select": "auc"}, "Two models"),
        ({"main": "B"}, "no model 'B'"),
        ({"recipe": "absent.py"}, "no such file"),
    ],
)
def test_a_bad_model_is_refused_before_a_kernel_starts(folder, given, message):
    with pytest.raises(an.AnalysisError, match=message):
        settings(folder, **given).check()


def test_a_leak_shows_in_a_model_of_raw_columns(folder):
    data = pd.read_csv(folder / "a.csv")
    data["enrolled_on"] = data["gre"].where(data["admit"] == 1)
    data["letter"] = np.where(data["admit"] == 1, "offer", "regret")
    data.to_csv(folder / "a.csv", index=False)
    given = {"recipe": folder / "bands.py", "main": "bands", "model": "rank + gpa"}
    recipe = read_cohort(settings(folder, **given)).entries[0].specification.recipe
    alone = aucs_alone(an.from_recipe(recipe, "admit ~ .", data))
    assert alone["enrolled_on"] == alone["letter"] == 1
    assert alone["rank"] == pytest.approx(roc_auc_score(data["admit"], -data["rank"]))


def test_estimators_keep_the_gaps_that_they_can_take(folder, resample):
    (folder / "two.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "from sklearn.tree import DecisionTreeClassifier\n"
        "recipe = {'tree': DecisionTreeClassifier(), 'bayes': GaussianNB()}\n"
    )
    given = {"recipe": folder / "two.py", "main": "tree", "model": ".", "reference": "rank=4"}
    ran = resample(settings(folder, folds=3, n_boot=5, **given))
    models, refits = ran.models, ran.report.refits
    assert [(model.name, model.n) for model in models] == [
        ("tree", 300),
        ("A", 270),
        ("bayes", 270),
    ]
    assert (list(refits.uncorrected), list(refits.corrected)) == (["tree"], ["A", "bayes"])
    assert (len(refits.main.dataset), len(refits.comparison.results["tree"].dataset)) == (300, 270)
