"""A model's terms taken whole: their tests, and signs of leaks and near-copies."""

import re

import numpy as np
import pandas as pd

from analysis.core.errors import listing
from analysis.discrimination.area import area
from analysis.regression.fit import fit_terms
from analysis.regression.model import LinearModel as Model
from analysis.reporting.model_report.odds_ratios import in_words
from analysis.reporting.model_report.wording import title
from analysis.reporting.report import Report
from analysis.selection.model import SelectedModel

# One term that ranks this well is more often a copy of the outcome than a predictor of it.
LEAK_AUC = 0.95
# Follow-up ends with the event, so its length leaks the outcome at a far lower AUC.
FOLLOW_UP_AUC = 0.75
FOLLOW_UP = re.compile(
    r"time(?!s)|follow.?up|duration|surv(?!e)"
    r"|(?<![a-z])(fu|os|pfs|dfs|(days|months|years)[\W_]?to)(?![a-z])",
    re.IGNORECASE,
)
HIGH_VIF = 10


def show_terms(report: Report, model: Model, odds_ratios: pd.DataFrame, *, main: bool) -> pd.Series:
    """Test each term, and look for leaks and near-copies. Give their strengths, greatest first."""
    tests, alone = model.term_tests(), aucs_alone(model)
    crowding = model.collinearity()["std_error_factor"] ** 2
    table = tests.drop(columns="method").rename(columns={"statistic": "chi_square"})
    report.table(
        table.assign(vif=crowding, apparent_auc_alone=alone),
        f"The terms of {title(model)}.",
        note=f"Each term is tested whole, given the others but its own interactions "
        f"({tests['method'].iloc[0]} test). "
        "VIF is how many times the other terms inflate the variance of each of its coefficients.",
        name=f"terms {model.name}",
    )
    for caution in leak_cautions(alone):
        report.worry(caution)
    terms = model.encoding.terms
    interacting = [t.label for t in terms if any(t.contains(o) or o.contains(t) for o in terms)]
    crowded = crowding.index[(crowding > HIGH_VIF) & np.isfinite(crowding)]
    if near_copies := [term for term in crowded if term not in interacting]:
        report.say(
            "Near-copies of other terms, whose odds ratios are unstable although the predictions "
            f"are not: {listing(near_copies)}."
        )
    strengths = (tests["statistic"] - tests["df"]).sort_values(ascending=False, kind="stable")
    clear = [term for term in strengths.index if tests.loc[term, "p_value"] < 0.01]
    if main and clear and len(tests) > 1 and not isinstance(model, SelectedModel):
        following = f", followed by {listing(clear[1:3])}" * (len(clear) > 1)
        size = "" if clear[0] in interacting else in_words(model, odds_ratios, clear[0])
        report.finding(
            f"In {title(model)}, given the other terms, the clearest association with the event "
            f"is that of {clear[0]}{following}. {size}".rstrip()
        )
    return strengths


def aucs_alone(model: Model) -> pd.Series:
    """Give the apparent AUC of a model with each term by itself."""
    training = model.require_training("")
    design, counts = training.dataset, training.dataset.counts
    fits = (fit_terms(design, counts, [term]) for term in training.predictor.terms)
    aucs = [area(design.events, fit.log_odds_of(design), design.mass(counts)) for fit in fits]
    return pd.Series(aucs, index=model.terms)


def leak_cautions(alone: pd.Series) -> list[str]:
    """Point out the terms that rank too well, and those that look like a length of follow-up."""
    cautions, alone = [], alone.round(3)
    if too_good := [f"{term} ({auc:.3f})" for term, auc in alone.items() if auc >= LEAK_AUC]:
        cautions.append(
            f"The apparent AUC is very high for {listing(too_good)} alone. Check that each "
            "predictor is known before the outcome and is not derived from it: if one leaks the "
            "outcome, the results here mean nothing."
        )
    cautions += [
        f"{term} is named like a length of follow-up, and alone has an apparent AUC of {auc:.3f}. "
        "If it is the time until the event, it is not known beforehand: leave it out (--exclude)."
        for term, auc in alone.items()
        if FOLLOW_UP_AUC <= auc < LEAK_AUC and FOLLOW_UP.search(str(term))
    ]
    return cautions
