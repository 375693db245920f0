import errno
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Thread

import pytest

import analysis as an
from analysis.reporting.notebook.files import shareable
from analysis.reporting.notebook.protocol import RECORD_FORMAT
from analysis.reporting.runner.destination import drafting, plan_files, publish

NOTEBOOK = {"cells": [{"cell_type": "markdown", "metadata": {}, "source": "Hello"}]}


def write_report(out, text, side=()):
    files = plan_files(out, out.with_name("source.ipynb"), [])
    with drafting(files) as draft:
        for name in side:
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(text)
        record = {"format": RECORD_FORMAT, "files": list(side), "title": text}
        contents = {
            files.html: text,
            files.json: json.dumps(record),
            files.notebook: json.dumps(shareable(NOTEBOOK, {}, [])),
        }
        publish(files, draft, contents)
    return files


def listed(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_a_new_report_replaces_only_what_the_last_one_wrote(tmp_path):
    files = write_report(tmp_path / "r.html", "old", ["tables/a.csv", "figures/b.svg"])
    (files.side_files / "tables/mine.csv").write_text("mine")
    write_report(tmp_path / "r.html", "new", ["tables/c.csv"])
    assert listed(files.side_files) == ["tables/c.csv", "tables/mine.csv"]
    assert not (files.side_files / "figures").exists()
    assert files.html.read_text() == "new"


@pytest.mark.parametrize("name", ["r.json", "r.ipynb", "r_files"])
@pytest.mark.parametrize("content", ["{}", "not JSON", '{"metadata": 1, "cells": 2, "files": 3}'])
def test_a_file_of_the_users_is_never_replaced(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(an.AnalysisError, match=f"would overwrite .*{name}"):
        write_report(tmp_path / "r.html", "new")


def test_an_executed_notebook_that_was_edited_is_never_replaced(tmp_path):
    notebook = write_report(tmp_path / "r.html", "old").notebook
    notebook.write_text(notebook.read_text().replace("Hello", "My notes"))
    with pytest.raises(an.AnalysisError, match="would overwrite"):
        write_report(tmp_path / "r.html", "new")


def test_an_input_is_never_replaced(tmp_path):
    files = write_report(tmp_path / "r.html", "old", ["tables/a.csv"])
    for path in (files.html, files.side_files / "tables/../tables/a.csv"):
        with pytest.raises(an.AnalysisError, match="overwrite its input"):
            plan_files(files.html, tmp_path / "source.ipynb", [path])
    assert plan_files(files.html, files.notebook, []).notebook.name == "r.executed.ipynb"
    with pytest.raises(an.AnalysisError, match=r"must end in \.html"):
        plan_files(tmp_path / "data.csv", files.notebook, [])


def test_a_full_disk_leaves_the_earlier_report_whole(tmp_path, monkeypatch):
    files = write_report(tmp_path / "r.html", "old", ["tables/a.csv"])
    before = {name: (tmp_path / name).read_bytes() for name in listed(tmp_path)}
    write_bytes = Path.write_bytes

    def fill_up(path, content):
        if path.suffix == ".html":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(an.AnalysisError, match=r"Cannot write .*r\.html: No space left"):
        write_report(files.html, "new", ["tables/b.csv"])
    assert {name: (tmp_path / name).read_bytes() for name in listed(tmp_path)} == before


@pytest.mark.parametrize("held", ["b.csv", "stale.csv", "r.html"])
def test_a_file_held_open_leaves_the_earlier_report_whole(tmp_path, monkeypatch, held):
    write_report(tmp_path / "r.html", "old", ["tables/a.csv", "tables/b.csv", "tables/stale.csv"])
    before = {name: (tmp_path / name).read_bytes() for name in listed(tmp_path)}
    replace = Path.replace

    def as_on_windows(path, target):
        if held in (path.name, target.name):
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(an.AnalysisError, match="open in another program"):
        write_report(tmp_path / "r.html", "new", ["tables/a.csv", "tables/a2.csv", "tables/b.csv"])
    assert {name: (tmp_path / name).read_bytes() for name in listed(tmp_path)} == before


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(an.AnalysisError, match="Cannot write"):
        write_report(tmp_path / "file" / "r.html", "new")


def test_runs_at_once_never_mix_their_files(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        runs = [
            pool.submit(write_report, tmp_path / "r.html", str(n), [f"tables/{n}.csv"])
            for n in range(12)
        ]
    files = [run.result() for run in runs][0]  # noqa: RUF015
    winner = files.html.read_text()
    assert json.loads(files.json.read_text())["title"] == winner
    assert listed(tmp_path) == ["r.html", "r.ipynb", "r.json", f"r_files/tables/{winner}.csv"]


def test_a_report_that_appears_during_the_checks_is_not_taken_for_the_users(tmp_path, monkeypatch):
    read_bytes, rivals = Path.read_bytes, []

    def let_a_rival_in(path):
        try:
            return read_bytes(path)
        finally:
            if path.suffix == ".ipynb" and not rivals:
                rivals.append(Thread(target=write_report, args=(tmp_path / "r.html", "rival")))
                rivals[0].start()
                # A rival that has to wait its turn does not finish.
                rivals[0].join(0.3)

    monkeypatch.setattr(Path, "read_bytes", let_a_rival_in)
    files = plan_files(tmp_path / "r.html", tmp_path / "source.ipynb", [])
    rivals[0].join()
    assert files.html.read_text() == "rival"


def test_a_notebook_edited_while_the_report_runs_is_never_replaced(tmp_path):
    files = write_report(tmp_path / "r.html", "old")
    with drafting(files) as draft:
        files.notebook.write_text(files.notebook.read_text().replace("Hello", "My notes"))
        with pytest.raises(an.AnalysisError, match="would overwrite"):
            publish(files, draft, dict.fromkeys([files.html, files.json, files.notebook], "new"))
    assert "My notes" in files.notebook.read_text()
    assert files.html.read_text() == "old"
