"""Notebooks as plain JSON: finding one, setting its parameters and making it fit to share."""

import hashlib
import json
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from analysis.core.bundled import PACKAGE, bundled
from analysis.core.errors import DataError, SettingError, unknown
from analysis.reporting.notebook.protocol import METADATA_KEY
from analysis.reporting.parameters.cell import (
    assignments,
    bundled_names,
    parameters_source,
    short_name,
)

Notebook = dict[str, Any]
Cell = dict[str, Any]

INJECTED = "injected-parameters"
_OPENS_REPORT = re.compile(r"""^[^#\n]*Report\(\s*globals\(\),[^)]*?["'](\w+)["']""", re.MULTILINE)
_OPENS_TEMPLATE = re.compile(
    r"^[^#\n]*\b(Model|Marker|Exposure|Validation)Report\(\s*globals\(\)", re.MULTILINE
)
_ONLY_CLOSES = re.compile(r"(\s*#.*\n)*\s*report\.close\(\)\s*")
_IMPORTS_PRIVATE = re.compile(r"^(from|import) analysis\.(?!(teaching|ranking)\s)", re.MULTILINE)


def bundled_notebooks() -> list[Path]:
    """List the notebooks that have settings. A checkout's folder may hold a user's own as well."""
    paths = sorted(bundled("notebooks").glob("*.ipynb"))
    return [path for path in paths if short_name(path.stem) in bundled_names()]


def worked_notebooks() -> list[Path]:
    """List the numbered notebooks. The others are templates, which need a file."""
    return [path for path in bundled_notebooks() if path.stem[0].isdigit()]


def find_notebook(name: str) -> Path:
    """Find a bundled notebook by its name, with or without the number, or by the number alone."""
    paths = bundled_notebooks()
    for path in paths:
        number = path.stem.partition("_")[0]
        if name in (path.stem, short_name(path.stem)) or (
            number.isdigit() and name.lstrip("0") == number.lstrip("0")
        ):
            return path
    raise SettingError(unknown("notebook", name, [short_name(path.stem) for path in paths]))


def read_notebook(path: Path) -> Notebook:
    """Read a notebook, leaving out its outputs."""
    try:
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell.setdefault("metadata", {})
            cell["source"] = "".join(cell["source"])
            if cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        raise DataError(f"{path} is not a Jupyter notebook.") from None
    language = notebook.setdefault("metadata", {}).get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise DataError(f"{path} is written in {language}. Only Python notebooks can be run.")
    return notebook


def has_tag(cell: Cell, tag: str) -> bool:
    """Say whether a cell has a tag."""
    return tag in cell["metadata"].get("tags", ())


def tagged_values(notebook: Notebook, tag: str) -> dict[str, Any]:
    """Give what the cells with a tag assign."""
    sources = [cell["source"] for cell in notebook["cells"] if has_tag(cell, tag)]
    return assignments("\n".join(sources))


def settings_name(notebook: Notebook) -> str | None:
    """Name the bundled notebook whose report this one opens, as an edited copy still does."""
    code = _code_of(notebook)
    if match := _OPENS_TEMPLATE.search(code):
        return f"{match[1].lower()}_report"
    match = _OPENS_REPORT.search(code)
    return match[1] if match else None


def is_read(name: str, notebook: Notebook) -> bool:
    """Say whether any code mentions a parameter, besides the line that sets it."""
    code = re.sub(r"#.*", "", _code_of(notebook))
    return len(re.findall(rf"\b{re.escape(name)}\b", code)) > 1


def imports_private_names(notebook: Notebook) -> bool:
    """Say whether a notebook imports from inside the package, as those of 0.1.0 did."""
    return _IMPORTS_PRIVATE.search(_code_of(notebook)) is not None


