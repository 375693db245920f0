"""From cells and outputs to typed blocks, and from those to a page."""

import json

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from IPython.core.formatters import DisplayFormatter

import analysis as an
from analysis.core.notes import Note, Severity
from analysis.reporting.document import blocks as b
from analysis.reporting.document.markdown import read_markdown
from analysis.reporting.notebook.files import find_notebook, read_notebook
from analysis.reporting.notebook.outputs import carried_block, send_results_as_blocks
from analysis.reporting.notebook.reader import read_document
from analysis.reporting.writers.html import write_html
from analysis.reporting.writers.page import write_page


def soup(page):
    return BeautifulSoup(page, "html.parser")


def markdown_cell(source, **more):
    return {"cell_type": "markdown", "metadata": {}, "source": source, **more}


def test_markdown_becomes_typed_parts():
    assert read_markdown("## A *b*\n\n`$c$` &amp; $d$") == [
        b.Heading(["A ", b.Span(["b"], "emphasis")], 2),
        b.Paragraph([b.Span(["$c$"], "code"), " & ", b.Maths("d"), ""]),
    ]


@pytest.mark.parametrize(
    ("source", "selector", "text"),
    [
        ("3. a\n4. b\n   - c", "ol[start='3'] > li > ul > li", "c"),
        ("> a **b**", "blockquote p strong", "b"),
        ("| a | b |\n|---|--:|\n| 1 | $|x|$ |", "td[style*=right] math", "|x|"),
        ("[a](https://example.org/?x=1&y=2)", "a[href='https://example.org/?x=1&y=2']", "a"),
        ("[a](javascript:alert(1))", "a:not([href^=javascript])", "a"),
        ("    cost = $a$ < 2", "pre", "cost = $a$ < 2"),
        ('<div class="box">\n\n*a* $x$\n\n</div>', ".box p math", "x"),
        ("a <sub>2</sub> ~~b~~", "p sub + del", "b"),
    ],
)
def test_markdown_in_the_page(source, selector, text):
    assert soup(write_html(read_markdown(source))).select_one(selector).get_text() == text


@pytest.mark.parametrize("source", ["![x](attachment:a%20b.png)", '<img src="attachment:a b.png">'])
def test_a_pasted_picture_is_embedded(source, tmp_path):
    cell = markdown_cell(source, attachments={"a b.png": {"image/png": "cGl4ZWxz"}})
    page = write_page(read_document({"cells": [cell]}, tmp_path / "mine.ipynb"))
    assert soup(page).img["src"] == "data:image/png;base64,cGl4ZWxz"


def test_a_skipped_section_stays_if_it_shows_something(shown, page_of):
    report = an.Report({})
    page, _ = page_of("## Optional", lambda: report.wanted(0, "No file."), lambda: report.say("a"))
    assert [p.get_text() for p in soup(page).select("main p")] == ["Skipped. No file.", "a"]


def test_what_a_user_writes_under_a_skipped_section_of_a_template_stays(shown):
    path = find_notebook("model_report")
    notebook = read_notebook(path)
    cells = notebook["cells"]
    an.Report({}).wanted(False)
    place = next(i for i, cell in enumerate(cells) if "wanted(validation" in cell["source"])
    cells[place]["outputs"] = shown
    assert "Does it hold in other data?" not in write_page(read_document(notebook, path))
    cells.insert(place + 1, markdown_cell("We expect a second cohort."))
    page = write_page(read_document(notebook, path))
    assert "Does it hold in other data?" in page
    assert "We expect a second cohort." in page


def test_a_note_goes_to_the_top_only_if_it_is_a_caution(shown, page_of):
    report = an.Report({})

    def cell():
        report.note(Note("A remark.", "remark"))
        with report.folded("More"):
            report.note("Model A: ", Note("a flaw.", "flaw", Severity.CAUTION))
        report.close()

    page, record = page_of(cell)
    assert [item.get_text() for item in soup(page).select("header li")] == ["Model A: a flaw."]
    assert record["worries"] == ["Model A: a flaw."]
    assert carried_block(shown[1]).blocks[0].code == "flaw"


def test_a_shown_result_carries_its_table():
    formatter = DisplayFormatter()
    send_results_as_blocks(formatter)
    curve = an.roc([0, 0, 1, 1], [1, 3, 2, 4])
    data, _ = formatter.format(curve.auc_ci())
    block = carried_block({"data": json.loads(json.dumps(data))})
    assert {c.name: c.cells for c in block.grids[0].columns}["estimate"] == ["0.750"]
    summary = curve.auc_ci().summary()
    assert write_html([block]) == summary.html()
    assert data["text/html"] == summary.html(has_style_sheet=False)
    data, _ = formatter.format(an.explore_cutoffs(curve))
    widget = carried_block({"data": data})
    assert "<script" in widget.markup
    assert widget.fallback[0].grids


def test_outputs_hold_no_blocks_unless_a_command_reads_them(shown, monkeypatch):
    monkeypatch.delenv("WORKBOOK_BLOCKS")
    an.Report({}).table(pd.DataFrame({"x": [1]}), "One")
    assert shown[0]["data"].keys() == {"text/html", "text/plain"}
