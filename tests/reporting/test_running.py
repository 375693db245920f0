import pytest

import analysis as an
from analysis.reporting.parameters.live_notebook import LiveParameters

DEFAULTS = """# Parameters. Change them here.
data_path = "example.csv"
event = "1"
stepwise = True
predictors = ["x"]
limit = None
formula = "y ~ ns(age, df=3)"
"""


def run(*cells, settings=None):
    namespace = {"In": ["", *cells, "report = an.Report(globals())"]}
    for cell in cells:
        exec(cell, namespace)
    return LiveParameters(settings, namespace).settings, namespace


def test_what_papermill_passes_as_text_takes_the_type_of_its_default():
    injected = """# Parameters\nstepwise = "false"\npredictors = '["a","b"]'\nevent = '2'"""
    settings, namespace = run(DEFAULTS, injected + '\nformula = "y ~ x"\nlimit = "0.5"')
    assert namespace["stepwise"] is False
    assert namespace["predictors"] == settings.predictors == ["a", "b"]
    assert (settings.event, settings.formula, settings.limit) == ("2", "y ~ x", 0.5)


@pytest.mark.parametrize("injected", ["event = 7", "data_path = 1.1", "predictors = 7"])
def test_text_that_papermill_made_a_number_is_refused(injected):
    with pytest.raises(an.AnalysisError, match=f"-r {injected.split()[0]} VALUE"):
        run(DEFAULTS, f"# Parameters\n{injected}")


def test_a_template_takes_a_number_for_the_event_but_not_for_a_column():
    cell = '# Parameters.\nfile = "d.csv"\noutcome = "1.10"'
    settings, _ = run(cell, "# Parameters\nevent = 7", settings="model_report")
    assert an.roc(["007", "070"], [1, 0], event=settings.event).auc == 1
    with pytest.raises(an.AnalysisError, match="-r outcome VALUE"):
        run(cell, "# Parameters\noutcome = 1.1", settings="model_report")


@pytest.mark.parametrize("defaults", [DEFAULTS, DEFAULTS.partition("\n")[2]])
def test_a_misspelt_parameter_fails(defaults):
    with pytest.raises(an.AnalysisError, match=r"'datapath'\. Did you mean 'data_path'"):
        run(defaults, '# Parameters\ndatapath = "mine.csv"')


@pytest.mark.parametrize("defaults", [DEFAULTS, DEFAULTS.partition("\n")[2]])
def test_a_missing_tag_fails_rather_than_running_the_default(defaults):
    with pytest.raises(an.AnalysisError, match='the tag "parameters"'):
        run('# Parameters\ndata_path = "mine.csv"', defaults)


def test_the_latest_edit_of_the_cell_counts():
    edited = DEFAULTS.replace("True", "False") + "added = 3"
    settings, _ = run(DEFAULTS, "Report = dict\nreport = Report()", "scratch = 1", edited)
    assert (settings.stepwise, settings.added) == (False, 3)


def test_a_cell_of_imports_is_not_taken_for_the_parameters():
    settings, _ = run("import math\nWIDTH = 3", "# Parameters\nseed = 1")
    assert settings.model_dump() == {"seed": 1}


def test_a_copy_of_a_bundled_notebook_may_add_a_parameter_but_not_misspell_one():
    cell = (
        "# Parameters.\nspline_df = 3\nage = 65\ncutoff = 0.1\nn_boot = 10\nfolds = 2\n"
        "repeats = 1\nn_optimism = 10\nseed = 0\n"
    )
    assert run(cell + "colour = 'red'", settings="smoking")[0].colour == "red"
    with pytest.warns(an.AnalysisWarning, match="The report's parameter is cutoff"):
        assert run(cell + "cutoffs = [0.2]", settings="smoking")[0].cutoffs == [0.2]
    with pytest.raises(an.AnalysisError, match="Did you mean 'cutoff'"):
        run(cell.replace("cutoff", "cutof"), settings="smoking")
    with pytest.raises(an.AnalysisError, match="cutoff must be less than 1"):
        run(cell.replace("0.1", "10"), settings="smoking")
