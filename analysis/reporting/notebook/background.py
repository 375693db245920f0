"""A second process for a report's slow side work, which threads would run no faster.

Only a command's kernel starts one. Anywhere else, work is done when its answer is asked for.
"""

import multiprocessing
import os
import pickle
import signal
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

Answer = TypeVar("Answer")

_pools: list[ProcessPoolExecutor] = []


def start_helper() -> None:
    """Start the process. Where it is forked, that must come before any thread is started."""
    # Some containers have no shared memory, and so no queues between processes.
    with suppress(OSError, NotImplementedError):
        pool = ProcessPoolExecutor(1, initializer=_end_with_parent)
        pool.submit(int)
        _pools.append(pool)


def begin(work: Callable[[], Answer]) -> Callable[[], Answer]:
    """Hand work to the helper, and give a function that waits for its answer.

    Work that cannot be sent, fails or warns is done again by the caller, who then sees why.
    """
    begun: Future[Answer] | None = None
    if _pools:
        with suppress(Exception):
            begun = _pools[0].submit(_strictly, pickle.dumps(work))

    @cache
    def answer() -> Answer:
        # Rather than queue behind other work, the caller does its own.
        if begun is None or begun.cancel() or begun.exception():
            return work()
        return begun.result()

    return answer


def _strictly(pickled: bytes) -> Any:
    with warnings.catch_warnings(record=True) as caught:
        answer = pickle.loads(pickled)()
    if caught:
        raise RuntimeError(caught[0].message)
    return answer


def _end_with_parent() -> None:
    # The kernel's whole group of processes is interrupted when it is shut down.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
