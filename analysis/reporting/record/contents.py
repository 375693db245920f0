"""The record of a report, and the closing block that says how to make it again."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from analysis.core.display import escape
from analysis.core.formatting import format_count
from analysis.reporting.notebook.protocol import RECORD_FORMAT
from analysis.reporting.parameters.yaml_text import to_yaml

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


def provenance_html(record: Mapping[str, Any], advice: str = "") -> str:
    """Lay out the data's checksums, the settings and the versions."""
    facts = [
        (
            "Data",
            f"{escape(data['name'])}: {format_count(data['rows'], 'row')}, "
            f"{format_count(data['columns'], 'column')}<br>"
            f'<code class="checksum">SHA-256 {data["sha256"]}</code>',
        )
        for data in record["data"]
    ]
    if record["settings"]:
        settings = escape(to_yaml(record["settings"]).rstrip())
        facts.append(("Settings", f"<pre>{settings}</pre>{escape(advice)}"))
    versions = ", ".join(f"{name}\u00a0{number}" for name, number in record["versions"].items())
    facts.append(("Versions", escape(versions)))
    listed = "".join(f"<dt>{name}</dt><dd>{fact}</dd>" for name, fact in facts)
    return f'<div class="provenance"><h2>How this report was made</h2><dl>{listed}</dl></div>'
