import _thread
import io
import os
import signal
import sys
import threading
import time
from functools import partial

import numpy as np
import pandas as pd
import pytest
from joblib import cpu_count, parallel_config
from jupyter_client.manager import KernelManager
from threadpoolctl import threadpool_limits

import analysis as an
from analysis.core.audience import QUIET_VARIABLE
from analysis.kernels.threads import map_threads
from analysis.resampling.batches import run_resamples

# Only a failing test waits this long.
GIVE_UP = 20


def meet(barrier, number):
    """Ends only if enough tasks are running at once."""
    barrier.wait(GIVE_UP)
    return number


def thread_of(number):
    time.sleep(0.001)
    return threading.get_ident()


@pytest.mark.parametrize("count", [0, 1, 2, 1_000])
def test_results_come_in_order(count):
    assert run_resamples(str, count, "") == [str(number) for number in range(count)]


@pytest.mark.parametrize(("config", "threads"), [({}, cpu_count()), ({"n_jobs": 5}, 5)])
def test_every_thread_allowed_is_used(config, threads):
    task = partial(meet, threading.Barrier(threads))
    with parallel_config(**config):
        assert run_resamples(task, 2 * threads, "") == list(range(2 * threads))


@pytest.mark.parametrize("threads", [1, 3])
def test_nested_loops_share_the_threads_allowed(threads):
    with parallel_config(n_jobs=threads):
        used = run_resamples(lambda _: run_resamples(thread_of, 6, ""), 6, "")
    assert len(np.unique(used)) <= threads


def test_small_fits_stay_on_the_calling_thread():
    assert set(run_resamples(thread_of, 20, "", cells=100)) == {threading.get_ident()}


def test_a_loop_inside_a_lone_task_gets_the_idle_threads():
    inner = partial(meet, threading.Barrier(3))
    with parallel_config(n_jobs=3):
        assert run_resamples(lambda _: run_resamples(inner, 3, ""), 1, "") == [[0, 1, 2]]


def test_the_first_error_is_raised_and_ends_the_loop():
    second_failed, started = threading.Event(), []

    def task(number):
        started.append(number)
        if number == 0:
            second_failed.wait(GIVE_UP)
            time.sleep(0.01)
        second_failed.set()
        raise ValueError(number)

    with parallel_config(n_jobs=2), pytest.raises(ValueError, match=r"^0$"):
        run_resamples(task, 100, "")
    assert sorted(started) == [0, 1]


@pytest.fixture
def heeding_ctrl_c():
    """A shell starts a background job with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_every_thread_even_inside_a_task(heeding_ctrl_c):
    steps, both_running = [], threading.Barrier(2)

    def step(number):
        steps.append(number)
        if threading.current_thread() is threading.main_thread():
            _thread.interrupt_main()
        time.sleep(0.002)

    def long_task(number):
        both_running.wait(GIVE_UP)
        run_resamples(step, 2_000, "")

    with parallel_config(n_jobs=2):
        with pytest.raises(KeyboardInterrupt):
            run_resamples(long_task, 2, "")
        # The one helper can join this loop only once it has left the other.
        run_resamples(partial(meet, threading.Barrier(2)), 2, "")
    assert len(steps) < 1_000


def test_progress_is_told_in_the_calling_thread():
    told = []
    map_threads(thread_of, range(30), threads=3, progress=lambda _: told.append(thread_of(0)))
    assert set(told) == {threading.get_ident()}


def all_figures(small, large):
    model, caravan = an.logistic("y ~ .", small), an.load_example("caravan")
    return [
        an.logistic("y ~ .", large).coefficients(),
        an.logistic("y ~ .", large, weights=1 + large["x0"].abs().to_numpy()).coefficients(),
        an.logistic("y ~ .", small, firth=True).coefficients("wald"),
        model.odds_ratios(),
        (wide := an.logistic("Purchase ~ .", caravan)).coefficients("wald"),
        wide.predict(),
        wide.collinearity(),
        model.roc().auc_ci("bootstrap", n_boot=600).replicates,
        an.cross_validate(model, repeats=2).folds,
        an.optimism(model, n_boot=20).replicates,
        an.forward_select("y ~ .", small, max_terms=3).steps,
    ]


def test_figures_do_not_depend_on_the_number_of_threads():
    random = np.random.default_rng(0)
    large = pd.DataFrame(random.normal(size=(140_000, 7))).add_prefix("x")
    large["y"] = large["x0"] + large["x1"] + random.logistic(size=len(large)) > 1
    with parallel_config(n_jobs=1), threadpool_limits(1):
        alone = all_figures(large[:2_500], large)
    with parallel_config(n_jobs=4), threadpool_limits(4):
        shared = all_figures(large[:2_500], large)
    for one, many in zip(alone, shared, strict=True):
        pd.testing.assert_frame_equal(pd.DataFrame(one), pd.DataFrame(many), check_exact=True)


@pytest.mark.parametrize(
    ("terminal", "report", "shown"),
    [(True, False, True), (False, False, False), (True, True, False)],
)
def test_the_bar_shows_in_a_terminal_only(monkeypatch, terminal, report, shown):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr("analysis.core.progress.PATIENCE_SECONDS", 0)
    if report:
        monkeypatch.setenv(QUIET_VARIABLE, "1")
    run_resamples(lambda _: run_resamples(str, 3, "Inner"), 5, "Outer")
    assert ("Outer" in stream.getvalue()) == shown
    assert "Inner" not in stream.getvalue()


LOOP = """
from analysis.core import progress
from analysis.resampling import batches
progress.PATIENCE_SECONDS = 0
print(sum(batches.run_resamples(int, 10, "Counting")))
"""


def test_the_bar_shows_in_an_open_notebook(tmp_path):
    manager, written = KernelManager(), []
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel(env=os.environ | {"IPYTHONDIR": str(tmp_path)})
    client = manager.blocking_client()
    try:
        client.start_channels()
        client.wait_for_ready(60)
        client.execute_interactive(
            LOOP,
            output_hook=lambda output: written.append(
                str(output["content"].get("data") or output["content"].get("text", ""))
            ),
        )
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert "Counting" in "".join(written)
    assert "45" in "".join(written)
