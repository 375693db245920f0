"""Keeping BLAS to one thread while the package computes.

Its last digits depend on its number of threads, and a search turns last digits into different
answers. Its idle threads also spin on the cores that resamples need.
"""

import threading
from contextlib import ContextDecorator, ExitStack
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    """Find NumPy's BLAS and SciPy's, once, since that takes milliseconds."""
    import scipy.linalg  # noqa: F401

    return ThreadpoolController().select(user_api="blas")


class _OneThread(ContextDecorator):
    """Holds the limit until its last holder has ended.

    Some builds of BLAS have one limit for the process, and others one for each thread. So every
    thread sets it, and none lifts it while another is at work.
    """

    def __init__(self) -> None:
        self._lock, self._limits = threading.Lock(), ExitStack()
        self._holders: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            if threading.get_ident() not in self._holders:
                self._limits.enter_context(_libraries().limit(limits=1))
            self._holders.append(threading.get_ident())

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._holders.remove(threading.get_ident())
            if not self._holders:
                self._limits.close()


_ONE_THREAD = _OneThread()


def one_thread() -> _OneThread:
    """Give the limit, as a decorator or for a ``with`` block."""
    return _ONE_THREAD