def _code_of(notebook: Notebook) -> str:
    return "\n".join(cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code")


def with_closing_last(notebook: Notebook) -> Notebook:
    """Move the cell that closes the report to the end, so that it records the cells added below."""
    cells = sorted(notebook["cells"], key=lambda cell: bool(_ONLY_CLOSES.fullmatch(cell["source"])))
    return notebook | {"cells": cells}


def with_parameters(notebook: Notebook, values: Mapping[str, Any]) -> Notebook:
    """Set the values in a cell after the parameters cell, as papermill does."""
    cells = [cell for cell in notebook["cells"] if not has_tag(cell, INJECTED)]
    tagged = [place for place, cell in enumerate(cells) if has_tag(cell, "parameters")]
    if values and tagged:
        earlier = [cell for cell in notebook["cells"] if has_tag(cell, INJECTED)]
        injected: Cell = {
            "cell_type": "code",
            "execution_count": earlier[0]["execution_count"] if earlier else None,
            "metadata": {"tags": [INJECTED]},
            "outputs": [],
            "source": parameters_source(values),
        }
        cells.insert(tagged[-1] + 1, injected)
    numbered = [cell | {"id": f"cell-{place}"} for place, cell in enumerate(cells, 1)]
    return notebook | {"cells": numbered, "nbformat_minor": 5}


def added_cells(notebook: Notebook) -> list[Cell]:
    """Give the cells of an edited copy that the bundled notebook lacks."""
    if (name := settings_name(notebook)) is None:
        return []
    original = bundled_sources(name)
    return [cell for cell in notebook["cells"] if cell["source"].strip() not in original]


@cache
def bundled_sources(name: str | None) -> set[str]:
    """Give what the cells of a bundled notebook say."""
    cells = read_notebook(find_notebook(name))["cells"] if name else []
    return {cell["source"].strip() for cell in cells}


def was_edited(name: str | None, sources: Iterable[str]) -> bool:
    """Say whether this code, which leaves out the parameters, is not the bundled notebook's."""
    bundled_code = _analysis_code(read_notebook(find_notebook(name))) if name else []
    return {source.strip() for source in sources} - {""} != set(bundled_code)


def _analysis_code(notebook: Notebook) -> list[str]:
    return [
        cell["source"].strip()
        for cell in notebook["cells"]
        if cell["cell_type"] == "code"
        if not (has_tag(cell, "parameters") or has_tag(cell, INJECTED))
    ]


def has_own_code(notebook: Notebook) -> bool:
    """Say whether a template's copy has code of the user's, beyond its parameters."""
    name = settings_name(notebook) or ""
    return name.endswith("_report") and was_edited(name, _analysis_code(notebook))


def bundled_parameters(name: str) -> list[str]:
    """Name the variables that a bundled notebook's parameters cell sets."""
    return list(tagged_values(read_notebook(find_notebook(name)), "parameters"))


def sources_digest(notebook: Notebook) -> str:
    """Sum up what the cells say, so that a later edit can be told."""
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:16]


def is_unedited_output(notebook: Notebook) -> bool:
    """Say whether a run wrote this notebook and nobody has changed its cells since."""
    with suppress(KeyError, TypeError):
        return notebook["metadata"][METADATA_KEY]["sources"] == sources_digest(notebook)
    return False


def shareable(notebook: Notebook, values: Mapping[str, Any], folders: Iterable[Path]) -> Notebook:
    """Take out what differs from run to run or tells of this machine: times, addresses, paths."""
    private = [f for f in (*folders, PACKAGE.parent, Path(sys.prefix), Path.home()) if f.name]
    # Python prints a Windows path in three ways.
    known = {text for f in private for text in (str(f), f.as_posix(), repr(str(f))[1:-1])}
    prefixes = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    # The look-behind keeps clear of base64, in which a slash is a digit.
    local = re.compile(rf"(?<![\w+/<])(?:{prefixes})(?:/|\\+|(?![\w.-]))| at 0x[0-9a-fA-F]+(?=>)")

    def scrub(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: scrub(item) for key, item in value.items()}
        if isinstance(value, list):
            return [scrub(item) for item in value]
        return local.sub("", value) if isinstance(value, str) else value

    clean = with_parameters(notebook, scrub(dict(values)))
    for cell in clean["cells"]:
        cell["metadata"] = {
            key: value
            for key, value in cell["metadata"].items()
            if key not in ("papermill", "execution") and value
        }
        if "outputs" in cell:
            cell["outputs"] = scrub(cell["outputs"])
    clean["metadata"] = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        METADATA_KEY: {"sources": sources_digest(clean)},
    }
    return clean
