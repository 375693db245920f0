import sqlite3
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import analysis as an

pytestmark = pytest.mark.filterwarnings("ignore:gaps.csv")

QUOTED, BRACKETED = "Dose \"mg\" 'a'; --", "=ward] %let &x /*"
WARDS = ["O'Neil", "Café", "=1+1", "a*", "'); DROP TABLE t; --", "北区", "%put(&x)", "back\\"]


def people(n, seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "age": rng.integers(20, 90, n),
            QUOTED: rng.gamma(2, 3, n).round(2) + 0.5,
            "count": rng.integers(0, 4, n),
            BRACKETED: rng.choice(WARDS, n),
            "grade": rng.integers(1, 4, n),
            "smoker": rng.random(n) < 0.4,
            "sex": rng.choice(["F", "M"], n),
        }
    )
    log_odds = np.cos(data["age"] / 12) + 0.1 * data[QUOTED] + 0.7 * data["smoker"] - 1.2
    log_odds += data[BRACKETED].isin(WARDS[:3]) + (data["sex"] == "F") * (data["age"] - 55) / 12
    return data.assign(died=(rng.random(n) < 1 / (1 + np.exp(-log_odds))).astype(int))


def awkward(data):
    """Give some ordinary rows, and each in turn with one thing wrong."""
    changes = [
        *({name: None} for name in ("age", QUOTED, BRACKETED, "grade", "sex")),
        *({BRACKETED: ward} for ward in ("new", " o'neil ", "CAFÉ", "ab", "NA", "")),
        *({"age": age} for age in (0, 5, 150, 999, -9, 1234)),
        *({QUOTED: dose} for dose in (0.0, -0.5, 300.0)),
        {"grade": 7},
        {"sex": "f"},
        {"sex": "X"},
        {"count": 0, QUOTED: 0.0},
    ]
    rows = data.drop(columns="died").head(40 + len(changes)).to_dict("records")
    return pd.DataFrame(
        [row | change for row, change in zip(rows, changes + 40 * [{}], strict=True)]
    )


def with_gaps(data, folder):
    """Read the rows from a file with gaps, and with a code that carries risk."""
    rng = np.random.default_rng(2)
    data = data.assign(
        age=data["age"].mask((rng.random(len(data)) < 0.15) & (data["died"] == 1), 999)
    )
    for name in (QUOTED, BRACKETED):
        data[name] = data[name].mask(rng.random(len(data)) < 0.1)
    data.to_csv(folder / "gaps.csv", index=False)
    return an.read_data(folder / "gaps.csv")


def assert_equals_predict(engine, model, rows, **options):
    expected = model.predict(rows)["estimate"].to_numpy()
    assert np.isfinite(expected).sum() >= len(rows) / 3
    scored = engine(model, rows, **options)
    np.testing.assert_allclose(scored["probability"].to_numpy(float), expected, rtol=0, atol=1e-9)
    return scored


DOSE, WARD = f"`{QUOTED}`", f"`{BRACKETED}`"
FORMULAS = [
    f"ns(age, 3) * sex + log({DOSE}) * {WARD} + factor(grade) + smoker + poly(count, 2)",
    f"rcs(age, 4):sqrt({DOSE}) + scale(age) + I(age * 2) + pmin({DOSE} / count, 9) + I(2^grade)"
    f" + I(age > 50 & sex == 'F' | count == 1) + pmax(log2({DOSE}), 1) + I({DOSE}^-0.5)"
    " + factor(age >= median(age)) + offset(log10(age) - log1p(count) - exp(-grade) / 2)",
]


@pytest.mark.parametrize("terms", FORMULAS, ids=["terms", "arithmetic"])
def test_a_formula_equals_predict(engine, terms):
    model = an.logistic(f"died ~ {terms}", people(600, 0))
    assert_equals_predict(engine, model, awkward(people(100, 1)))


def test_an_additive_model_equals_predict(engine, tmp_path):
    model = an.additive("died ~ .", with_gaps(people(3000, 0), tmp_path))
    assert any(len(product.parts) == 2 for product in model.plain_terms().products)
    assert_equals_predict(engine, model, awkward(people(100, 1)))


