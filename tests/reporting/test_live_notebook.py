"""What a user meets in JupyterLab, where cells are added, edited and run again in any order."""

import hashlib
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell

import analysis as an
from analysis.reporting.notebook.files import find_notebook, read_notebook
from analysis.reporting.notebook.reader import read_document
from analysis.reporting.runner.planning import Source
from analysis.reporting.writers.page import write_page

TABLE = 'report.table(pd.DataFrame({"x": [1]}), %r)'


@pytest.fixture
def lab(monkeypatch, shown, tmp_path):
    """Run a cell by its name, as a kernel would, and give the text of what it showed."""
    monkeypatch.chdir(tmp_path)
    for name, rows in (("a.csv", 400), ("b.csv", 300)):
        an.load_example("admissions").head(rows).to_csv(name, index=False)
    names = {"In": [""], "an": an, "pd": pd}

    def run(cell, source):
        names["In"].append(source)
        running = cell, len(names["In"])
        monkeypatch.setattr("analysis.reporting.notebook.cells.running_cell", lambda: running)
        shown.clear()
        exec(source, names)
        return " ".join(output["data"]["text/html"] for output in shown)

    return run


def open_on(lab, file):
    lab("parameters", f'# Parameters.\nfile = "{file}"\noutcome = "admit"\nmodel = ["gpa"]')


def read_and_fit(lab):
    lab("data", "data = an.read_data(file, **report.reading)")
    lab("fit", "models = report.adopt([plan.fit() for plan in report.plan(data)])")
    return lab("flow", "report.show_data()")


def test_a_changed_file_is_analysed_and_recorded_after_a_rerun_from_the_data(lab):
    open_on(lab, "a.csv")
    lab("open", "report = an.ModelReport(globals())")
    assert "Of 400 records" in read_and_fit(lab)
    open_on(lab, "b.csv")
    assert "Of 300 records" in read_and_fit(lab)
    closing = lab("close", "report.close()")
    assert "b.csv" in closing and "a.csv" not in closing


def test_no_record_is_made_of_a_setting_that_some_cell_did_not_use(lab):
    open_on(lab, "a.csv")
    lab("open", "report = an.ModelReport(globals())")
    read_and_fit(lab)
    open_on(lab, "a.csv")
    assert "a.csv" in lab("close", "report.close()")
    open_on(lab, "b.csv")
    lab("flow", "report.show_data()")
    with pytest.raises(an.AnalysisError, match="since file changed"):
        lab("close", "report.close()")


def test_no_record_is_made_of_data_that_a_later_cell_did_not_use(lab):
    lab("open", "report = an.Report(globals())")
    lab("data", 'report.data(an.read_data("a.csv"), "a.csv")')
    lab("table", TABLE % "Counts")
    lab("data", 'report.data(an.read_data("b.csv"), "b.csv")')
    with pytest.raises(an.AnalysisError, match="since the data changed"):
        lab("close", "report.close()")
    lab("table", TABLE % "Counts")
    assert "a.csv" not in lab("close", "report.close()")


def test_a_file_that_was_saved_again_is_not_recorded_for_the_rows_read_before(lab):
    open_on(lab, "a.csv")
    lab("open", "report = an.ModelReport(globals())")
    read_and_fit(lab)
    Path("a.csv").write_bytes(Path("b.csv").read_bytes())
    with pytest.raises(an.AnalysisError, match=r"a\.csv has changed since it was read"):
        lab("fit", "models = report.adopt([plan.fit() for plan in report.plan(data)])")
    assert "Of 300 records" in read_and_fit(lab)
    assert hashlib.sha256(Path("b.csv").read_bytes()).hexdigest() in lab("close", "report.close()")


def test_reading_the_data_again_outdates_the_cells_below(lab):
    open_on(lab, "a.csv")
    lab("open", "report = an.ModelReport(globals())")
    read_and_fit(lab)
    lab("data", "data = an.read_data(file, **report.reading).head(100)")
    with pytest.raises(an.AnalysisError, match="since the data changed"):
        lab("close", "report.close()")


def test_a_parameter_that_another_cell_changed_is_not_recorded(lab):
    lab("parameters", '# Parameters.\ncutoff = 0.1\nseed = 7\nmodel = "gpa"')
    lab("open", "report = an.Report(globals())")
    lab(
        "scratch",
        "cutoff = 0.2\nseed = 7\nmodel = an.logistic('admit ~ gpa', an.read_data('a.csv'))",
    )
    closing = lab("close", "report.close()")
    assert "seed: 7" in closing and "model: gpa" in closing
    assert "cutoff: 0.1" not in closing and "sets another value: cutoff." in closing


def test_a_parameter_whose_line_is_deleted_takes_its_default(lab):
    lab("parameters", '# Parameters.\nfile = "a.csv"\noutcome = "admit"\nsubgroup = ["rank"]')
    lab("open", "report = an.ModelReport(globals())")
    open_on(lab, "a.csv")
    read_and_fit(lab)
    assert "[] None" in lab("own", "report.say(f'{subgroup} {period}')")


