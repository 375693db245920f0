"""Every template's page, with long, non-Latin and right-to-left labels, in real browsers."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.reporting.document.images import picture_of

WORKBOOK = Path(sys.executable).with_name("workbook")
INPUTS = ["long-labels-english", "long-labels-mixed", "right-to-left"]
TEMPLATES = ["model", "exposure", "markers", "validation"]
# Imputation, the scorecard, the calculator and the nomogram, with the hardest labels only.
SECTIONS = [("long-labels-mixed", "imputed"), ("long-labels-mixed", "scorecard")]
CASES = [*product(INPUTS, TEMPLATES), *SECTIONS]
QUICK = ["--no-challenger", "--repeats", 1, "--folds", 3, "--n-boot", 20]
HINDI, THAI = "अस्पताल में भर्ती होने की तिमाही", "ระดับน้ำตาลในเลือดเมื่อแรกรับเข้าโรงพยาบาล"


def commands(name, folder):
    """Write the input's files, and give the arguments of each template's command."""
    data = pd.read_csv(Path(__file__).parents[1] / "faults" / f"{name}.csv")
    if name == "right-to-left":
        data = data.rename(columns={"weight": THAI})
    outcome, event = data.columns[0], data.iloc[1, 0]
    numbers = list(data.select_dtypes(float))
    group = next(column for column in data.columns[1:] if column not in numbers)
    file, later, saved = (folder / f"{name}{end}" for end in (".csv", "-later.csv", ".json"))
    data.to_csv(file, index=False)
    quarters = np.resize([f"{HINDI} {number}" for number in (1, 2, 3)], len(data))
    data.assign(**{HINDI: quarters}).to_csv(later, index=False)
    an.logistic(f"`{outcome}` ~ .", data, event=event).save(saved)

    gaps = folder / f"{name}-gaps.csv"
    blanked = {column: data[column].mask(data.index % 9 == 4) for column in (numbers[1], group)}
    data.assign(**blanked).to_csv(gaps, index=False)

    own = [file, "--outcome", outcome, "--event", event]
    few = ["--model", " + ".join(f"`{column}`" for column in [*numbers[:3], group]), *QUICK]
    everything = " + ".join(f"`{column}`" for column in data.columns[1:])
    model = ["--model", f"{everything} + `{numbers[0]}`:`{group}`", "--additive", *QUICK]
    scores = [part for score in numbers[:3] for part in ("--score", score)]
    adjusted = ["--exposure", numbers[0], "--model", f"`{numbers[1]}` + `{group}`"]
    return {
        "model": ["report", *own, *model, "--subgroup", group, "--cutoff", 0.3],
        "imputed": ["report", gaps, *own[1:], *few, "--impute", 3],
        "scorecard": ["report", *own, *few, "--scorecard"],
        "exposure": ["report", *own, *adjusted, "--subgroup", group],
        "markers": ["markers", *own, *scores, "--subgroup", group, "--n-boot", 200],
        "validation": ["validate", saved, later, "--period", HINDI, "--subgroup", group],
    }


def run(arguments, page):
    done = subprocess.run([WORKBOOK, *map(str, arguments), "--out", page], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return page


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")

    with ThreadPoolExecutor(2) as pool:
        return {
            (name, template): pool.submit(
                run, [*arguments, "--no-side-files"], folder / f"{name}-{template}.html"
            )
            for name in INPUTS
            for template, arguments in commands(name, folder).items()
            if (name, template) in CASES
        }


@pytest.fixture(scope="module")
def own_page(tmp_path_factory):
    notebook = tmp_path_factory.mktemp("own") / "own.ipynb"
    source = f"import matplotlib.pyplot as plt\nplt.barh(['年齢', '{HINDI}'], [1, 2]);"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), notebook)
    return run(["render", notebook], notebook.with_suffix(".html"))


@pytest.mark.parametrize(("name", "template"), CASES)
def test_all_of_a_page_can_be_read(faults_of, pages, name, template):
    page = pages[name, template].result()
    assert "<figure" in page.read_text("utf-8")
    assert faults_of(page) == []


def test_a_figure_in_a_cell_of_the_users_own_keeps_its_letters(faults_of, own_page):
    assert "<figure" in own_page.read_text("utf-8")
    assert faults_of(own_page) == []


def test_each_kind_of_fault_is_found(faults_of, tmp_path):
    ax = plt.figure(figsize=(8, 3)).add_subplot()
    ax.plot([0, 1], label="A curve…")
    ax.set_xticks([0.5, 0.52], ["first level", "second level"])
    ax.set_yticks([0.5], ["a name that is far too long for the margin"])
    ax.legend()
    cells = "".join(f"<td>column_{number}_of_many</td>" for number in range(12))
    page = tmp_path / "faulty.html"
    page.write_text(
        f'<!doctype html><meta charset="utf-8"><table><tr>{cells}</tr></table>'
        '<p>one</p><p style="margin-top:-2.1em">two</p><p class="warning">Glyph 24180 missing</p>'
        f'<figure><img width="300" alt="A" src="{picture_of(ax.figure, "").source}"></figure>',
        "utf-8",
    )
    found = "\n".join(faults_of(page))
    for fault in (
        'A4, lost column: "column_11_of_many" is clipped',
        '"one" overlaps "two"',
        '"first level" overlaps "second level"',
        'the margin" is clipped',
        "is cut short",
        "the legend covers the data",
        'phone, figure "A": has text of 5.2 px',
        'warning: "Glyph 24180 missing"',
    ):
        assert fault in found
