"""Sharing work between cores.

The calling thread works through the items itself, and any idle helper joins in. So loops can nest
without deadlock, and together they never run more threads than there are cores.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from typing import TypeVar

from joblib import cpu_count
from joblib.parallel import get_active_backend

from analysis.kernels.blas import one_thread

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Below this many cells, waking a thread costs more than it saves.
THREADED_CELLS = 1_000_000


class _Team:
    """What a loop shares with the loops inside it."""

    def __init__(self, threads: int) -> None:
        self.size, self.interrupted = threads - 1, False
        self.idle = threading.Semaphore(self.size)


_team: ContextVar[_Team | None] = ContextVar("team", default=None)
_cores = cache(cpu_count)


@cache
def _helpers(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, "analysis")


def _threads_allowed() -> int:
    n_jobs = get_active_backend()[1] or -1
    return n_jobs if n_jobs > 0 else max(_cores() + 1 + n_jobs, 1)


def inside_loop() -> bool:
    """Tell whether this code was called by ``map_threads``."""
    return _team.get() is not None


def map_parts(work: Callable[[Item], Answer], parts: Sequence[Item], cells: int) -> list[Answer]:
    """Give ``work(part)`` for each part in order, on threads if the job has enough cells."""
    if cells < THREADED_CELLS:
        return [work(part) for part in parts]
    return map_threads(work, parts)


@one_thread()
def map_threads(
    work: Callable[[Item], Answer],
    items: Sequence[Item],
    *,
    threads: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> list[Answer]:
    """Give ``work(item)`` for each item in order, or raise the error of the first that fails.

    Parameters
    ----------
    work, items
    threads : int, optional
        By default ``n_jobs`` of ``joblib.parallel_config``, or else every core.
    progress : callable, optional
        Is told, in the calling thread, how many items are done.
    """
    team = _team.get() or _Team(threads or _threads_allowed())
    answers: dict[int, Answer] = {}
    errors: dict[int, Exception] = {}
    waiting = iter(range(len(items)))

    def take_turns(report: Callable[[int], object] | None = None) -> None:
        while not errors and (place := next(waiting, None)) is not None:
            if team.interrupted:
                raise CancelledError
            try:
                answers[place] = work(items[place])
            except Exception as error:
                errors[place] = error
            if report:
                report(len(answers))

    def help_out() -> None:
        try:
            with one_thread():
                take_turns()
        finally:
            team.idle.release()

    outer, calls = _team.set(team), list[Future[None]]()
    try:
        while len(calls) < len(items) - 1 and team.idle.acquire(blocking=False):
            calls.append(_helpers(team.size).submit(copy_context().run, help_out))
        take_turns(progress)
        for call in calls:
            if call.cancel():
                team.idle.release()
            else:
                call.result()
        if errors:
            raise errors[min(errors)]
        return [answers[place] for place in range(len(items))]
    except BaseException as error:
        if not isinstance(error, Exception):
            team.interrupted = True
        raise
    finally:
        _team.reset(outer)
