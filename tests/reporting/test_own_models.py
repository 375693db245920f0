"""A user replaces the fitting cell of the model report, and the rest must be true to that."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import analysis as an

FIT, READ = "report.plan(data)", "an.read_data(file"
QUICK = {"folds": 3, "repeats": 1, "n_boot": 5}
ACCOUNT = ["show_data", "show_ranking", "show_methods"]
PIPELINE = """
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

pipeline = make_pipeline(StandardScaler(), LogisticRegression())
models = [an.from_estimator(pipeline, "admit ~ gre + gpa", data, name="Piped")]
"""


@pytest.fixture
def data():
    data = an.load_example("admissions").reset_index(drop=True)
    data.loc[:19, "gre"] = np.nan
    return data.assign(site=np.resize(list("ABCD"), 400), year=np.repeat([2020, 2021], [280, 120]))


@pytest.fixture
def given(data, tmp_path):
    data.to_csv(tmp_path / "a.csv", index=False)
    return {"file": tmp_path / "a.csv", "outcome": "admit", **QUICK}


def stages(out):
    return dict(out["tables"]["flow"][["stage", "rows"]].to_numpy())


def test_filtered_rows_and_a_derived_outcome_get_the_whole_report(data, given, from_template):
    derive = (
        'kept = data[data["rank"] < 4].assign(refused=lambda d: 1 - d["admit"], '
        'high=lambda d: d["gpa"] > 3.5)\n'
    )
    later = (
        'new = an.read_data(validation, **report.validation_reading).eval("refused = 1 - admit")\n'
        'later = report.later_rows(new.eval("high = gpa > 3.5"))\n'
        "report.show_external(later, [an.validate(main, later.rows, **later.design)])"
    )
    fit = derive + 'models = [an.logistic("refused ~ high + ns(gre, 2)", kept, name="Mine")]'
    given |= {"site": "site", "period": "year", "subgroup": ["rank"], "validation": given["file"]}
    given |= {"profile": [{"gre": 600}], "select": "forward"}
    out = from_template(given, edits={FIT: fit, "later_rows": later})

    kept = data[data["rank"] < 4].assign(refused=1 - data["admit"], high=data["gpa"] > 3.5)
    used = kept.dropna()
    assert stages(out) == {
        "In the file": 400,
        "Left out: dropped by the notebook's code": 400 - len(kept),
        "Left out: gre is missing": len(kept) - len(used),
        "Analysed": len(used),
    }
    values, own = out["values"], an.logistic("refused ~ high + ns(gre, 2)", kept)
    assert (values["outcome"], values["n"]) == ("refused", len(used))
    assert (values["events"], values["left_out"]) == (used["refused"].sum(), 400 - len(used))
    expected = an.cross_validate(own, 3, repeats=1).auc.estimate
    assert values["cross_validated_auc"]["Mine"]["estimate"] == pytest.approx(expected)
    assert out["tables"]["subgroups-rank"]["n"].tolist() == used.groupby("rank").size().tolist()
    assert (
        out["tables"]["site_subgroups-site"]["n"].tolist() == used.groupby("site").size().tolist()
    )
    assert out["tables"]["period_auc"]["n"].item() == (used["year"] == 2021).sum()
    methods = " ".join(values["methods"])
    assert f"dropped {400 - len(kept)} rows" in methods and "splines were used for gre" in methods
    assert "screening" not in methods and "selection" not in methods
    assert out["settings"]["outcome"] == "refused" and "select" not in out["settings"]
    assert [(entry["name"], entry["rows"]) for entry in out["data"]] == [("a.csv", 400)]
    assert "code was edited" in out["text"] and "workbook report study.yml" not in out["text"]


def test_the_latest_period_is_new_to_an_own_model(data, given, from_template):
    edits = {FIT: 'models = [an.logistic("admit ~ gpa + gre", data[data["rank"] < 4])]'}
    out = from_template(given | {"period": "year"}, edits=edits, only=["show_latest_period"])
    early, late = (rows for _, rows in data[data["rank"] < 4].groupby("year"))
    risks = an.logistic("admit ~ gpa + gre", early).predict(late)["estimate"]
    assert out["tables"]["period_auc"]["auc"].item() == pytest.approx(
        roc_auc_score(late["admit"], risks)
    )


def test_a_pipeline_gets_the_whole_report(given, from_template):
    out = from_template(given | {"challenger": True}, edits={FIT: PIPELINE})
    assert list(out["values"]["cross_validated_auc"]) == ["Piped", "Gradient boosting"]
    assert stages(out) == {"In the file": 400, "Left out: gre is missing": 20, "Analysed": 380}
    assert "StandardScaler" in out["values"]["methods"][0]
    assert "predicted from gre and gpa?" in out["text"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('an.scorecard("admit ~ gpa + gre", data, name="Mine")', "A scorecard was built"),
        ('an.logistic("admit ~ gpa + gre", data, impute=3, name="Mine")', "imputed 3 times"),
    ],
)
def test_a_model_that_keeps_gaps_gets_the_whole_report(given, from_template, call, words):
    given |= {"profile": [{"gpa": 3.5, "gre": 600}, {"gpa": 3, "gre": 500}], "subgroup": ["site"]}
    out = from_template(given, edits={FIT: f"models = [{call}]"})
    assert stages(out)["Analysed"] == 400 and words in out["values"]["methods"][0]
    risks = out["variables"].main.predict(pd.DataFrame(given["profile"]))["estimate"]
    assert out["tables"]["profiles"]["risk"].tolist() == pytest.approx(risks.tolist())
    assert out["tables"]["subgroups-site"]["n"].sum() == 400


def test_a_kind_has_its_own_section_whoever_fitted_it(given, from_template):
    edits = {FIT: 'models = an.penalized("admit ~ gpa + rank", data, strength=0.01)'}
    assert "penalty's strength" in from_template(given, edits=edits, only=["show_models"])["text"]


def test_a_model_can_join_the_planned_ones(given, from_template):
    fit = (
        "models = [plan.fit() for plan in report.plan(data)]\n"
        'models.append(an.logistic("admit ~ gpa", data[data["rank"] < 4], name="Top"))'
    )
    out = from_template(given | {"model": ["gpa + rank"]}, edits={FIT: fit}, only=ACCOUNT)
    assert stages(out)["Analysed"] == 400
    methods = " ".join(out["values"]["methods"])
    assert "Model Top used 333 records" in methods and "on the shared records" in methods


def test_the_design_is_the_models_and_not_the_parameters(given, from_template):
    edits = {FIT: 'models = [an.logistic("admit ~ gpa", data, weights=data["rank"].to_numpy())]'}
    out = from_template(given | {"cluster": "site"}, edits=edits, only=ACCOUNT)
    methods = " ".join(out["values"]["methods"])
    assert "weighted by" in methods and "cluster" not in methods
    assert "cluster" not in out["settings"]
    assert any("cluster = site" in worry for worry in out["worries"])


def test_an_own_model_keeps_a_subjects_rows_in_one_fold(data, given, from_template):
    visits = data.assign(patient_id=range(400)).loc[np.repeat(range(400), 2)]
    visits.to_csv(given["file"], index=False)
    edits = {FIT: 'models = [an.logistic("admit ~ gpa", data)]'}
    out = from_template(given, edits=edits, only=ACCOUNT)
    folds = out["variables"].out_of_fold.predictions["fold"].to_numpy()
    assert (folds[::2] == folds[1::2]).all()
    assert "same patient_id were kept together" in out["values"]["methods"][1]


@pytest.mark.parametrize("rows", ["data", "report.plan(data)[0].rows"])
def test_an_own_model_names_no_rare_level(data, given, from_template, tmp_path, rows):
    data.loc[[30, 31], "site"] = "Zanzibar"
    data.to_csv(given["file"], index=False)
    edits = {FIT: f'models = [an.logistic("admit ~ gpa + site", {rows})]'}
    out = from_template(given | {"model": ["site"], "subgroup": ["site"]}, edits=edits)
    out["variables"].main.save(tmp_path / "m.json")
    assert "Zanzibar" not in out["text"] + json.dumps(out["values"])
    assert "Zanzibar" not in (tmp_path / "m.json").read_text()
    assert an.load_model(tmp_path / "m.json").predict(data.loc[[30]])["estimate"].notna().all()


def test_the_record_follows_the_calls(data, given, from_template, tmp_path):
    data.head(300).to_csv(tmp_path / "b.csv", index=False)
    edits = {
        READ: f"data = an.read_data({str(tmp_path / 'b.csv')!r}, missing='380')",
        "an.cross_validate(fitted": (
            "comparison, validated = None, [an.cross_validate(main, 4, repeats=2, seed=7)]"
        ),
    }
    out = from_template(given | {"model": ["gpa"]}, edits=edits, only=ACCOUNT)
    assert [(entry["name"], entry["rows"]) for entry in out["data"]] == [("b.csv", 300)]
    recorded = {name: out["settings"][name] for name in ("file", "missing", "folds", "seed")}
    assert recorded == {"file": "b.csv", "missing": ["380"], "folds": 4, "seed": 7}
    assert "4-fold cross-validation, repeated 2 times" in out["values"]["methods"][1]


def test_a_frame_from_elsewhere_is_not_recorded_as_the_file(given, from_template):
    edits = {READ: "import pandas as pd\ndata = pd.read_csv(file).head(200)"}
    out = from_template(given | {"model": ["gpa"]}, edits=edits, only=ACCOUNT)
    assert "file" not in out["settings"] and out["data"][0]["rows"] == 200
    assert stages(out) == {"In the data": 200, "Analysed": 200}


def test_what_is_no_model_is_refused(given, run_template):
    with pytest.raises(an.AnalysisError, match="from_estimator"):
        run_template(given, edits={FIT: "models = [object()]"})


def test_an_exposure_report_follows_an_own_model(data, given, from_template):
    fit = 'models = [an.logistic("admit ~ gpa + gre", data[data["rank"] < 4], name="Mine")]'
    given = {"file": given["file"], "outcome": "admit", "exposure": "gpa", "compare": [3, 4]}
    out = from_template(
        given | {"subgroup": ["year"]}, edits={FIT: fit}, template="exposure_report"
    )
    used = data[data["rank"] < 4].dropna()
    expected = [
        an.logistic(formula, used).odds_ratios().loc["gpa", "estimate"]
        for formula in ("admit ~ gpa", "admit ~ gpa + gre")
    ]
    table = out["tables"]["odds_ratios"]
    assert table["model"].tolist() == ["Crude", "Mine"]
    assert table["estimate"].tolist() == pytest.approx(expected)
    assert stages(out)["Analysed"] == len(used) and "adjusted for gre." in out["text"]
    assert "modification-year" in out["tables"] and "No model was written" not in out["text"]


def test_an_own_exposure_model_names_no_rare_level(data, given, from_template):
    data.loc[[30, 31], ["site", "admit"]] = [["Zanzibar", 0], ["Zanzibar", 1]]
    data.to_csv(given["file"], index=False)
    given = {"file": given["file"], "outcome": "admit", "exposure": "site"}
    edits = {FIT: 'models = an.logistic("admit ~ site + gpa", data)'}
    out = from_template(given, edits=edits, template="exposure_report")
    assert "Zanzibar" not in out["text"] and len(out["tables"]["odds_ratios"]) == 8


def test_a_marker_report_follows_an_own_curve(data, given, from_template):
    fit = 'curves = [an.roc("admit", data["gpa"] * data["gre"], data, name="Product")]'
    given = {"file": given["file"], "outcome": "admit", "n_boot": 20}
    out = from_template(given, edits={FIT: fit}, template="marker_report")
    used = data.dropna()
    (auc,) = out["tables"]["auc"]["estimate"]
    assert auc == pytest.approx(roc_auc_score(used["admit"], used["gpa"] * used["gre"]))
    assert stages(out)["Left out: Product is missing"] == 20
    assert out["settings"]["score"] == ["Product"] and "Product" in out["values"]["methods"][0]
    with pytest.raises(an.AnalysisError, match="differ in their cluster"):
        from_template(given | {"cluster": "site"}, edits={FIT: fit}, template="marker_report")


def test_a_validation_report_follows_a_model_fitted_in_it(data, given, from_template):
    edits = {
        "an.load_model": 'saved = an.logistic("admit ~ gpa", an.read_data(file).head(280))',
        READ: 'data = an.read_data(file, **report.reading_for(saved)).query("year == 2021")',
    }
    out = from_template({"file": given["file"]}, edits=edits, template="validation_report")
    late = data.tail(120)
    assert out["tables"]["auc"]["auc"].item() == pytest.approx(
        roc_auc_score(late["admit"], late["gpa"])
    )
    assert [entry["name"] for entry in out["data"]] == ["a.csv"] and "model" not in out["settings"]
    assert stages(out)["Left out: dropped by the notebook's code"] == 280


def test_stacked_frames_can_be_held_out_by_period(data, given, from_template):
    fit = (
        "import pandas as pd\n"
        'years = [rows.reset_index(drop=True) for _, rows in data.groupby("year")]\n'
        'models = an.logistic("admit ~ gpa", pd.concat(years))'
    )
    out = from_template(given | {"period": "year"}, edits={FIT: fit}, only=["show_latest_period"])
    late = data.tail(120)
    assert out["tables"]["period_auc"]["auc"].item() == pytest.approx(
        roc_auc_score(late["admit"], late["gpa"])
    )


def test_a_model_that_was_refitted_and_not_adopted_is_refused(given, run_template):
    edits = {"show_models": 'models = [main := an.logistic("admit ~ rank", data, name="A")]'}
    with pytest.raises(an.AnalysisError, match=r"report\.adopt"):
        run_template(given | {"model": ["gpa"]}, edits=edits, only=["show_ranking"])


def test_an_own_models_file_holds_no_small_count_of_rows_left_out(data, given, run_template):
    data.assign(gpa=data["gpa"].mask(data.index < 3)).to_csv(given["file"], index=False)
    edits = {FIT: 'models = an.logistic("admit ~ gpa", data)'}
    for least, expected in ((None, 3), (5, 0)):
        ran = run_template(given | {"min_cell": least}, "report.adopt", edits, only=())
        assert ran.main.to_saved().left_out.rows == expected
