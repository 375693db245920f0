"""A card's tables: its points, its evidence, and the risk at each total."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.core.arrays import Bools, Floats, Ints
from analysis.scorecards.card import Card, Characteristic
from analysis.scorecards.evidence import information_values, weight_of_evidence

BASE, UNLISTED = "(base points)", "(any gap or level not listed)"
# A table of risks has a row for each total, or for each round step that keeps it this short.
MOST_RISK_ROWS, MOST_BANDS = 41, 15


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Rows that have both an outcome and a score, with the weight of each."""

    columns: pd.DataFrame
    events: Bools
    mass: Floats


def points_table(card: Card) -> pd.DataFrame:
    """Give all that scoring by hand needs: a row for the base points, and one for each bin."""
    rows = [(BASE, "", card.base_points)] if card.base_points else []
    for own in card.used:
        labels = own.bins.labels
        if own.bins.strays and own.fallback is not None:
            labels[own.fallback] += f" (or {', or '.join(own.bins.strays)})"
        rows += [(own.name, *cells) for cells in zip(labels, own.points.tolist(), strict=True)]
    if any(own.bins.strays and own.fallback is None for own in card.used):
        rows.append((UNLISTED, "", 0))
    return pd.DataFrame(rows, columns=["predictor", "bin", "points"]).astype({"points": int})


def evidence_table(own: Characteristic, rows: Outcomes) -> pd.DataFrame:
    """Give each bin's counts, weight of evidence, information value and points, and any strays'."""
    bins = own.bins.places(own.read(rows.columns))
    events, others = (
        np.bincount(bins, rows.mass * outcome, len(own.bins) + 1).astype(float)
        for outcome in (rows.events, ~rows.events)
    )
    totals = events + others
    columns = {
        "predictor": own.name,
        "bin": own.labels_by_place,
        "n": as_counts(totals),
        "share": totals / totals.sum(),
        "events": as_counts(events),
        "event_rate": events / np.where(totals > 0, totals, np.nan),
        "woe": weight_of_evidence(events, others),
        "iv": information_values(events, others),
        "points": own.points_by_place,
    }
    table = pd.DataFrame(columns)
    return table if totals[-1] else table.iloc[:-1]


def information_table(characteristics: Sequence[Characteristic], rows: Outcomes) -> pd.DataFrame:
    """Give each predictor's information value and range of points, from the highest value down."""
    figures = {
        own.name: (evidence_table(own, rows)["iv"].sum(), len(own.bins), int(np.ptp(own.points)))
        for own in characteristics
    }
    table = pd.DataFrame.from_dict(figures, orient="index", columns=["iv", "bins", "point_range"])
    return table.rename_axis("predictor").sort_values("iv", ascending=False, kind="stable")


def as_counts(sums: Floats | Ints) -> Floats | Ints:
    """Give whole numbers as such. Sums of sampling weights stay as they are."""
    whole = np.rint(sums)
    return whole.astype(np.int64) if np.allclose(sums, whole, rtol=1e-12) else sums


def round_step(span: int, most_rows: int) -> int:
    """Give the least of 1, 2, 5, 10, 20, ... that cuts a span into so many rows."""
    steps = (digit * 10**power for power in range(len(str(span)) + 1) for digit in (1, 2, 5))
    return next(step for step in steps if span < step * most_rows)


def risk_table(card: Card, step: int | None) -> pd.DataFrame:
    """Give the risk at each multiple of a step, within the card's range of totals."""
    lowest, highest = card.total_range
    step = step or round_step(highest - lowest, MOST_RISK_ROWS)
    totals = np.arange(lowest + -lowest % step, highest + 1, step)
    return pd.DataFrame({"total": totals, "risk": expit(card.log_odds_at(totals))})


def band_table(card: Card, rows: Outcomes, step: int | None) -> pd.DataFrame:
    """Give the mean risk and the observed rate in each band of totals that holds anybody."""
    totals, events, mass = card.totals(rows.columns), rows.events, rows.mass
    step = step or round_step(int(np.ptp(totals)), MOST_BANDS)
    starts, bands = np.unique(totals // step * step, return_inverse=True)
    n, n_events = np.bincount(bands, mass), np.bincount(bands, mass * events)
    columns = {
        "total": starts,
        "up_to": starts + step - 1,
        "n": as_counts(n),
        "events": as_counts(n_events),
        "risk": np.bincount(bands, mass * expit(card.log_odds_at(totals))) / n,
        "observed": n_events / n,
    }
    table = pd.DataFrame(columns)
    return table.drop(columns="up_to") if step == 1 else table
