"""Rules that every bundled notebook keeps."""

import ast
import json
import re
import symtable
import tomllib

import nbformat
import pytest

import analysis as an
from analysis.reporting.notebook.files import (
    bundled_notebooks,
    has_tag,
    settings_name,
    worked_notebooks,
)
from analysis.reporting.parameters.cell import HEADER, short_name
from analysis.reporting.runner.planning import Job, Source

PATHS = bundled_notebooks()
WORDING = re.compile(r"report\.(say|table|figure|finding|worry|equation|verbatim)\(")
pytestmark = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)


def test_it_is_stripped_and_opens_and_closes_a_report(path):
    stored = json.loads(path.read_bytes())
    nbformat.validate(stored)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in stored["cells"])
    notebook = Source.open(path.stem).notebook
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    assert has_tag(code[0], "parameters")
    assert code[0]["source"].startswith(HEADER)
    assert "Report(globals()" in code[1]["source"]
    assert code[-1]["source"].endswith("report.close()")
    assert settings_name(notebook) == short_name(path.stem)


def test_it_uses_only_public_names(path):
    cells = Source.open(path.stem).notebook["cells"]
    tree = ast.parse("\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code"))
    modules = {"an": an, "teaching": an.teaching, "ranking": an.ranking}
    used = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            ours = [(a.name, a.asname) for a in node.names if a.name.startswith("analysis")]
            assert ours in ([], [("analysis", "an")])
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("analysis"):
            module = node.module.removeprefix("analysis").removeprefix(".") or "an"
            used += [(module, alias.name) for alias in node.names]
        elif isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")
            if isinstance(node.value, ast.Name) and node.value.id in modules:
                used.append((node.value.id, node.attr))
    assert used
    assert [
        (m, name) for m, name in used if m not in modules or name not in modules[m].__all__
    ] == []


def test_it_says_how_to_make_its_page(path):
    text = "".join(cell["source"] for cell in Source.open(path).notebook["cells"])
    assert f"workbook render {path.name}" in text and f'an.run_report("{path.name}"' in text


def test_no_cell_sets_a_parameter_again(path):
    source = Source.open(path)
    _, *cells = (cell for cell in source.notebook["cells"] if cell["cell_type"] == "code")
    table = symtable.symtable("\n".join(cell["source"] for cell in cells), path.name, "exec")
    assigned = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned()}
    assert not assigned & source.declared.keys()


def test_a_worked_notebook_folds_its_wording_away_from_its_statistics(path):
    if path not in worked_notebooks():
        pytest.skip("A template's wording is in its report.")
    cells = Source.open(path).notebook["cells"]
    for cell in cells:
        if cell["cell_type"] == "code" and WORDING.search(cell["source"]):
            assert cell["metadata"]["jupyter"]["source_hidden"]
            assert not re.findall(r"\ban\.(?!format_|plot_)\w+\(", cell["source"])
    suggestions = cells[-2]["source"].partition("## Things to try")[2]
    assert suggestions.count("\n- ") in (2, 3)


def test_the_values_that_it_suggests_are_accepted(path, tmp_path):
    source = Source.open(path)
    text = source.notebook["cells"][-2]["source"]
    value = r"(`[^`]+`|\d+(?:\.\d+)?)"
    suggested = re.findall(rf"Set `(\w+)` to {value}(?:, and then to {value})?", text)
    for name, *values in suggested:
        for written in filter(None, values):
            expected = ast.literal_eval(written.strip("`"))
            job = Job.plan(source, tmp_path / "r.html", {name: expected})
            assert job.settings.model_dump(mode="json")[name] == expected


def test_it_is_packed(path):
    project = tomllib.loads((path.parents[1] / "pyproject.toml").read_text("utf-8"))
    assert f"notebooks/{path.name}" in project["tool"]["hatch"]["build"]["only-include"]


def test_its_parameters_cell_agrees_with_its_settings(path, tmp_path):
    source = Source.open(path)
    settings = Job.plan(source, tmp_path / "r.html", {}).settings
    for name, field in source.model.model_fields.items():
        if not field.is_required() and source.declared.get(name) is not ...:
            assert getattr(settings, name) == field.get_default(call_default_factory=True), name
