"""The levels of a category: one spelling for each, and the labels of coded ones."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.core.arrays import Ints
from analysis.core.errors import listing
from analysis.inputs.outcome import plain_spelling, value_label

# More values than this, mostly distinct, are identifiers, in which case may matter.
FEWEST_CODES = 20
# AA, Aa and aa are three genotypes.
GENOTYPE = re.compile(r"(?:([a-z])/?\1)+")


def merge_spellings(found: list[str], counts: Ints) -> tuple[list[str], str]:
    """Respell levels that differ in case, spacing or punctuation as the commonest; say which."""
    if len(found) > max(FEWEST_CODES, counts.sum() / 2):
        return found, ""
    keys = [plain_spelling(level) for level in found]
    spellings: dict[str, list[str]] = {}
    for place in np.argsort(-counts, kind="stable"):
        spellings.setdefault(keys[place], []).append(found[place])
    if len(spellings) == len(found) or all(map(GENOTYPE.fullmatch, spellings)):
        return found, ""
    merged = [" = ".join(map(repr, same)) for same in spellings.values() if len(same) > 1]
    return [spellings[key][0] for key in keys], f"Read as the same level: {listing(merged, 3)}."


def as_category(values: pd.Series) -> pd.Series:
    """Make a category of any column, with numbers first and in order of size."""
    codes, found = pd.factorize(values)
    levels = pd.Series([value_label(value) for value in found], dtype="str")
    order = pd.DataFrame({"size": pd.to_numeric(levels, errors="coerce"), "name": levels})
    ordered = order.sort_values(["size", "name"])["name"]
    category = pd.Categorical.from_codes(codes, levels).reorder_categories(ordered)
    return pd.Series(category, index=values.index)


def apply_labels(values: pd.Series, labels: Mapping[object, str]) -> tuple[pd.Series, str]:
    """Make a category, in the order of its codes, of a column whose codes mostly have labels."""
    codes, found = pd.factorize(values, sort=True)
    named = [code for code in found if code in labels]
    if values.dtype.kind != "O" and 2 * len(named) <= len(found):
        shown = listing([f"{value_label(code)} ({labels[code]})" for code in named], 3)
        return values, (
            f"Labelled codes count as numbers: {shown}. If one means a gap, give it as missing."
            if named
            else ""
        )
    words = pd.Series([labels.get(code, "").strip() or value_label(code) for code in found])
    levels = [
        f"{word} ({value_label(code)})" if shared else word
        for word, code, shared in zip(words, found, words.duplicated(keep=False), strict=True)
    ]
    return pd.Series(pd.Categorical.from_codes(codes, levels), index=values.index), ""
