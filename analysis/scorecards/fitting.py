"""The way in to a scorecard."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from analysis.core.errors import SettingError
from analysis.inputs.columns import Column
from analysis.inputs.dataset import Dataset, read_dataset
from analysis.inputs.survey import Survey
from analysis.models.by_column.dataset import AdditiveDataset, factor_columns
from analysis.models.no_imputation import without_imputation
from analysis.scorecards.model import Scorecard
from analysis.scorecards.settings import OddsScale, Settings, column_settings


@without_imputation("It gives the gaps a bin of their own.")
def scorecard(
    formula: str,
    data: pd.DataFrame,
    *,
    points: float = 600,
    odds: float = 50,
    pdo: float = 20,
    max_points: int | None = None,
    max_predictors: int | None = None,
    max_bins: int = 8,
    min_share: float = 0.01,
    monotone: Mapping[str, str] | None = None,
    bins: Mapping[str, Sequence[Any]] | None = None,
    special: Mapping[str, Sequence[float]] | None = None,
    unseen: str = "average",
    event: object = None,
    reference: Mapping[str, object] | None = None,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    groups: Column = None,
    prevalence: float | None = None,
    name: str | None = None,
) -> Scorecard:
    """Build a card of whole points, on every row that has an outcome.

    Each predictor is cut into bins. Their weights of evidence enter a penalized logistic
    regression, which drops the predictors that add little, and the effects are rounded. The odds
    against the event are then exactly ``odds * 2 ** ((total - points) / pdo)``.

    Parameters
    ----------
    formula : str
        The outcome and the candidates, as in ``"bad ~ ."`` or ``"bad ~ age + factor(region)"``.
    data : DataFrame
    points, odds, pdo : float
        A total of ``points`` means ``odds`` to 1 against the event, and ``pdo`` more double them.
    max_points : int, optional
        Make a risk score in place of that scale: each predictor gives from 0 to this many
        points, and more points mean more risk.
    max_predictors : int, optional
    max_bins : int
        For one predictor, counting the bins of gaps and codes.
    min_share : float
        The least share of the rows in a range or a group of levels. It also needs ten people.
    monotone : dict, optional
        For a number or an ordered category: "up" or "down" if the risk may only rise or only
        fall with it, or "any". The default, "auto", turns only where the data clearly do.
    bins : dict, optional
        Bins set by hand: a number's edges, as in ``{"age": [30, 45]}``, or a category's groups,
        as in ``{"home": [["own", "family"], ["rent"]]}``. An edge belongs to the bin above it.
    special : dict, optional
        The values of a number that are codes. By default those such as -999 are found.
    unseen : {"average", "riskiest"}
        The points for a gap or a level that training had too few of: those of the average risk,
        or of the riskiest bin. Where rare levels were pooled, a new level joins their pool.
    event, frequency, prevalence, name
        As for ``logistic``.
    reference : dict, optional
        It makes a numeric column a category. No bin serves as a reference.
    weights, cluster, strata, survey, groups : optional
        As for ``additive``. Weights and clusters make the bins coarser.

    Returns
    -------
    Scorecard

    See Also
    --------
    additive : Smooth curves and interactions, which usually predict a little better.

    Examples
    --------
    >>> import analysis as an
    >>> card = an.scorecard("admit ~ .", an.load_example("admissions"), monotone={"gpa": "up"})
    >>> card.woe("gpa")["points"].is_monotonic_decreasing
    True
    """
    rows = read_dataset(
        formula,
        data,
        event=event,
        reference=reference,
        frequency=frequency,
        weights=weights,
        cluster=cluster,
        strata=strata,
        survey=survey,
        keep_gaps=True,
    )
    dataset = scorecard_rows(rows.with_subjects_or_copies(groups))
    settings = Settings(
        scale=OddsScale(points, odds, pdo),
        max_points=max_points,
        max_bins=max_bins,
        min_share=min_share,
        max_predictors=max_predictors,
        unseen=unseen,
        **column_settings(dataset, monotone, bins, special),
    )
    return Scorecard.fit(dataset, settings, name).with_prevalence(prevalence)


def scorecard_rows(rows: Dataset) -> AdditiveDataset:
    """Check that the formula names only columns and categories."""
    if not rows.headers:
        raise SettingError("A scorecard needs at least one predictor.")
    columns = factor_columns(rows.headers)
    for term in rows.formula.terms:
        if len(term) > 1 or term[0] not in columns:
            raise SettingError(
                "A scorecard bins each column by itself, so its formula cannot hold "
                f"{':'.join(term)}. Add that to the data as a column of its own."
            )
    return AdditiveDataset.of(rows)
