"""Spotting rows that look like one subject's, which would be both trained on and tested."""

import numpy as np

from analysis.inputs.design import Design
from analysis.inputs.patterns import linear_score
from analysis.inputs.screening import dependence_signs, is_named_like_a_subject


def repeated_row_notes(design: Design) -> tuple[str, ...]:
    """Point out an identifier that repeats, or copies of the outcome and predictors."""
    if design.groups is not None or design.sampling.frequency is not None:
        return ()
    names = [name for name in design.data if is_named_like_a_subject(name)]
    # Copies tie on any score, so most data need not be searched for them.
    scores = np.sort(linear_score(design.xt, np.sqrt(np.arange(len(design.xt)) + np.pi)))
    if (scores[1:] == scores[:-1]).any():
        names += [design.outcome.name, *design.encoding.headers]
    rows = design.data[list(dict.fromkeys(names))].iloc[design.rows]
    return tuple(dependence_signs(rows, outcome=design.outcome.name)) if names else ()
