"""A folder of notebooks and example data to start from."""

import shutil
from pathlib import Path

from analysis.core.bundled import bundled
from analysis.core.files import replacing
from analysis.reporting.notebook.files import bundled_notebooks

# Named one by one, since the data folder of a checkout may also hold private files.
EXAMPLE_FILES = (
    "README.md",
    "admissions.csv",
    "admissions_model.yml",
    "caravan.csv",
    "smoking_counts.csv",
    "spam.csv",
)


def copy_starter(folder: Path) -> tuple[list[Path], list[Path]]:
    """Copy the bundled files, and give those written and those kept as they already were."""
    sources = bundled_notebooks()
    sources += [path for path in sorted(bundled("data").iterdir()) if path.name in EXAMPLE_FILES]
    written, kept = [], []
    for source in sources:
        target = folder / source.parent.name / source.name
        if target.exists():
            kept.append(target)
            continue
        with replacing(target) as draft:
            shutil.copyfile(source, draft)
        written.append(target)
    return written, kept
