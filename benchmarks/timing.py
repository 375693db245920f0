"""Timing a call, and saying on what machine."""

import os
import platform
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# A call is repeated until this much time has gone, or this many runs are done.
ENOUGH_SECONDS = 3.0
MOST_RUNS = 2_000


@dataclass(frozen=True)
class Timed:
    """What a call gave, and the wall-clock time of its quickest run."""

    answer: Any
    seconds: float


def best_of(call: Callable[[], Any], enough: float = ENOUGH_SECONDS) -> Timed:
    """Run a call at least twice, as the first run may load code, unless it times itself."""
    times: list[float] = []
    while len(times) < 2 or (sum(times[1:]) < enough and len(times) < MOST_RUNS):
        started = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - started)
        if isinstance(answer, Timed):
            return answer
    return Timed(answer, min(times))


def format_seconds(seconds: float) -> str:
    """Write a time to three digits, in the unit that suits it."""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def describe_machine() -> str:
    """Name the cores, the Python and the BLAS kernel, on which the peers' speed depends."""
    import numpy as np
    from threadpoolctl import threadpool_info

    blas = next((pool for pool in threadpool_info() if pool["user_api"] == "blas"), {})
    return (
        f"{os.cpu_count()} cores ({platform.machine()}), Python {platform.python_version()}, "
        f"NumPy {np.__version__}, BLAS {blas.get('internal_api')} {blas.get('architecture', '')}"
    )
