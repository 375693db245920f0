"""Each row's points, and the predictors that cost it most."""

import numpy as np
import pandas as pd

from analysis.core.arrays import Ints
from analysis.core.formatting import format_count
from analysis.scorecards.card import Card, Characteristic


def points_of(card: Card, columns: pd.DataFrame) -> dict[str, Ints]:
    """Give each predictor's points in each row."""
    return {own.name: own.points_by_place[own.bins.places(own.read(columns))] for own in card.used}


def main_reasons(card: Card, columns: pd.DataFrame, most: int) -> pd.DataFrame:
    """Name the bins that put each row furthest from the safest total, the furthest first.

    Ties go to the predictor that comes first on the card. A predictor's safest bin is no reason.
    """
    words = [""]
    # A last row of zeros stands for "no reason", also where the card has too few predictors.
    costs = np.zeros((len(card.used) + 1, len(columns)), np.int64)
    numbers = np.zeros_like(costs)
    for row, own in enumerate(card.used):
        towards_event = own.points_by_place * int(np.sign(card.scale.per_point))
        cost = towards_event - towards_event.min()
        places = own.bins.places(own.read(columns))
        costs[row], numbers[row] = cost[places], len(words) + places
        words += _reason_words(own, cost, is_loss=card.scale.per_point < 0)
    texts, rows, reasons = pd.array(words, dtype="str"), np.arange(len(columns)), {}
    for rank in range(1, most + 1):
        worst = costs.argmax(axis=0)
        reasons[f"reason_{rank}"] = texts.take(
            np.where(costs[worst, rows], numbers[worst, rows], 0)
        )
        costs[worst, rows] = 0
    return pd.DataFrame(reasons, index=columns.index)


def _reason_words(own: Characteristic, costs: Ints, *, is_loss: bool) -> list[str]:
    """Write the reason for each bin, and last for the strays."""
    return [
        f"{own.name}: {label} ({format_count(cost, 'point')} {'lost' if is_loss else 'added'})"
        for label, cost in zip(own.labels_by_place, costs.tolist(), strict=True)
    ]
