"""Spotting rows that look like one subject's, which would be both trained on and tested."""

import numpy as np

from analysis.inputs.columns import as_groups
from analysis.inputs.dependence import dependence_signs, repeated_subject
from analysis.inputs.design import Design
from analysis.inputs.identifiers import is_named_like_a_subject


def with_subjects(design: Design) -> Design:
    """Group the rows by a subject's identifier, if it repeats and nothing else groups them."""
    if design.groups is not None or design.sampling.frequency is not None:
        return design
    names = [name for name in design.data if is_named_like_a_subject(name)]
    rows = design.data[names].iloc[design.rows]
    subject = repeated_subject(rows, [design.outcome.name, *design.encoding.headers])
    return design.grouped(as_groups(rows[subject]), subject) if subject else design


def repeated_row_notes(design: Design) -> tuple[str, ...]:
    """Point out an identifier that repeats, or copies of the outcome and predictors."""
    if design.subject:
        return (
            f"Rows that share a value of {design.subject} were taken to be one subject's, and kept "
            "together. If they are unrelated, give groups=False.",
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
