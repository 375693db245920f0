"""The one loop that runs resamples: in batches through joblib, with a progress bar."""

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend
from tqdm import tqdm

T = TypeVar("T")

# A report sets this in its kernel, where nobody is watching.
QUIET_VARIABLE = "WORKBOOK_QUIET"
# Long enough to hide joblib's cost per batch, short enough for Ctrl-C to feel prompt.
BATCH_SECONDS = 0.1
# Work this short is over before a pool of threads has paid for itself.
SERIAL_SECONDS = 0.03

_running = threading.local()


class _StoppedError(Exception):
    """Ends a batch whose caller has been interrupted."""


_stop_signals: dict[int, threading.Event] = {}


def run_resamples(task: Callable[[int], T], count: int, label: str) -> list[T]:
    """Give ``[task(0), ..., task(count - 1)]``, computed side by side.

    A task must depend on its number alone, never on shared random state, so that the figures are
    the same on any number of threads. It runs on threads unless ``joblib.parallel_config`` names
    another backend, so it should pickle. A call from inside a task runs serially.
    """
    if getattr(_running, "loop", None) is not None:
        return _run_batch(task, range(count), _running.loop)
    stop = threading.Event()
    loop = id(stop)
    _stop_signals[loop] = stop
    try:
        with _progress_bar(count, label) as bar:
            return _run_all(task, count, loop, bar)
    except BaseException:
        stop.set()
        raise
    finally:
        if not stop.is_set():
            del _stop_signals[loop]


def _run_all(task: Callable[[int], T], count: int, loop: int, bar: tqdm) -> list[T]:
    started = time.perf_counter()
    results = _run_batch(task, range(min(count, 1)), loop)
    seconds = max(time.perf_counter() - started, 1e-6)
    bar.update(len(results))
    backend, n_jobs = get_active_backend(prefer="threads")
    if getattr(backend, "uses_threads", False) and seconds * count < SERIAL_SECONDS:
        return results + _run_batch(task, range(1, count), loop)
    size = max(1, min(int(BATCH_SECONDS / seconds), count // 8))
    batches = [range(start, min(start + size, count)) for start in range(1, count, size)]
    with parallel_config(prefer="threads"):
        pool = Parallel(n_jobs=n_jobs or -1, return_as="generator", batch_size=1)
        for batch in pool(delayed(_run_batch)(task, numbers, loop) for numbers in batches):
            results += batch
            bar.update(len(batch))
    return results


def _run_batch(task: Callable[[int], T], numbers: range, loop: int) -> list[T]:
    outer, _running.loop = getattr(_running, "loop", None), loop
    stop = _stop_signals.get(loop)
    results = []
    try:
        for number in numbers:
            if stop is not None and stop.is_set():
                raise _StoppedError
            results.append(task(number))
    finally:
        _running.loop = outer
    return results


def _progress_bar(count: int, label: str) -> tqdm:
    watched = "ipykernel" in sys.modules or sys.stderr.isatty()
    quiet = QUIET_VARIABLE in os.environ or not watched
    return tqdm(total=count, desc=label, delay=1, leave=False, disable=quiet)
