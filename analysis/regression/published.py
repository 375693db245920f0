"""A model that is entered by its published coefficients."""

import ast
import math
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.errors import DataError, FormulaError, SettingError, listing, unknown
from analysis.inputs.dataset import LeftOut
from analysis.inputs.formulas.encoding import INTERCEPT, EncodedTerm, Encoding
from analysis.inputs.formulas.expressions import (
    BASES,
    CATEGORIES,
    SUMMARIES,
    TOKEN,
    function_of,
    quote,
    tidy,
)
from analysis.inputs.formulas.factors import LARGEST, Factor
from analysis.inputs.outcome import PLAIN_PAIRS, Outcome, meaning_of, value_label
from analysis.regression.fit import LinearFit
from analysis.regression.implied_codebook import implied_codebook
from analysis.regression.model import LinearModel

# One part of a product: anything up to a colon that is outside brackets and backticks.
PART = re.compile(r"(?:`[^`]*`|\[[^\]]*\]|[^:])+")
WITH_LEVEL = re.compile(r"(?P<column>[^\[]+)\[(?P<level>.+)\]")
# With a space before its bracket, "age (years)" is a header.
CALL_OR_QUOTED = re.compile(r"[\w.]+\(|`")
LEARNT_FROM_ROWS = (*BASES, *CATEGORIES, *SUMMARIES, "scale")
NOTE = "It was entered by its coefficients, so its risks have no intervals and no training range."
# A factor's text, and its level if it is a category.
Part = tuple[str, str | None]


def from_coefficients(
    coefficients: Mapping[str, float] | pd.Series,
    outcome: str,
    *,
    event: object = 1,
    non_event: object = None,
    reference: Mapping[str, object] | None = None,
    name: str = "Published model",
) -> LinearModel:
    """Enter a logistic model from a paper, so that it predicts, validates, updates and saves.

    Parameters
    ----------
    coefficients : dict
        Log-odds by name: ``"Intercept"``, ``"age"``, ``"log(bili)"``, ``"I(age^2)"``,
        ``"sex[male]"`` or ``"age:sex[male]"``.
    outcome : str
        The outcome's column in your data.
    event, non_event : optional
        Its two values. The second is needed unless the first is 1, yes, true or case.
    reference : dict, optional
        For each category, the level that has no coefficient.
    name : str

    Returns
    -------
    LinearModel

    Examples
    --------
    >>> import analysis as an
    >>> paper = {"Intercept": -3.99, "gre": 0.00226, "gpa": 0.804, "rank[2]": -0.675,
    ...          "rank[3]": -1.34, "rank[4]": -1.55}
    >>> model = an.from_coefficients(paper, "admit", reference={"rank": 1})
    >>> round(model.roc(an.load_example("admissions")).auc, 3)
    0.693
    """
    if not isinstance(coefficients, Mapping | pd.Series):
        raise SettingError('coefficients maps names to numbers, as in {"Intercept": -2, "x": 0.1}.')
    values: dict[tuple[Part, ...], float] = {}
    for label, value in coefficients.items():
        parts = _parts_of(str(label))
        if any(set(parts) == set(other) for other in values):
            raise SettingError(f"The coefficient {label!r} is given twice.")
        values[parts] = _number(label, value)
    if () not in values:
        raise SettingError(f"Risks need the model's {INTERCEPT!r}, and it is not among the names.")

    factors = _factors([part for parts in values for part in parts], reference or {})
    sources = {frozenset(t for t, _ in parts): [t for t, _ in parts] for parts in values if parts}
    drafts = [
        EncodedTerm(tuple(factors[text] for text in source), (False,) * len(source))
        for source in sources.values()
    ]
    terms = [EncodedTerm(t.factors, t.all_levels, (0.0,) * t.width) for t in drafts]
    encoding = Encoding(tuple(terms))
    by_parts = {frozenset(parts): value for parts, value in values.items()}
    columns = [frozenset(), *(parts for term in terms for parts in _columns_of(term))]
    fit = LinearFit(
        encoding,
        tuple(range(len(terms))),
        np.array([by_parts.get(parts, 0.0) for parts in columns]),
        np.arange(len(columns)),
        np.zeros((0, len(columns))),
    )
    coding = _outcome(outcome, event, non_event)
    return LinearModel(
        name=name,
        method="Logistic regression, from published coefficients",
        outcome=coding,
        headers=encoding.headers,
        n=0,
        events=0,
        left_out=LeftOut(0, {}),
        sampling_columns={},
        predictor=fit,
        notes=(NOTE,),
        saved_codebook=implied_codebook(encoding, coding),
        deviance=math.nan,
        null_deviance=math.nan,
        separating=(),
    )


