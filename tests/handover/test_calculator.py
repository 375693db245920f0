"""The calculator in a real browser, against ``predict``."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import sync_playwright
from sklearn.linear_model import LogisticRegression

import analysis as an
from analysis.core.formatting import format_percent
from analysis.inputs.formulas.arithmetic import OPERATORS
from analysis.inputs.formulas.expressions import ELEMENTWISE

# Fills the fields by their labels, as a person would, and reads the answer.
ENTER = """(root, people) => people.map((person) => {
  for (const label of root.querySelectorAll("label")) {
    const control = label.control, text = person[label.querySelector("bdi").textContent];
    const option = (shown) => [...control.options].find((own) => own.text === shown);
    const pick = () => (text ? (option(text) ?? option("Any other value")) : option("Not known"));
    control.value = control.options ? (pick()?.value ?? "") : text;
    control.dispatchEvent(new Event("input"));
  }
  const { estimate, low, high } = root.querySelector(".rc-answer").dataset;
  return [+estimate, +low, +high, root.querySelector(".rc-risk").textContent,
          root.querySelector(".rc-caution").textContent];
})"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium and "CI" not in os.environ:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def show(browser):
    pages, errors = [], []

    def opened(markup, **options):
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("pageerror", lambda error: errors.append(error))
        page.set_content(markup)
        return page

    yield opened
    for page in pages:
        page.close()
    assert not errors


def cohort(n=900, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "age": rng.integers(18, 94, n),
            "crp": rng.lognormal(1, 1, n).round(2) + 0.01,
            "ward": rng.choice(["medical", "surgical", "__proto__"], n),
            "smokes": rng.random(n) < 0.3,
            "male": rng.integers(0, 2, n),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
            "site": rng.integers(0, 12, n),
        }
    )
    signal = (data["age"] - 50) / 20 * (1 + data["male"]) + np.log(data["crp"]) - data["smokes"]
    return data.assign(y=(signal + (data["ward"] == "medical") + rng.logistic(size=n) > 2) * 1)


def with_gaps(data):
    rng = np.random.default_rng(1)
    return data.assign(**{c: data[c].mask(rng.random(len(data)) < 0.1) for c in ("crp", "ward")})


def newcomers():
    new = with_gaps(cohort(40, seed=5)).astype({"age": float})
    new.loc[:2, "age"] = [5, 120.5, np.nan]
    new.loc[3:4, "crp"] = [-1, 4321.5]
    new.loc[5, "ward"] = "never seen"
    return new


def as_typed(rows):
    if "smokes" in rows:
        rows = rows.assign(smokes=rows["smokes"].map({True: "Yes", False: "No"}))
    return rows.astype(str).fillna("").to_dict("records")


def enter(page, people):
    found = page.locator(".risk-calculator").evaluate(ENTER, people)
    return pd.DataFrame(found, columns=["estimate", "ci_low", "ci_high", "shown", "caution"])


def check_against(expected, found, rtol=1e-8):
    figures = ["estimate", "ci_low", "ci_high"]
    assert expected["estimate"].notna().sum() >= len(expected) / 3
    assert_allclose(found[figures], expected[figures], rtol=rtol, atol=1e-12)
    # Only rounding makes a risk 100%.
    assert list(found["shown"]) == list(map(format_percent, expected["estimate"].clip(0, 0.9999)))


