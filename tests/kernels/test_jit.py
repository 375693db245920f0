import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import analysis
from analysis.kernels.jit import CACHED, UNCACHED

USE_A_KERNEL = """
import sys
import numpy as np
from analysis.kernels.logistic import add_columns

sys.stderr.isatty = lambda: True
total = np.zeros(1)
add_columns(np.ones((2, 1)), np.array([3.0, 4.0]), total)
print(total[0])
"""


@pytest.fixture
def installed(tmp_path):
    """A copy of the package that has never been compiled."""
    source, unwanted = Path(analysis.__file__).parent, shutil.ignore_patterns("__pycache__")
    return Path(shutil.copytree(source, tmp_path / "analysis", ignore=unwanted))


def notices(installed, home):
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(home))
    done = subprocess.run(
        [sys.executable, "-c", USE_A_KERNEL],
        cwd=installed.parent,
        env=os.environ | homes | {"NUMBA_CACHE_DIR": ""},
        capture_output=True,
        text=True,
    )
    assert done.stdout == "7.0\n", done.stderr
    return done.stderr.splitlines()


@pytest.mark.skipif(os.name != "posix", reason="Windows does not find its cache through HOME")
def test_a_read_only_install_compiles_into_the_home_folder_or_else_each_time(installed, tmp_path):
    # A file in a folder's place stops even a user whom permissions do not.
    (blocked := installed / "kernels" / "__pycache__").touch()
    assert notices(installed, home=blocked) == [UNCACHED]
    assert notices(installed, home=tmp_path) == [CACHED]
    assert notices(installed, home=tmp_path) == []
