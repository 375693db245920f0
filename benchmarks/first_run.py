"""Time the compilation of every kernel, from an empty cache. The goal is under 15 seconds.

python -m benchmarks.first_run
"""

import contextlib
import os
import re
import tempfile
from argparse import Namespace


def main() -> None:
    """Make every public call on small inputs, and count the time spent in the compiler."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        # numba reads this when it is imported.
        os.environ["NUMBA_CACHE_DIR"] = folder
        from numba.core import event

        from benchmarks.sweep import functions
        from benchmarks.sweep_inputs import simulate

        timer, options = (
            event.TimingListener(),
            Namespace(calls=re.compile(r"^[^:]*$"), memory=False),
        )
        with (
            event.install_listener("numba:compile", timer),
            event.install_recorder("numba:compile") as recorder,
        ):
            for sampling in ({}, {"frequency": "people", "weights": "weight", "cluster": "clinic"}):
                list(functions(simulate(300, 4, **sampling), options))
    names = [e.data["dispatcher"].py_func.__name__ for _, e in recorder.buffer if e.is_start]
    print(f"Compiled {', '.join(names)}\nin {timer.duration:.1f} s (goal: under 15 s)")


if __name__ == "__main__":
    main()
