"""The docs' examples run, their links lead somewhere, and the public names are documented."""

import doctest
import inspect
import json
import re
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

import analysis as an
from analysis.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), namespace)
    assert namespace["an"] is an


def test_the_commands_in_the_docs_have_such_options(capsys):
    scripts = [block.replace("\\\n", " ") for page in PAGES for block in blocks(page, "sh")]
    commands = [
        shlex.split(line)
        for s in scripts
        for line in re.findall(r"workbook [a-z].*?(?= #|$)", s, re.M)
    ]
    assert commands
    for _, command, *words in commands:
        with pytest.raises(SystemExit):
            sys.exit(main([command, "--help"]))
        known = set(re.findall(r"--[\w-]+", capsys.readouterr().out))
        assert {word for word in words if word.startswith("--")} <= known


@each_page
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", an.__all__)
def test_a_public_name_is_documented_and_its_examples_hold(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(an, name)
    assert f"`{name}`" in (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    text = inspect.getdoc(public)
    assert text
    if inspect.isfunction(public):
        assert "Parameters\n---" in text
        assert "Returns\n---" in text
        for parameter in inspect.signature(public).parameters:
            assert re.search(rf"\b{parameter}\b", text), parameter
    examples = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    assert not doctest.DocTestRunner().run(examples).failed


def test_conda_supplies_every_dependency_but_the_file_readers():
    pip = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    listed = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    conda = {str(line).replace("-base", "").replace("_", "-") for line in listed}
    left_to_pip = {line.split(">")[0] for line in set(pip) - conda if ";" not in line}
    assert left_to_pip == {"chardet", "clevercsv", "python-calamine", "resvg-py"}


def test_the_new_kind_of_model_is_short_and_appears_in_a_report(tmp_path):
    source = blocks(ROOT / "docs" / "architecture.md", "python")[0]
    assert len(source.splitlines()) < 40
    (tmp_path / "neighbours.py").write_text(source)
    files = an.run_report(
        "model_report",
        tmp_path / "r.html",
        file=ROOT / "data" / "admissions.csv",
        outcome="admit",
        model="gre + gpa + rank",
        recipe=tmp_path / "neighbours.py",
        main="neighbours",
        n_boot=10,
        side_files=False,
    )
    assert "40 nearest neighbours" in files.html.read_text(encoding="utf-8")
    found = json.loads(files.json.read_bytes())["values"]["cross_validated_auc"]
    assert list(found) == ["neighbours", "A"]
    assert 0.6 < found["neighbours"]["estimate"] < 0.72
