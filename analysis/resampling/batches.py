"""The one loop that runs resamples: on threads, or in batches on the cluster that joblib names."""

import math
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from analysis.core.audience import is_watched
from analysis.core.progress import progress_bar
from analysis.kernels.threads import inside_loop, map_threads

T = TypeVar("T")

# Each batch carries the data, so that any worker can redo a lost one. Hence they are few.
BATCHES_PER_WORKER = 4
# A fit to a smaller matrix spends its time in Python, so threads would only queue for the GIL.
THREADED_FIT_CELLS = 15_000


def run_resamples(
    task: Callable[[int], T], count: int, label: str, cells: float = math.inf
) -> list[T]:
    """Give ``[task(0), ..., task(count - 1)]``, computed side by side.

    A task must depend on its number alone, never on shared random state, so that the figures are
    the same on any number of threads. It runs on threads unless ``joblib.parallel_config`` names
    another backend, so it should pickle. A call from inside a task stays where that task is.
    Where a task is a fit, ``cells`` is the size of its matrix.
    """
    backend, n_jobs = get_active_backend(prefer="threads")
    if inside_loop() or getattr(backend, "uses_threads", False):
        return run_locally(task, count, label, cells)
    size = count // (BATCHES_PER_WORKER * effective_n_jobs(n_jobs or -1)) + 1
    batches = [range(count)[first : first + size] for first in range(0, count, size)]
    pool = Parallel(n_jobs or -1, return_as="generator", batch_size=1, max_nbytes=None)
    results: list[T] = []
    with progress_bar(count, label) as bar:
        for batch in pool(delayed(map_threads)(task, numbers, threads=1) for numbers in batches):
            results += batch
            bar.update(len(batch))
    return results


def run_locally(
    task: Callable[[int], T], count: int, label: str, cells: float = math.inf
) -> list[T]:
    """As ``run_resamples``, for work that is not worth sending to a cluster."""
    threads = 1 if cells < THREADED_FIT_CELLS else None
    run = partial(map_threads, task, range(count), threads=threads)
    if inside_loop() or not is_watched():
        return run()
    with progress_bar(count, label) as bar:
        return run(progress=lambda done: bar.update(done - bar.n))
