"""Runs in real kernels."""

import json
import signal
import subprocess
import sys
import threading
import time

import nbformat
import pytest
from jupyter_client.channels import HBChannel

import analysis as an
from analysis.reporting.runner.pipeline import run_jobs
from analysis.reporting.runner.planning import Job, Source

CELLS = (
    "md:# Mine\n\n## Results",
    '# Parameters.\npath = "d.csv"\nsizes = (1, 2)\nlabel = "x"',
    "import warnings\nfrom pathlib import Path\nimport analysis as an\nimport helper\n"
    "import matplotlib.pyplot as plt\nreport = an.Report(globals())",
    "print(Path(path).read_text(), Path(path).absolute(), sizes, label, object(), set('abcdef'))\n"
    "warnings.warn('Few events.')\nreport.figure(plt.figure().gca(), 'Empty', alt='Empty')",
    "plt.plot([0, 1])",
    "import pandas, tqdm\npandas.DataFrame({'n': [f'row {n}' for n in tqdm.trange(100)]})",
    "report.close()",
)


def contents(files):
    return [path.read_text("utf-8") for path in (files.html, files.notebook, files.json)]


def test_the_same_input_gives_the_same_bytes_from_any_folder(tmp_path, write_notebook):
    jobs = []
    for folder in (tmp_path / "one", tmp_path / "two {x}"):
        notebook = write_notebook(folder / "mine.ipynb", *CELLS)
        (folder / "analysis.py").write_text("raise RuntimeError('hides the package')")
        (folder / "helper.py").touch()
        data = tmp_path / f"private {folder.name}" / "data.csv"
        data.parent.mkdir()
        data.write_text("read me")
        given = {"path": str(data), "label": "007"}
        jobs.append(Job.plan(Source.open(notebook), folder / "mine.html", given))
    assert [error for _, error in run_jobs(jobs)] == [None, None]

    first, second = (contents(job.files) for job in jobs)
    assert first == second
    page, notebook, record = first
    assert not any(tmp_path.name in text or "private" in text for text in first)
    assert "read me data.csv (1, 2) 007 &lt;object object&gt;" in page
    assert '<p class="warning">Few events.</p>' in page
    assert page.count("<img ") == 2
    assert "<td>row 50</td>" in page
    assert "Line2D" not in page
    assert json.loads(record)["settings"] == {"path": "data.csv", "sizes": [1, 2], "label": "007"}
    nbformat.validate(json.loads(notebook))
    assert jobs[0].files.notebook.name == "mine.executed.ipynb"


def test_a_failed_run_says_why_and_leaves_the_earlier_page(tmp_path, write_notebook):
    cells = {
        "fault": "1 / 0",
        "input": "import analysis as an\nan.load_example('smokin')",
        "exit": "import sys\nsys.exit(0)",
        "death": "import os\nos._exit(1)",
    }
    out = tmp_path / "out"
    an.run_report(write_notebook(tmp_path / "fault.ipynb", "1"), out / "fault.html")
    earlier = {path.name: path.read_bytes() for path in out.iterdir()}
    sources = [
        write_notebook(tmp_path / f"{name}.ipynb", code, "2") for name, code in cells.items()
    ]
    jobs = [Job.plan(Source.open(path), out / f"{path.stem}.html", {}) for path in sources]
    errors = {job.source.path.stem: str(error) for job, error in run_jobs(jobs)}
    assert errors["fault"].startswith("Code cell 1 of fault.ipynb failed.")
    assert errors["fault"].endswith("ZeroDivisionError: division by zero")
    assert errors["input"] == "There is no example 'smokin'. Did you mean 'smoking'?"
    assert "before its last cell" in errors["exit"]
    assert "kernel running death.ipynb stopped" in errors["death"]
    assert {path.name: path.read_bytes() for path in out.iterdir()} == earlier


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_an_interrupted_run_leaves_nothing(tmp_path, write_notebook):
    an.auc([0, 1], [0.0, 1.0])  # Compiled here, so that the command has nothing to say of it.
    code = "import os, time\nopen('pid', 'w').write(str(os.getpid()))\ntime.sleep(60)"
    write_notebook(tmp_path / "slow.ipynb", code)
    command = [sys.executable, "-c", "import sys, analysis.cli as c; sys.exit(c.main())"]
    with subprocess.Popen(
        [*command, "render", "slow.ipynb"], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as process:
        while not (tmp_path / "pid").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        message = process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert message == "Running slow\nInterrupted. No unfinished file was written.\n"
    assert not list((tmp_path / "reports").iterdir())


def test_plain_papermill_fails_on_a_misspelt_parameter(monkeypatch):
    import papermill

    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "1")
    path = Source.open("smoking").path
    with pytest.raises(papermill.PapermillExecutionError, match="Did you mean 'cutoff'") as failure:
        papermill.execute_notebook(path, None, {"cutof": 0.2}, progress_bar=False)
    assert failure.value.exec_count == 3


def test_parameters_need_a_tagged_cell(tmp_path, write_notebook):
    notebook = write_notebook(tmp_path / "mine.ipynb", "path = 'example.csv'")
    with pytest.raises(an.AnalysisError, match='no cell tagged "parameters"'):
        an.run_report(notebook, tmp_path / "r.html", path="mine.csv")


def test_only_values_that_differ_are_injected(tmp_path, write_notebook):
    notebook = write_notebook(tmp_path / "mine.ipynb", "# Parameters\na = 1\nb = 2 * a\nc = [0.5]")
    source = Source.open(notebook)
    assert Job.plan(source, tmp_path / "r.html", {}).injected == {}
    given = {"b": "5", "c": "1,2"}
    assert Job.plan(source, tmp_path / "r.html", given).injected == {"b": 5, "c": [1.0, 2.0]}


def test_a_run_leaves_no_thread_behind(tmp_path, write_notebook):
    write_notebook(tmp_path / "short.ipynb", "1")
    before = set(threading.enumerate())
    an.run_report(tmp_path / "short.ipynb", tmp_path / "r.html")
    assert not [t for t in set(threading.enumerate()) - before if isinstance(t, HBChannel)]