LINES = "y ~ age + crp + ward + smokes + male + day"
PUBLISHED = {"Intercept": -4, "age": 0.04, "log(crp)": 0.5, "ward[medical]": 1, "age:male": 0.01}
KINDS = {
    "curves": lambda d: an.logistic("y ~ ns(age, 3) * ward + rcs(log(crp), 4) + poly(day, 2)", d),
    "arithmetic": lambda d: an.logistic(
        'y ~ scale(age) + I(crp / age^2) + I(ward != "medical") + factor(age > 60 | male == 1)'
        " + pmax(age - mean(age), 0):smokes + offset(-sqrt(abs(crp)) / 9)",
        d,
    ),
    "empty cell": lambda d: an.logistic(
        "y ~ age + ward * male", d.query("male == 1 or ward != 'medical'")
    ),
    "few clusters": lambda d: an.logistic(LINES, d, cluster="site"),
    "prevalence": lambda d: an.logistic(LINES, d, prevalence=0.02),
    "updated": lambda d: an.logistic(LINES, d).update(cohort(300, seed=2), "slope"),
    "selected": lambda d: an.stepwise(LINES, d),
    "penalized": lambda d: an.penalized(LINES, d, strength=0.01),
    "highest AUC": lambda d: an.maximize_auc("y ~ age + crp", d.head(120)),
    "published": lambda d: an.from_coefficients(
        PUBLISHED, outcome="y", reference={"ward": "surgical"}
    ),
    "additive": lambda d: an.additive(f"{LINES} + age:crp + age:ward", with_gaps(d)),
    "scorecard": lambda d: an.scorecard(LINES, with_gaps(d)),
    "additive, updated": lambda d: an.additive(LINES, d).update(cohort(300, seed=2), "slope"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_gives_the_risk_and_interval_of_predict(show, kind):
    model, new = KINDS[kind](cohort()), newcomers()
    expected = model.predict(new, level=0.9)
    found = enter(show(model.calculator(level=0.9).page()), as_typed(new))
    check_against(expected, found)
    doubted = expected["estimate"].notna() & expected["note"].str.contains("outside|not seen|rare")
    assert found["caution"][doubted].all()
    assert (found["caution"][~doubted] == "").mean() > 0.5


def test_a_model_that_imputes_asks_for_every_value(show):
    model = an.logistic("y ~ ns(age, 3) + crp + ward", with_gaps(cohort(300)), impute=3)
    new, page = newcomers(), show(model.calculator().page())
    expected = model.predict(new)
    expected.loc[new[model.headers].isna().any(axis=1), ["estimate", "ci_low", "ci_high"]] = np.nan
    # Each row has its own degrees of freedom, whose critical value the page interpolates.
    check_against(expected, enter(page, as_typed(new)), rtol=1e-6)
    assert "this calculator cannot" in page.locator(".rc-note").inner_text()


def test_a_card_shows_the_points_of_its_total(show):
    card, new = an.scorecard(LINES, with_gaps(cohort())), newcomers().iloc[[2]]
    page = show(card.calculator().page())
    enter(page, as_typed(new))
    total = int(card.total(new).iloc[0])
    points = [int(own.replace("−", "-")) for own in page.locator("li b").all_inner_texts()]
    assert page.locator(".rc-total").inner_text() == f"Total points: {total}"
    assert sum(points) == total


def test_the_script_knows_every_function_of_a_formula(admissions):
    page = an.logistic("admit ~ gre", admissions).calculator().page()
    for function in [*OPERATORS.values(), *ELEMENTWISE.values()]:
        assert f"\n    {function.__name__}: " in page


def test_a_saved_model_keeps_rare_names_and_extremes_to_itself(show, tmp_path):
    data = cohort()
    data.loc[:3, ["ward", "y"]] = [["Dr Okoro's", 0], ["Dr Okoro's", 1]] * 2
    data.loc[4, "crp"] = 731.77
    model = an.logistic("y ~ age + crp + ward", data)
    model.save(tmp_path / "m.json")
    new = newcomers()
    for own in (model, an.load_model(tmp_path / "m.json")):
        own.calculator().save(tmp_path / "c.html")
        page = (tmp_path / "c.html").read_text("utf-8")
        assert "Okoro" not in page + str(own.nomogram())
        assert "731.7" not in page + str(own.nomogram().to_frame().to_csv())
        check_against(model.predict(new), enter(show(page), as_typed(new)))
    assert "Okoro" in model.calculator(name_rare_levels=True).page()


@pytest.fixture(scope="module")
def coded(tmp_path_factory):
    """A model of a file with percentages, money, codes and a detection limit."""
    data, rng = cohort(), np.random.default_rng(3)
    income = rng.integers(900, 9000, len(data))
    cells = {
        "y": data["y"],
        "age": data["age"].mask(rng.random(len(data)) < 0.05 + data["y"] / 10, 999),
        "ef": (5 * data["y"] + rng.uniform(20, 70, len(data))).map("{:.1f}%".format),
        "income": [f"${amount:,}" for amount in income + 700 * data["y"]],
        "crp": data["crp"].astype(str).mask(data["crp"] < 0.5, "<0.5"),
    }
    path = tmp_path_factory.mktemp("coded") / "coded.csv"
    pd.DataFrame(cells).to_csv(path, index=False)
    book = {"age": {"missing": [999, 998], "unit": "years"}, "crp": {"limits": "half"}}
    return an.additive("y ~ .", an.read_data(path, codebook=book))


def test_values_are_read_as_the_codebook_reads_them(show, coded):
    columns = {
        "age": ["999", "998", "", "61,5", " 70 ", "9999", "old", "40", "40", "6.1e1"],
        "ef": ["55%", "55", "55,5 %", "60", "60", "60", "60", "", "60", "60"],
        "income": [
            "$4,500",
            "4500",
            "4 500",
            "1.234,50",
            "2,500",
            "950",
            "950",
            "950",
            "5%",
            "950",
        ],
        "crp": ["<0.5", "2", "2,25", "1.125", "3", "3", "3", "3", "3", ".75"],
    }
    typed = pd.DataFrame(columns)
    found = enter(show(coded.calculator().page()), typed.to_dict("records"))
    check_against(coded.predict(typed), found)
    assert list(found.index[found["estimate"].isna()]) == [5, 6, 8]


def test_a_number_with_two_meanings_is_not_guessed(show):
    data = cohort().assign(cost=lambda d: d["crp"] * d["age"] * 3).query("cost < 9000")
    data.loc[data.index[0], "cost"] = 0.5
    page = show(an.logistic("y ~ cost", data).calculator().page())
    page.get_by_label("cost").fill("1,250")
    assert page.locator(".rc-risk").inner_text() == "–"
    assert "1250 or 1.25" in page.locator(".rc-message").inner_text()
    assert page.get_by_label("cost").get_attribute("aria-invalid") == "true"


def test_the_drivers_are_the_models_odds_ratios(show, admissions):
    model = an.logistic("admit ~ gre + gpa * factor(rank)", admissions)
    page = show(model.calculator().page())
    enter(page, [{"gre": "500", "gpa": "3", "rank": "3"}])
    page.get_by_role("button", name="Keep").click()
    enter(page, [{"gre": "700", "gpa": "4", "rank": "1"}])
    expected = {
        "rank": model.contrast("rank", 3, 1, at={"gpa": 4}).estimate,
        "gpa": model.contrast("gpa", 3, 4, at={"rank": 1}).estimate,
        "gre": model.contrast("gre", 500, 700).estimate,
    }
    assert page.locator(".rc-name").all_inner_texts() == list(expected)
    assert page.locator("li b").all_inner_texts() == [f"× {own:.2f}" for own in expected.values()]


def test_the_keyboard_works_one_calculator_at_a_time(show, admissions):
    model = an.logistic("admit ~ gre + factor(rank)", admissions)
    page = show(model.calculator().html() * 2)
    first, second = page.get_by_role("status").all()
    before = second.inner_text()
    for key in ["Tab", "9", "5", "0", "Tab", "ArrowUp"]:
        page.keyboard.press(key)
    risk = model.predict(pd.DataFrame({"gre": [950], "rank": [1]}))["estimate"][0]
    assert format_percent(risk) in first.inner_text()
    assert "Use with care" in first.inner_text()
    assert second.inner_text() == before
    fields = page.get_by_role("textbox", name="gre").all()
    helps = [page.locator("#" + own.get_attribute("aria-describedby")) for own in fields]
    assert ["Outside" in own.inner_text() for own in helps] == [True, False]
    for key in ["Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    assert first.inner_text() == before


def test_its_keys_do_not_reach_a_notebook_around_it(show, admissions):
    page = show(an.logistic("admit ~ factor(rank)", admissions).calculator().html())
    page.get_by_role("combobox").focus()
    page.evaluate("keys = []; addEventListener('keydown', (event) => keys.push(event.key))")
    for key in ["ArrowUp", "d", "Tab", "d"]:
        page.keyboard.press(key)
    assert page.evaluate("keys") == []
    assert page.locator("button:focus").count() == 1


def test_users_text_stays_text_and_fits_a_phone(show):
    nasty = "</script><img src=x onerror=\"document.title=1\"> '$a$' {{ 7 * 7 }} <!-- שלום"
    data = cohort().replace({"ward": {"medical": nasty}}).rename(columns={"age": nasty})
    data["y"] = np.where(data["y"] == 1, nasty, "no")
    model = an.logistic(f"y ~ `{nasty}` + ward", data, event=nasty)
    page = show(model.calculator().page(), viewport={"width": 320, "height": 640}, is_mobile=True)
    new = data.head(8)[[nasty, "ward"]]
    check_against(model.predict(new), enter(page, as_typed(new)))
    assert page.locator("img").count() == 0
    assert page.title() == f"Risk of y = {nasty}"
    assert nasty in page.locator(".rc-name").all_inner_texts()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_without_scripts_it_shows_the_typical_person(show, admissions):
    model = an.logistic("admit ~ gre + gpa + factor(rank)", admissions)
    page = show(model.calculator().page(), java_script_enabled=False)
    typical = pd.DataFrame({"gre": [580], "gpa": [3.4], "rank": [2]})
    assert format_percent(model.predict(typical)["estimate"][0]) in page.inner_text("body")
    assert not page.locator("input").first.is_visible()


def test_what_has_no_plain_terms_is_refused_by_name(admissions, tmp_path):
    model = an.from_estimator(LogisticRegression(), "admit ~ gpa", admissions, name="Theirs")
    for make in (model.calculator, model.nomogram):
        with pytest.raises(an.AnalysisError, match="Theirs"):
            make()
    with pytest.raises(an.AnalysisError, match="html"):
        an.logistic("admit ~ gpa", admissions).calculator().save(tmp_path / "data.csv")


def test_the_page_of_an_additive_model_holds_nobodys_extreme_value(admissions):
    income = np.random.default_rng(0).lognormal(10, 0.5, 400).round(2) + 9000 * admissions["admit"]
    income[[7, 8]] = 187654.31, 1234.56
    model = an.additive("admit ~ income", admissions.assign(income=income))
    page = model.calculator().page()
    assert "187654" not in page
    assert "1234.5" not in page
    assert set(model.predict()["note"]) == {""}
