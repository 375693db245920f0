"""Two independent routes to the AUC: counting pairs, and summing ranks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace

import numpy as np
import pandas as pd

from analysis.core.checks import check_fraction
from analysis.core.display import Result, Summary
from analysis.core.errors import DataError
from analysis.core.formatting import format_count, format_number
from analysis.discrimination.sample import Sample, read_sample
from analysis.inputs.columns import Column


@dataclass(frozen=True, repr=False, eq=False)
class _Figures(Result):
    facts: Mapping[str, str] = field(kw_only=True)

    def to_frame(self) -> pd.DataFrame:
        """Give the figures as one row."""
        return pd.DataFrame([{f.name: getattr(self, f.name) for f in fields(self)[1:]}])


@dataclass(frozen=True, repr=False, eq=False)
class Concordance(_Figures):
    """Every event paired with every non-event, as in SAS's table of association.

    Attributes
    ----------
    pairs, concordant, discordant, tied : int
        Floats where there are sampling weights.
    c : float
        The AUC: concordant pairs plus half the tied ones, as a share of all.
    somers_d, gamma, tau_a : float
        Concordant minus discordant pairs, as a share of all these pairs, of the untied ones,
        and of all pairs of people whatever their outcomes.
    """

    pairs: float
    concordant: float
    discordant: float
    tied: float
    c: float
    somers_d: float
    gamma: float
    tau_a: float

    def summary(self) -> Summary:
        """Gather what printing shows."""
        counts = {"Concordant": self.concordant, "Discordant": self.discordant, "Tied": self.tied}
        indices = {"Somers' D": self.somers_d, "Gamma": self.gamma, "Tau-a": self.tau_a}
        facts = {**self.facts, "Pairs": format_count(self.pairs)}
        facts |= {name: f"{format_count(n)} ({n / self.pairs:.1%})" for name, n in counts.items()}
        facts |= {
            name: format_number(value, 4) for name, value in ({"c": self.c} | indices).items()
        }
        return Summary("Concordance of scores and outcomes", facts)


@dataclass(frozen=True, repr=False, eq=False)
class RankSum(_Figures):
    """The AUC from Wilcoxon's rank sum.

    Attributes
    ----------
    n_events, n_non_events : float
    observed, expected : float
        The events' sum of ranks, and what it would be on average for a useless score.
    auc : float
        ``0.5 + (observed - expected) / (n_events * n_non_events)``, keeping the sign.
    gini : float
        ``2 * auc - 1``.
    """

    n_events: float
    n_non_events: float
    observed: float
    expected: float
    auc: float
    gini: float

    def summary(self) -> Summary:
        """Gather what printing shows."""
        facts = {
            "Events' rank sum": format_count(self.observed),
            "Expected by chance": format_count(self.expected),
            "AUC": format_number(self.auc, 4),
            "Gini": format_number(self.gini, 4),
        }
        return Summary("AUC from the Wilcoxon rank sum", {**self.facts, **facts})


def concordance(
    outcome: Column,
    score: Column,
    data: pd.DataFrame | None = None,
    event: object = None,
    direction: str = "higher",
    *,
    frequency: Column = None,
    weights: Column = None,
    bin_width: float | None = None,
) -> Concordance:
    """Count concordant, discordant and tied pairs, and give the c statistic and Somers' D.

    Parameters
    ----------
    outcome, score, data, event, direction, frequency, weights
        As in ``roc``.
    bin_width : float, optional
        Treat probabilities in one bin of this width as tied. Older SAS used 0.002.

    Returns
    -------
    Concordance

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> round(an.concordance("admit", "gpa", data).c, 3)
    0.619
    """
    sample = read_sample(
        outcome, score, data, event, direction, frequency=frequency, weights=weights
    )
    facts = _facts(sample)
    if bin_width is not None:
        check_fraction("bin_width", bin_width)
        risks = sample.sign * sample.scores
        if risks.min() < 0 or risks.max() > 1:
            raise DataError(
                f"bin_width is for probabilities, but {sample.score_name!r} is not one."
            )
        # Rounding keeps 0.006 / 0.002 from falling just short of 3.
        sample = replace(sample, scores=sample.sign * np.floor(np.round(risks / bin_width, 9)))
        facts["Bins"] = f"probabilities are grouped in steps of {bin_width:g}"
    tally = sample.tally
    if weights is None:
        # Python's integers take over where a product could pass 64 bits.
        tally = tally.astype(np.int64).astype(object if tally.sum() > 2**31 else np.int64)
    non_events, events = tally[0::2], tally[1::2]
    number = int if weights is None else float
    tied = number(events @ non_events)
    concordant = number(np.cumsum(events)[:-1] @ non_events[1:])
    discordant = number(np.cumsum(non_events)[:-1] @ events[1:])
    pairs, lead, people = (
        concordant + discordant + tied,
        concordant - discordant,
        number(tally.sum()),
    )
    if sample.sampling.weights is None:
        all_pairs = people * (people - 1) / 2
    else:
        mass = sample.sampling.mass(len(sample))
        all_pairs = (people**2 - float(mass @ (mass / sample.sampling.people(len(sample))))) / 2
    return Concordance(
        pairs,
        concordant,
        discordant,
        tied,
        c=(2 * concordant + tied) / (2 * pairs),
        somers_d=lead / pairs,
        gamma=lead / (concordant + discordant) if concordant + discordant else np.nan,
        tau_a=lead / all_pairs,
        facts=facts,
    )


def rank_sum_auc(
    outcome: Column,
    score: Column,
    data: pd.DataFrame | None = None,
    event: object = None,
    direction: str = "higher",
    *,
    frequency: Column = None,
    weights: Column = None,
) -> RankSum:
    """Get the AUC from the events' sum of ranks, tied scores sharing their mean rank.

    This shares no arithmetic with ``auc`` or ``concordance``, so it can check them.

    Parameters
    ----------
    outcome, score, data, event, direction, frequency, weights
        As in ``roc``.

    Returns
    -------
    RankSum

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> round(an.rank_sum_auc("admit", "gpa", data).auc, 3)
    0.619
    """
    sample = read_sample(
        outcome, score, data, event, direction, frequency=frequency, weights=weights
    )
    mass = sample.sampling.mass(len(sample))
    group = np.unique(sample.scores, return_inverse=True)[1]
    sizes = np.bincount(group, mass)
    # Ranks are counted from 1/2 and not from 1, which would swamp very small weights.
    ranks = (np.cumsum(sizes) - sizes / 2)[group]
    n_events, n_non_events = float(mass[sample.events].sum()), float(mass[~sample.events].sum())
    excess = float((ranks * mass)[sample.events].sum()) - n_events * (n_events + n_non_events) / 2
    expected = n_events * (n_events + n_non_events + 1) / 2
    observed, area = expected + excess, 0.5 + excess / (n_events * n_non_events)
    return RankSum(
        n_events, n_non_events, observed, expected, area, 2 * area - 1, facts=_facts(sample)
    )


def _facts(sample: Sample) -> dict[str, str]:
    """Say so where the weights were rescaled, as their products would not fit in a float."""
    unit = sample.sampling.weight_unit
    return sample.facts() | ({} if unit == 1 else {"Weights": f"counted in units of {unit:g}"})
