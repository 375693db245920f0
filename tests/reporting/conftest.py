import html
import json
import re

import pandas as pd
import pytest


def build_notebook(*sources):
    """Start a source with "md:" for Markdown, or with "# Parameters" for the tagged cell."""
    cells = []
    for place, source in enumerate(sources):
        if source.startswith("md:"):
            cell = {"cell_type": "markdown", "metadata": {}, "source": source[3:]}
        else:
            tags = ["parameters"] if source.startswith("# Parameters") else []
            cell = {"cell_type": "code", "metadata": {"tags": tags}, "source": source}
            cell |= {"outputs": [], "execution_count": None}
        cells.append(cell | {"id": f"c{place}"})
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


@pytest.fixture(scope="session")
def write_notebook():
    def write(path, *sources):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(build_notebook(*sources)))
        return path

    return write


@pytest.fixture
def shown(monkeypatch):
    """The outputs that a Report displays, as a notebook would hold them."""
    outputs = []

    def display(bundle, raw):
        outputs.append({"output_type": "display_data", "data": bundle, "metadata": {}})

    monkeypatch.setattr("analysis.reporting.notebook.outputs.display", display)
    monkeypatch.setenv("WORKBOOK_BLOCKS", "1")
    monkeypatch.setattr("warnings.formatwarning", None)
    return outputs


@pytest.fixture
def page_of(shown, tmp_path):
    """Render Markdown strings, and functions that stand for code cells, without a kernel."""
    from analysis.reporting.notebook.reader import read_document
    from analysis.reporting.writers.page import write_page

    def render(*steps):
        notebook = build_notebook(*(f"md:{s}" if isinstance(s, str) else "pass" for s in steps))
        for step, cell in zip(steps, notebook["cells"], strict=True):
            if callable(step):
                shown.clear()
                step()
                cell["outputs"] = list(shown)
        document = read_document(notebook, tmp_path / "mine.ipynb")
        return write_page(document), document.record

    return render


@pytest.fixture
def written(page_of, monkeypatch):
    """Run a section on a report with these settings. Give its record, and the page as ``text``."""
    from analysis.reporting.notebook.protocol import FILES_VARIABLE
    from analysis.reporting.report import Report

    # A command checks the file before it starts a kernel, and these sections read none.
    monkeypatch.setenv(FILES_VARIABLE, "unused")

    def write(section, settings="model_report", **given):
        report = Report(
            {"file": "data.csv", "outcome": "y", "side_files": False, **given}, settings
        )
        return with_text(*page_of("# Title", lambda: section(report), report.close))

    return write


@pytest.fixture
def from_template(page_of, run_template):
    """Run a template as ``run_template`` does. Give its record, ``text`` and ``variables``."""

    def write(settings, **options):
        ran = []
        page, record = page_of("# Title", lambda: ran.append(run_template(settings, **options)))
        return with_text(page, record) | {"variables": ran[0]}

    return write


def with_text(page, record):
    text = re.sub(r"<(style|script|svg).*?</\1>|<[^>]+>", " ", page, flags=re.DOTALL)
    tables = {name: pd.DataFrame(table) for name, table in record["tables"].items()}
    return record | {"text": " ".join(html.unescape(text).split()), "tables": tables}