def test_the_setting_of_a_deleted_section_is_not_recorded(from_template, lab):
    given = {"file": "a.csv", "outcome": "admit", "model": ["gpa"], "validation": "b.csv"}
    given |= {"subgroup": ["rank"], "repeats": 1, "n_boot": 5}
    out = from_template(given, edits={"later_rows": ""})
    assert out["settings"]["subgroup"] == ["rank"] and "validation" not in out["settings"]
    assert "code was edited" in out["text"]


def test_what_is_added_below_the_closing_cell_is_recorded_and_may_make_the_page(
    write_notebook, tmp_path
):
    path = write_notebook(
        tmp_path / "mine.ipynb",
        "import analysis as an\nreport = an.Report(globals())",
        "# The end.\nreport.close()",
        "report.record(late=1)",
        'an.run_report("mine.ipynb", "again.html")',
    )
    files = an.run_report(path, tmp_path / "mine.html")
    assert json.loads(files.json.read_bytes())["values"] == {"late": 1}
    assert not (tmp_path / "again.html").exists()
    assert "again.html" not in re.sub(
        r"<details.*?</details>", "", files.html.read_text(), flags=re.S
    )


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"application/json": {"my_answer": 42}}, "my_answer"),
        ({"image/gif": "R0lG"}, "data:image/gif;base64,R0lG"),
        ({"text/markdown": "![a](my%20map.png)"}, "data:image/png;base64,bWFw"),
        ({"text/html": "<img src='my map.png'>"}, "data:image/png;base64,bWFw"),
    ],
)
def test_any_output_is_in_the_page(tmp_path, data, expected):
    (tmp_path / "my map.png").write_bytes(b"map")
    notebook, place = edited_template(tmp_path, cells=[("code", "show()")])
    output = {"output_type": "display_data", "data": data, "metadata": {}}
    notebook["cells"][place + 1]["outputs"] = [output]
    page = write_page(read_document(notebook, tmp_path / "mine.ipynb"))
    assert expected in page


def test_a_table_keeps_its_number_under_a_new_caption(lab, tmp_path):
    lab("open", "report = an.Report(globals())")
    lab("first", TABLE % "At 0.1")
    lab("second", TABLE % "Other")
    assert "Table 1." in lab("first", TABLE % "At 0.2")
    assert "Table 2." in lab("second", TABLE % "Other")
    lab("export", 'report.export("out")')
    assert sorted(path.stem for path in tmp_path.glob("out/tables/*.csv")) == ["at-0-2", "other"]


def edited_template(tmp_path, parameter="", cells=()):
    notebook = read_notebook(find_notebook("model_report"))
    notebook["cells"][1]["source"] += f"\n{parameter}"
    place = next(i for i, cell in enumerate(notebook["cells"]) if "show_profiles" in cell["source"])
    notebook["cells"][place + 1 : place + 1] = [
        {"cell_type": kind, "source": source, "metadata": {}, "outputs": []}
        for kind, source in cells
    ]
    (tmp_path / "mine.ipynb").write_text(json.dumps(notebook))
    return notebook, place


def test_a_parameter_like_a_setting_is_the_users_own_if_a_cell_reads_it(tmp_path):
    edited_template(tmp_path, "cutoffs = [0.1]", [("code", "print(cutoffs)")])
    assert "cutoffs" in Source.open(tmp_path / "mine.ipynb").model.model_fields
    edited_template(tmp_path, "cutoffs = [0.1]")
    with pytest.raises(an.AnalysisError, match="Did you mean 'cutoff'"):
        Source.open(tmp_path / "mine.ipynb")


@pytest.mark.parametrize("kind", ["markdown", "raw", "code"])
def test_a_cell_added_to_a_skipped_section_is_in_the_page(lab, shown, tmp_path, kind):
    notebook, place = edited_template(tmp_path, cells=[(kind, "my_own_words")])
    lab("open", "an.Report({}).wanted(False)")
    notebook["cells"][place]["outputs"] = list(shown)
    assert "my_own_words" in write_page(read_document(notebook, tmp_path / "mine.ipynb"))


def test_a_mendable_error_shows_the_users_line_and_no_other(monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setattr(InteractiveShell, "init_sys_modules", lambda self: None)
    shell, printed = InteractiveShell(), []
    shell._showtraceback = lambda kind, error, lines: printed.extend(lines)
    shell.run_cell(
        'import analysis as an\nan.logistic("admit ~ gpaa", an.load_example("admissions"))'
    )
    where, message = printed
    assert where.startswith("Line 2: an.logistic(") and "Did you mean 'gpa'" in message


@pytest.mark.parametrize(
    "source",
    [
        "from analysis.inputs.camp import make_camp",
        "from analysis.reporting.validation_report import update_section as u\nu.show_update(1, 2)",
    ],
)
def test_a_copy_whose_private_names_have_changed_is_told_the_step(write_notebook, tmp_path, source):
    path = write_notebook(tmp_path / "old.ipynb", source)
    with pytest.raises(an.AnalysisError, match="Run workbook init in a new folder"):
        an.run_report(path, tmp_path / "old.html")
