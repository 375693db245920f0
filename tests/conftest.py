import warnings
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import matplotlib.pyplot as plt
import pandas as pd
import pytest
from hypothesis import settings

import analysis as an
from analysis.core.labels import use_labels

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

TESTS = Path(__file__).parent
PUBLISHED = TESTS.parent.parent / "shared" / "checks" / "published"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def trap():
    """Read a small synthetic input, on which other tools go wrong, by the start of its name."""

    def read(prefix):
        path = min(TESTS.glob(f"traps/{prefix}*.csv"), key=lambda path: len(path.name))
        return pd.read_csv(path, keep_default_na=False, na_values=[""])

    return read


@pytest.fixture(scope="session")
def published_file():
    """Find a third-party file that may not be redistributed, or skip where it is absent."""

    def find(name):
        if not PUBLISHED.is_dir():
            pytest.skip("the third-party data files are not beside this checkout")
        return PUBLISHED / name

    return find


@pytest.fixture(scope="session")
def published(published_file):
    """Read a third-party CSV file."""
    return lambda name: pd.read_csv(published_file(f"{name}.csv"))


@pytest.fixture
def admissions():
    return an.load_example("admissions")


@pytest.fixture
def smoking():
    return an.load_example("smoking")


@pytest.fixture
def run_template(monkeypatch):
    """Run a template's cells here, with no kernel, and give its variables.

    It stops after the cell that holds ``until``. ``edits`` gives the code to run in place of the
    cell that holds a key. With ``only``, a cell that shows something is run only if it holds one
    of those texts.
    """
    from analysis.reporting.notebook.files import find_notebook, has_tag, read_notebook

    monkeypatch.setattr("warnings.formatwarning", warnings.formatwarning)

    def run(settings, until="report.close()", edits=None, only=None, template="model_report"):
        given = settings if isinstance(settings, dict) else settings.model_dump(exclude_unset=True)
        cells = read_notebook(find_notebook(template))["cells"]
        parameters, *cells = (cell for cell in cells if cell["cell_type"] == "code")
        assert has_tag(parameters, "parameters")
        names, edits = {}, dict(edits or {})
        exec(parameters["source"], names)
        names |= given | {"In": [""]}
        for cell in cells:
            key = next((key for key in edits if key in cell["source"]), None)
            source = edits.pop(key) if key else cell["source"]
            if only is not None and not any(text in source for text in only):
                source = source.replace("report.show_data()", "")
                source = "" if "report.show_" in source else source
            names["In"].append(source)
            exec(source, names)
            if until in cell["source"]:
                assert not edits, f"No cell holds {edits}"
                return SimpleNamespace(**names)
        raise AssertionError(f"No cell holds {until}")

    return run


@pytest.fixture
def resample(run_template):
    """Give the model report's variables, once it has refitted its models."""
    return lambda settings: run_template(settings, until="show_ranking", only=["show_ranking"])


@pytest.fixture
def fit_models(run_template):
    """Give the models that the model report fits under some settings."""
    return lambda settings: run_template(settings, until="report.adopt", only=()).models


@pytest.fixture(autouse=True)
def _no_labels():
    """A report's labels last as long as its process, which here runs other tests too."""
    use_labels({}, {})
