import io
import json

import docx
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

import analysis as an
from analysis.cli import main
from analysis.core.display import Grid, escape
from analysis.reporting.document import blocks as b
from analysis.reporting.document.images import data_url
from analysis.reporting.document.markdown import read_markdown
from analysis.reporting.document.outline import outline
from analysis.reporting.record.contents import new_record
from analysis.reporting.runner.destination import drafting, plan_files, publish
from analysis.reporting.writers.mathml import maths_html
from analysis.reporting.writers.word.manuscript import write_word

CLOSING = b.Provenance(new_record({}))


def word_bytes(*blocks):
    return write_word(outline(list(blocks), CLOSING, "Paper"))


def word(*blocks):
    return docx.Document(io.BytesIO(word_bytes(*blocks)))


def table(frame, caption="Figures.", note=""):
    return b.Table(Grid.of(pd.DataFrame(frame)), "Table 1", caption, note, "figures")


def cells(shown):
    return [[cell.text.replace("\u00a0", " ") for cell in row.cells] for row in shown.rows]


def test_headings_cautions_and_captions_have_real_styles():
    file = word(
        b.Heading(["Results"], 2),
        b.Heading(["Model A"], 3),
        b.Caution(["Few events."]),
        table({"n": [1]}),
    )
    styled = [(p.style.name, p.text) for p in file.paragraphs]
    assert styled[:6] == [
        ("Title", "Paper"),
        ("Heading 1", "Read with care"),
        ("Caution", "Caution. Few events."),
        ("Heading 1", "Results"),
        ("Heading 2", "Model A"),
        ("Caution", "Caution. Few events."),
    ]
    assert file.element.xpath("//w:fldSimple/@w:instr") == [r"SEQ Table \* ARABIC"]
    assert set(file.element.xpath("//w:pStyle/@w:val")) <= {s.style_id for s in file.styles}
    assert file.core_properties.author == ""


def test_an_estimate_and_its_interval_share_a_cell():
    frame = {
        "term": ["age", "sex: F (reference)"],
        "estimate": [-0.5, 0.0],
        "std_error": [0.25, np.nan],
        "ci_low": [-1.0, np.nan],
        "ci_high": [0.25, np.nan],
        "ppv": [0.5, 0.25],
        "ppv_low": [0.25, 0.125],
        "ppv_high": [0.75, 0.5],
    }
    (shown,) = word(table(frame, note="90% Wald intervals.")).tables
    assert cells(shown) == [
        ["Term", "Estimate (90% CI)", "Std. error", "PPV (90% CI)"],
        ["age", "−0.500 (−1.000 to 0.250)", "0.250", "0.500 (0.250 to 0.750)"],
        ["sex: F (reference)", "0.000", "–", "0.250 (0.125 to 0.500)"],
    ]
    assert cells(word(table(frame)).tables[0])[0][1] == "Estimate (CI)"


def test_a_negative_figure_cannot_lose_its_sign_at_the_end_of_a_line():
    said = "It is -0.05 (-1,200.5 to 3), at ages 1.5-2.5, with --missing -99."
    file = word(b.Paragraph([said, b.Span([" x -0.5"], "code")]), table({"smd": ["-0.27"]}))
    shown = "It is −0.05 (−1,200.5 to 3), at ages 1.5-2.5, with --missing -99. x -0.5"
    assert file.paragraphs[1].text == shown
    assert cells(file.tables[0])[1] == ["−0.27"]


def test_a_wide_table_comes_in_parts_that_fit_and_lose_nothing():
    frame = pd.DataFrame(np.arange(90).reshape(3, 30) + 10**6, index=["a", "b", "c"])
    file = word(table(frame.rename(columns="Measure {}".format)))
    page = file.sections[0]
    assert len(file.tables) > 1
    found = []
    for part in file.tables:
        room = page.page_width - page.left_margin - page.right_margin
        assert sum(column.width for column in part.columns) <= room
        assert [row[0] for row in cells(part)] == ["", "a", "b", "c"]
        found += cells(part)[1][1:]
    assert found == [f"{n:,}" for n in frame.loc["a"]]
    assert len(file.element.xpath("//w:tr[1]/w:trPr/w:tblHeader")) == len(file.tables)


def described(n_groups):
    names = {
        "variable": ["progesterone_receptors_fmol_per_litre_at_baseline", "", "Size", ""],
        "statistic": ["Mean (SD)", "Median (IQR)", "腫瘍径が二十から五十ミリメートル", "Larger"],
    }
    return names | {f"Group {n}": ["54.0 (45.0\u00a0to\u00a065.0)"] * 4 for n in range(n_groups)}


def test_long_labels_wrap_before_a_table_is_cut_and_each_part_names_its_rows():
    assert len(word(table(described(4))).tables) == 1
    tight = [word(table(described(4) | {"smd": [sign + "0.25"] * 4})) for sign in "-−"]
    assert len({file.tables[-1].columns[-1].width for file in tight}) == 1
    frame = described(9)
    parts = word(table(frame)).tables
    assert len(parts) > 1
    for part in parts:
        assert [row[1] for row in cells(part)[1:]] == frame["statistic"]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.text(st.characters(max_codepoint=0x24F, exclude_characters="\n\r")))
def test_any_text_stays_text(text):
    text = f"<w:p> & {text}\x00"
    expected = "".join(chr(0x2400 + ord(c)) if c < " " and c != "\t" else c for c in text)
    file = word(b.Heading([text], 1), b.Paragraph([text]), table({"term": [text]}))
    assert file.paragraphs[1].text == file.tables[0].cell(1, 0).text == expected


