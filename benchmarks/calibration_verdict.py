"""How often the verdict on calibration is wrong.

    python benchmarks/calibration_verdict.py [--runs N] [--seed N]

Right risks may be called poor in 5% of the runs at most. Risks that are off by a third for a fifth
of the people, wherever in the range those lie, may be called good in 5% at most. The exit status
is 1 if a design misses its goal.
"""

import argparse
import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

import analysis as an
from analysis.validation.calibration.verdict import judge
from analysis.validation.risks import read_risks

MOST_WRONG = 0.05
CORRELATION = 0.2


@dataclass(frozen=True)
class Design:
    """A population, and how its risks are given. ``fifth`` starts the people who are off."""

    n: int
    rate: float = 0.25
    spread: float = 1.0
    levels: int = 0
    weighted: bool = False
    clusters: int = 0
    fitted: bool = False
    fifth: float | None = None
    off: str = ""
    factor: float = 1.0


RIGHT = {
    "200 people": Design(200),
    "2,000": Design(2_000),
    "20,000": Design(20_000),
    "2,000, rare": Design(2_000, rate=0.01),
    "20,000, rare": Design(20_000, rate=0.01),
    "2,000, strong": Design(2_000, spread=3),
    "2,000, 4 risks": Design(2_000, levels=4),
    "2,000, weighted": Design(2_000, weighted=True),
    "2,000 in 6 clusters": Design(2_000, clusters=6),
    "2,000 in 200 clusters": Design(2_000, clusters=200),
    "2,000, cross-validated": Design(2_000, fitted=True),
    "500, 5 risks, cross-validated": Design(500, levels=5, spread=0.4, fitted=True),
}
WRONG = {
    f"{n:,}, {off} × {factor:.2f} from {fifth:.0%}": Design(n, fifth=fifth, off=off, factor=factor)
    for n in (20_000,)
    for fifth in (0.0, 0.37, 0.8)
    for off in ("truth", "risk")
    for factor in (2 / 3, 4 / 3)
} | {
    "20,000, weighted": Design(20_000, weighted=True, fifth=0.0, off="risk", factor=4 / 3),
    "20,000, 500 clusters": Design(20_000, clusters=500, fifth=0.8, off="risk", factor=4 / 3),
    "100,000": Design(100_000, fifth=0.37, off="risk", factor=4 / 3),
}


def draw(design, rng):
    x = rng.normal(size=design.n)
    if design.levels:
        x = np.linspace(-1.5, 1.5, design.levels)[rng.integers(design.levels, size=design.n)]
    risks = dict.fromkeys(("truth", "risk"), expit(logit(design.rate) + design.spread * x))
    if design.fifth is not None:
        is_off = (ndtr(x) >= design.fifth) & (ndtr(x) < design.fifth + 0.2)
        risks[design.off] = np.where(is_off, risks["risk"] * design.factor, risks["risk"])
    table, luck = (
        pd.DataFrame({"x": x, "risk": risks["risk"].clip(max=0.99)}),
        rng.normal(size=len(x)),
    )
    if design.clusters:
        # A shared part of the luck leaves each person's own risk right.
        table["cluster"] = rng.integers(design.clusters, size=design.n)
        shared = rng.normal(size=design.clusters)[table["cluster"]]
        luck = np.sqrt(CORRELATION) * shared + np.sqrt(1 - CORRELATION) * luck
    if design.weighted:
        table["weights"] = rng.lognormal(0, 0.8, design.n)
    return table.assign(y=ndtr(luck) < risks["truth"])


def verdict(design, rng):
    table = draw(design, rng)
    if design.fitted:
        model = an.logistic("y ~ factor(x)" if design.levels else "y ~ x", table)
        return an.cross_validate(model, repeats=1, groups=False).calibration().verdict
    sampling = {role: table.get(role) for role in ("frequency", "weights", "cluster")}
    # The verdict alone, without the curve and the other measures.
    return judge(read_risks("y", "risk", table, None, **sampling)).word


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    arguments, met = parser.parse_args(), True
    for title, designs, wrong in (("Right", RIGHT, "poor"), ("Off by a third", WRONG, "good")):
        shares = {}
        for number, (name, design) in enumerate(designs.items()):
            rng = np.random.default_rng([arguments.seed, number])
            shares[name] = Counter(verdict(design, rng) for _ in range(arguments.runs))
        table = pd.DataFrame(shares, ["good", "unclear", "poor"]).fillna(0).T / arguments.runs
        print(
            f"\n{title}: {arguments.runs} runs a design\n{table.round(3).to_string()}", flush=True
        )
        met &= table[wrong].max() <= MOST_WRONG
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
