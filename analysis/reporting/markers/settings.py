"""The settings of the marker report."""

import json
import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from analysis.core.checks import check_choice
from analysis.core.errors import LimitError, SettingError, listing, unknown
from analysis.core.yaml_text import parse_yaml
from analysis.reporting.parameters.base import Fraction, Resamples
from analysis.reporting.parameters.study import StudySettings

MAX_SCORES = 100
MAX_THRESHOLDS = 20

Share = Annotated[float, Field(ge=0, le=1)]


class Settings(StudySettings):
    """How well scores that a file already holds tell its two outcomes apart."""

    command: ClassVar[str] = "markers"

    score: list[str]
    """A column that holds a score or test result."""
    direction: list[str] = Field(default_factory=list)
    """Which end of a score points to the event: ``albumin=lower``, or ``lower`` for all. It is
    higher unless you say so, and is never taken from the data."""
    grades: list[str] = Field(default_factory=list)
    """The order of a score that is in words, lowest first: ``stage=mild,moderate,severe``."""
    threshold: list[str] = Field(default_factory=list)
    """A cut-off that was fixed beforehand: ``crp=10``, or ``10`` if there is one score."""
    subgroup: list[str] = Field([], max_length=20)
    """A column within whose levels, or quarters, to assess the scores."""
    partial_specificity: tuple[Share, Share] | None = None
    """A range of specificity for a partial AUC, such as ``0.8,1``."""
    partial_sensitivity: tuple[Share, Share] | None = None
    """A range of sensitivity for a partial AUC, such as ``0.9,1``."""
    prevalence: Fraction | None = None
    """The share with the event where the scores will be used, if not that in the file."""
    cost: Annotated[float, Field(gt=0)] | None = None
    """How many false alarms one missed event is worth. With it, the best cut-off is the one of
    least cost, not Youden's."""
    target: Fraction = 0.9
    """The sensitivity of a cut-off for ruling out, and the specificity of one for ruling in."""
    level: Fraction = 0.95
    """The confidence level of every interval."""
    n_boot: Resamples | None = None
    """The number of bootstrap replicates: by default 2,000, falling to 200 for large files."""

    @field_validator("grades", "threshold", mode="before")
    @classmethod
    def _mappings_as_text(cls, given: list[Any]) -> list[Any]:
        items = [item for item in given if not isinstance(item, dict)]
        for mapping in (item for item in given if isinstance(item, dict)):
            for name, value in mapping.items():
                values = list(map(str, value if isinstance(value, list | tuple) else [value]))
                items.append(f"{name}={json.dumps(values, ensure_ascii=False)}")
        return items

    @field_validator("partial_specificity", "partial_sensitivity", mode="before")
    @classmethod
    def _two_ends(cls, given: Any) -> Any:
        if given is not None and (len(given) != 2 or given[0] == given[1]):
            raise ValueError("give the two ends of a range, such as 0.8,1")
        return given

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if not self.score:
            raise SettingError("Name at least one column with score (--score).")
        if len(self.score) > MAX_SCORES:
            raise LimitError(f"A report takes up to {MAX_SCORES} scores, not {len(self.score):,}.")
        columns = [self.outcome, *self.score, *self.sampling().values()]
        for name in columns:
            if columns.count(name) > 1:
                raise SettingError(f"The column {name!r} is given twice.")
        self.directions()
        self.orders()
        self.thresholds()
        return self

    def partial_ranges(self) -> dict[str, tuple[float, float]]:
        """Give the ranges for partial areas, by axis."""
        ranges = {"specificity": self.partial_specificity, "sensitivity": self.partial_sensitivity}
        return {axis: ends for axis, ends in ranges.items() if ends is not None}

    def directions(self) -> dict[str, str]:
        """Give every score's direction. Bare words are one for all, or one each in order."""
        words = [item for item in self.direction if item.isalpha()]
        for word in words:
            check_choice("direction", word, ("higher", "lower"))
        if len(words) not in (0, 1, len(self.score)):
            raise SettingError(
                f"There are {len(words)} directions for {len(self.score)} scores. "
                "Say whose each is, as in albumin=lower."
            )
        every = words if len(words) > 1 else (words or ["higher"]) * len(self.score)
        directions = dict(zip(self.score, every, strict=True))
        named = self._by_score("direction", [item for item in self.direction if item not in words])
        for name, given in named.items():
            if len(set(given)) > 1:
                raise SettingError(f"{name!r} is given more than one direction.")
            check_choice("direction", given[0], ("higher", "lower"))
            directions[name] = given[0]
        return directions

    def orders(self) -> dict[str, list[str]]:
        """Give the grades of the scores that are in words, lowest first."""
        return self._by_score("grades", self.grades)

    def thresholds(self) -> dict[str, list[str]]:
        """Give the stated cut-offs of the scores that have any."""
        stated = self._by_score("threshold", self.threshold)
        if any(len(values) > MAX_THRESHOLDS for values in stated.values()):
            raise LimitError(f"A report takes up to {MAX_THRESHOLDS} thresholds for each score.")
        return stated

    def _by_score(self, option: str, items: list[str]) -> dict[str, list[str]]:
        """Gather items such as ``crp=10``, ``crp: 10`` and ``crp=[5, 10]``."""
        names = "|".join(map(re.escape, sorted(self.score, key=len, reverse=True)))
        found: dict[str, list[str]] = {}
        for item in items:
            if match := re.fullmatch(rf"({names})\s*[=:]\s*(.+)", item):
                name, text = match.groups()
            elif match := re.match(r"(.+?)\s*(=|: )", item):
                raise SettingError(f"{option}: {unknown('score', match[1], self.score)}")
            elif len(self.score) == 1:
                name, text = self.score[0], item
            else:
                raise SettingError(
                    f"Say whose {option} {item!r} is, as in {self.score[0]}={item}. "
                    f"The scores are {listing(self.score)}."
                )
            # Only grades are parted at commas: in a threshold, one may be a decimal mark.
            values = text.split(",") if option == "grades" else [text]
            if text.startswith("[") and text.endswith("]"):
                values = parse_yaml(text, option)
            found.setdefault(name, []).extend(str(value).strip() for value in values)
        return found
