"""Work that a report's kernel hands to its helper process."""

import subprocess
import sys
import textwrap

from analysis.reporting.notebook.background import begin

PROGRAM = """
import os, time, warnings
from functools import partial
from analysis.reporting.notebook.background import begin, start_helper

def fails_elsewhere(parent, how):
    if os.getpid() != parent:
        how()
    return os.getpid()

def is_done_here(work):
    answer = begin(work)
    time.sleep(0.3)
    return answer() == os.getpid()

if __name__ == "__main__":
    start_helper()
    print(is_done_here(os.getpid), is_done_here(lambda: os.getpid()))
    for how in (partial(int, "x"), partial(warnings.warn, "careful"), partial(os._exit, 1)):
        print(is_done_here(partial(fails_elsewhere, os.getpid(), how)))
    print(is_done_here(os.getpid))
"""


def test_without_a_helper_work_is_done_once_and_only_when_asked_for():
    done = []
    answer = begin(lambda: done.append(1) or len(done))
    assert not done
    assert (answer(), answer()) == (1, 1)


def test_what_the_helper_cannot_do_cleanly_is_done_by_the_caller(tmp_path):
    (program := tmp_path / "program.py").write_text(textwrap.dedent(PROGRAM))
    ran = subprocess.run([sys.executable, program], capture_output=True, text=True, check=True)
    assert ran.stdout.split() == ["False", *["True"] * 5]
    assert not ran.stderr
