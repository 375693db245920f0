"""How well each term ranks by itself, which shows one that leaks the outcome."""

import re

import numpy as np
import pandas as pd

from analysis.core.errors import listing
from analysis.core.labels import named
from analysis.discrimination.area import area
from analysis.inputs.dataset import Dataset
from analysis.inputs.design import Design
from analysis.models.model import Model
from analysis.regression.fit import fit_terms
from analysis.regression.model import LinearModel

# One term that ranks this well is more often a copy of the outcome than a predictor of it.
LEAK_AUC = 0.95
# Follow-up ends with the event, so its length leaks the outcome at a far lower AUC.
FOLLOW_UP_AUC = 0.75
FOLLOW_UP = re.compile(
    r"time(?!s)|follow.?up|duration|surv(?!e)"
    r"|(?<![a-z])(fu|os|pfs|dfs|(days|months|years)[\W_]?to)(?![a-z])",
    re.IGNORECASE,
)


def aucs_alone(model: Model) -> pd.Series:
    """Give the apparent AUC of each term by itself, or of each column where there are no terms."""
    training = model.require_training("")
    dataset = training.dataset
    if not isinstance(model, LinearModel):
        return pd.Series({name: _column_auc(dataset, name) for name in model.headers}, dtype=float)
    aucs = [_term_auc(dataset, term) for term in training.predictor.terms]
    return pd.Series(aucs, index=model.terms, dtype=float)


def _term_auc(design: Design, term: int) -> float:
    """Rank by one term, on the rows in which it was observed and not imputed."""
    columns = design.predictors[design.encoding.subset([term]).headers]
    known = columns.notna().all(axis=1).to_numpy()
    counts, events = design.counts * known, design.events[known]
    if events.all() or not events.any():
        return np.nan
    log_odds = fit_terms(design, counts, [term]).log_odds_of(design)
    return area(events, log_odds[known], design.mass(counts)[known])


def _column_auc(dataset: Dataset, name: str) -> float:
    """Rank by a number, or by a level's rate of events. Gaps count, since they too can leak."""
    values, mass = dataset.predictors[name], dataset.mass(dataset.counts)
    if dataset.is_category(name):
        levels = pd.factorize(values, use_na_sentinel=False)[0]
        scores = [(np.bincount(levels, mass * dataset.events) / np.bincount(levels, mass))[levels]]
    else:
        ranks = values.rank().astype(float)
        scores = [ranks.fillna(end).to_numpy() for end in (0, len(ranks) + 1)]
    return 0.5 + max(abs(area(dataset.events, score, mass) - 0.5) for score in scores)


def leak_cautions(alone: pd.Series) -> list[str]:
    """Point out the terms that rank too well, and those that look like a length of follow-up."""
    cautions, alone = [], alone.round(3)
    if too_good := [f"{named(term)} ({auc:.3f})" for term, auc in alone.items() if auc >= LEAK_AUC]:
        cautions.append(
            f"The apparent AUC is very high for {listing(too_good)} alone. Check that each "
            "predictor is known before the outcome and is not derived from it: if one leaks the "
            "outcome, the results here mean nothing."
        )
    cautions += [
        f"{term} is named like a length of follow-up, and alone has an apparent AUC of "
        f"{auc:.3f}. If it is the time until the event, it is not known beforehand: leave it out "
        "(--exclude)."
        for term, auc in alone.items()
        if FOLLOW_UP_AUC <= auc < LEAK_AUC and FOLLOW_UP.search(str(term))
    ]
    return cautions
