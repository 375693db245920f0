"""What makes a linear model's single odds ratios and tests untrustworthy."""

import numpy as np
import pandas as pd

from analysis.core.errors import listing
from analysis.core.labels import named
from analysis.regression.model import LinearModel
from analysis.reporting.model_report.fitted_models.contrast_rows import entangled_headers

HIGH_VIF = 10
# With fewer clusters, or under two to a coefficient, a sandwich is too rough to compare terms by.
ENOUGH_CLUSTERS = 30


def has_few_clusters(model: LinearModel) -> bool:
    """Tell whether the clusters are too few to show how the coefficients vary together."""
    count = model.require_training("").dataset.sampling.n_clusters
    return 0 < count < max(ENOUGH_CLUSTERS, 2 * model.n_parameters)


def inflation(model: LinearModel) -> pd.Series:
    """Give each term's variance inflation a coefficient, where the covariance can tell it."""
    if model.inference is None or has_few_clusters(model):
        return pd.Series(np.nan, model.terms)
    return model.collinearity()["std_error_factor"] ** 2


def plain_terms(model: LinearModel) -> list[str]:
    """Name the terms whose own coefficients are odds ratios."""
    entangled, encoding = set(entangled_headers(model)), model.encoding
    return [
        label
        for position, label in enumerate(encoding.labels)
        if entangled.isdisjoint(encoding.subset([position]).headers)
    ]


def crowded_terms(model: LinearModel) -> pd.Series:
    """Give the inflation of terms that nearly repeat others, unless they do so by design."""
    encoding, vif = model.encoding, inflation(model)
    headers = [set(encoding.subset([term]).headers) for term in range(len(encoding.terms))]
    shares_a_column = [sum(bool(own & other) for other in headers) > 1 for own in headers]
    return vif[(vif > HIGH_VIF) & np.isfinite(vif) & ~np.array(shares_a_column, dtype=bool)]


def near_copies(model: LinearModel) -> str:
    """Say so, if some terms nearly repeat others."""
    crowded = crowded_terms(model).sort_values(ascending=False)
    if crowded.empty:
        return ""
    nearly_fixed = listing(f"{named(term)} (VIF {vif:,.0f})" for term, vif in crowded.items())
    return (
        f"The other terms nearly determine {nearly_fixed}. Such a term's odds ratio is unstable "
        "and can point the wrong way, although the predictions do not suffer."
    )
