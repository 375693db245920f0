import errno
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Thread

import pytest

import analysis as an
from analysis.reporting.notebook.files import shareable
from analysis.reporting.notebook.protocol import RECORD_FORMAT
from analysis.reporting.runner.destination import GENERATOR, drafting, plan_files, publish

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


def page_text(files):
    return files.html.read_text().partition("<!--")[0]


def listed(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_a_new_report_replaces_only_what_the_last_one_wrote(tmp_path):
    files = write_report(tmp_path / "r.html", "old", ["tables/a.csv", "figures/b.svg"])
    (files.side_files / "tables/mine.csv").write_text("mine")
    write_report(tmp_path / "r.html", "new", ["tables/c.csv"])
    assert listed(files.side_files) == ["tables/c.csv", "tables/mine.csv"]
    assert not (files.side_files / "figures").exists()
    assert page_text(files) == "new"


@pytest.mark.parametrize("name", ["r.html", "r.json", "r.ipynb", "r_files"])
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

    def as_on_windows(change):
        def refusing(*paths):
            if paths[-1].name == held:
                raise PermissionError(errno.EACCES, "Access is denied")
            return change(*paths)

        return refusing

    monkeypatch.setattr(Path, "replace", as_on_windows(Path.replace))
    monkeypatch.setattr(Path, "unlink", as_on_windows(Path.unlink))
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
    winner = page_text(files)
    assert json.loads(files.json.read_text())["title"] == winner
    assert listed(tmp_path) == ["r.html", "r.ipynb", "r.json", f"r_files/tables/{winner}.csv"]


def test_a_report_that_appears_during_the_checks_is_not_taken_for_the_users(tmp_path, monkeypatch):
    read_bytes, rivals = Path.read_bytes, []

    def let_a_rival_in(path):
        try:
            return read_bytes(path)
        finally:
            if path.suffix == ".json" and not rivals:
                rivals.append(Thread(target=write_report, args=(tmp_path / "r.html", "rival")))
                rivals[0].start()
                # A rival that has to wait its turn does not finish.
                rivals[0].join(0.3)

    monkeypatch.setattr(Path, "read_bytes", let_a_rival_in)
    files = plan_files(tmp_path / "r.html", tmp_path / "source.ipynb", [])
    rivals[0].join()
    assert page_text(files) == "rival"


def test_a_notebook_edited_while_the_report_runs_is_never_replaced(tmp_path):
    files = write_report(tmp_path / "r.html", "old")
    with drafting(files) as draft:
        files.notebook.write_text(files.notebook.read_text().replace("Hello", "My notes"))
        with pytest.raises(an.AnalysisError, match="would overwrite"):
            publish(files, draft, dict.fromkeys([files.html, files.json, files.notebook], "{}"))
    assert "My notes" in files.notebook.read_text()
    assert page_text(files) == "old"


@pytest.mark.parametrize("name", ["r.html", "r.json", "r_files/tables/a.csv", "r_files/old/b.csv"])
def test_an_edited_file_is_neither_replaced_nor_removed(tmp_path, name):
    write_report(tmp_path / "r.html", "old", ["tables/a.csv", "old/b.csv"])
    edited = tmp_path / name
    edited.write_text(edited.read_text().replace("old", "mine"))
    with pytest.raises(an.AnalysisError, match=f"would overwrite .*{edited.name}"):
        write_report(tmp_path / "r.html", "new", ["tables/a.csv"])
    assert "mine" in edited.read_text()


def test_a_users_file_among_the_side_files_is_never_replaced(tmp_path):
    files = write_report(tmp_path / "r.html", "old", ["tables/a.csv"])
    (files.side_files / "tables/b.csv").write_text("mine")
    with pytest.raises(an.AnalysisError, match=r"would overwrite .*b\.csv"):
        write_report(files.html, "new", ["tables/a.csv", "tables/b.csv"])
    assert (files.side_files / "tables/a.csv").read_text() == "old"


def test_a_path_through_a_missing_folder_is_checked_where_it_leads(tmp_path):
    (tmp_path / "r.html").write_text("mine")
    with pytest.raises(an.AnalysisError, match="would overwrite"):
        write_report(tmp_path / "missing/../r.html", "new")


def test_a_page_is_known_without_its_json_and_with_other_line_ends(tmp_path):
    files = write_report(tmp_path / "r.html", "old\n")
    files.json.unlink()
    files.html.write_bytes(files.html.read_bytes().replace(b"\n", b"\r\n"))
    assert page_text(write_report(files.html, "new")) == "new"


@pytest.mark.skipif(os.name == "nt", reason="modes and links are POSIX's")
def test_modes_and_links_are_kept(tmp_path):
    files = write_report(tmp_path / "r.html", "old", ["tables/a.csv"])
    served = files.html.rename(tmp_path / "served.html")
    files.html.symlink_to(served)
    private = [served, files.json, files.notebook, files.side_files / "tables/a.csv"]
    for path in private:
        path.chmod(0o640)
    write_report(files.html, "new", ["tables/a.csv"])
    assert files.html.is_symlink() and served.read_text().startswith("new")
    assert {path.stat().st_mode & 0o777 for path in private} == {0o640}


@pytest.mark.parametrize("edited", [None, "r.html", "r.json", "r_files/tables/a.csv"])
def test_a_report_without_checksums_is_replaced_unless_saved_again_later(tmp_path, edited):
    files = write_report(tmp_path / "r.html", "old", ["tables/a.csv"])
    files.html.write_bytes(GENERATOR)
    files.json.write_text(json.dumps({"format": RECORD_FORMAT, "files": ["tables/a.csv"]}))
    for name in listed(tmp_path):
        os.utime(tmp_path / name, (1e9, 1e9 + (60 if name == edited else 0)))
    if edited:
        with pytest.raises(an.AnalysisError, match="would overwrite"):
            write_report(files.html, "new")
    else:
        assert page_text(write_report(files.html, "new")) == "new"
        assert not files.side_files.exists()


def test_the_committed_reports_can_be_rebuilt(tmp_path):
    for path in (Path(__file__).parents[2] / "reports").glob("02_admissions.*"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    assert len(listed(tmp_path)) == 3
    assert page_text(write_report(tmp_path / "02_admissions.html", "new")) == "new"
