"""Keeping BLAS to one thread during a search.

Its last digits depend on the number of threads, and a search on a step function turns last digits
into different answers. The matrices here are too small to gain from more.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

_lock = threading.Lock()
_limits = ExitStack()
_searches = 0


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold the limit, which is the whole process's, until the last search under way has ended."""
    global _searches
    with _lock:
        if not _searches:
            _limits.enter_context(threadpool_limits(1, user_api="blas"))
        _searches += 1
    try:
        yield
    finally:
        with _lock:
            _searches -= 1
            if not _searches:
                _limits.close()