def test_a_right_to_left_label_keeps_to_itself():
    sentence = "גיל ≥ 65: \u202e0.71"
    runs = word(b.Paragraph([sentence])).paragraphs[1].runs
    assert [(r.text, bool(r.font.rtl)) for r in runs if r.text] == [
        ("גיל", True),
        ("\u200e ≥ 65: 0.71", False),
    ]
    assert escape(sentence + "<") == "<bdi>גיל</bdi> ≥ 65: 0.71&lt;"


def test_equations_are_office_math_and_labels_stay_text():
    file = word(b.Maths(r"\frac{#1}{\sqrt{x_1}}", display=True, labels=[r"a\b{$"]))
    assert file.element.xpath("//m:oMathPara//m:f/m:num//m:t/text()") == [r"a\b{$"]
    assert file.element.xpath("//m:den/m:rad//m:sSub//m:t/text()") == ["x", "1"]


@pytest.mark.parametrize(
    ("tex", "bare"),
    [
        (r"c = \frac{1484 + 6 / 2}{2176} = 0.68", "c = (1484 + 6/2) / 2176 = 0.68"),
        (r"\frac{1}{1 + e^{-x}}", "1 / (1 + e^(−x))"),
        (r"\sqrt{a + b} \times \beta_1", "√(a + b) × β_1"),
    ],
)
def test_an_equation_reads_rightly_once_jupyter_has_stripped_its_tags(tex, bare):
    assert BeautifulSoup(maths_html(b.Maths(tex)), "html.parser").text == bare


def test_a_users_markdown_frames_and_pictures_are_kept():
    frame = pd.DataFrame({"g": ["x", "x"], "h": [1, 2], "v": [3, 4]}).set_index(["g", "h"])
    drawing = b'<svg xmlns="http://www.w3.org/2000/svg" width="96" height="48"/>'
    file = word(
        *read_markdown("H<sub>2</sub>O [a](javascript:x) [b](https://example.org)\n\n3. c\n   - d"),
        b.Html(frame._repr_html_(), [b.Verbatim("plain")]),
        b.Figure(b.Picture(data_url("image/svg+xml", drawing), "A drawing")),
        b.Figure(b.Picture("https://example.org/a.png", "Far away")),
        b.Code("x = 1"),
    )
    first = file.paragraphs[1]
    assert first.text == "H2O a b"
    assert [run.text for run in first.runs if run.font.subscript] == ["2"]
    assert [link.address for link in first.hyperlinks] == ["https://example.org"]
    assert len(set(file.element.xpath("//w:numId/@w:val"))) == 2
    assert cells(file.tables[0]) == [["g", "h", "v"], ["x", "1", "3"], ["", "2", "4"]]
    assert file.inline_shapes[0].width.inches == pytest.approx(1)
    assert file.element.xpath("//wp:docPr/@descr") == ["A drawing"]
    texts = [p.text for p in file.paragraphs]
    assert "[Picture: Far away]" in texts
    assert texts[-2:] == ["Code", "x = 1"]


def test_a_word_file_is_replaced_only_while_it_is_as_a_run_left_it(tmp_path):
    def run(name, document):
        files = plan_files(tmp_path / name, tmp_path / "source.ipynb", [])
        files.notebook.unlink(missing_ok=True)
        with drafting(files) as draft:
            record = json.dumps(CLOSING.record)
            publish(
                files, draft, {files.document: document, files.json: record, files.notebook: ""}
            )
        files.notebook.unlink()
        return files.document

    first = run("p.docx", word_bytes(b.Paragraph(["old"]))).read_bytes()
    assert run("p.docx", word_bytes(b.Paragraph(["old"]))).read_bytes() == first
    run("p.html", "a page of the same name")
    path = run("p.docx", word_bytes(b.Paragraph(["new"])))
    edited = docx.Document(path)
    assert edited.paragraphs[1].text == "new"
    edited.add_paragraph("My discussion")
    edited.save(path)
    with pytest.raises(an.AnalysisError, match="would overwrite"):
        run("p.docx", word_bytes())
    assert docx.Document(path).paragraphs[-1].text == "My discussion"


def test_the_command_writes_a_notebook_for_word(tmp_path, write_notebook):
    notebook = write_notebook(
        tmp_path / "mine.ipynb",
        "md:# Mine\n\nMy own words.",
        "import matplotlib.pyplot as plt\nimport analysis as an\nreport = an.Report(globals())",
        "report.figure(plt.figure(figsize=(4, 2)).add_subplot(), 'Ours.', alt='Empty axes')",
        "with report.detail():\n    report.say('By the way.')",
        "plt.figure(figsize=(9, 2)).add_subplot();",
    )
    path = tmp_path / "paper.docx"
    assert main(["render", str(notebook), "--out", str(path), "--brief"]) == 0
    assert {p.suffix for p in tmp_path.glob("paper.*")} == {".docx", ".ipynb", ".json"}
    file = docx.Document(path)
    texts = [p.text for p in file.paragraphs]
    assert "My own words." in texts
    assert "By the way." not in texts
    assert file.element.xpath("//wp:docPr/@descr")[0] == "Empty axes"
    keys = file.element.xpath("//a:blip/@r:embed")
    assert len(keys) == 2
    for key, shape in zip(keys, file.inline_shapes, strict=True):
        image = file.part.related_parts[key].image
        assert image.horz_dpi == 300
        assert image.px_width / shape.width.inches > 299.9
        assert shape.width.inches < 6.6
