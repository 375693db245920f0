"""Running the peers that are written in R."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.timing import Timed

HERE = Path(__file__).parent
# The status with which peers.R says that it lacks a package.
NOT_INSTALLED = 3


class MissingPeerError(Exception):
    """R, or one of its packages, is not installed."""


def run_r(peer: str, data: pd.DataFrame) -> Timed:
    """Run one function of peers.R. R keeps the time, so its start-up is not counted."""
    rscript = shutil.which(os.environ.get("RSCRIPT", "Rscript"))
    if rscript is None:
        raise MissingPeerError("Rscript is not on PATH, and RSCRIPT does not name it")
    # A conda environment keeps pandoc beside Rscript.
    path = os.pathsep.join([str(Path(rscript).parent), os.environ.get("PATH", "")])
    with tempfile.TemporaryDirectory() as folder:
        data.to_numpy(float).T.tofile(Path(folder, "data.bin"))
        shutil.copy(HERE / "smoking.Rmd", folder)
        done = subprocess.run(
            [rscript, HERE / "peers.R", peer, *data.columns],
            cwd=folder,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
    if done.returncode:
        error = MissingPeerError if done.returncode == NOT_INSTALLED else RuntimeError
        raise error(done.stderr.strip())
    return Timed(**json.loads(done.stdout.splitlines()[-1]))
