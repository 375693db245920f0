"""Fail unless the pins resolve, from wheels alone, for every supported Python and machine."""

import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHONS = ("3.11.0", "3.12.0", "3.13.0", "3.14.0")
INTEL_MAC = "x86_64-apple-darwin"
PLATFORMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    INTEL_MAC,
)
# The last numba for Intel Macs came before this Python.
UNSUPPORTED = {("3.14.0", INTEL_MAC)}


def faults(python: str, platform: str, pinned: set[str]) -> Iterator[str]:
    """Resolve for one machine, and yield what is wrong."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--extra", "dev"]
    command += ["--constraints", "constraints.txt", "--only-binary", ":all:"]
    command += ["--python-version", python, "--python-platform", platform]
    command += ["--quiet", "--no-header", "--no-annotate"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        yield f"Python {python} on {platform}: {done.stderr}"
    for version in sorted(set(done.stdout.split()) - pinned):
        yield f"Python {python} on {platform}: {version} is not pinned."


def main() -> str | None:
    """Give a message if any machine cannot install the pins."""
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pinned = {line.partition(";")[0].strip() for line in lines}
    targets = [target for target in product(PYTHONS, PLATFORMS) if target not in UNSUPPORTED]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda target: "\n".join(faults(*target, pinned)), targets)
        if message := "\n".join(filter(None, found)):
            return message
    print(f"The pins resolve for all {len(targets)} machines.")
    return None


if __name__ == "__main__":
    sys.exit(main())
