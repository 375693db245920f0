"""A model's terms taken whole: their tests, and signs of near-copies."""

import numpy as np
import pandas as pd

from analysis.core.errors import listing
from analysis.regression.model import LinearModel
from analysis.reporting.model_report.odds_ratios import in_words
from analysis.reporting.model_report.wording import title
from analysis.reporting.report import Report
from analysis.selection.model import SelectedModel

HIGH_VIF = 10


def show_terms(
    report: Report, model: LinearModel, odds_ratios: pd.DataFrame, alone: pd.Series, *, main: bool
) -> pd.Series:
    """Test each term, and look for near-copies. Give their strengths, greatest first."""
    tests = model.term_tests()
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
        following = f", followed by {listing(clear[1:3])}" if len(clear) > 1 else ""
        size = "" if clear[0] in interacting else in_words(model, odds_ratios, clear[0])
        report.finding(
            f"In {title(model)}, given the other terms, the clearest association with the event "
            f"is that of {clear[0]}{following}. {size}".rstrip()
        )
    return strengths
