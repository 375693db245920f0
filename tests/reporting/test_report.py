import base64
import hashlib
import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image

import analysis as an
from analysis.reporting.document.markdown import read_markdown
from analysis.reporting.writers.html import write_html

LABEL = r"<i>a</i> **b** $1 to $2 \(c\) & #1 {d}"


@pytest.fixture
def report(shown):
    return an.Report({})


def soup(page):
    return BeautifulSoup(page, "html.parser")


def drawing(points=3):
    ax = plt.figure(figsize=(2, 1)).add_subplot()
    ax.scatter(*np.random.default_rng(0).random((2, points)))
    return ax


def test_a_label_stays_text_everywhere(report, page_of):
    def cell():
        report.title(LABEL)
        report.heading(LABEL, 2)
        report.say(LABEL)
        report.finding(LABEL)
        report.worry(LABEL)
        report.verbatim(LABEL)
        report.equation(r"2 \times #1", LABEL)
        report.table(pd.DataFrame({LABEL: [LABEL]}), LABEL, note=LABEL)
        report.figure(drawing(), LABEL, alt=LABEL + '"')
        report.close()

    page, record = page_of("# Heading", cell)
    page = soup(page)
    places = "title, h1, nav li, main h2, main p, main > pre, header li, mtext, th, td, figcaption"
    texts = [element.get_text() for element in page.select(places)]
    assert sum(LABEL in text for text in texts) == 16
    assert page.img["alt"] == LABEL + '"'
    assert not page.select("i")
    assert record["title"] == record["findings"][0] == LABEL


def test_findings_are_hoisted_with_the_lead_first(report, page_of):
    page, _ = page_of(
        "# Title\n\nThe question.",
        "## One",
        lambda: report.finding("Early ", report.markdown("$p$")),
        "## Two",
        lambda: (report.finding("Main", lead=True), report.worry("Few events")),
    )
    header = soup(page).header
    assert header.select_one(".lede").get_text() == "The question."
    assert [item.get_text() for item in header.select("li")] == [
        "Main\xa0§2",
        "Early p\xa0§1",
        "Few events\xa0§2",
    ]
    assert header.select(".findings math")
    assert [link["href"] for link in header.select("a")] == ["#two", "#one", "#two"]


def test_a_skipped_section_goes_with_its_subsections(report, page_of):
    page, _ = page_of(
        "## Kept\n\nfirst\n\n## Optional\n\ngone",
        lambda: report.wanted(None, "No file."),
        "### Below\n\ngone",
        "## Last",
        lambda: report.wanted(True) and report.say("last"),
    )
    main = soup(page).main
    assert [heading.get_text() for heading in main.select("h2, h3")] == ["1 Kept", "2 Last"]
    assert [paragraph.get_text() for paragraph in main.select("p")] == ["first", "last"]


def test_tables_are_whole_and_two_with_one_caption_are_both_kept(report, page_of):
    frame = pd.DataFrame({"x": [np.nan, np.inf, *range(98)]})
    page, record = page_of(
        lambda: (report.table(frame, "Same"), report.table(frame[:1], "Same"), report.close())
    )
    assert len(soup(page).select("tbody tr")) == 101
    assert [c.get_text() for c in soup(page).select("figcaption")] == [
        "Table 1. Same",
        "Table 2. Same",
    ]
    assert [len(rows) for rows in record["tables"].values()] == [100, 1]
    assert json.dumps(record["tables"]["same"][:2]) == '[{"x": null}, {"x": "inf"}]'


def test_running_a_cell_again_keeps_its_numbers(report, shown, monkeypatch):
    for cell in [("a", 1), ("b", 2), ("a", 3)]:
        monkeypatch.setattr(
            "analysis.reporting.notebook.cells.running_cell", lambda cell=cell: cell
        )
        report.table(pd.DataFrame({"x": [1]}), "Same")
    assert [out["data"]["text/plain"][:7] for out in shown] == ["Table 1", "Table 2", "Table 1"]


def test_side_files(report, tmp_path):
    report.table(pd.DataFrame({"x": ["=1+1"]}, index=["row"]), "A table")
    report.figure(drawing(), "A figure", alt="Points")
    for name in ("../A", "a"):
        report.attach(f"models/{name}.json", lambda path, name=name: path.write_text(name))
    report.export(tmp_path)
    assert sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/[!.]*")) == [
        "figures/a-figure.png",
        "figures/a-figure.svg",
        "models/a--2.json",
        "models/a.json",
        "tables/a-table.csv",
    ]
    assert pd.read_csv(tmp_path / "tables/a-table.csv").to_numpy().tolist() == [["row", "'=1+1"]]
    assert Image.open(tmp_path / "figures/a-figure.png").size == (600, 300)


def test_a_file_is_checksummed_as_it_is_on_disk(report, page_of, tmp_path):
    (tmp_path / "d.csv").write_bytes(b"x\r\n1\r\n")
    report.data(pd.DataFrame({"x": [1]}), tmp_path / "d.csv")
    page, record = page_of(report.close)
    digest = hashlib.sha256(b"x\r\n1\r\n").hexdigest()
    assert record["data"] == [{"name": "d.csv", "rows": 1, "columns": 1, "sha256": digest}]
    assert digest in soup(page).footer.get_text()


@pytest.mark.parametrize(
    ("source", "formulas", "words"),
    [
        ("from $10 to $20", 0, "from $10 to $20"),
        ("`$x$` and \\$y\\$", 0, "$x$ and $y$"),
        ("$a_1$ and $b_2$", 2, "a_1 and b_2"),
        ("$$\na\n+ b\n$$", 1, "a + b"),
        ("$a<b$ c", 1, "a<b c"),
        (r"$\text{a<b}$ c", 1, "a<b c"),
        ("$x_1_2$ is no formula", 0, "x_1_2 is no formula"),
    ],
)
def test_maths_in_markdown(source, formulas, words):
    page = soup(write_html(read_markdown(source)))
    assert (len(page.select("math")), page.get_text().strip()) == (formulas, words)


def test_a_picture_beside_the_notebook_is_embedded(page_of, tmp_path):
    (tmp_path / "my logo.png").write_bytes(b"pixels")
    page, _ = page_of("![Logo](my%20logo.png)")
    assert soup(page).img["src"] == f"data:image/png;base64,{base64.b64encode(b'pixels').decode()}"


def test_only_long_labels_keep_room_on_a_phone(report, page_of):
    frame = pd.DataFrame({"n": [1, 2]}, index=["gpa", "Counting pairs in bins"])
    page, _ = page_of(lambda: report.table(frame, "Terms"))
    assert 'class="short">gpa<' in page
    assert '"text-align:left">Counting pairs in bins<' in page
