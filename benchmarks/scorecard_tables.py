"""The scorecard beside optbinning's, on held-out rows of real tables.

    python -m benchmarks.scorecard_tables [--cache FILE]

The constants of the binning were chosen on the panel, and never on the other tables. The exit
status is 1 if a goal is missed.
"""

import argparse
import sys
from pathlib import Path

from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import analysis as an
from benchmarks.additive_tables import UNTOUCHED, compare
from benchmarks.panel import OPEN, load

PANEL_AUC, MOST_BINS, SPEED_UP = 0.825, 8, 5


def fit_scorecard(train):
    card = an.scorecard("y ~ .", train)
    assert card.to_frame().groupby("predictor").size().max() <= MOST_BINS
    return lambda test: card.predict(test)["estimate"]


def fit_optbinning(train):
    """Keep the columns with an information value of 0.02 or more, as is usual."""
    from optbinning import BinningProcess, Scorecard

    names = [name for name in train if name != "y"]
    categories = [name for name in names if train[name].dtype.kind not in "iuf"]

    def columns(rows):
        return rows[names].astype(dict.fromkeys(categories, object))

    binning = BinningProcess(
        names, categorical_variables=categories, selection_criteria={"iv": {"min": 0.02}}
    )
    card = Scorecard(binning, LogisticRegression(max_iter=1000)).fit(columns(train), train["y"])
    return lambda test: card.predict_proba(columns(test))[:, 1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cache", type=Path)
    contest = parser.parse_args().cache, fit_scorecard, fit_optbinning, "optbinning"
    # The first fits load the libraries and the compiled code.
    table = load(OPEN["pbc"])[0]
    for fit in (fit_scorecard, fit_optbinning):
        fit(table)(table)
    with threadpool_limits(1):
        panel, others = compare(OPEN, *contest), compare(UNTOUCHED, *contest)
    goals = {
        "panel AUC": panel["auc"].mean() >= PANEL_AUC,
        "other tables": others["auc"].mean() > others["optbinning_auc"].mean(),
        "CPU time": panel["optbinning_cpu"].sum() >= SPEED_UP * panel["cpu"].sum(),
    }
    for goal, is_met in goals.items():
        print(f"{goal}: {'met' if is_met else 'MISSED'}")
    return not all(goals.values())


if __name__ == "__main__":
    sys.exit(main())
