"""What a report's JSON holds."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from analysis.reporting.notebook.protocol import RECORD_FORMAT

PACKAGES = (
    "auc-workbook",
    "numpy",
    "scipy",
    "pandas",
    "numba",
    "statsmodels",
    "scikit-learn",
    "matplotlib",
    "papermill",
)


def new_record(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Start the contents of a report's JSON file."""
    return {
        "format": RECORD_FORMAT,
        "title": None,
        "findings": [],
        "worries": [],
        "values": {},
        "tables": {},
        "data": [],
        "settings": dict(settings),
        "versions": {"python": platform.python_version()} | {p: version(p) for p in PACKAGES},
        "files": [],
    }
