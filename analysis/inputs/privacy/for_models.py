"""The disguise that a set of formulas needs."""

import ast
from collections.abc import Collection, Sequence

import pandas as pd

from analysis.inputs.dataset import Dataset, read_formula, with_text_headers
from analysis.inputs.formulas.factors import Factor
from analysis.inputs.formulas.parsing import Formula
from analysis.inputs.privacy.disguise import Disguise, find_disguise
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS, Holders


def disguise_for(
    formulas: Sequence[Formula],
    holders: Holders,
    *,
    pool: bool = False,
    typed: Collection[str] = (),
    fewest: int = FEWEST_SUBJECTS,
) -> Disguise:
    """Disguise the columns whose levels the formulas would name.

    With ``pool``, a column that only a dot brought in has its rare levels pooled.
    """
    factors = [Factor(text) for formula in formulas for term in formula.terms for text in term]
    columns = [factor.variable for factor in factors if isinstance(factor.inner, ast.Name)]
    written = {name for own in formulas for name in own.columns if name not in own.dotted}
    quoted = [
        node.value
        for factor in factors
        for node in ast.walk(factor.tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    pooled = [name for name in columns if pool and name not in written]
    return find_disguise(holders, columns, pool=pooled, typed=[*typed, *quoted], fewest=fewest)


def disguise_of(dataset: Dataset) -> Disguise:
    """Give placeholders for the rare levels of a model's own rows."""
    return disguise_for([dataset.formula], holders_of(dataset))


def holders_of(dataset: Dataset) -> Holders:
    """Say who a model's own rows are."""
    cluster = dataset.sampling_columns.get("cluster")
    return Holders(dataset.used_rows, dataset.outcome.name, cluster, dataset.sampling.frequency)


def disguised_rows(formula: str, rows: pd.DataFrame, cluster: str | None = None) -> pd.DataFrame:
    """Put placeholders for the rare levels that a formula reads, which changes no fit."""
    rows = with_text_headers(rows)
    parsed = read_formula(formula, rows, {} if cluster is None else {"cluster": cluster})[0]
    return disguise_for([parsed], Holders(rows, parsed.outcome, cluster)).apply(rows)
