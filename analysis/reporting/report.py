"""What a notebook calls to write its report."""

import hashlib
import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from markupsafe import Markup

from analysis.core.csv_export import write_csv
from analysis.core.display import Result, escape, table_html, table_text
from analysis.core.errors import SettingError
from analysis.core.files import replacing
from analysis.reporting.document.images import figure_bytes, image_html
from analysis.reporting.document.markdown import join_html, maths_html, phrase_html, slug, text_of
from analysis.reporting.notebook.protocol import FILES_VARIABLE, METADATA_KEY, plain_warning
from analysis.reporting.parameters.base import expand_home
from analysis.reporting.parameters.live_notebook import running_cell, running_settings
from analysis.reporting.parameters.study import StudySettings
from analysis.reporting.record.contents import new_record, provenance_html
from analysis.reporting.record.jsonable import jsonable, labels_as_columns

# Inline, since JupyterLab has no style sheet of ours.
_CALLOUT = "border-left:3px solid {};padding-left:0.8em"
_STYLES = {"finding": _CALLOUT.format("#1565c0"), "worry": _CALLOUT.format("#e08a00")}


class Report:
    """The prose, tables, figures and record of the running notebook.

    A string given to any method is shown exactly as it is, so f-strings are safe whatever a label
    holds. Only ``markdown`` and ``equation`` read markup.

    Parameters
    ----------
    namespace : dict
        The notebook's ``globals()``. Its parameters are checked, and replaced by checked values.
    settings : str, optional
        The bundled notebook whose settings apply. Without it, names and types come from the
        parameters cell.

    Attributes
    ----------
    settings
        The checked parameters, as attributes.
    """

    def __init__(self, namespace: dict[str, Any], settings: str | None = None) -> None:
        warnings.formatwarning = plain_warning
        self.settings: Any = running_settings(settings, namespace)
        if FILES_VARIABLE not in os.environ:  # A command has done this before starting the kernel.
            self.settings.check()
        self._record = new_record(self.settings.shareable())
        self._names: dict[str, dict[object, str]] = defaultdict(dict)
        self._uses: Counter[object] = Counter()
        self._writers: dict[str, Callable[[Path], object]] = {}

    def data(self, frame: pd.DataFrame, source: str | Path) -> pd.DataFrame:
        """Register data for the closing block.

        Parameters
        ----------
        frame : DataFrame
        source : Path or str
            The file that it was read from, whose bytes are checksummed. Anything else is a name,
            and the checksum is that of the frame as CSV.

        Returns
        -------
        DataFrame
            The same frame.
        """
        path = expand_home(source)
        if path.is_file():
            with path.open("rb") as file:
                name, digest = path.name, hashlib.file_digest(file, "sha256")
        else:
            content = frame.to_csv(index=False, lineterminator="\n").encode()
            name, digest = str(source), hashlib.sha256(content)
        rows, columns = frame.shape
        entry = {"name": name, "rows": rows, "columns": columns, "sha256": digest.hexdigest()}
        self._note("data", entry)
        return frame

    def title(self, text: str) -> None:
        """Set the page's title, in place of the notebook's first heading."""
        self._record["title"] = text

    def heading(self, text: str, level: int = 3) -> None:
        """Start a section from code, such as one for each model. Level 2 is in the contents."""
        _show(f"<h{level}>{escape(text)}</h{level}>", text, kind="heading")

    def say(self, *parts: object) -> None:
        """Write a paragraph from text and ``markdown`` phrases, joined with nothing between."""
        markup = join_html(parts)
        _show(f"<p>{markup}</p>", text_of(markup), kind="prose")

    def finding(self, *parts: object, lead: bool = False) -> None:
        """Write as ``say`` does, and repeat it among the findings at the top; first if ``lead``."""
        self._call_out("finding", "findings", join_html(parts), lead)

    def worry(self, *parts: object) -> None:
        """Write a paragraph as ``say`` does, and repeat it among the cautions at the top."""
        self._call_out("worry", "worries", join_html(parts))

    @staticmethod
    def markdown(source: str) -> Markup:
        """Mark your own words, never a user's, as Markdown with ``$`` maths: a part for ``say``."""
        return phrase_html(source)

    def equation(self, tex: str, *labels: object) -> None:
        """Display LaTeX maths. ``#1``, ``#2``, ... stand for the labels, which stay text."""
        _show(maths_html(tex, block=True, labels=labels), tex, kind="prose")

    def verbatim(self, text: str) -> None:
        """Show text in a fixed-width block that wraps, such as a long equation or a command."""
        _show(f'<pre style="white-space:pre-wrap">{escape(text)}</pre>', text, kind="prose")

    def table(
        self,
        table: pd.DataFrame | Result,
        caption: str,
        *,
        note: str = "",
        name: str = "",
        decimals: int = 3,
    ) -> None:
        """Show a whole table under a numbered caption, and keep it for the JSON and as CSV.

        Parameters
        ----------
        table : DataFrame or result
        caption : str
        note : str
            Small print under the table.
        name : str
            Its key in the JSON and its file name. By default it is made from the caption.
        decimals : int
        """
        frame = table.to_frame() if isinstance(table, Result) else table.copy()
        name, label = self._number("Table", name or caption)
        self._record["tables"][name] = jsonable(frame)
        self._writers[f"tables/{name}.csv"] = partial(write_csv, labels_as_columns(frame))
        small_print = f'<p class="note"><small>{escape(note)}</small></p>' if note else ""
        _show(
            f'<figure class="tabular" style="margin-inline:0">{_caption(label, caption)}'
            f"{table_html(frame, decimals=decimals)}{small_print}</figure>",
            f"{label}. {caption}\n{table_text(frame, decimals)}\n{note}".rstrip(),
        )

    def figure(self, drawing: Any, caption: str, *, alt: str, name: str = "") -> None:
        """Show a figure over a numbered caption, and keep it as SVG and PNG.

        Parameters
        ----------
        drawing : Axes or Figure
        caption : str
        alt : str
            What the picture shows, for a reader who cannot see it.
        name : str
            Its file name. By default it is made from the caption.
        """
        import matplotlib.pyplot as plt

        figure = drawing.get_figure(root=True)
        name, label = self._number("Figure", name or caption)
        image = image_html(figure, alt)
        plt.close(figure)
        for kind in ("svg", "png"):
            self._writers[f"figures/{name}.{kind}"] = partial(_write_figure, figure, kind)
        _show(
            f'<figure style="margin-inline:0">{image}{_caption(label, caption)}</figure>',
            f"{label}. {caption}",
        )

    def record(self, **values: object) -> None:
        """Keep numbers, results, frames, lists or dicts under ``values`` in the JSON."""
        self._record["values"].update(jsonable(values))

    def attach(self, name: str, write: Callable[[Path], object]) -> None:
        """Add a side file: ``report.attach("models/A.json", model.save)``.

        Parameters
        ----------
        name : str
            ``folder/stem.suffix``. The stem may hold any text; it is made safe and kept distinct.
        write : callable
            Takes the path to write to.
        """
        folder, _, rest = name.partition("/")
        stem, _, suffix = rest.rpartition(".")
        if not (folder.isidentifier() and suffix.isalnum() and stem):
            raise SettingError(f"A side file is named as folder/stem.suffix, not {name!r}.")
        safe, _ = self._number(f"{folder}.{suffix}", stem)
        self._writers[f"{folder}/{safe}.{suffix}"] = write

    def wanted(self, condition: object, otherwise: str = "") -> bool:
        """Guard an optional section: ``if report.wanted(settings.validation, "No file."):``.

        Where the condition is false, the page leaves out everything from the Markdown heading
        above to the next heading of that rank, and the notebook shows ``otherwise``.
        """
        if not condition:
            text = f"Skipped. {otherwise}".strip()
            _show(f"<p><em>{escape(text)}</em></p>", text, kind="skipped")
        return bool(condition)

    def export(self, folder: str | Path) -> None:
        """Write the tables as CSV, the figures as SVG and 300 dpi PNG, and the attached files."""
        for name, write in self._writers.items():
            with replacing(Path(folder) / name) as draft:
                write(draft)

    def close(self) -> None:
        """End the report with its checksums, settings and versions."""
        advice = ""
        if isinstance(self.settings, StudySettings):
            advice = self.settings.advice()
            if self.settings.side_files and FILES_VARIABLE in os.environ:
                self.export(os.environ[FILES_VARIABLE])
                self._record["files"] = sorted(self._writers)
        markup = provenance_html(self._record, advice)
        _show(markup, "How this report was made", kind="provenance", record=self._record)

    def _call_out(self, kind: str, key: str, markup: str, lead: bool = False) -> None:
        self._note(key, text_of(markup))
        paragraph = f'<p class="{kind}" style="{_STYLES[kind]}">{markup}</p>'
        _show(paragraph, text_of(markup), kind=kind, sentence=markup, lead=lead)

    def _note(self, key: str, item: object) -> None:
        if item not in self._record[key]:
            self._record[key].append(item)

    def _number(self, kind: str, name: str) -> tuple[str, str]:
        """Give a safe, distinct name and a label. Both stay when the cell is run again."""
        cell, execution = running_cell()
        self._uses[kind, name, execution] += 1
        key, names = (name, cell, self._uses[kind, name, execution]), self._names[kind]
        taken = slug(name) in names.values()
        names.setdefault(key, f"{slug(name)}--{len(names) + 1}" if taken else slug(name))
        return names[key], f"{kind} {list(names).index(key) + 1}"


def _caption(label: str, caption: str) -> str:
    return f"<figcaption><strong>{label}.</strong> {escape(caption)}</figcaption>"


def _write_figure(figure: Any, kind: Any, path: Path) -> None:
    path.write_bytes(figure_bytes(figure, kind))


def _show(markup: str, text: str, **metadata: object) -> None:
    # The class keeps JupyterLab's MathJax away from backslashes and dollars in users' text.
    bundle = {"text/html": f'<div class="mathjax_ignore">{markup}</div>', "text/plain": text}
    display(bundle, raw=True, metadata={METADATA_KEY: metadata} if metadata else None)
