import shutil
import subprocess
import sys

import pandas as pd
import pytest

import analysis as an
from analysis.cli import COMMANDS, main
from analysis.core.bundled import bundled

ADMISSIONS = str(bundled("data") / "admissions.csv")


@pytest.fixture(autouse=True)
def planned(tmp_path, monkeypatch):
    """Work in an empty folder, and collect the jobs for which a kernel would have started."""
    jobs = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("warnings.formatwarning", None)
    monkeypatch.setattr("analysis.cli._run", lambda given, *_: jobs.extend(given))
    return jobs


def test_help_loads_no_large_library():
    code = "import sys, analysis.cli as c; c.main(['--help']); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(COMMANDS) <= set(words)
    assert not {"numpy", "pandas", "pydantic", "nbformat"} & set(words)


def test_a_page_is_written_without_loading_pandas():
    modules = "analysis.reporting.notebook.reader, analysis.reporting.writers.page"
    code = f"import sys, {modules}; print(*sys.modules)"
    assert "pandas" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: workbook {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["biuld"], "Did you mean 'build'?"),
        (["build", "smokin"], "Did you mean 'smoking'?"),
        (["build", "smoking", "-p", "cutof", "0.2"], "Did you mean 'cutoff'?"),
        (["build", "smoking", "-p", "cutoff", "2"], "cutoff must be less than 1"),
        (["build", "smoking", "-p", "cutoff"], "expected 2 arguments"),
        (["render", "absent.ipynb"], "Cannot read absent.ipynb"),
        (["render", ADMISSIONS], "is not a Jupyter notebook"),
        (["report", ADMISSIONS], "outcome is required"),
        (["report", ADMISSIONS, "--outcom", "admit"], "Did you mean '--outcome'?"),
        (["report", ADMISSIONS, "--outcome", "admitt"], "Did you mean 'admit'?"),
        (["report", ADMISSIONS, "--outcome", "admit", "--model", "lg(gre)"], "Did you mean 'log'?"),
        (["markers", ADMISSIONS, "--outcome", "admit", "--score", "gpaa"], "Did you mean 'gpa'?"),
        (["report", "absent.yml"], "Cannot read absent.yml"),
        (["inspect", ADMISSIONS, "--decimal", "x"], "decimal"),
    ],
)
def test_bad_input_is_refused_in_one_line_before_a_kernel_starts(words, message, planned, capsys):
    assert main(words) == 1
    error = capsys.readouterr().err
    assert message in error
    assert error.count("\n") == 1
    assert not planned


def test_build_gives_a_parameter_to_the_notebooks_that_take_it(planned):
    assert main(["build", "-p", "n_optimism", "50", "--out", "pages"]) == 0
    jobs = {job.files.html.as_posix(): job.injected for job in planned}
    assert len(jobs) == 7
    assert jobs["pages/03_smoking.html"] == {"n_optimism": 50}


def test_a_users_notebooks_are_neither_built_nor_copied_out(planned, tmp_path, monkeypatch):
    folder = tmp_path / "notebooks"
    folder.mkdir()
    for name in ("03_smoking", "03_smoking-Copy1", "2024_trial"):
        shutil.copy(bundled("notebooks") / "03_smoking.ipynb", folder / f"{name}.ipynb")
    monkeypatch.setattr("analysis.reporting.notebook.files.bundled", lambda name: folder)
    assert main(["build"]) == main(["init", "mine"]) == 0
    assert [job.files.html.name for job in planned] == ["03_smoking.html"]
    assert [path.name for path in (tmp_path / "mine/notebooks").iterdir()] == ["03_smoking.ipynb"]


def test_flags_a_study_file_and_python_give_the_same_settings(planned, tmp_path, admissions):
    from analysis.reporting.runner.planning import Job, Source

    (tmp_path / "sub").mkdir()
    admissions.to_csv("sub/d.csv", index=False)
    study = "file: d.csv\noutcome: admit\nevent: 1\nseed: 3\nmodel:\n- A: gre\n- gpa\n"
    (tmp_path / "sub/s.yml").write_text(study)
    flags = ["--outcome", "admit", "--event", "1", "--model", "A: gre", "--model", "gpa"]
    assert main(["report", "sub/d.csv", *flags, "--seed", "7", "--no-side-files"]) == 0
    assert main(["report", "sub/s.yml", "--seed", "7", "--no-side-files"]) == 0
    given = {"file": "sub/d.csv", "outcome": "admit", "event": 1, "model": ["A: gre", "gpa"]}
    given |= {"seed": 7, "side_files": False}
    python = Job.plan(Source.open("model_report"), tmp_path / "r.html", given)
    assert [job.injected for job in planned] == [python.injected] * 2
    assert python.settings.file == tmp_path / "sub/d.csv"


def test_init_copies_the_examples_and_keeps_an_edit(tmp_path, capsys):
    assert main(["init", "mine"]) == 0
    assert (tmp_path / "mine/data/admissions.csv").is_file()
    edited = tmp_path / "mine/notebooks/03_smoking.ipynb"
    edited.write_text("edited")
    assert main(["init", "mine"]) == 0
    assert edited.read_text() == "edited"
    assert "Left as they were" in capsys.readouterr().out


def test_inspect_and_score(admissions, capsys):
    admissions.to_csv("d.csv", sep="|", index=False)
    assert main(["inspect", "d.csv", "--delimiter", "|"]) == 0
    assert "gpa" in capsys.readouterr().out
    model = an.logistic("admit ~ gre", admissions)
    model.save("m.json")
    assert main(["score", "m.json", "d.csv", "--delimiter", "|", "--out", "p.csv"]) == 0
    assert pd.read_csv("p.csv")["probability"].tolist() == pytest.approx(
        model.predict()["estimate"].tolist()
    )
