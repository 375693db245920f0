"""Dividing a frame into training and test rows."""

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Ints
from analysis.core.checks import check_fraction, check_seed
from analysis.core.errors import DataError, LimitError, SettingError
from analysis.inputs.columns import (
    Column,
    as_groups,
    as_weights,
    check_frame,
    get_column,
    name_rows,
)
from analysis.inputs.roles.dependence import repeated_subject, subject_groups
from analysis.resampling.folds import MOST_PEOPLE, draw_shares


def split(
    data: pd.DataFrame,
    stratify: Column = None,
    test_size: float = 0.3,
    seed: int = 0,
    *,
    groups: Column = None,
    frequency: str | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Divide rows at random into a training and a test frame. Both keep their order and labels.

    Parameters
    ----------
    data : DataFrame
    stratify : str or array, optional
        Usually the outcome. Each of its values, and its gaps, is divided in the same proportion.
    test_size : float
        The share of the rows (or of the groups, or of the people) that goes to the test frame.
    seed : int
    groups : str, array or False, optional
        Rows that share a value, such as one patient's visits, stay on one side. The default is a
        subject's identifier that repeats. False treats the rows as independent.
    frequency : str, optional
        The column that says how many people each row is. People are divided, so a row can be on
        both sides, with its count shared between them.

    Returns
    -------
    train, test : DataFrame

    Examples
    --------
    >>> import analysis as an
    >>> train, test = an.split(an.load_example("admissions"), stratify="admit")
    >>> len(train), len(test)
    (280, 120)
    """
    data = check_frame(data)
    check_fraction("test_size", test_size)
    check_seed(seed)
    strata = np.zeros(len(data), np.int64)
    if stratify is not None:
        strata = as_groups(get_column(stratify, data, "stratify")) + 1
    if groups is None and frequency is None:
        subject = repeated_subject(data, outcome=stratify if isinstance(stratify, str) else None)
        groups = None if subject is None else subject_groups(data, subject)
    if groups is not None and groups is not False:
        units = read_groups(get_column(groups, data, "groups"))
        in_test = _draw_test(_strata_of_groups(strata, units), test_size, seed, "groups")[units]
    elif frequency is not None:
        return _split_people(data, frequency, strata, test_size, seed)
    else:
        in_test = _draw_test(strata, test_size, seed, "rows")
    return data[~in_test], data[in_test]


def read_groups(values: pd.Series) -> Ints:
    """Number groups or folds from 0, refusing a row that has none."""
    numbers = as_groups(values)
    if (numbers < 0).any():
        raise DataError(
            f"{values.name!r} is missing in {name_rows(values, numbers < 0)}, so there is no "
            "telling which rows belong together. Fill it in, or leave those rows out."
        )
    return numbers


def _strata_of_groups(strata: Ints, groups: Ints) -> Ints:
    """Give each group the rarest stratum among its rows, which is the one to spread evenly."""
    rarity = np.bincount(strata).argsort(kind="stable").argsort()
    return pd.Series(rarity[strata]).groupby(groups).min().to_numpy()


def _draw_test(strata: Ints, test_size: float, seed: int, units: str) -> Bools:
    from sklearn.model_selection import train_test_split

    # A value that occurs once cannot be on both sides, so it is drawn with the commonest.
    sizes = np.bincount(strata, minlength=1)
    if np.count_nonzero(sizes == 1) > max(2, len(strata) / 10):
        raise DataError("stratify needs a column with few values, such as the outcome.")
    strata = np.where(sizes[strata] == 1, sizes.argmax(), strata)
    n_test = int(len(strata) * test_size + 0.5)
    if min(n_test, len(strata) - n_test) < max(len(np.unique(strata)), 1):
        raise DataError(f"{len(strata):,} {units} are too few to split with test_size {test_size}.")
    _, test = train_test_split(
        np.arange(len(strata)), test_size=n_test, random_state=seed, stratify=strata
    )
    return np.bincount(test, minlength=len(strata)) > 0


def _split_people(
    data: pd.DataFrame, frequency: str, strata: Ints, test_size: float, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    if not isinstance(frequency, str):
        raise SettingError("frequency must name a column, in which each side's counts are put.")
    people = np.nan_to_num(as_weights(get_column(frequency, data, "frequency"), whole=True))
    if people.sum() > MOST_PEOPLE:
        raise LimitError(f"A split can divide at most {MOST_PEOPLE:,} people.")
    shares = np.array([1 - test_size, test_size])
    sides = draw_shares(people, strata, shares, np.random.default_rng(seed))
    if not sides.any(axis=1).all():
        raise DataError(f"{people.sum():,.0f} people are too few for test_size {test_size}.")
    train, test = (data.assign(**{frequency: counts})[counts > 0] for counts in sides)
    return train, test
