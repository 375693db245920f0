"""What a command costs, with all the processes that it starts."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

CHECKOUT = Path(__file__).parents[1]
POLL_SECONDS = 0.02
# Memory is slower to measure, so it is measured at every tenth poll.
MEMORY_POLLS = 10


class Cost(NamedTuple):
    """Wall-clock seconds, CPU seconds, and the most memory in use at one time."""

    seconds: float
    cpu_seconds: float
    peak_mb: float

    def __str__(self) -> str:
        memory = f"{self.peak_mb:7.0f} MB" if self.peak_mb else ""
        return f"{self.seconds:7.1f} s{self.cpu_seconds:7.1f} s CPU{memory}"


def run_command(
    words: Sequence[object], variables: dict[str, str] | None = None, *, memory: bool = True
) -> Cost:
    """Run a command to its end, and raise if it fails. Measuring its ``memory`` slows it a bit."""
    environment = os.environ | (variables or {})
    # An installed package has its bytecode on disk.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    cpu: dict[psutil.Process, float] = {}
    started, peak, n_polls = time.perf_counter(), 0, 0
    with tempfile.TemporaryFile("w+") as errors:
        command = psutil.Popen(
            list(map(str, words)), stdout=subprocess.DEVNULL, stderr=errors, env=environment
        )
        while command.poll() is None:
            with contextlib.suppress(psutil.Error):
                if n_polls % MEMORY_POLLS == 0:
                    family = [psutil.Process(command.pid), *command.children(recursive=True)]
                    peak = max(peak, sum(map(_memory, family)) if memory else 0)
                cpu |= {process: sum(process.cpu_times()[:2]) for process in family}
            n_polls += 1
            time.sleep(POLL_SECONDS)
        if command.returncode:
            errors.seek(0)
            raise subprocess.CalledProcessError(command.returncode, words, stderr=errors.read())
    return Cost(time.perf_counter() - started, sum(cpu.values()), peak / 1e6)


def run_workbook(
    words: Sequence[object], checkout: Path = CHECKOUT, *, memory: bool = True
) -> Cost:
    """Run the ``workbook`` command of a checkout, with this Python's libraries."""
    program = "import sys; from analysis.cli import main; sys.exit(main())"
    variables = {"PYTHONPATH": str(checkout.resolve())}
    return run_command([sys.executable, "-P", "-c", program, *words], variables, memory=memory)


def _memory(process: psutil.Process) -> int:
    """Count a page that processes share once, where the system tells that."""
    return process.memory_full_info().pss if psutil.LINUX else process.memory_info().rss
