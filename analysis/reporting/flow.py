"""The account of a file's rows that both templates give: which were used, and why not the rest."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.core.errors import DataError
from analysis.core.formatting import format_count, format_level, format_percent
from analysis.core.labels import named
from analysis.inputs.outcome import Outcome
from analysis.inputs.privacy.cells import is_small, suppression_note
from analysis.inputs.readers import DataFile
from analysis.inputs.roles.dependence import keys_beside, signs_beyond, subject_groups
from analysis.inputs.sampling import Sampling
from analysis.inputs.survey_design import WholeSample
from analysis.pooled.keywords import MANY_LOST
from analysis.reporting.small_cells import blanked

if TYPE_CHECKING:
    from analysis.reporting.report import Report

FEWEST_FOR_A_RATE = 10
DROPPED = "Left out: dropped by the notebook's code"
WITHOUT = {
    "frequency": "each of its rows counts as one record",
    "weights": "its figures are unweighted",
    "strata": "its rows are taken to be one stratum",
    "cluster": "its rows are taken to be unrelated. If they are not, its intervals are too narrow",
}


@dataclass(frozen=True, eq=False)
class Flow:
    """A file's rows on their way into an analysis.

    Attributes
    ----------
    source : DataFile
    outcome : Outcome
    sampling : mapping of str to str
        The frequency, weights and cluster columns, by role.
    gaps : mapping of str to ndarray
        The rows that the scores or predictors rule out, by reason.
    """

    source: DataFile
    outcome: Outcome
    sampling: Mapping[str, str]
    gaps: Mapping[str, Bools]

    @cached_property
    def _sampling(self) -> Sampling:
        return Sampling.read(len(self.source.data), self.source.data, **self.sampling)

    @property
    def survey(self) -> WholeSample | None:
        """The design of a survey, in which the rows that are left out still count."""
        design = self._sampling.survey
        return None if design is None else WholeSample(design, self.source.data.index)

    @cached_property
    def _coded(self) -> tuple[Bools, Bools]:
        return self.outcome.code(self.source.data[self.outcome.name])

    @property
    def events(self) -> Bools:
        """Which rows have the event."""
        return self._coded[0]

    @cached_property
    def people(self) -> Floats:
        """How many people each row is."""
        return np.nan_to_num(self._sampling.people(len(self.source.data)))

    @cached_property
    def reasons(self) -> dict[str, Bools]:
        """The rows that each reason rules out. A row may have several."""
        no_outcome = {f"{self.outcome.name} is missing": ~self._coded[1]}
        return no_outcome | self._sampling.unusable() | dict(self.gaps)

    @cached_property
    def used(self) -> Bools:
        """The rows that nothing rules out."""
        return ~np.logical_or.reduce(list(self.reasons.values()))

    def event_rate(self) -> float:
        """Give the share of those analysed that had the event, with any sampling weights."""
        mass = self._sampling.mass(len(self.used))
        return float(np.average(self.events[self.used], weights=mass[self.used]))

    def table(self) -> pd.DataFrame:
        """Count the rows at each stage. A lost one goes under the reason that rules out most."""
        kept = np.ones(len(self.used), dtype=bool)
        stages = {"In the file": kept}
        for reason, rows in self._commonest_first():
            stages[f"Left out: {reason}"], kept = kept & rows, kept & ~rows
        stages["Analysed"] = kept
        people, events = self.people, self.events
        table = pd.DataFrame(
            [
                (stage, int(rows.sum()), int(people[rows].sum()), int(people[rows & events].sum()))
                for stage, rows in stages.items()
                if rows.any()
            ],
            columns=["stage", "rows", "records", "events"],
        )
        return table if "frequency" in self.sampling else table.drop(columns="records")

    def has_small_loss(self, least: int | None) -> bool:
        """Tell whether some stage leaves out a small number of events, or of others."""
        if least is None:
            return False
        if is_small([self.source.dropped], least).any():
            return True
        table = self.table().iloc[1:-1]
        people = table["records" if "frequency" in self.sampling else "rows"]
        return bool(is_small([table["events"], people - table["events"]], least).any())

    def check_cells(self, least: int | None) -> None:
        """Refuse a report whose very totals would have to be hidden."""
        totals = [self.people[self.used & rows].sum() for rows in (self.events, ~self.events)]
        if is_small(totals, least or 0).any():
            raise DataError(
                f"One outcome has under {least} usable records. Every figure rests on that "
                "count, so min_cell (--min-cell) cannot hide it."
            )

    def _commonest_first(self) -> list[tuple[str, Bools]]:
        return sorted(self.reasons.items(), key=lambda item: -self.people[item[1]].sum())

    def cautions(self, of_file: str = "", least: int | None = None) -> Iterator[str]:
        """Point out a large loss, with the event rates of those lost and of the rest."""
        people, used = self.people, self.used
        lost = people[~used].sum()
        if lost < MANY_LOST * people.sum():
            return
        if self.has_small_loss(least):
            yield (
                f"The analysis leaves out {format_level(MANY_LOST)} or more of the rows{of_file}. "
                "The results may not hold for those left out."
            )
            return
        what = format_count(lost, "record" if "frequency" in self.sampling else "row")
        words = (
            f"The analysis leaves out {what}{of_file} ({format_percent(lost / people.sum())}), "
            f"most often because {named(self._commonest_first()[0][0])}."
        )
        if people[comparable := ~used & self._coded[1]].sum() >= FEWEST_FOR_A_RATE:
            theirs, others = (
                format_percent(np.average(self.events[rows], weights=people[rows]))
                for rows in (comparable, used)
            )
            words += f" The event is found in {theirs} of them and {others} of the rest."
        yield f"{words} The results may not hold for those left out."

    def show(self, report: "Report", file_name: str = "", name: str = "", remedy: str = "") -> None:
        """Say what the reader left out or renamed, and then what the analysis did.

        ``file_name`` is for a file other than the report's main one. ``remedy`` is a sentence on
        how to keep the rows with gaps.
        """
        of_file = f" of {file_name}" if file_name else ""
        for note in self.source.notes:
            report.say(note)
        notes = ["Each row is counted once, under the commonest of its reasons."]
        notes = notes if sum(rows.any() for rows in self.reasons.values()) > 1 else []
        if frequency := self.sampling.get("frequency"):
            notes.append(f"A row stands for the number of records in {named(frequency)}.")
        name = name or ("external_flow" if file_name else "flow")
        table, least = self._from_the_file(self.table()), report.settings.min_cell
        if self.has_small_loss(least):
            # The file's size less the rows analysed would give the number left out.
            table = blanked(table, np.arange(len(table)) < len(table) - 1, list(table.columns[1:]))
            notes.append(suppression_note(least))
        report.table(table, f"Flow of rows{of_file}.", note=" ".join(notes), name=name)
        lost_to_gaps = self.people[replace(self, gaps={}).used & ~self.used].sum()
        is_remedied = remedy and lost_to_gaps >= MANY_LOST * self.people.sum()
        for caution in self.cautions(of_file, least):
            report.worry(f"{caution} {remedy}" if is_remedied else caution)
        if not file_name and (subject := self.sampling.get("cluster")) != report.settings.cluster:
            data = self.source.data
            keys = keys_beside(data, outcome=self.outcome.name)
            others = signs_beyond(data, keys, subject_groups(data, str(subject)))
            for caution in (taken_as_subject(data[subject], with_rows=least is None), *others):
                report.worry(caution)

    def _from_the_file(self, table: pd.DataFrame) -> pd.DataFrame:
        """Start from the file as it was read, of whose dropped rows only the number is known."""
        dropped = self.source.dropped
        if self.source.path is None:
            return table.replace({"stage": {"In the file": "In the data"}})
        if not dropped:
            return table
        first = {"stage": ["In the file", DROPPED], "rows": [len(self.used) + dropped, dropped]}
        table = pd.concat([pd.DataFrame(first), table.iloc[1:]], ignore_index=True)
        return table.astype(dict.fromkeys(table.columns[1:], "Int64"))

    def show_labels(self, report: "Report", columns: Iterable[str]) -> None:
        """Give the labels and units that the file or the codebook has for these columns."""
        codebook = self.source.codebook
        entries = {name: codebook[name] for name in columns if name in codebook}
        rows = [(name, e.label, e.unit) for name, e in entries.items() if e.label or e.unit]
        if rows:
            table = pd.DataFrame(rows, columns=["column", "label", "unit"])
            table = table.dropna(axis="columns", how="all").fillna("")
            report.table(table, "What the columns measure.", name="labels", naming=())


def taken_as_subject(identifiers: pd.Series, *, with_rows: bool = True) -> str:
    """Tell the reader that a column was made the cluster without being asked for."""
    rows = f" in {len(identifiers):,} rows" if with_rows else ""
    return (
        f"{named(identifiers.name)} has {identifiers.nunique():,} values{rows}. "
        "Rows that share one were taken to be one subject's, and every interval and resample "
        "allows for that. If they are unrelated, say that rows are independent (--independent)."
    )


def show_sampling(
    report: "Report",
    expected: Mapping[str, str],
    found: Mapping[str, str],
    data: pd.DataFrame,
    file_name: str,
) -> None:
    """Say where a later file's rows stand for people in another way than was expected."""
    for role in sorted(WITHOUT.keys() & expected.keys() - found.keys()):
        report.worry(f"{file_name} has no column {expected[role]}, so {WITHOUT[role]}.")
    if (subject := found.get("cluster")) not in (None, expected.get("cluster")):
        report.say(taken_as_subject(data[subject], with_rows=report.settings.min_cell is None))
