"""Rules that every bundled notebook keeps."""

import ast
import json
import tomllib

import nbformat
import pytest

import analysis as an
from analysis.reporting.notebook.files import bundled_notebooks, has_tag, settings_name
from analysis.reporting.parameters.cell import HEADER, short_name
from analysis.reporting.runner.planning import Job, Source

PATHS = bundled_notebooks()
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
    assert f"workbook render {path.name}" in path.read_text("utf-8")


def test_it_is_packed(path):
    project = tomllib.loads((path.parents[1] / "pyproject.toml").read_text("utf-8"))
    assert f"notebooks/{path.name}" in project["tool"]["hatch"]["build"]["only-include"]


def test_its_parameters_cell_agrees_with_its_settings(path, tmp_path):
    source = Source.open(path)
    settings = Job.plan(source, tmp_path / "r.html", {}).settings
    for name, field in source.model.model_fields.items():
        if not field.is_required() and source.declared.get(name) is not ...:
            assert getattr(settings, name) == field.get_default(call_default_factory=True), name
