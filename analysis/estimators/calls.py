"""Calling an estimator: how many threads it may use, and what its failure is called."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from joblib import parallel_config
from sklearn.svm import LinearSVC
from threadpoolctl import ThreadpoolController

from analysis.core.errors import FitError, LimitError, SettingError
from analysis.estimators.parts import name_of, parts_of, settings_of
from analysis.kernels.threads import inside_loop

# liblinear and libsvm draw from one generator for the whole process, so fits side by side would
# take each other's random numbers.
_SHARED_GENERATOR = threading.RLock()


class _Hush:
    """Keeps warnings quiet while any resample runs, and then puts the user's filters back.

    scikit-learn saves, clears and restores the process's filters, which threads would leave in
    disorder. What an estimator has to say of the whole sample is in the model's notes.
    """

    def __init__(self) -> None:
        self._lock, self._saved, self._callers = threading.Lock(), ExitStack(), 0

    def __enter__(self) -> None:
        with self._lock:
            self._callers += 1
            if self._callers == 1:
                self._saved.enter_context(warnings.catch_warnings(record=True, action="ignore"))

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._callers -= 1
            if self._callers == 0:
                self._saved.close()


_HUSH = _Hush()


@contextmanager
def calling(estimator: Any, failure: str) -> Iterator[None]:
    """Raise any error as a FitError. Inside a resample, which has one core, use one thread.

    Elsewhere only the estimator's own ``n_jobs`` counts. That of ``parallel_config`` is for
    resampling, and would change the order in which an ensemble adds up its members.
    """
    with ExitStack() as stack:
        stack.enter_context(parallel_config(n_jobs=1))
        if inside_loop():
            stack.enter_context(_HUSH)
            stack.enter_context(_openmp(type(estimator).__module__).limit(limits=1))
            stack.enter_context(parallel_config(backend="sequential"))
            if any(map(_uses_shared_generator, parts_of(estimator))):
                stack.enter_context(_SHARED_GENERATOR)
        try:
            yield
        except (FitError, LimitError, SettingError, MemoryError):
            raise
        except Exception as error:
            raise FitError(f"{name_of(estimator)} {failure}: {gist(error)}") from error


def gist(problem: Exception) -> str:
    """Give the line of a message that names the cause. A search quotes whole tracebacks."""
    lines = str(problem).strip().splitlines() or [type(problem).__name__]
    causes = [line.partition("Error: ")[2] for line in lines[1:] if "Error: " in line]
    return (causes[-1] if causes else lines[0]).rstrip(".:") + "."


@cache
def _openmp(module: str) -> ThreadpoolController:
    """Find the libraries once for each estimator's module, since its package may bring its own."""
    return ThreadpoolController().select(user_api="openmp")


def _uses_shared_generator(part: Any) -> bool:
    settings = settings_of(part)
    return (
        isinstance(part, LinearSVC)
        or settings.get("solver") == "liblinear"
        or settings.get("probability") is True
    )
