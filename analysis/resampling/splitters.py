"""Running a scikit-learn splitter on units, such as clusters, that must not be cut."""

from collections.abc import Iterator
from copy import copy
from typing import Any, Protocol

import numpy as np

from analysis.core.arrays import Bools, Ints


class Splitter(Protocol):
    """Such as scikit-learn's StratifiedKFold."""

    def split(self, X: Any, y: Any, groups: Any) -> Iterator[tuple[Ints, Ints]]:
        """Yield the positions of the training and test rows."""
        ...


def is_splitter(value: object) -> bool:
    """Tell whether this follows scikit-learn's protocol for cross-validation."""
    return hasattr(value, "split") and hasattr(value, "get_n_splits")


def needs_groups(splitter: Any) -> bool:
    """Tell whether a splitter deals groups, as GroupKFold does."""
    if not hasattr(splitter, "get_metadata_routing"):
        return False
    return bool(splitter.get_metadata_routing().consumes("split", ["groups"]))


def seeded_splitter(splitter: Any, seed: int) -> Any:
    """Give a splitter that shuffles with no ``random_state`` the seed, in a copy."""
    if getattr(splitter, "random_state", seed) is None and getattr(splitter, "shuffle", True):
        splitter = copy(splitter)
        splitter.random_state = seed
    return splitter


def split_units(splitter: Any, events: Bools, units: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield the positions of the training and test rows, with every unit on one side.

    A splitter that knows no groups is shown one row for each unit, in the order in which they
    first appear, and a unit with any event counts as an event.
    """
    if needs_groups(splitter):
        yield from splitter.split(np.zeros((len(events), 1)), events.astype(np.int64), units)
        return
    _, first, numbers = np.unique(units, return_index=True, return_inverse=True)
    numbers = first.argsort().argsort()[numbers]
    strata = (np.bincount(numbers, events) > 0).astype(np.int64)
    if (strata == 0).sum() < getattr(splitter, "n_splits", 2) and strata.sum() < events.sum():
        # Nearly every unit has an event, so there is nothing to stratify by.
        strata[:] = 1
    for train, test in splitter.split(np.zeros((len(strata), 1)), strata):
        yield np.flatnonzero(np.isin(numbers, train)), np.flatnonzero(np.isin(numbers, test))
