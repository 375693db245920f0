"""Keeping BLAS to one thread while the package computes.

Its last digits depend on its number of threads, and a search turns last digits into different
answers. Its idle threads also spin on the cores that resamples need.
"""

import sys
import threading
from contextlib import ContextDecorator, ExitStack
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@lru_cache(1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import can load another."""
    return ThreadpoolController().select(user_api="blas")


class _OneThread(ContextDecorator):
    """Holds the limit, which is the whole process's, until its last holder has ended."""

    def __init__(self) -> None:
        self._lock, self._limits, self._holders = threading.Lock(), ExitStack(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._limits.enter_context(_libraries(len(sys.modules)).limit(limits=1))
            self._holders += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limits.close()


_ONE_THREAD = _OneThread()


def one_thread() -> _OneThread:
    """Give the limit, as a decorator or for a ``with`` block."""
    return _ONE_THREAD
