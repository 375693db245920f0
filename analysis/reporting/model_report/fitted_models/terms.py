"""A model's terms taken whole: their tests, and signs of near-copies."""

import math

import pandas as pd

from analysis.core.labels import named, named_list
from analysis.models.rubin import PooledInference
from analysis.regression.model import LinearModel
from analysis.reporting.model_report.fitted_models import reliability
from analysis.reporting.model_report.fitted_models.odds_ratios import in_words
from analysis.reporting.model_report.wording import sentences, title
from analysis.reporting.report import Report
from analysis.selection.criteria import log_p_value
from analysis.selection.model import SelectedModel

# A term is quoted if its p-value is under the first, and under the second shared among all terms.
CLEAR_P, CLEAR_AMONG_ALL = 0.01, 0.05
NOT_SELECTED = "The p-values take no account of the selection."


def show_terms(
    report: Report, model: LinearModel, odds_ratios: pd.DataFrame, alone: pd.Series, *, main: bool
) -> pd.Series:
    """Test each term, and look for near-copies. Give their strengths, greatest first."""
    tests, bends = model.term_tests(), model.nonlinearity_tests()
    table = tests.drop(columns="method")
    table = table.assign(vif=reliability.inflation(model), apparent_auc_alone=alone)
    table = _with_bends(table, bends.drop(columns="method", errors="ignore"))
    inference = model.require_inference("Tests of terms")
    reference = inference.reference
    statistic, method = "chi_square", tests["method"].iloc[0]
    if isinstance(inference, PooledInference):
        statistic, method = "F", "pooled Wald"
    elif math.isfinite(reference.df):
        statistic, method = "F", "robust Wald"
        table.insert(2, "denominator_df", table["df"].map(reference.denominator_df).astype("Int64"))
    with report.detail():
        report.table(
            table.rename(columns={"statistic": statistic}),
            f"The terms of {title(model)}.",
            note=sentences(
                "Each term is tested whole, given the others but its own interactions "
                f"({method} test).",
                f"The clusters give {reference.df:,.0f} degrees of freedom, so a term with more "
                "than that has no test."
                if not reference.allows(table["df"].max())
                else "",
                "A non-linear part is Wald's test that the curve, with any interactions, is more "
                "than a straight line."
                if len(bends)
                else "",
                "VIF is how many times the other terms inflate the variance of each of its "
                "coefficients.",
                "A term's AUC alone is that of its observed values."
                if isinstance(inference, PooledInference)
                else "",
                NOT_SELECTED if isinstance(model, SelectedModel) else "",
            ),
            name=f"terms {model.name}",
        )
    doubt = reliability.near_copies(model)
    if doubt and main:
        report.worry(f"In {title(model)}, read single odds ratios with care. {doubt}")
    strengths = _strengths(tests)
    if main and not doubt and len(tests) > 1:
        _quote_clearest(report, model, odds_ratios, tests.loc[strengths.index])
    return strengths


def _with_bends(table: pd.DataFrame, bends: pd.DataFrame) -> pd.DataFrame:
    """Put each curve's test of non-linearity under its term."""
    parts = []
    for term in table.index:
        parts.append(table.loc[[term]])
        if term in bends.index:
            parts.append(bends.loc[[term]])
    # A curve that is only in an interaction has no term of its own.
    parts.append(bends[~bends.index.isin(table.index)])
    named = [p if "vif" in p else p.rename(index="{}: non-linear part".format) for p in parts]
    return pd.concat([part for part in named if len(part)])


def _strengths(tests: pd.DataFrame) -> pd.Series:
    """Order the terms by p-value, on a scale that still ranks them where it underflows."""
    logs = [
        log_p_value(statistic, df) if p_value == 0 else math.log(p_value)
        for statistic, df, p_value in tests[["statistic", "df", "p_value"]].to_numpy()
    ]
    strengths = -pd.Series(logs, tests.index, dtype=float)
    return strengths.sort_values(ascending=False, kind="stable")


def _quote_clearest(
    report: Report, model: LinearModel, odds_ratios: pd.DataFrame, tests: pd.DataFrame
) -> None:
    """Name the clearest terms, unless the tests cannot rank them."""
    encoding = model.encoding
    alone = [
        header
        for position, term in enumerate(encoding.terms)
        if len(term.factors) == 1
        for header in encoding.subset([position]).headers
    ]
    # Terms that repeat each other, such as age and its square, hide each other's strength.
    is_masked = len(set(alone)) < len(alone) or (tests["df"] == 0).any()
    if is_masked or isinstance(model, SelectedModel) or reliability.has_few_clusters(model):
        return
    clear = list(tests.index[tests["p_value"] < min(CLEAR_P, CLEAR_AMONG_ALL / len(tests))])
    if not clear:
        return
    following = f", followed by {named_list(clear[1:3])}" if len(clear) > 1 else ""
    report.finding(
        sentences(
            f"In {title(model)}, given the other terms, the clearest association with the event "
            f"is that of {named(clear[0])}{following}.",
            in_words(model, odds_ratios, clear[0]),
        )
    )
