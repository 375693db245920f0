"""Spotting rows that look like one subject's, which would be both trained on and tested."""

import numpy as np

from analysis.inputs.design import Design
from analysis.inputs.roles.dependence import dependence_signs, signs_beyond
from analysis.inputs.roles.identifiers import is_named_like_a_subject


def repeated_row_notes(design: Design) -> tuple[str, ...]:
    """Point out an identifier that repeats, or copies of the outcome and predictors."""
    if design.subject and design.groups is not None:
        return (
            f"Rows that share a value of {design.subject} were taken to be one subject's, and kept "
            "together. If they are unrelated, give groups=False.",
            *signs_beyond(design.identifiers(), design.groups),
        )
    if design.groups is not None:
        return ()
    names = [name for name in design.data if is_named_like_a_subject(name)]
    # Copies have equal totals, so most data need not be searched for them.
    totals = np.sort(design.xt.sum(axis=0))
    if design.sampling.frequency is None and (totals[1:] == totals[:-1]).any():
        names += [design.outcome.name, *design.encoding.headers]
    rows = design.data[list(dict.fromkeys(names))].iloc[design.rows]
    return tuple(dependence_signs(rows, outcome=design.outcome.name)) if names else ()