def test_a_scorecard_gives_its_own_points(engine, tmp_path):
    card = an.scorecard("died ~ .", with_gaps(people(3000, 0), tmp_path))
    rows = awkward(people(100, 1))
    scored = assert_equals_predict(engine, card, rows)
    np.testing.assert_array_equal(scored["points"].to_numpy(float), card.total(rows).astype(float))


def test_a_model_that_imputes_is_exported_for_complete_rows_if_asked(sqlite):
    data = people(400, 0)
    data["age"] = data["age"].mask(data.index % 5 == 0)
    model = an.logistic("died ~ ns(age, 2) + sex", data, impute=5)
    with pytest.raises(an.AnalysisError, match="fills a gap in age and sex"):
        model.to_sql()
    expected = model.predict(data)["estimate"].where(data["age"].notna())
    found = sqlite(model, data, complete_rows_only=True)["probability"]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


def test_a_combination_that_was_never_seen_has_no_risk(engine):
    data = people(600, 0).query("not (sex == 'F' and grade == 3)")
    model, rows = an.logistic("died ~ sex * factor(grade)", data), people(40, 1)
    assert model.predict(rows)["estimate"].isna().any()
    assert_equals_predict(engine, model, rows)


def test_dates_and_levels_that_differ_in_case_alone(engine):
    def rows(seed):
        rng = np.random.default_rng(seed)
        days = pd.to_timedelta(rng.integers(0, 900, 60), "D")
        genotype = rng.choice(["AA", "Aa", "aa"], 60)
        return people(60, seed).assign(seen=pd.Timestamp("2020-01-01") + days, genotype=genotype)

    model = an.logistic("died ~ ns(seen, 2) + genotype", rows(0))
    assert_equals_predict(engine, model, rows(1))


def test_extreme_log_odds_raise_no_error(engine):
    model = an.from_coefficients({"Intercept": 0.0, "x": 1.0}, "died")
    assert_equals_predict(engine, model, pd.DataFrame({"x": [-1e6, -720.0, 0.3, 800.0, 1e6]}))


@pytest.mark.parametrize(
    "fit",
    [
        lambda data: an.penalized("died ~ .", data, strength=0.01),
        lambda data: an.stepwise("died ~ .", data),
        lambda data: an.logistic("died ~ 1", data),
        lambda data: an.logistic("died ~ age + sex", data, prevalence=0.02),
        lambda data: an.additive("died ~ .", data).update(people(300, 5), "slope"),
    ],
    ids=["penalized", "selected", "constant", "prevalence", "updated"],
)
def test_other_kinds_equal_predict_when_saved_too(sqlite, fit, tmp_path):
    model, rows = fit(people(500, 0)), awkward(people(100, 1))
    model.save(tmp_path / "model.json")
    for own in (model, an.load_model(tmp_path / "model.json")):
        assert_equals_predict(sqlite, own, rows)


def test_a_table_may_hold_codes_or_their_labels(sqlite, tmp_path):
    people(300, 0)[["died", "grade"]].to_csv(tmp_path / "coded.csv", index=False)
    book = {"grade": {"type": "category", "labels": {1: "Low", 2: "Mid", 3: "High"}}}
    model = an.logistic("died ~ grade", an.read_data(tmp_path / "coded.csv", codebook=book))
    for grades in ([1, 2, 3, 4], [1.0, 2.0, 3.0, None], ["Low", "mid", "HIGH", "top"]):
        assert_equals_predict(sqlite, model, pd.DataFrame({"grade": grades}))


def test_sqlite_takes_no_word_for_zero(sqlite, tmp_path):
    rows = pd.DataFrame({"age": ["40", "55.5", "61", "unknown", "", "NA"]})
    data = with_gaps(people(500, 0), tmp_path)
    for model in (an.logistic("died ~ age", people(300, 0)), an.additive("died ~ age", data)):
        assert_equals_predict(sqlite, model, rows)


def test_a_misspelt_column_is_an_error_and_an_earlier_result_is_not_read(sqlite):
    model = an.logistic("died ~ age", people(300, 0))
    with pytest.raises(pd.errors.DatabaseError, match="no such column"):
        sqlite(model, pd.DataFrame({"Alter": [40]}))
    rows = pd.DataFrame({"id": [7], "age": [40], "probability": [0.99]})
    scored = sqlite(model, rows, keep=["id"])
    assert list(scored) == ["id", "probability"]
    assert scored["probability"][0] == pytest.approx(model.predict(rows)["estimate"][0])


