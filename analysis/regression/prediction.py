"""Scoring rows with a fitted model. Nothing here refits."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.core.arrays import Bools, Floats
from analysis.core.estimate import critical_z
from analysis.inputs.design import with_text_headers
from analysis.inputs.formulas.encoding import EncodedRows
from analysis.inputs.patterns import linear_score
from analysis.kernels.blas import one_thread
from analysis.regression.newton import PART_ROWS
from analysis.regression.recipe import unidentified_rows

if TYPE_CHECKING:
    from analysis.regression.model import Model


def score_rows(model: "Model", data: pd.DataFrame) -> tuple[Floats, EncodedRows]:
    """Give each row's log-odds, or NaN and among ``unusable`` the reason why it has none."""
    rows = model.encoding.encode(with_text_headers(data))
    log_odds = linear_score(rows.xt, model.centred_coefficients)
    for where in rows.unusable.values():
        log_odds[where] = np.nan
    unseen = unidentified_rows(rows.xt, model.unidentified) & ~np.isnan(log_odds)
    rows.unusable["the training rows had no such combination of values"] = unseen
    log_odds[unseen] = np.nan
    return log_odds, rows


@one_thread()
def prediction_table(model: "Model", data: pd.DataFrame, level: float) -> pd.DataFrame:
    """Form each interval on the log-odds scale, where it is near normal, and transform it."""
    z = critical_z(level)
    log_odds, rows = score_rows(model, data)
    variance = np.full(len(log_odds), np.nan)
    if model.centred_covariance is not None:
        for first in range(0, len(log_odds), PART_ROWS // 8):
            xt = rows.xt[:, first : first + PART_ROWS // 8]
            variance[first : first + xt.shape[1]] = np.einsum(
                "ji,ji->i", model.centred_covariance @ xt, xt
            )
    error = np.where(np.isnan(log_odds), np.nan, np.sqrt(np.maximum(variance, 0)))
    scored = ~np.isnan(log_odds)
    flags = {reason: where & scored for reason, where in rows.extrapolated.items()}
    columns = {
        "estimate": expit(log_odds),
        "ci_low": expit(log_odds - z * error),
        "ci_high": expit(log_odds + z * error),
        "log_odds": log_odds,
        "log_odds_std_error": error,
        "note": _notes(rows.unusable | flags, len(log_odds)),
    }
    return pd.DataFrame(columns, index=data.index, copy=False)


def _notes(reasons: dict[str, Bools], n_rows: int) -> pd.api.extensions.ExtensionArray:
    """Join each row's reasons, writing each distinct note only once."""
    notes, note_of_row = [""], np.zeros(n_rows, np.int64)
    for reason, where in reasons.items():
        earlier, renumbered = np.unique(note_of_row[where], return_inverse=True)
        note_of_row[where] = len(notes) + renumbered
        notes += [f"{notes[i]}; {reason}".removeprefix("; ") for i in earlier]
    return pd.array(notes, dtype="str").take(note_of_row)