def read_published(path: Path) -> LinearModel:
    """Read the arguments of ``from_coefficients`` from a YAML file."""
    from analysis.core.yaml_text import parse_yaml

    try:
        values = parse_yaml(path.read_bytes(), path.name)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None
    if not isinstance(values, dict) or not {"outcome", "coefficients"} <= set(values):
        raise SettingError(f"{path.name} must give a published model's outcome and coefficients.")
    known = ("coefficients", "outcome", "event", "non_event", "reference", "name")
    if wrong := [key for key in values if key not in known]:
        raise SettingError(f"In {path.name}: " + unknown("key", wrong[0], known))
    return from_coefficients(**values)


def _number(label: object, value: Any) -> float:
    try:
        # A paper's minus sign is not the keyboard's.
        number = float(str(value).replace("−", "-").replace("–", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise SettingError(f"The coefficient of {label} must be a number, not {value!r}.")
    return number


def _parts_of(label: str) -> tuple[Part, ...]:
    if label.strip(" ()").casefold() in ("intercept", "constant", "_cons"):
        return ()
    parts: list[Part] = []
    for text in map(str.strip, PART.findall(label)):
        found = WITH_LEVEL.fullmatch(text)
        source, level = (found["column"].strip(), found["level"]) if found else (text, None)
        is_formula = CALL_OR_QUOTED.match(source)
        parts.append((tidy(list(TOKEN.finditer(source))) if is_formula else quote(source), level))
    if not parts or len({text for text, _ in parts}) < len(parts):
        raise SettingError(f"Cannot read the name {label!r}. Write a square as I(age^2).")
    return tuple(parts)


def _factors(parts: list[Part], reference: Mapping[str, object]) -> dict[str, Factor]:
    levels: dict[str, dict[str | None, None]] = defaultdict(dict)
    for text, level in parts:
        levels[text][level] = None
    factors = {}
    for text, own in levels.items():
        factor, named = Factor(text, span=(-LARGEST, LARGEST)), [x for x in own if x is not None]
        if any(function_of(node) in LEARNT_FROM_ROWS for node in ast.walk(factor.tree)):
            raise FormulaError(
                f"{text} would need the paper's own rows. Write it out, as in I(age - 60), "
                "I(pmax(age - 50, 0)^3) or stage[2]."
            )
        if named and None in own:
            raise SettingError(f"{factor.variable} is given both as a number and as levels.")
        if named and factor.variable not in reference:
            raise SettingError(
                f"Which level of {factor.variable} has no coefficient, besides {listing(named)}? "
                "Give it in reference."
            )
        if named:
            base = value_label(reference[factor.variable])
            if base in named:
                raise SettingError(f"{base} is the reference of {text}, so leave its 0 out.")
            factor = Factor(text, levels=(base, *named), reference=base)
        factors[text] = factor
    categories = [factor.variable for factor in factors.values() if factor.levels]
    if wrong := [name for name in reference if name not in categories]:
        raise SettingError("In reference: " + unknown("category", wrong[0], categories))
    return factors


def _columns_of(term: EncodedTerm) -> list[frozenset[Part]]:
    """Give each column's parts. As in the design matrix, the first factor varies fastest."""
    columns: list[frozenset[Part]] = [frozenset()]
    for factor in term.factors:
        levels = factor.levels[1:] or (None,)
        columns = [parts | {(factor.text, level)} for level in levels for parts in columns]
    return columns


def _outcome(name: str, event: object, non_event: object) -> Outcome:
    label = value_label(event)
    other = PLAIN_PAIRS.get(meaning_of(label)) if non_event is None else value_label(non_event)
    if other is None or meaning_of(other) == meaning_of(label):
        raise SettingError(f"Give non_event: the value of {name} that is not {label}.")
    return Outcome(str(name), label, other)
