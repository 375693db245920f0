import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

import nbformat
import numpy as np
import pytest
from joblib import parallel_config
from sklearn.ensemble import RandomForestClassifier

import analysis as an
from analysis.cli import main
from analysis.resampling.batches import run_resamples

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def on_cluster(client):
    return lambda: parallel_config(backend="dask", client=client)


def figures(admissions):
    model = an.logistic("admit ~ gre + gpa + factor(rank)", admissions)
    selected = an.forward_select("admit ~ .", admissions, n_terms=2)
    return [
        model.roc().auc_ci("bootstrap", n_boot=5_000).replicates,
        an.cross_validate(selected, repeats=1).folds.to_numpy(float),
        an.optimism(model, n_boot=40).replicates.to_numpy(),
    ]


def test_tasks_run_on_the_workers_and_inner_loops_stay_there(client, on_cluster):
    def task(number):
        return [os.getpid(), *run_resamples(lambda _: os.getpid(), 2, "")]

    with on_cluster():
        processes = np.array(run_resamples(task, 9, ""))
    assert set(processes[:, 0]) <= set(client.run(os.getpid).values())
    assert (processes[:, 0] == processes.T).all()


def test_a_cluster_gives_the_same_figures(on_cluster, admissions):
    with on_cluster():
        there = figures(admissions)
    for remote, local in zip(there, figures(admissions), strict=True):
        np.testing.assert_array_equal(remote, local)


def with_gaps(admissions):
    holed = admissions[["gre", "rank"]]
    return admissions.assign(**holed.mask(np.random.default_rng(0).random(holed.shape) < 0.15))


FORMULA = "admit ~ gre + gpa + rank"
RECIPES = {
    "additive": lambda data: an.additive(FORMULA, with_gaps(data)),
    "penalized": lambda data: an.penalized(FORMULA, data, folds=3),
    "scorecard": lambda data: an.scorecard(FORMULA, with_gaps(data)),
    "imputed": lambda data: an.logistic(FORMULA, with_gaps(data), impute=3),
    "imputed stepwise": lambda data: an.stepwise(FORMULA, with_gaps(data), impute=3),
    "estimator": lambda data: an.from_estimator(
        RandomForestClassifier(5, min_samples_leaf=20), FORMULA, data
    ),
}


@pytest.mark.parametrize("fit", RECIPES.values(), ids=RECIPES)
def test_every_recipe_gives_the_same_figures_on_a_cluster(on_cluster, admissions, fit):
    def validated():
        model = fit(admissions)
        return [
            model.predict()["estimate"],
            an.cross_validate(model, folds=4, repeats=2).folds,
            an.optimism(model, n_boot=20).replicates,
        ]

    with on_cluster():
        there = validated()
    for remote, local in zip(there, validated(), strict=True):
        np.testing.assert_array_equal(remote, local)


def test_an_error_on_a_worker_reaches_the_caller(on_cluster):
    def task(number):
        raise an.AnalysisError("Mend this.")

    with on_cluster(), pytest.raises(an.AnalysisError, match="Mend this"):
        run_resamples(task, 3, "")


def test_the_command_resamples_on_its_scheduler_and_shows_no_bar(client, tmp_path, monkeypatch):
    monkeypatch.setattr("warnings.formatwarning", None)
    source = """
import os
from analysis.core import progress
from analysis.resampling import batches
progress.PATIENCE_SECONDS = 0
print(batches.run_resamples(lambda _: os.getpid(), 8, "Count" + "ing"))
"""
    notebook, out = tmp_path / "mine.ipynb", tmp_path / "out" / "page.html"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), notebook)
    words = ["render", str(notebook), "--out", str(out), "--scheduler", client.scheduler.address]
    assert main(words) == 0
    (output,) = nbformat.read(out.with_suffix(".ipynb"), 4).cells[0].outputs
    assert set(json.loads(output.text)) <= set(client.run(os.getpid).values())
    assert "Counting" not in out.read_text(encoding="utf-8")


def test_a_worker_lost_mid_run_changes_nothing(on_cluster, admissions, tmp_path):
    @dataclass
    class Fatal(an.Recipe):
        """A recipe that ends the process of the worker which makes the tenth refit."""

        recipe: object
        folder: Path

        def fit(self, design, counts):
            with (self.folder / "refits").open("a") as refits:
                refits.write(".")
            if (self.folder / "refits").stat().st_size >= 10 and not (
                self.folder / "lost"
            ).exists():
                (self.folder / "lost").touch()
                os._exit(1)
            return self.recipe.fit(design, counts)

    model = an.logistic("admit ~ gre + gpa", admissions)
    training = replace(model.training, recipe=Fatal(model.training.recipe, tmp_path))
    with on_cluster():
        survived = an.optimism(replace(model, training=training), n_boot=60)
    assert (tmp_path / "lost").exists()
    assert survived.replicates.equals(an.optimism(model, n_boot=60).replicates)
