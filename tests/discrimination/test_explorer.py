"""The explorer's table against direct counting, and its page in a real browser."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright
from pytest import approx

import analysis as an
from analysis.discrimination.explorer.thresholds import roundest

CELLS = ["tp", "fp", "fn", "tn"]


def counted(rule, events, scores, mass=1):
    if rule in ("nobody", "everybody"):
        positive = np.full(len(scores), rule == "everybody")
    else:
        value = float(rule[2:].replace("∞", "inf"))
        positive = scores >= value if rule[0] == "≥" else scores <= value
    cells = positive & events, positive & ~events, ~positive & events, ~positive & ~events
    return [np.sum(cell * mass) for cell in cells]


def made_up(n, seed=0):
    rng = np.random.default_rng(seed)
    events = np.arange(n) % 3 == 0
    return events, rng.normal(events, 1)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(0.123, 0.31, 0.3), (2, 3, 3), (-0.2, 0.7, 0), (-12, -11, -11), (5, np.inf, 10)],
)
def test_the_roundest_number_in_a_gap(low, high, expected):
    assert roundest(low, high) == expected


@given(
    st.lists(st.floats(allow_nan=False) | st.integers(-3, 3).map(float), min_size=2, max_size=80),
    st.sampled_from(["higher", "lower"]),
    st.sampled_from(["frequency", "weights"]),
)
def test_every_rule_reproduces_its_own_table(scores, direction, role):
    scores = np.array(scores)
    events, mass = np.arange(len(scores)) % 2 == 0, 1 + np.arange(len(scores)) % 3
    table = an.explore_cutoffs(an.roc(events, scores, direction=direction, **{role: mass})).table
    for _, row in table.iterrows():
        assert row[CELLS].tolist() == approx(counted(row["rule"], events, scores, mass))


@pytest.mark.parametrize("n", [12, 150, 3_000, 200_000])
def test_the_table_is_bounded_and_singles_nobody_out(n):
    events, scores = made_up(n)
    explorer = an.explore_cutoffs(an.roc(events, scores), 0.4321)
    table = explorer.to_frame()
    assert table.loc[explorer.start, "rule"] == "≥ 0.4321"
    assert min(n / 15, 100) <= len(table) <= 203
    assert -np.diff(table["tp"] + table["fp"]).max() >= 5 or n == 12
    assert not np.isin([float(rule[2:]) for rule in table["rule"][1:-1]], scores).any()
    assert len(explorer.html()) < 50_000


def test_frequencies_equal_repeated_rows():
    events, scores = made_up(300)
    counts = 1 + np.arange(300) % 4
    grouped = an.explore_cutoffs(an.roc(events, scores, frequency=counts))
    repeated = an.explore_cutoffs(an.roc(events.repeat(counts), scores.repeat(counts)))
    assert grouped.html() == repeated.html()


def test_grades_and_a_stated_prevalence():
    grades = pd.Categorical(np.repeat(["low", "mid", "high"], 10), ["low", "mid", "high"], True)
    events = np.r_[np.arange(10) < 1, np.arange(10) < 4, np.arange(10) < 5]
    explorer = an.explore_cutoffs(an.roc(events, grades), "high", prevalence=0.1)
    assert explorer.table["rule"].tolist() == ["everybody", "≥ mid", "≥ high", "nobody"]
    assert explorer.table.loc[explorer.start, "ppv"] == approx(0.05 / (0.05 + 0.9 * 0.25))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_slider_stops_at_every_listed_cut_off(sign):
    events, scores = made_up(600)
    listed = [-9, 0.123, 0.12301, 0.77, 1.5, 9]
    curve = an.roc(events, sign * scores, direction="higher" if sign > 0 else "lower")
    explorer = an.explore_cutoffs(curve, 0.77, include=listed)
    thresholds = [float(rule[2:]) for rule in explorer.table["rule"]]
    assert set(listed) <= set(thresholds)
    assert thresholds == sorted(set(thresholds))
    assert thresholds[explorer.start] == 0.77
    for _, row in explorer.table.iterrows():
        assert row[CELLS].tolist() == counted(row["rule"], events, sign * scores)


def test_bad_arguments_are_refused():
    curve = an.roc(*made_up(30))
    for arguments in [(0.7,), (curve, [0.1, 0.2]), (curve, "high")]:
        with pytest.raises(an.AnalysisError):
            an.explore_cutoffs(*arguments)


EVENTS, SCORES = made_up(600)
LABEL = '</script><img src=x onerror="document.title=1"> $a$'


@pytest.fixture(scope="module")
def open_page():
    chromium = shutil.which("chromium")
    if not chromium and "CI" not in os.environ:
        pytest.skip("Chromium is not installed")
    higher = an.explore_cutoffs(an.roc(EVENTS, SCORES), 0.5)
    outcome = pd.Series(np.where(EVENTS, LABEL, "no"), name=LABEL)
    lower = an.explore_cutoffs(an.roc(outcome, -SCORES, None, LABEL, "lower"), -0.5, label=LABEL)
    head = '<!doctype html><meta name="viewport" content="width=device-width">'
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        def opened(**options):
            page = browser.new_page(offline=True, **options)
            page.on("pageerror", lambda error: errors.append(error))
            page.set_content(head + higher.html() + lower.html())
            return page, *page.locator(".cutoff-explorer").all()

        yield opened
        browser.close()
    assert not errors


def checked_rule(explorer, scores=SCORES):
    """Give the rule on show, having checked the table, a measure and the point against it."""
    rule, sensitivity, *cells = (
        explorer.locator(f"[data-show={name}]").inner_text()
        for name in ("rule", "sensitivity", *CELLS)
    )
    tp, fp, fn, tn = expected = counted(rule, EVENTS, scores)
    assert list(map(int, cells)) == expected
    assert sensitivity == f"{tp / (tp + fn):.1%}"
    point = centre(explorer.locator(".ce-point"))
    assert point == approx(place(explorer, fp / (fp + tn), tp / (tp + fn)), abs=1)
    return rule


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def place(explorer, fpr, tpr):
    box = explorer.locator(".ce-plot").bounding_box()
    return box["x"] + fpr * box["width"], box["y"] + (1 - tpr) * box["height"]


def test_the_keyboard_moves_one_explorer_at_a_time(open_page):
    page, first, second = open_page()
    page.keyboard.press("Tab")
    # As in JupyterLab, a key that reaches the page has no effect of its own.
    page.evaluate("addEventListener('keydown', e => e.key == 'Tab' || e.preventDefault())")
    page.keyboard.press("ArrowRight")
    rule = checked_rule(first)
    assert float(rule[2:]) > 0.5
    assert rule in first.get_by_role("slider").get_attribute("aria-valuetext")
    assert checked_rule(second, -SCORES) == "≤ -0.5"
    page.keyboard.press("Home")
    assert checked_rule(first) == "everybody"
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert float(checked_rule(second, -SCORES)[2:]) > -0.5
    assert LABEL in second.locator(".ce-rule").inner_text()
    assert page.locator("img").count() == 0


def test_the_mouse_drags_the_point_and_the_slider(open_page):
    page, first, _ = open_page()
    page.mouse.move(*centre(first.locator(".ce-point")))
    page.mouse.down()
    page.mouse.move(*place(first, 0.7, 0.94), steps=3)
    assert float(checked_rule(first)[2:]) == approx(-0.52, abs=0.2)
    page.mouse.up()
    first.get_by_role("slider").hover()
    page.mouse.down()
    page.mouse.move(1270, 50)
    assert checked_rule(first) == "nobody"


def test_a_finger_drags_the_point_on_a_phone(open_page):
    page, first, _ = open_page(viewport={"width": 340, "height": 700}, has_touch=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    # The tap comes first: just after a quick drag, Chromium takes one for "stop scrolling".
    slider = first.locator("input")
    start = slider.input_value()
    page.touchscreen.tap(*place(first, 0.7, 0.94))
    expect(slider).not_to_have_value(start, timeout=60_000)
    assert float(checked_rule(first)[2:]) == approx(-0.52, abs=0.2)

    touch = page.context.new_cdp_session(page)
    path = [centre(first.locator(".ce-point")), place(first, 0.2, 0.5), place(first, 0.07, 0.3)]
    for kind, (x, y) in zip(["touchStart", "touchMove", "touchMove"], path, strict=True):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    # Moves reach the page some frames later.
    expect(first.locator("[data-show=rule]")).to_contain_text("≥ 1.", timeout=60_000)
    assert float(checked_rule(first)[2:]) == approx(1.5, abs=0.25)


def test_on_a_phone_the_slider_keeps_still_and_buttons_reach_each_stop(open_page):
    page, _, second = open_page(viewport={"width": 390, "height": 700})
    slider = second.locator("input")
    start = int(slider.input_value())
    second.get_by_role("button", name="Higher threshold").click()
    assert int(slider.input_value()) == start + 1
    checked_rule(second, -SCORES)
    for width in range(300, 460, 20):
        page.set_viewport_size({"width": width, "height": 700})
        tops = slider.evaluate(
            """slider => Array.from({length: +slider.max + 1}, (_, stop) => {
                slider.value = stop;
                slider.dispatchEvent(new Event("input"));
                return slider.offsetTop;
            })"""
        )
        assert len(set(tops)) == 1


@pytest.mark.parametrize("scripts", [True, False])
def test_print_and_a_page_without_scripts_show_a_table(open_page, scripts):
    page, first, _ = open_page(java_script_enabled=scripts)
    if scripts:
        assert not first.locator(".ce-printed").is_visible()
        page.emulate_media(media="print")
    assert checked_rule(first) == "≥ 0.5"
    assert not first.locator("input").is_visible()
    assert first.locator(".ce-printed tbody tr:visible").count() >= 9
