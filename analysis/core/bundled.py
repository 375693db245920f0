"""Where the notebooks and example data are, in a checkout or in an installed package."""

from pathlib import Path
from typing import Literal

PACKAGE = Path(__file__).resolve().parent.parent


def bundled(folder: Literal["data", "notebooks"]) -> Path:
    """Find a folder that a wheel holds inside the package and a checkout holds beside it."""
    packed = PACKAGE / "bundled" / folder
    return packed if packed.is_dir() else PACKAGE.parent / folder
