"""A brief report, the user's own words, and the list of TRIPOD+AI items."""

import ast
import json
import re
from pathlib import Path

import docx
import pandas as pd
import pytest
from docx.oxml.ns import qn

import analysis as an
from analysis.core.display import Grid
from analysis.reporting.document import blocks as b
from analysis.reporting.document.brief import renumbered, shortened
from analysis.reporting.document.outline import outline
from analysis.reporting.document.rewording import RecordWord
from analysis.reporting.document.tripod import ITEMS, with_checklist
from analysis.reporting.notebook.files import find_notebook, read_notebook
from analysis.reporting.record.contents import new_record


def table(name, number=1):
    return b.Table(Grid([]), f"Table {number}", "", "", name)


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("patient", "A patient, a patient's risk, 2 patients. Patients"),
        ("applicant", "An applicant, an applicant's risk, 2 applicants. Applicants"),
        ("unit", "A unit, a unit's risk, 2 units. Units"),
        ("policy", "A policy, a policy's risk, 2 policies. Policies"),
        ("child", "A child, a child's risk, 2 children. Children"),
        ("mouse/mice", "A mouse, a mouse's risk, 2 mice. Mice"),
        ("MRI scan", "An MRI scan, an MRI scan's risk, 2 MRI scans. MRI scans"),
        ("a ewe", "A ewe, a ewe's risk, 2 ewes. Ewes"),
    ],
)
def test_the_word_for_a_record_has_its_plural_and_article(setting, expected):
    ours = "A record, a person's risk, 2 people. Records"
    assert RecordWord.read(setting).in_text(ours) == expected


def test_the_users_own_texts_and_the_verb_are_left_alone():
    word = RecordWord.read("patient", ["record", "Records", "the medical records", "age", 3])
    ours = (
        "Each record of records.csv: record, record_id and Records were recorded. Where source "
        "is the medical records, the records differ. It does not record why."
    )
    theirs = ours.replace("Each record", "Each patient").replace("the records", "the patients")
    assert word.in_text(ours) == theirs


