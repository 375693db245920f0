"""From the log-odds of new rows to a table of risks. Nothing here refits."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.core.arrays import Bools, Floats
from analysis.models.recipe import Scores


def score_complete_rows(score: Callable[[pd.DataFrame], Scores], columns: pd.DataFrame) -> Scores:
    """Keep the rows with a gap from a predictor that never saw one."""
    gaps = {f"{name} is missing": values.isna().to_numpy() for name, values in columns.items()}
    complete = ~np.any([np.zeros(len(columns), bool), *gaps.values()], axis=0)
    if not complete.any():
        return Scores(np.full(len(columns), np.nan), gaps)
    scores = score(columns[complete])

    def on_all_rows(values: Floats | Bools, fill: float) -> np.ndarray:
        spread = np.full(len(columns), fill, values.dtype)
        spread[complete] = values
        return spread

    return Scores(
        on_all_rows(scores.log_odds, np.nan),
        gaps | {why: on_all_rows(rows, False) for why, rows in scores.unscored.items()},
        {why: on_all_rows(rows, False) for why, rows in scores.flagged.items()},
        None if scores.std_error is None else on_all_rows(scores.std_error, np.nan),
    )


def without_rows(scores: Scores, reasons: dict[str, Bools]) -> Scores:
    """Take away the scores of some rows, and give these reasons in place of any others."""
    if not reasons:
        return scores
    kept = ~np.any(list(reasons.values()), axis=0)
    unscored = {why: rows & kept for why, rows in scores.unscored.items()}
    for why, rows in reasons.items():
        unscored[why] = rows | unscored.get(why, False)
    return replace(scores, log_odds=np.where(kept, scores.log_odds, np.nan), unscored=unscored)


def prediction_table(
    scores: Scores, critical_value: Floats | float, index: pd.Index
) -> pd.DataFrame:
    """Form each interval on the log-odds scale, where it is near normal, and transform it."""
    log_odds, scored = scores.log_odds, ~np.isnan(scores.log_odds)
    error = np.where(scored, np.nan if scores.std_error is None else scores.std_error, np.nan)
    flags = {reason: where & scored for reason, where in scores.flagged.items()}
    columns = {
        "estimate": expit(log_odds),
        "ci_low": expit(log_odds - critical_value * error),
        "ci_high": expit(log_odds + critical_value * error),
        "log_odds": log_odds,
        "log_odds_std_error": error,
        "note": _notes(scores.unscored | flags, len(log_odds)),
    }
    return pd.DataFrame(columns, index=index, copy=False)


def _notes(reasons: dict[str, Bools], n_rows: int) -> pd.api.extensions.ExtensionArray:
    """Join each row's reasons, writing each distinct note only once."""
    notes, note_of_row = [""], np.zeros(n_rows, np.int64)
    for reason, where in reasons.items():
        if not where.any():
            continue
        earlier, renumbered = np.unique(note_of_row[where], return_inverse=True)
        note_of_row[where] = len(notes) + renumbered
        notes += [f"{notes[i]}; {reason}".removeprefix("; ") for i in earlier]
    return pd.array(notes, dtype="str").take(note_of_row)
