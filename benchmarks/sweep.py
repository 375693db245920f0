"""Time every public function, plot, file format and command, and record its peak memory.

A function's memory is what Python and NumPy allocate during the call. A command's is the resident
memory of all its processes.
"""

import contextlib
import math
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd

import analysis as an
from analysis.core.display import Result
from benchmarks.commands import run_command
from benchmarks.contests import WORKBOOK
from benchmarks.sweep_calls import CALLS, COMMANDS, KINDS, save
from benchmarks.sweep_inputs import CASES, WRITERS, Case, write_file
from benchmarks.timing import describe_machine

FILE_CASES = ("small", "medium", "wide", "million")
COMMAND_CASES = ("small", "medium")
# Writing these takes minutes at a million rows.
SLOW_FORMATS = (".xlsx", ".gz", ".dta", ".sav", ".xpt")
# A call that is quicker than this is run again, as its first run may have loaded code.
RERUN_SECONDS = 2

# A name, wall-clock seconds, CPU seconds and peak megabytes.
Measured = tuple[str, float, float, float]


def measure(name: str, call: Callable[[], Any], options: Namespace) -> tuple[Any, Measured]:
    """Give a call's answer and its cost. Tracing slows it, so memory has a run of its own."""
    for _ in range(2):
        wall, cpu = time.perf_counter(), time.process_time()
        answer = call()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        if wall > RERUN_SECONDS:
            break
    peak = math.nan
    if options.memory:
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    return answer, (name, wall, cpu, peak)


def functions(case: Case, options: Namespace) -> Iterator[Measured]:
    for name in filter(options.calls.search, CALLS):
        kind, _, call = name.partition(", ")
        try:
            if call and kind in KINDS:
                KINDS[kind](case)  # The case keeps the model, whose fit is no part of this call.
            answer, measured = measure(name, partial(CALLS[name], case), options)
        except an.AnalysisError as error:
            print(f"  {name} refuses: {error}")
            continue
        yield measured
        if isinstance(answer, Result):
            yield measure(f"{name}: print", partial(repr, answer), options)[1]
            if hasattr(answer, "plot") and options.calls.search(f"{name}: plot"):
                yield measure(f"{name}: plot", lambda shown=answer: save(shown.plot()), options)[1]


def files(case: Case, options: Namespace) -> Iterator[Measured]:
    for file in WRITERS:
        too_slow = len(case.data) > 100_000 and file.endswith(SLOW_FORMATS)
        for read in (an.read_data, an.inspect_data):
            if options.calls.search(name := f"{read.__name__}, {file}") and not too_slow:
                yield measure(name, partial(read, write_file(case.data, Path(), file)), options)[1]


def commands(case: Case, options: Namespace) -> Iterator[Measured]:
    for name in filter(options.calls.search, COMMANDS):
        write_file(case.data, Path(), "plain.csv")
        write_file(case.with_gaps["data"][["y", *case.terms]], Path(), "gaps.csv")
        case.model.save("model.json")
        program = WORKBOOK if name.startswith("workbook") else sys.executable
        try:
            cost = run_command([program, *COMMANDS[name]])
        except subprocess.CalledProcessError as error:
            print(f"  {name} failed: {error.stderr}")
        else:
            yield name, *cost


def sweep(name: str, options: Namespace) -> Iterator[tuple]:
    """Measure all that suits one input, in a folder of its own."""
    case = CASES[name]()
    print(f"\n{name}: {len(case.data):,} rows, {case.model.n_parameters} coefficients")
    parts = [functions]
    if name in FILE_CASES:
        parts.append(files)
    if name in COMMAND_CASES:
        parts.append(commands)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for part in parts:
            for call, wall, cpu, peak in part(case, options):
                print(f"  {call:<36}{wall:9.3f} s{cpu:9.3f} s CPU{peak:9.1f} MB", flush=True)
                yield name, call, wall, cpu, peak


def main() -> None:
    """Print each measurement as it is made, and then the slowest."""
    parser = ArgumentParser("python -m benchmarks.sweep", description=__doc__)
    parser.add_argument("--inputs", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--calls", type=re.compile, default="", help="A regular expression.")
    parser.add_argument("--memory", action=BooleanOptionalAction, default=True)
    parser.add_argument("--out", type=Path, metavar="CSV", help="Save every measurement.")
    options = parser.parse_args()
    matplotlib.use("Agg")
    warnings.simplefilter("ignore", an.AnalysisWarning)
    print(describe_machine())
    rows = [row for name in options.inputs for row in sweep(name, options)]
    table = pd.DataFrame(rows, columns=["input", "call", "seconds", "cpu_seconds", "peak_mb"])
    slowest = table.sort_values("seconds", ascending=False).head(20)
    print(f"\nThe slowest\n{slowest.to_string(index=False, float_format='{:.2f}'.format)}")
    if options.out:
        table.to_csv(options.out, index=False)


if __name__ == "__main__":
    main()
