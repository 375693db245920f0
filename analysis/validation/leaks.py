"""Spotting rows that look like one subject's, which would be both trained on and tested."""

import re

import numpy as np
import pandas as pd

from analysis.inputs.design import Design

IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|subject|patient|participant|person|customer)(_?(id|no|number))?$)|[a-z]I[dD]$"
)
# Rows are taken for copies if their outcomes differ under a tenth as often as chance would have it.
CHANCE_SHARE = 0.1
ADVICE = (
    "If they are one subject's, name the subject's column in groups (or cluster): otherwise "
    "models are tested on subjects that they were trained on."
)


def repeated_row_notes(design: Design) -> tuple[str, ...]:
    """Point out an identifier that repeats, or more exact copies of rows than chance explains."""
    if design.groups is not None or design.sampling.frequency is not None:
        return ()
    for name, column in design.data.items():
        if IDENTIFIER.search(str(name)) and name != design.outcome.name:
            values = column.iloc[design.rows].dropna()
            if 2 < (distinct := values.nunique()) < len(values):
                return (f"{name} has {distinct:,} values in {len(values):,} rows. {ADVICE}",)
    if copies := _unlikely_copies(design):
        return (f"{copies:,} of the {len(design):,} rows are exact copies of others. {ADVICE}",)
    return ()


def _unlikely_copies(design: Design) -> int:
    """Count repeated rows, if their predictors are so varied that two would seldom agree."""
    of_row = design.patterns.of_row
    if of_row is None or len(design.xt) < 3:
        return 0
    sizes = np.bincount(of_row)
    # Rows that agree by chance often differ in their outcome. Copies never do.
    predictors = pd.DataFrame(design.patterns.xt[1:].T)
    disagreeing = sizes[predictors.duplicated(keep=False).to_numpy()].sum()
    copies, rate = int((sizes - 1).sum()), design.events.mean()
    expected = 2 * rate * (1 - rate) * copies
    return copies if expected > 10 and disagreeing < CHANCE_SHARE * expected else 0
