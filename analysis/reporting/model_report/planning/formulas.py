"""From ``"A: smoker + ns(age, 3)"`` to a name and a full formula."""

import re
import string
from collections.abc import Mapping, Sequence
from typing import Any

from analysis.core.errors import FormulaError, SettingError
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.formulas.parsing import Formula, parse_formula

LABELLED = re.compile(r"(?P<label>[^:~`]*[^:~`\s]):(?P<space>\s?)(?P<terms>.*)", re.DOTALL)


def read_models(
    listed: Sequence[str | Mapping[str, Any]],
    outcome: str,
    headers: Sequence[str],
    unwanted: Sequence[str],
) -> dict[str, Formula]:
    """Name and parse each model. ``.`` passes over the ``unwanted`` columns."""
    pairs = [
        _split_label(model.strip(), outcome, headers)
        if isinstance(model, str)
        else (model.get("name", ""), model.get("terms", "."))
        for model in listed
    ]
    given = [label for label, _ in pairs if label]
    if twice := next((label for label in given if given.count(label) > 1), None):
        raise SettingError(f"Two models are called {twice!r}. Give each its own label.")
    letters = (letter for letter in string.ascii_uppercase if letter not in given)
    models = {}
    for label, terms in pairs:
        text = terms if "~" in re.sub(r"`[^`]*`", "", terms) else f"{quote(outcome)} ~ {terms}"
        formula = parse_formula(text, headers, unwanted)
        if formula.outcome != outcome:
            raise SettingError(f"The model {terms!r} is not for the outcome, {outcome!r}.")
        models[label or next(letters)] = formula
    return models


def _split_label(text: str, outcome: str, headers: Sequence[str]) -> tuple[str, str]:
    """A colon also writes an interaction, so after a term it ends a label only before a space."""
    found = LABELLED.fullmatch(text)
    if found is None or any(":" in name and text.startswith(name) for name in headers):
        return "", text
    try:
        n_terms = len(parse_formula(f"{quote(outcome)} ~ {found['label']}", headers).terms)
    except FormulaError:
        # With signs in it and no space after it, this is a formula with a slip, not a label.
        is_label = found["space"] or not re.search(r"[+*(]", found["label"])
        return (found["label"], found["terms"]) if is_label else ("", text)
    if found["space"] and n_terms > 1:
        raise SettingError(
            f"In {text!r}, the colon could end a label or write an interaction. Write an "
            "interaction with no space, as a:b, or choose a label that is not a formula."
        )
    return (found["label"], found["terms"]) if found["space"] or not n_terms else ("", text)