def test_a_wide_model_stays_within_a_databases_limits(sqlite):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(5, 999))).add_prefix("x")
    model = an.from_coefficients({"Intercept": 0.1} | dict.fromkeys(rows, 0.01), "died")
    assert_equals_predict(sqlite, model, rows, keep=[])


def test_rare_levels_are_named_only_if_allowed(sqlite, tmp_path):
    data = people(300, 0)
    data.loc[:2, "sex"] = "Withheld"
    model = an.logistic("died ~ age + sex", data)
    model.save(tmp_path / "model.json")
    loaded = an.load_model(tmp_path / "model.json")
    for own, allowed in ((model, False), (loaded, False), (loaded, True), (loaded, data[3:])):
        with pytest.raises(an.AnalysisError, match="'sex' has levels that fewer than five"):
            own.to_sql(name_rare_levels=allowed)
    assert_equals_predict(sqlite, model, data, name_rare_levels=True)
    assert_equals_predict(sqlite, loaded, data, name_rare_levels=data)
    additive = an.additive("died ~ age + sex", data)
    additive.to_excel(tmp_path / "model.xlsx")
    with zipfile.ZipFile(tmp_path / "model.xlsx") as book:
        assert b"withheld" not in book.read("xl/sharedStrings.xml").lower()
    assert "withheld" not in additive.to_sql().lower()
    assert_equals_predict(sqlite, additive, data)


def test_what_cannot_be_exact_is_refused_by_name():
    data = people(200, 0).assign(
        AGE=lambda d: d["age"] % 7, wait=lambda d: pd.to_timedelta(d["age"], "D")
    )
    for terms, name in [
        ("wait", "'wait'"),
        ("age + AGE", "'age' and 'AGE'"),
        ("I(1 / log(age))", r"I\(1 / log\(age\)\)"),
        ("I(age^count)", r"I\(age\^count\)"),
    ]:
        with pytest.raises(an.AnalysisError, match=name):
            an.logistic(f"died ~ {terms}", data).to_sql()
    with pytest.raises(an.AnalysisError, match="LogisticRegression"):
        an.from_estimator(LogisticRegression(), "died ~ age", data).to_sql()
    long = an.logistic("died ~ .", data[["died", "age"]].rename(columns={"age": "a" * 33}))
    with pytest.raises(an.AnalysisError, match="a" * 33):
        long.to_sas()
    with pytest.raises(an.AnalysisError, match="sqlserver"):
        long.to_sql(dialect="oracle")


def test_a_workbook_keeps_words_as_words_and_an_edit_as_it_is(tmp_path):
    model, path = an.logistic(f"died ~ {WARD}", people(300, 0)), tmp_path / "model.xlsx"
    model.to_excel(path)
    book = openpyxl.load_workbook(path)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value]
    assert {cell.data_type for cell in cells if cell.value in ("=1+1", BRACKETED)} == {"s"}
    assert not any("ward" in cell.value for cell in cells if cell.data_type == "f")
    book.save(path)
    with pytest.raises(an.AnalysisError, match="overwrite"):
        model.to_excel(path)


def test_the_command_writes_what_the_ending_asks_for(tmp_path, capsys):
    from analysis.cli import main

    data = people(300, 0)
    model = an.logistic("died ~ age + sex", data)
    model.save(saved := tmp_path / "model.json")

    def export(name, *options):
        return main(["export", str(saved), "--out", str(tmp_path / name), *options])

    assert export("m.sql", "--table", "cohort") == export("m.sas") == export("m.xlsx") == 0
    database = sqlite3.connect(":memory:")
    data.to_sql("cohort", database)
    scored = pd.read_sql((tmp_path / "m.sql").read_text("utf-8"), database)
    database.close()
    np.testing.assert_allclose(scored["probability"], model.predict(data)["estimate"], atol=1e-9)
    assert export("m.txt") == export("m.sas", "--dialect", "duckdb") == 1
    assert "no use for --dialect" in capsys.readouterr().err