def test_no_verb_in_our_wording_is_taken_for_the_noun():
    verb = re.compile(r"\b(?:to|not|can|may|must|will|it|we|they|which) records?\b", re.IGNORECASE)
    for path in Path(an.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
        for phrase in verb.findall("|".join(text for text in texts if isinstance(text, str))):
            assert RecordWord.read("patient").in_text(phrase) == phrase, path


def test_a_brief_report_keeps_every_caution_and_closes_the_gaps_in_its_numbers():
    caution = b.Caution(["Few events."])
    blocks = [
        b.Detail([table("side"), b.Folded("More", [b.Paragraph(["So."]), caution])]),
        b.Folded("Empty", [b.Detail([table("other", 2)])]),
        b.Folded("Kept", [table("main", 3)]),
    ]
    assert renumbered(list(shortened(blocks))) == [caution, b.Folded("Kept", [table("main", 1)])]


def claims(*names, develops=True, **values):
    blocks = [table(name, number) for number, name in enumerate(names, 1)]
    closing = b.Provenance(new_record({}) | {"values": values})
    document = with_checklist(outline([*blocks, b.Checklist(develops)], closing, "Paper"))
    _, covered, left = document.sections[-1].blocks
    places = {row[0][0]: b.words(row[2]).replace("\u00a0", " ") for row in covered.rows[1:]}
    return places, b.words(left.parts)


def test_an_item_is_claimed_only_where_the_report_bears_it_out():
    # The statement has 27 items, in 52 parts.
    assert len({item.number for item in ITEMS}) == 52
    assert {int(item.number.rstrip("abcdefg")) for item in ITEMS} == set(range(1, 28))
    assert claims()[0] == {}
    covered, left = claims("flow", "coefficients-b", cross_validated_auc={"A": 0.7, "B": 0.6})
    assert covered == dict.fromkeys(["11", "20a", "21"], "Table 1")
    assert "22 the full model" in left
    assert "20a" not in left
    covered, left = claims("auc", "closed_test", develops=False, methods=["So."])
    assert covered == {"12e": "Methods", "12f": "Methods", "23a": "Table 1", "24": "Table 2"}
    assert "the full model" not in left


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """A brief Word file from an edited template, on columns that are named like our own words."""
    folder = tmp_path_factory.mktemp("paper")
    data = an.load_example("admissions").rename(columns={"gpa": "risk", "gre": "record"})
    data["source"] = ["medical records", "interview"] * 200
    data.to_csv(folder / "data.csv", index=False)
    (folder / "book.yml").write_text(
        "admit: {label: Offer}\nrisk: {label: Grade, unit: points}\nrank: {label: Prestige}"
    )
    notebook = read_notebook(find_notebook("model_report"))
    place = next(
        i for i, c in enumerate(notebook["cells"]) if "report.show_committee" in c["source"]
    )
    code = "report.say('We record each record.')\nreport.table(data.head(2), 'Mine.')"
    notebook["cells"][place:place] = [
        {"cell_type": "markdown", "metadata": {"tags": ["detail"]}, "source": "A record of mine."},
        notebook["cells"][place] | {"source": code},
    ]
    (folder / "mine.ipynb").write_text(json.dumps(notebook))
    files = an.run_report(
        folder / "mine.ipynb",
        folder / "paper.docx",
        file=folder / "data.csv",
        codebook=folder / "book.yml",
        model=["A: record + risk + C(rank) + source", "B: risk"],
        record="applicant",
        brief=True,
        folds=3,
        repeats=1,
        n_boot=5,
    )
    file = docx.Document(files.document)
    lines = ["".join(p.xpath(".//w:t/text()")) for p in file.element.xpath("//w:p")]
    return files, lines


def test_a_manuscript_speaks_in_the_users_words(paper):
    files, lines = paper
    text = "\n".join(lines)
    assert "can Offer = 1 (the event) be predicted from record, Grade, Prestige and source?" in text
    assert "Of 400 applicants analysed" in text
    assert "How well are applicants ranked?" in lines
    assert "Model A has a cross-validated AUC of 0." in text
    assert {"Grade (points)", "Prestige: 2", "source: medical records"} <= set(lines)
    assert "admit ~ record + risk + C(rank) + source" in lines
    assert "risk" in pd.read_csv(files.side_files / "tables/odds-ratios-a.csv")["term"].tolist()
    assert an.load_model(files.side_files / "models/b.json").headers == ["risk"]


def test_a_brief_manuscript_drops_our_detail_and_nothing_of_the_users(paper):
    files, lines = paper
    text, record = "\n".join(lines), json.loads(files.json.read_bytes())
    assert {"A record of mine.", "We record each record."} <= set(lines)
    captions = [line for line in lines if re.match(r"Table \d+\. ", line)]
    assert [int(line.split()[1][:-1]) for line in captions] == list(range(1, len(captions) + 1))
    assert captions[-1].endswith("Mine.")
    for dropped in ("The AUC is the chance", "Tenths of", "KS statistic", "The terms of model A."):
        assert dropped not in text
    for teaching in ("a coin", "Ideally the", "diagonal is chance"):
        assert teaching not in text
    assert "tenths" in record["tables"]
    assert record["worries"]
    for caution in record["worries"]:
        assert lines.count(f"Caution. {caution}") == 2
    flow = next(line for line in captions if "Flow of" in line).partition(".")[0]
    assert lines[lines.index("Flow of participants") + 1].split() == flow.split()
    assert "15 output and thresholds" in text


def test_each_cross_reference_quotes_the_caption_that_it_leads_to(paper):
    body = docx.Document(paper[0].document).element
    references = body.xpath("//w:fldSimple[starts-with(@w:instr, 'REF')]")
    assert len(references) > 5
    for reference in references:
        name = reference.get(qn("w:instr")).split()[1]
        (caption,) = body.xpath(f"//w:p[w:bookmarkStart/@w:name='{name}']")
        label = "".join(caption.xpath(".//w:t/text()")).partition(".")[0]
        assert reference[0].text.split() == label.split()
