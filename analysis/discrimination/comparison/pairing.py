"""Deciding whether curves come from the same people, and lining up their rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Ints
from analysis.core.checks import check_choice
from analysis.core.errors import DataError
from analysis.discrimination.curves.base import Curve
from analysis.discrimination.sample import Sample, Source

# Outcomes in this many runs of unequal lengths are no layout that two studies could share.
IRREGULAR = 8
# A layout shows in the first of the runs.
RUNS_READ = 1_000


@dataclass(frozen=True, eq=False)
class Pairing:
    """Curves that are ready to compare. If paired, they have the same rows in the same order."""

    curves: list[Curve]
    paired: bool
    reason: str
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{'paired' if self.paired else 'unpaired'} ({self.reason})"


def pair_curves(curves: list[Curve], paired: bool | None) -> Pairing:
    """Pair the curves if they are on the same rows with the same outcomes, or as told."""
    check_choice("paired", paired, (None, True, False))
    if paired is not None and not paired:
        return Pairing(curves, False, "as asked")
    sources = [curve.sample.source for curve in curves]
    links = [_link(sources[0], source, bool(paired)) for source in sources]
    if any(isinstance(link, str) for link in links):
        reason = next(link for link in links if isinstance(link, str))
        if paired:
            raise DataError(f"These curves cannot be paired: {reason}.")
        _check_independent(sources)
        return Pairing(curves, False, reason)
    notes = _check_layout(sources) if paired is None else ()
    samples = _on_common_rows(curves, [link for link in links if not isinstance(link, str)])
    aligned = [replace(curve, sample=s) for curve, s in zip(curves, samples, strict=True)]
    return Pairing(aligned, True, "the same rows and outcomes", notes)


def _check_layout(sources: Sequence[Source]) -> tuple[str, ...]:
    """Refuse separate tables that have only their layout in common, and give a note for arrays."""
    first = sources[0]
    apart = [source for source in sources if not source.index.is_(first.index)]
    if not apart or _is_irregular(first.events) or not all(map(_is_numbered, sources)):
        return ()
    doubt = "The outcomes follow a pattern that separate samples of this size could share."
    if first.labelled and any(source.labelled for source in apart):
        raise DataError(
            f"{doubt} As the curves come from different tables, say whether they are the same "
            "people with paired=True or paired=False."
        )
    return (f"{doubt} If these are different people, pass paired=False.",)


def _link(first: Source, other: Source, insist: bool) -> Ints | slice | str:
    """Find each of the first source's rows in the other (-1 if absent), or say why not."""
    same_length = len(first.index) == len(other.index)
    in_step = same_length and _agree(first, other, slice(None), slice(None))
    if first.index.equals(other.index):
        return slice(None) if in_step else "the outcomes differ"
    if not (first.labelled and other.labelled):
        return slice(None) if in_step else "the rows differ"
    reason = "the rows differ"
    if first.index.is_unique and other.index.is_unique:
        found = other.index.get_indexer(first.index)
        shared = found >= 0
        if shared.any() and _agree(first, other, shared, found[shared]):
            whole = same_length and shared.all()
            if insist or whole or _is_evidence(first, other, shared):
                return found
            if _is_numbered(first) and _is_numbered(other):
                return reason
            raise DataError(
                f"The curves share {shared.sum():,} row labels with the same outcomes, which may "
                "or may not be the same people. Say which with paired=True or paired=False."
            )
        reason = "the outcomes differ" if shared.any() else reason
    # The same rows after reset_index.
    renumbered = _is_numbered(first) or _is_numbered(other)
    if in_step and (insist or (renumbered and _is_irregular(first.events))):
        return slice(None)
    return reason


def _agree(first: Source, other: Source, here: Bools | slice, there: Ints | slice) -> bool:
    differ = first.events[here] != other.events[there]
    return not (differ & first.known[here] & other.known[there]).any()


def _is_numbered(source: Source) -> bool:
    """Tell whether the labels only count the rows, from 0 or from 1."""
    size = len(source.index)
    return any(source.index.equals(pd.RangeIndex(start, start + size)) for start in (0, 1))


def _is_irregular(events: Bools) -> bool:
    """Tell outcomes from a sorted or matched layout, such as one case to every four controls."""
    runs = np.diff(np.flatnonzero(np.diff(events))[:RUNS_READ])
    return len(runs) >= IRREGULAR and len(np.unique(runs)) > 2


def _is_evidence(first: Source, other: Source, shared: Bools) -> bool:
    """Tell whether shared labels mean shared people: they are names, or chance is ruled out."""
    named = not pd.api.types.is_integer_dtype(first.index)
    subset = shared.sum() == min(len(first.index), len(other.index))
    gapped = not (_is_numbered(first) and _is_numbered(other))
    mixed = np.count_nonzero(np.diff(first.events[shared])) > 1
    return bool(named or _is_irregular(first.events[shared]) or (subset and gapped and mixed))


def _check_independent(sources: Sequence[Source]) -> None:
    """Refuse to guess that curves are independent when some of them share people or clusters."""
    for first, other in combinations(sources, 2):
        if not isinstance(_link(first, other, False), str):
            raise DataError(
                "Some of these curves are on the same rows and some are not. Compare them two at "
                "a time, or pass paired=False if all are independent."
            )
        if first.clusters is None or other.clusters is None:
            continue
        if first.clusters.dropna().isin(other.clusters).any():
            raise DataError(
                "The curves are on different rows but share cluster labels, so they may not be "
                "independent. If the labels only happen to coincide, pass paired=False."
            )


def _on_common_rows(curves: Sequence[Curve], links: Sequence[Ints | slice]) -> list[Sample]:
    samples = [curve.sample for curve in curves]
    in_step = all(isinstance(link, slice) for link in links)
    if not (in_step and all(np.array_equal(s.used, samples[0].used) for s in samples)):
        positions = []
        for sample, link in zip(samples, links, strict=True):
            position = np.where(sample.used, np.cumsum(sample.used) - 1, -1)
            positions.append(position if isinstance(link, slice) else np.r_[position, -1][link])
        common = np.min(positions, axis=0) >= 0
        if not common.any():
            raise DataError("No row has a score on every curve. If they differ, pass paired=False.")
        samples = [
            sample.take(position[common], "another curve has no score")
            for sample, position in zip(samples, positions, strict=True)
        ]
    for curve, sample in zip(curves[1:], samples[1:], strict=True):
        if name := sample.sampling.difference(samples[0].sampling):
            raise DataError(
                f"{curves[0].name!r} and {curve.name!r} are on the same rows but differ in "
                f"{name}. Give both the same, or pass paired=False if the people differ."
            )
    return samples
