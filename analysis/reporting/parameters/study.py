"""The settings that both templates share, and the YAML file that can hold them."""

import shlex
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import Field

from analysis.core.errors import SettingError
from analysis.core.labels import named
from analysis.core.yaml_text import parse_yaml
from analysis.inputs.read_options import ReadOptions
from analysis.reporting.parameters.base import NotebookSettings, Seed, alternatives, expand_home

if TYPE_CHECKING:
    import pandas as pd

    from analysis.inputs.readers import DataFile

STUDY_VERSION = 2
STUDY_SUFFIXES = (".yml", ".yaml")


class _Question(NotebookSettings):
    file: Path
    """The data file."""
    outcome: str
    """The column that holds the outcome."""
    event: str | None = None
    """The outcome's value that counts as the event, where that is not plain."""
    frequency: str | None = None
    """The column that says how many identical people each row stands for."""
    weights: str | None = None
    """The column of sampling weights."""
    cluster: str | None = None
    """The column whose value is shared by rows that are not independent, such as a subject's.
    The default is a subject's key, if one repeats."""
    strata: str | None = None
    """The column of a survey's strata. Clusters may be numbered afresh in each."""
    independent: bool = False
    """Treat rows as independent, although a subject's key repeats."""
    min_cell: int | None = Field(None, ge=2)
    """Hide every count under this, and the figures from which it would follow."""
    name_rare_levels: bool = False
    """Show text that fewer than five subjects hold, which is otherwise pooled or relabelled."""
    title: str | None = None
    """The report's title."""
    record: str = Field("record", pattern=r"^ *\w[^/]*(/ *\w[^/]*)?$")
    """Your word for a record, such as patient. Give an unusual plural too: mouse/mice."""
    brief: bool = False
    """Keep what a manuscript needs, and leave out the teaching and the side tables."""
    seed: Seed = 0
    """The seed of every random draw."""
    side_files: bool = True
    """Write tables, figures and models into a folder beside the HTML."""


class StudySettings(ReadOptions, _Question):
    """The base of a template's settings: a file, how to read it, and its outcome."""

    model_config = NotebookSettings.model_config
    command: ClassVar[str] = "report"
    # The settings that name code to run, which only a command line or a caller may give.
    runs_code: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def from_version_1(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Rewrite the values of a version 1 study file, so that they mean what they did."""
        return values

    def read(self) -> "DataFile":
        """Read the study's file."""
        from analysis.inputs.readers import read_file

        return read_file(self.file, **self.reading())

    def with_subjects(self, data: "pd.DataFrame", analysed: Collection[str]) -> Self:
        """Take a repeated subject for the cluster, unless told how the rows stand for people."""
        from analysis.reporting.screening import subject_of

        if self.cluster and self.independent:
            raise SettingError(
                "Rows cannot be independent and have a cluster. Give one of the two."
            )
        if self.cluster or self.strata or self.independent or self.frequency:
            return self
        subject = subject_of(data, self.outcome, analysed)
        return self.model_copy(update={"cluster": subject}) if subject else self

    def sampling(self) -> dict[str, str]:
        """Give the columns that say how rows stand for people, by role."""
        roles = {"frequency", "weights", "cluster", "strata"}
        return self.model_dump(include=roles, exclude_none=True)

    def describe_strata(self) -> str:
        """Write the methods' sentence on a survey's strata, if there are any."""
        if not self.strata:
            return ""
        units = f"the clusters in {named(self.cluster)}" if self.cluster else "the records"
        return (
            f"Standard errors were found by Taylor linearization, with {units} taken as drawn with "
            f"replacement within the strata in {named(self.strata)}."
        )

    def shareable(self) -> dict[str, Any]:
        """Give plain values, leaving out the options that were not used."""
        values = super().shareable()
        fields = type(self).model_fields
        return {"version": STUDY_VERSION} | {
            name: value
            for name, value in values.items()
            if value not in (None, [], {})
            or getattr(self, name) != fields[name].get_default(call_default_factory=True)
        }

    def advice(self) -> str:
        """Say how to make the report again from its closing block."""
        holds_codebook = self.codebook is not None and self.codebook.name == "study.yml"
        study = "again.yml" if holds_codebook else "study.yml"
        command = f"workbook {self.command} {study}"
        for name in self.runs_code:
            if path := self.shareable().get(name):
                command += f" --{name} {shlex.quote(path)}"
        return f"To make it again, save these lines as {study} beside the data and run: {command}"


def read_study(
    path: Path, model: type[NotebookSettings], given: Collection[str] = ()
) -> dict[str, Any]:
    """Read a study file's values, with its paths made relative to it.

    It never makes code run: a setting that would is dropped, and must be among those ``given``.
    """
    try:
        values = parse_yaml(path.read_bytes(), path.name)
    except OSError as error:
        raise SettingError(f"Cannot read {path}: {error.strerror}.") from None
    if not isinstance(values, dict):
        raise SettingError(f"{path.name} must hold lines such as 'outcome: died'.")
    # The line could be left out while there was only one version.
    version = str(values.pop("version", 1))
    if version == "1" and issubclass(model, StudySettings):
        values = model.from_version_1(values)
    elif version != str(STUDY_VERSION):
        raise SettingError(
            f"{path.name} is a study file of version {version}; "
            f"this release reads versions 1 and {STUDY_VERSION}."
        )
    for name in getattr(model, "runs_code", ()):
        if (code := values.pop(name, None)) and name not in given:
            raise SettingError(
                f"{path.name} names Python code to run ({name}: {code}), and a study file never "
                f"runs code. If you trust that file, name it on the command line with --{name}."
            )
    if isinstance(values.get("codebook"), dict):
        # It is read from this file again, so that no report or notebook has to quote its levels.
        values["codebook"] = path.name
    for name, field in model.model_fields.items():
        if Path in alternatives(field.annotation) and isinstance(values.get(name), str):
            values[name] = values[name] and path.parent / expand_home(values[name])
    return values
