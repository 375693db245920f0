"""What a notebook calls to write its report."""

import hashlib
import os
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.core.csv_export import write_csv
from analysis.core.display import Grid, Result
from analysis.core.errors import AnalysisError, SettingError, listing
from analysis.core.files import write_outputs
from analysis.core.notes import code_of, is_caution
from analysis.inputs.readers import DataFile
from analysis.reporting import users_words
from analysis.reporting.document import blocks as b
from analysis.reporting.document.images import picture_of
from analysis.reporting.document.markdown import read_phrase
from analysis.reporting.document.rewording import Part, RecordWord
from analysis.reporting.notebook.cells import CellLog
from analysis.reporting.notebook.figure_files import figure_writers
from analysis.reporting.notebook.files import bundled_sources, was_edited
from analysis.reporting.notebook.outputs import show
from analysis.reporting.notebook.protocol import FILES_VARIABLE, plain_warning
from analysis.reporting.parameters.base import expand_home
from analysis.reporting.parameters.live_notebook import LiveParameters
from analysis.reporting.parameters.study import StudySettings
from analysis.reporting.record.contents import new_record
from analysis.reporting.record.jsonable import jsonable, labels_as_columns

EDITED = (
    "The notebook's code was edited, so these settings alone do not make the report again. Keep "
    "the notebook, and run: workbook render NOTEBOOK.ipynb"
)
REASSIGNED = (
    "Not listed, because a later cell sets another value: {}. To change a parameter, edit the "
    "first cell and run all the cells."
)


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
    """

    def __init__(self, namespace: dict[str, Any], settings: str | None = None) -> None:
        warnings.formatwarning = plain_warning
        self._template, self._cells = settings, CellLog()
        self._live = LiveParameters(settings, namespace)
        self._history: list[str] = namespace.get("In", [])
        # Where the cells did otherwise than the parameters say: what they used, and did not.
        self._amendments: dict[str, tuple[Mapping[str, Any], Collection[str]]] = {}
        self._record = new_record({})
        self._writers: dict[str, Callable[[Path], object]] = {}
        self._emit: Callable[[b.Block], None] = show
        users_words.take_up_labels({})
        self._take_up_parameters()

    def _take_up_parameters(self) -> None:
        self._check()
        self._amendments.clear()
        self._record_word = RecordWord()
        self._keep_texts(users_words.texts_in_settings(self.settings.shareable() | {"record": ""}))

    def _check(self) -> None:
        if FILES_VARIABLE not in os.environ:  # A command has done this before starting the kernel.
            self._live.settings.check()

    @property
    def settings(self) -> Any:
        """The checked parameters, as attributes."""
        given = self._parameters()
        used = {name: value for own, _ in self._amendments.values() for name, value in own.items()}
        return given.model_copy(update=used) if used else given

    def _parameters(self) -> Any:
        """Give the parameters as they are now, since their cell may have been run again."""
        if changed := self._live.refresh():
            self._cells.outdate_all(listing(changed))
            self._take_up_parameters()
        self._cells.visit()
        return self._live.settings

    def _amend(
        self, topic: str, used: Mapping[str, Any] | None = None, unused: Collection[str] = ()
    ) -> None:
        self._amendments[topic] = (used or {}, unused)

    def data(self, frame: pd.DataFrame, source: str | Path) -> pd.DataFrame:
        """Register data for the closing block. The first frame's labels name the columns.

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
        self._register(frame, source, frame.shape)
        return frame

    def _register(self, frame: pd.DataFrame, source: str | Path, shape: tuple[int, int]) -> None:
        path = expand_home(source)
        DataFile.behind(frame).check_unchanged()
        if path.is_file():
            with path.open("rb") as file:
                name, digest = path.name, hashlib.file_digest(file, "sha256")
        else:
            content = frame.to_csv(index=False, lineterminator="\n").encode()
            name, digest = str(source), hashlib.sha256(content)
        rows, columns = shape
        entry = {"name": name, "rows": rows, "columns": columns, "sha256": digest.hexdigest()}
        if getattr(self.settings, "min_cell", None):
            # Less the rows analysed, it would give the number left out.
            entry["rows"] = None
        if not self._cells.has_data_so_far():
            users_words.take_up_labels(users_words.entries_of(frame))
        self._keep_texts(users_words.texts_in_data(frame))
        self._cells.add_data(entry)

    def model_file(self, path: Path) -> None:
        """Register the file of a saved model for the closing block."""
        digest = hashlib.sha256(expand_home(path).read_bytes()).hexdigest()
        self._cells.add_data({"name": path.name, "rows": None, "columns": None, "sha256": digest})

    def title(self, text: str) -> None:
        """Set the page's title, in place of the notebook's first heading."""
        self._record["title"] = text

    def heading(self, text: str, level: int = 3) -> None:
        """Start a section from code, such as one for each model. Level 2 is in the contents."""
        self._show(b.Heading([str(text)], level))

    def say(self, *parts: object) -> None:
        """Write a paragraph from text and ``markdown`` phrases, joined with nothing between."""
        self._show(b.Paragraph(_inline(parts)))

    def finding(self, *parts: object, lead: bool = False) -> None:
        """Write as ``say`` does, and repeat it among the findings at the top; first if ``lead``."""
        self._keep("findings", self.worded(b.words(_inline(parts))))
        self._show(b.Finding(_inline(parts), lead, _code(parts)))

    def worry(self, *parts: object) -> None:
        """Write a paragraph as ``say`` does, and repeat it among the cautions at the top."""
        self._keep("worries", self.worded(b.words(_inline(parts))))
        self._show(b.Caution(_inline(parts), _code(parts)))

    def note(self, *parts: object) -> None:
        """Write a result's note: as ``worry`` does if it is a caution, and else as ``say`` does."""
        if any(map(is_caution, parts)):
            self.worry(*parts)
        else:
            self.say(*parts)

    @staticmethod
    def markdown(source: str) -> b.Inline:
        """Mark your own words, never a user's, as Markdown with ``$`` maths: a part for ``say``."""
        return read_phrase(source)

    def equation(self, tex: str, *labels: object) -> None:
        """Display LaTeX maths. ``#1``, ``#2``, ... stand for the labels, which stay text."""
        self._show(b.Maths(tex, display=True, labels=[str(label) for label in labels]))

    def verbatim(self, text: str) -> None:
        """Show text in a fixed-width block that wraps, such as a long equation or a command."""
        self._show(b.Verbatim(str(text)))

    @contextmanager
    def folded(self, label: str) -> Iterator[None]:
        """Fold what is written within ``with report.folded("Details"):`` away under its label."""
        blocks: list[b.Block] = []
        with self._emitting(blocks.append):
            yield
        self._show(b.Folded(label, blocks))

    @contextmanager
    def detail(self, applies: bool = True) -> Iterator[None]:
        """Mark what is written within ``with report.detail():`` as left out of a brief report.

        Cautions stay, and so does all that you add to a bundled notebook.

        Parameters
        ----------
        applies : bool
            If false, nothing is marked.

        Examples
        --------
        >>> with report.detail():  # doctest: +SKIP
        ...     report.table(model.term_tests(), "Tests of the terms.")
        """
        outer = self._emit
        with self._emitting(lambda block: outer(b.Detail([block]) if applies else block)):
            yield

    def aside(self, text: str) -> str:
        """Give teaching that stands within a paragraph, caption or note, or "" if it is brief.

        Examples
        --------
        >>> report.say("The AUC is 0.8.", report.aside(" A coin gives 0.5."))  # doctest: +SKIP
        """
        return "" if getattr(self.settings, "brief", False) else text

    @contextmanager
    def attempt(self, otherwise: str, *, is_caution: bool = True) -> Iterator[None]:
        """Carry on after an ``AnalysisError``, with a paragraph that starts with ``otherwise``.

        Unless ``is_caution`` is false, it is repeated among the cautions at the top.

        Examples
        --------
        >>> with report.attempt("There is no bootstrap."):  # doctest: +SKIP
        ...     report.table(an.optimism(model), "Optimism.")
        """
        try:
            yield
        except AnalysisError as error:
            (self.worry if is_caution else self.say)(f"{otherwise} {error}")

    def checklist(self, *, develops: bool) -> None:
        """Have the finished report list the TRIPOD+AI items that it covers, and the rest.

        Parameters
        ----------
        develops : bool
            Whether the report develops a model, and does not only evaluate one.

        Examples
        --------
        >>> report.checklist(develops=True)  # doctest: +SKIP
        """
        self._show(b.Checklist(develops))

    def worded(self, part: Part) -> Part:
        """Put the user's word for a record into text or a block, unless the user wrote the cell.

        Examples
        --------
        >>> report.worded("Of 400 records")  # doctest: +SKIP
        'Of 400 patients'
        """
        if self._record_word.singular == "record":
            return part
        if self._history and self._history[-1].strip() not in bundled_sources(self._template):
            return part
        return self._record_word.in_block(part)

    def table(
        self,
        table: pd.DataFrame | Result,
        caption: str,
        *,
        note: str = "",
        name: str = "",
        decimals: int = 3,
        rounded: bool = False,
        naming: Collection[str] = users_words.NAMING_COLUMNS,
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
        rounded : bool
            Keep small numbers to those places too, where they otherwise get three digits.
        naming : collection of str
            Its columns that hold headers of the data, to be shown by their labels. By default
            they are those with a name such as ``term``, ``variable``, ``column`` or ``score``.
        """
        frame = table.to_frame() if isinstance(table, Result) else table.copy()
        name, label = self._number("Table", name or caption)
        self._record["tables"][name] = jsonable(frame)
        self._writers[f"tables/{name}.csv"] = partial(write_csv, labels_as_columns(frame))
        grid = users_words.with_labels(Grid.of(frame, decimals, rounded=rounded), naming)
        self._show(b.Table(grid, label, str(caption), str(note or ""), name))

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
        from matplotlib.text import Text

        figure = drawing.get_figure(root=True)
        name, label = self._number("Figure", name or caption)
        if self._record_word.singular != "record":
            for text in figure.findobj(Text):
                text.set_text(self.worded(text.get_text()))
        picture = picture_of(figure, alt)
        plt.close(figure)
        self._writers |= figure_writers(name, figure, picture)
        self._show(b.Figure(picture, label, str(caption), name))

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
        above to the next heading of that rank, and the notebook shows ``otherwise``. A
        section in which something else is shown stays whole.
        """
        if not condition:
            self._show(b.Skipped(otherwise))
        return bool(condition)

    def export(self, folder: str | Path) -> None:
        """Write the tables as CSV, the figures as SVG and 300 dpi PNG, and the attached files."""
        write_outputs({Path(folder) / name: write for name, write in self._side_files().items()})

    def close(self) -> None:
        """End the report with its checksums, settings and versions."""
        settings, advice = self.settings, []
        if change := self._cells.missed_change():
            raise SettingError(
                f"Some cells have not been run since {change} changed, so no one record is true "
                "of them all. Run all the cells again."
            )
        unused = {name for _, names in self._amendments.values() for name in names}
        amended = {name for used, _ in self._amendments.values() for name in used} | unused
        if reassigned := [name for name in self._live.reassigned() if name not in amended]:
            unused.update(reassigned)
            advice.append(REASSIGNED.format(listing(reassigned)))
        shared = settings.shareable()
        self._record["settings"] = {name: shared[name] for name in shared if name not in unused}
        self._record["data"] = self._cells.data()
        if isinstance(settings, StudySettings):
            is_edited = was_edited(self._template, self._live.other_cells())
            advice.append(EDITED if is_edited else settings.advice())
            if self.settings.side_files and FILES_VARIABLE in os.environ:
                self.export(os.environ[FILES_VARIABLE])
                self._record["files"] = sorted(self._side_files())
        self._show(b.Provenance(self._record, " ".join(advice)))

    def _show(self, block: b.Block) -> None:
        self._parameters()
        self._emit(self.worded(block))

    @contextmanager
    def _emitting(self, emit: Callable[[b.Block], None]) -> Iterator[None]:
        outer, self._emit = self._emit, emit
        try:
            yield
        finally:
            self._emit = outer

    def _keep_texts(self, texts: Iterable[object]) -> None:
        """Note the user's own texts, in which "record" must stay."""
        if isinstance(self.settings, StudySettings) and self.settings.record != "record":
            kept = [*self._record_word.kept, *texts]
            self._record_word = RecordWord.read(self.settings.record, kept)

    def _keep(self, key: str, item: object) -> None:
        if item not in self._record[key]:
            self._record[key].append(item)

    def _number(self, kind: str, name: str) -> tuple[str, str]:
        """Give a safe, distinct name and a label. Both stay when the cell is run again."""
        self._parameters()
        name, number = self._cells.number(kind, name)
        return name, f"{kind} {number}"

    def _side_files(self) -> dict[str, Callable[[Path], object]]:
        """Give the files of each cell's latest run."""

        def is_current(name: str) -> bool:
            folder, path = name.partition("/")[0], Path(name)
            kinds = {"tables": "Table", "figures": "Figure"}.get(folder, ""), folder + path.suffix
            return any(path.stem in self._cells.names(kind) for kind in kinds)

        return {name: write for name, write in self._writers.items() if is_current(name)}


def _inline(parts: tuple[object, ...]) -> list[b.Inline]:
    """Whatever ``markdown`` did not make is text."""
    return [part if isinstance(part, b.Span | b.Prose) else str(f"{part}") for part in parts]


def _code(parts: tuple[object, ...]) -> str:
    return next(filter(None, map(code_of, parts)), "")
