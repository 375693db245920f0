"""A rebuilt report is left in place where only the machine's rounding would change it."""

import json
from dataclasses import replace

from analysis.reporting.record.comparison import differences
from analysis.reporting.runner.pipeline import run_jobs
from analysis.reporting.runner.planning import Job, Source

CELLS = (
    "md:# Mine",
    "import analysis as an\nreport = an.Report(globals())",
    "report.record(auc=float(open('auc.txt').read()))\nreport.close()",
)


def test_only_another_figure_or_notebook_replaces_a_report(tmp_path, write_notebook):
    def build(auc, *more_cells):
        notebook = write_notebook(tmp_path / "mine.ipynb", *CELLS, *more_cells)
        (tmp_path / "auc.txt").write_text(repr(auc))
        job = Job.plan(Source.open(notebook), tmp_path / "out" / "mine.html", {})
        assert [error for _, error in run_jobs([replace(job, keeps_equal=True)])] == [None]
        return json.loads(job.files.json.read_bytes())["values"]["auc"]

    assert build(0.7) == 0.7
    assert build(0.7 + 1e-12) == 0.7
    assert build(0.7001) == 0.7001
    assert build(0.7001 + 1e-12, "md:A new sentence.") == 0.7001 + 1e-12


def test_versions_are_no_figures_but_words_and_lengths_are():
    old = {"versions": {"python": "3.11.7"}, "findings": ["Good."], "values": {"x": [1.0]}}
    assert not differences(old, old | {"versions": {"python": "3.14.0"}}, "mine")
    assert differences(old, old | {"findings": ["Poor."]}, "mine")
    assert differences(old, old | {"values": {"x": [1.0, 2.0]}}, "mine")
