"""The marker report. Expected figures are from R 4.5 with pROC 1.19, or from direct counting."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import analysis as an
from analysis.core.bundled import bundled
from analysis.core.yaml_text import parse_yaml
from analysis.inputs.codebook.book import Codebook
from analysis.inputs.readers import DataFile
from analysis.reporting.markers import areas, cautions, gains, sentences, spread
from analysis.reporting.markers.cutoffs import choices_of, list_cutoffs, searchable
from analysis.reporting.markers.methods import write_methods
from analysis.reporting.markers.paired_cutoffs import compare_cutoffs, show_paired_cutoffs
from analysis.reporting.markers.panel import read_panel
from analysis.reporting.markers.subgroups import show_subgroups
from analysis.reporting.settings.marker_report import Settings


def settings_of(**given):
    return Settings.checked({"file": "d.csv", "outcome": "y", "n_boot": 50} | given)


def panel_of(data, **given):
    return read_panel(DataFile(data, Codebook(), {}, (), {}), settings_of(**given))


def choose_cutoffs(panel):
    cost, at = panel.settings.cost, {"prevalence": panel.settings.prevalence}
    rule = {"method": "cost" if cost else "youden", "cost": cost, **at}
    listed = list_cutoffs(panel, {c.name: c.best_cutoffs(**rule) for c in searchable(panel)})
    intervals, optimism = {}, {}
    for name, own in listed.items():
        if own.has_intervals:
            intervals[name] = own.curve.at_ci(own.thresholds, **at, **panel.resampling)
        if own.has_optimism:
            optimism[name] = own.curve.cutoff_optimism(**rule, **panel.resampling)
    return choices_of(panel, listed, intervals, optimism)


def everything_said(data, **given):
    """Take every step of the report, and give its words."""
    with warnings.catch_warnings(action="error"):
        panel = panel_of(data, **given)
        comparison, choices = areas.compare(panel), choose_cutoffs(panel)
        partials, ranked = [], gains.ranked_curves(panel)
        for span in areas.partial_options(panel):
            curves = panel.featured if panel.can_resample else {}
            found = {
                name: c.partial_auc_ci(**span, **panel.resampling) for name, c in curves.items()
            }
            partials.append(areas.partial_areas(panel, span, found))
        recalls = [curve.precision_recall(panel.settings.prevalence) for curve in ranked]
        yields = gains.yield_table(ranked, recalls, [curve.gains() for curve in ranked])
        said = [sentences.question(panel), sentences.people(panel), sentences.verdict(panel)]
        said += [*cautions.about_rows(panel), *cautions.about_scores(panel)]
        said += [sentences.difference(comparison)] if comparison is not None else []
        said += [sentences.partial_verdict(partial, 0.95) for partial in partials]
        for chosen in choices.values():
            said += [sentences.at_cutoff(chosen, panel), sentences.stability(chosen, panel)]
            said += [*(part.to_string() for part in chosen.shown()), str(chosen.explorer(panel))]
        for curve in panel.featured.values():
            assert spread.band_shares(curve)[0].sum().tolist() == approx([1, 1])
        said += [spread.quartile_table(panel).to_string(), yields.to_string()]
        return " ".join([*said, *write_methods(panel, comparison, partials, choices).paragraphs])


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    y = np.arange(120) % 3 == 0
    grade = np.array(["low", "mid", "high"])[np.digitize(rng.normal(y), [0, 1])]
    columns = {"y": y * 1, "a": rng.normal(1.5 * y), "b": rng.normal(-1.0 * y), "grade": grade}
    result = np.where(rng.normal(y) > 0.5, "Positive", "Negative")
    columns["leak"] = y + rng.random(120)
    return pd.DataFrame(columns).assign(result=result, n=1 + np.arange(120) % 4, same=7.0)


def test_the_whole_report_matches_r(tmp_path):
    files = an.run_report(
        "marker_report",
        tmp_path / "r.html",
        file=bundled("data") / "admissions.csv",
        outcome="admit",
        score=["gpa", "gre", "rank"],
        direction={"rank": "lower"},
        threshold={"gpa": 3.5, "rank": 2},
        subgroup="rank",
        partial_specificity="0.8,1",
        n_boot=200,
        side_files=False,
    )
    record, page = json.loads(files.json.read_bytes()), files.html.read_text("utf-8")
    tables = record["tables"]
    aucs = {row["score"]: row["estimate"] for row in tables["auc"]}
    assert aucs == approx({"gpa": 0.618586138271, "gre": 0.609370944017, "rank": 0.644054108621})
    pair = next(row for row in tables["differences"] if row["pair"] == "gpa − gre")
    assert [pair["statistic"], pair["p_value"]] == approx([0.256135222947, 0.797846424939])
    partial = next(table for name, table in tables.items() if name.startswith("apparent-partial"))
    assert next(r["estimate"] for r in partial if r["score"] == "gpa") == approx(0.532822019042)
    assert tables["quartiles"][0]["admit = 1"].split() == ["3.54", "(3.22", "to", "3.755)"]

    stated, best, *_ = record["values"]["cutoffs"]["gpa"]
    assert [stated["tp"], stated["fp"], best["tp"], best["fp"]] == [68, 92, 82, 110]
    limits = [stated["sensitivity_low"], stated["sensitivity_high"]]
    assert limits == approx([0.448928551142, 0.619856985806])
    assert len(tables["cut-off-differences-1"]) == 2
    assert len(tables["subgroups-gpa-by-rank"]) == 4
    assert best["rule"] == "≥ 3.42"
    assert "rank has the highest apparent AUC, 0.644" in page.split("<li>")[1]
    assert page.count('<div class="cutoff-explorer') == 3
    assert 'class="warning"' not in page
    assert str(bundled("data")) not in page


def test_scores_share_one_set_of_rows_and_each_lost_row_has_one_reason(data):
    data = data.astype({"y": float})
    data.loc[:1, "y"], data.loc[:5, "a"], data.loc[4:12, "b"] = np.nan, np.nan, np.nan
    panel = panel_of(data, score=["a", "b"])
    assert panel.flow.table()["rows"].tolist() == [120, 9, 4, 107]
    table = areas.auc_table(panel)
    assert table.loc["a", "estimate"] == an.auc(data["y"][13:], data["a"][13:])
    assert table.loc["a", "auc_on_own_rows"] == an.auc(data["y"][6:], data["a"][6:])
    assert "leaves out 13 rows (10.8%)" in next(panel.flow.cautions())


def test_an_auc_under_a_half_stays_there_and_is_pointed_out(data):
    backwards, stated = (panel_of(data, score="b", direction=d) for d in ([], "lower"))
    assert backwards.aucs["b"].estimate == approx(1 - stated.aucs["b"].estimate)
    assert backwards.aucs["b"].estimate < 0.5
    assert '--direction "b=lower"' in next(cautions.about_scores(backwards))
    assert not list(cautions.about_scores(stated))


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_every_printed_rule_reproduces_its_counts_and_is_nobodys_score(data, direction):
    data["a"] *= 1 if direction == "higher" else -1
    table = choose_cutoffs(panel_of(data, score="a", direction=direction, cost=4))["a"].table
    assert table["basis"].unique().tolist() == ["Least cost", "Rule out", "Rule in"]
    for row in table.itertuples():
        positive = data.eval("a " + row.rule.replace("≥", ">=").replace("≤", "<="))
        assert (row.tp, row.tp + row.fp) == (data["y"][positive].sum(), positive.sum())
        assert row.threshold not in data["a"].to_numpy()
    every = an.roc("y", "a", data, direction=direction).to_frame()
    assert table.eval("4 * fn + fp")[0] == every.eval("4 * fn + fp").min()


def test_frequencies_equal_repeated_rows(data):
    panels = (
        panel_of(data, score="a", frequency="n"),
        panel_of(data.loc[data.index.repeat(data["n"])].reset_index(drop=True), score="a"),
    )
    for step in (areas.auc_table, spread.quartile_table, lambda p: choose_cutoffs(p)["a"].table):
        pd.testing.assert_frame_equal(*map(step, panels))
    assert sentences.people(panels[0]) == sentences.people(panels[1])


def test_grades_follow_the_stated_order(data):
    panel = panel_of(data, score=["grade", "result"], grades="grade=Low,mid,high")
    codes = data["grade"].map({"low": 0, "mid": 1, "high": 2})
    assert panel.aucs["grade"].estimate == an.auc(data["y"], codes)
    assert panel.aucs["result"].estimate == an.auc(data["y"], data["result"] == "Positive")
    assert choose_cutoffs(panel)["result"].table["rule"].tolist() == ["= Positive"]


def test_a_study_file_may_use_mappings_and_lists():
    study = "{score: [a, 'a=b'], direction: {a=b: lower}, threshold: {a: [1, 2.5], a=b: 3}}"
    settings = settings_of(**parse_yaml(study, "study"))
    assert settings.directions() == {"a": "higher", "a=b": "lower"}
    assert settings.thresholds() == {"a": ["1", "2.5"], "a=b": ["3"]}


@pytest.mark.parametrize(
    ("rows", "given", "present", "absent"),
    [
        (120, {"score": "a"}, "simultaneous band", "compared"),
        (120, {"score": ["a", "b"], "direction": "b=lower"}, "Lower values of b", "Holm"),
        (120, {"score": "leak"}, "separated perfectly", "band"),
        (120, {"score": "same"}, "tells nothing", "Youden"),
        (120, {"score": "result"}, "result = Positive as positive finds", "optimism"),
        (120, {"score": ["a", "same"], "cluster": "n"}, "Obuchowski's", "Wilson"),
        (120, {"score": "a", "weights": "n", "prevalence": 0.01}, "Where 1% have", "as here"),
        (120, {"score": "result", "cost": 2, "partial_sensitivity": "0.9,1"}, "90% to", "Youden"),
        (3, {"score": ["a", "b"], "partial_specificity": "0,0.5"}, "only 1 person", "ootstrap"),
        (3, {"score": "a", "weights": "n"}, "no interval", "ootstrap"),
        (6, {"score": ["a", "b", "result"]}, "only 2 people", "precision"),
    ],
)
def test_the_words_follow_what_ran(data, rows, given, present, absent):
    words = everything_said(data.head(rows), **given)
    assert present in words
    assert absent not in words
    assert "nan" not in words.split()


def test_many_scores_are_all_tested_and_the_best_are_featured(data):
    names = [f"s{n}" for n in range(9)]
    noise = np.random.default_rng(1).normal(size=len(data))
    data[names] = np.column_stack([noise + n / 4 * data["y"] for n in range(9)])
    panel = panel_of(data, score=names, threshold="s0=0")
    assert list(panel.featured) == names[3:]
    assert list(choose_cutoffs(panel)) == ["s0", *names[3:]]
    comparison = areas.compare(panel)
    assert (len(comparison.pairs), len(areas.pair_table(comparison))) == (36, 8)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"score": []}, "at least one"),
        ({"score": [f"s{n}" for n in range(101)]}, "up to 100"),
        ({"score": ["a", "y"]}, "given twice"),
        ({"score": "a", "direction": "auto"}, "no direction 'auto'"),
        ({"score": "a", "direction": ["a=lower", "a=higher"]}, "more than one"),
        ({"score": "a", "direction": "b=lower"}, "no score 'b'"),
        ({"score": ["a", "b"], "threshold": "3"}, "Say whose"),
        ({"score": "a", "threshold": "1,5"}, "one number"),
        ({"score": "a", "partial_specificity": "0.8"}, "two ends"),
        ({"score": "grade"}, "--grades"),
        ({"score": "grade", "grades": "low,mid"}, "also holds 'high'"),
        ({"score": "grade", "grades": "low,mid,high", "threshold": "top"}, "no grade 'top'"),
    ],
)
def test_bad_settings_are_refused(data, given, message):
    with pytest.raises(an.AnalysisError, match=message):
        panel_of(data, **given)


def test_a_rare_grade_keeps_its_place_but_not_its_name():
    grades = ["low", "secret", "high"]
    stage = pd.Categorical(["low"] * 20 + ["secret"] * 2 + ["high"] * 18, grades, ordered=True)
    data = pd.DataFrame({"y": [0] * 15 + [1, 0] * 5 + [1] * 15, "a": stage})
    curve = panel_of(data, score=["a"]).curves["a"]
    assert list(curve.sample.grades) == ["low", "(rare 1)", "high"]
    assert curve.auc == an.roc(data["y"], stage.codes).auc


TWO_TESTS = {
    "outcome": "admit",
    "score": ["gpa", "rank"],
    "direction": {"rank": "lower"},
    "threshold": {"gpa": 3.5, "rank": 2},
}


def test_paired_cutoffs_match_mcnemars_exact_test(admissions, written):
    panel = panel_of(admissions, **TWO_TESTS)
    table = compare_cutoffs(panel)
    assert table[["only_first", "only_second"]].to_numpy().tolist() == [[25, 44], [82, 49]]
    # binom.test of the discordant people.
    assert list(table["p_value"]) == approx([0.02949349353, 0.004981347902])
    assert list(table["difference"]) == approx([-19 / 127, 33 / 273])
    (finding,) = written(lambda report: show_paired_cutoffs(report, panel))["findings"]
    assert "gpa ≥ 3.5 finds 53.5% and rank ≤ 2 finds 68.5%" in finding

    counted = admissions.groupby(["admit", "gpa", "rank"]).size().reset_index(name="n")
    pd.testing.assert_frame_equal(
        compare_cutoffs(panel_of(counted, frequency="n", **TWO_TESTS)), table
    )
    assert len(compare_cutoffs(panel_of(admissions, min_cell=20, **TWO_TESTS))) == 1


def test_paired_cutoffs_under_weights_and_clusters_match_the_survey_package(admissions):
    from scipy.stats import norm

    data = admissions.assign(w=1 + admissions.index % 4, c=admissions.index // 4)
    weighted = compare_cutoffs(panel_of(data, weights="w", independent=True, **TWO_TESTS)).iloc[0]
    # svymean of the difference among the events.
    assert weighted["difference"] == approx(-0.1055900621)
    assert weighted["ci_high"] == approx(-0.1055900621 + norm.ppf(0.975) * 0.06806781937)
    clustered = compare_cutoffs(panel_of(data, weights="w", cluster="c", **TWO_TESTS)).iloc[0]
    # Student's t on some 50 effective clusters is near 2.01.
    assert (clustered["ci_high"] - clustered["difference"]) / 0.06678489563 == approx(
        2.01, abs=0.02
    )
    few = compare_cutoffs(panel_of(data.assign(c=data["c"] % 5), cluster="c", **TWO_TESTS))
    assert few["p_value"].isna().all()


def test_the_interval_of_a_paired_difference_covers():
    from analysis.discrimination.comparison.at_cutoffs import paired_shares
    from analysis.inputs.sampling import Sampling

    first, second = np.array([[1, 1, 0, 0], [1, 0, 1, 0]], dtype=bool)
    tables = np.random.default_rng(0).multinomial(40, [0.7, 0.15, 0.03, 0.12], 600)
    found = [paired_shares(first, second, Sampling(t.astype(float)), 0.95) for t in tables]
    assert 0.94 < np.mean([own["ci_low"] < 0.12 < own["ci_high"] for own in found]) < 0.99


def test_subgroups_match_proc(admissions, written):
    data = admissions.assign(top=np.where(admissions["rank"] <= 2, "yes", "no"))
    given = {"outcome": "admit", "score": "gpa", "threshold": 3.5, "subgroup": "top"}
    out = written(lambda report: show_subgroups(report, panel_of(data, **given)))
    assert list(out["tables"]["subgroups-gpa-by-top"]["auc"]) == approx(
        [0.6213682432, 0.6246436782]
    )
    rates = out["tables"]["cut-off-of-gpa-by-top"].iloc[1, 1:4]
    assert list(rates) == approx([0.4942528736, 0.3852849, 0.6036231902])
    assert "is not shown to differ by top" in out["text"]
    hidden = written(lambda report: show_subgroups(report, panel_of(data, min_cell=20, **given)))
    assert hidden["tables"]["cut-off-of-gpa-by-top"]["sensitivity"].isna().all()


def test_a_cutoff_found_for_a_sensitivity_has_the_interval_of_ci_sp(admissions):
    panel = panel_of(admissions, outcome="admit", score="gpa", n_boot=4000)
    row = choose_cutoffs(panel)["gpa"].table.set_index("basis").loc["Rule out"]
    limits = [row["specificity_low"], row["specificity_high"]]
    assert limits == approx([0.0923, 0.2634], abs=0.012)


def test_sentences_do_not_flatter_noise_a_backward_score_or_uneven_weights(data):
    noise = data.assign(noise=np.random.default_rng(1).normal(size=120))
    assert "so this may be luck" in everything_said(noise, score="noise")
    assert "Reversing b, which ran the wrong way" in everything_said(data, score=["a", "b"])
    assert "worse than guessing" in everything_said(data, score="b")
    uneven = data.assign(w=np.where(data.index < 6, 100, 1))
    assert "count very unequally" in everything_said(uneven, score="a", weights="w")


def test_the_methods_give_no_small_loss_of_rows_away(data):
    data.loc[:1, "a"] = np.nan
    assert "118 complete rows of 120" in everything_said(data, score="a")
    assert "of 120" not in everything_said(data, score="a", min_cell=5)
