"""Sharing one large array computation between cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from joblib import cpu_count

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Below this many cells, starting threads costs more than it saves.
THREADED_CELLS = 1_000_000

_cores = cache(cpu_count)


def map_parts(work: Callable[[Item], Answer], parts: Sequence[Item], cells: int) -> list[Answer]:
    """Give ``work(part)`` for each part in order, on threads if the job has enough cells."""
    if cells < THREADED_CELLS or len(parts) < 2:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(_cores()) as pool:
        return list(pool.map(work, parts))
