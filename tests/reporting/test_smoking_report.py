"""The smoking report, against R 4.5 with pROC 1.19, and in a real browser."""

import json
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from pytest import approx

import analysis as an


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return an.run_report("smoking", tmp_path_factory.mktemp("smoking") / "smoking.html")


def test_its_figures_match_r(files):
    record = json.loads(files.json.read_bytes())
    values, tables = record["values"], record["tables"]
    assert (values["rows"], values["events"], values["left_out"]) == (11_684, 1_319, 1_964)
    coefficients = [-4.612088536, 0.731865219, 2.652155976, 4.258681861, 2.704765516]
    assert [row["estimate"] for row in tables["coefficients"]] == approx(coefficients, abs=1e-7)
    assert tables["fit"][0]["deviance"] == approx(7339.494238, abs=1e-6)

    delong = values["apparent_auc"]["DeLong"]
    aucs = [0.743108094, 0.742143528, 0.559015348, 0.722610282]
    assert [auc["estimate"] for auc in delong.values()] == approx(aucs, abs=1e-9)
    assert [delong["A"]["ci_low"], delong["A"]["ci_high"]] == approx([0.730328817, 0.755887370])

    for row in tables["risk"]:
        risk = [row["estimate"], row["ci_low"], row["ci_high"]]
        assert risk == approx([0.1738218845, 0.1616270331, 0.186731907], abs=1e-6)
    assert [values["at_cutoff"][cell] for cell in ("tp", "fp", "fn", "tn")] == [
        1072,
        4518,
        247,
        5847,
    ]
    test = next(row for row in tables["tests"] if (row["first"], row["second"]) == ("A", "C"))
    assert (test["statistic"], test["df"]) == (approx(194.0295, abs=1e-4), 3)
    assert values["cross_validated_auc"]["A"]["estimate"] == approx(aucs[0], abs=0.005)
    ours, theirs = (
        [row[k] for row in tables["libraries"]] for k in ("This package", "The library")
    )
    assert len(ours) == 4 and ours == approx(theirs, abs=1e-4)


def test_it_reads_offline_on_a_phone(files):
    chromium = shutil.which("chromium")
    if not chromium and "CI" not in os.environ:
        pytest.skip("Chromium is not installed")
    assert files.html.stat().st_size < 1_500_000
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 360, "height": 740}, offline=True)
        requests, messages = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: messages.append(message.text))
        page.goto(files.html.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [files.html.as_uri()]
        assert not messages
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert "cross-validated AUC of 0.74" in page.locator(".findings li").first.inner_text()
        drawn = page.evaluate("[...document.images].map(i => i.naturalWidth > 0 && i.alt != '')")
        assert drawn == [True, True]
        numerator, denominator = (p.bounding_box() for p in page.locator("mfrac > *").all()[:2])
        assert numerator["y"] < denominator["y"]
        assert page.evaluate("[...document.links].every(a => document.querySelector(a.hash))")
        assert not page.locator("details pre").first.is_visible()
        page.locator("details summary").first.click()
        assert "import analysis" in page.locator("details pre").first.inner_text()
        browser.close()
