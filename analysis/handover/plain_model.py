"""All that a hand-over knows of a model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from analysis.handover.arithmetic import input_tree, leaves
from analysis.inputs.codebook.book import Codebook
from analysis.inputs.formulas.arithmetic import IsLevel
from analysis.inputs.outcome import Outcome
from analysis.inputs.privacy.disguise import Disguise
from analysis.models.distributions import Distribution
from analysis.models.plain_terms import Levels, PlainTerms


@dataclass(frozen=True, eq=False)
class PlainModel:
    """A model of any kind, without the names of its rare levels.

    Attributes
    ----------
    headers
        The columns that it reads. Unless it ``takes_gaps``, a gap in any leaves no risk.
    distributions
        How each column was spread in the development data, if that is known.
    number_labels
        The value labels of each column of numbers, such as "Refused" for 999.
    n, prevalence
        The people that it was fitted on, and the rate of events to which it was corrected.
    test_df
        The degrees of freedom of Student's t for its intervals.
    """

    name: str
    method: str
    outcome: Outcome
    headers: tuple[str, ...]
    takes_gaps: bool
    codebook: Codebook
    disguise: Disguise
    terms: PlainTerms
    distributions: Mapping[str, Distribution] = field(default_factory=dict)
    number_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    n: int = 0
    test_df: float = math.inf
    prevalence: float | None = None


def named_levels(terms: PlainTerms) -> set[str]:
    """Give the levels that the terms name, which are all that a hand-over may show."""
    parts = [part for own in (terms, *terms.undetermined) for part in own.parts]
    tests = [leaf for part in parts for leaf in leaves(input_tree(part.input))]
    listed = {level for part in parts if isinstance(part, Levels) for level in part.values}
    return listed | {test.level for test in tests if isinstance(test, IsLevel)}
