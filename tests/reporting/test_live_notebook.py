"""What a user meets in JupyterLab, where cells are added, edited and run again in any order."""

import json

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


def test_a_copy_that_imports_a_moved_module_is_told_the_step(write_notebook, tmp_path):
    path = write_notebook(tmp_path / "old.ipynb", "from analysis.inputs.camp import make_camp")
    with pytest.raises(an.AnalysisError, match="Run workbook init in a new folder"):
        an.run_report(path, tmp_path / "old.html")
