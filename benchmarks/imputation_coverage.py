"""Bias and coverage of multiple imputation, beside R's mice on the same simulated studies.

    python benchmarks/imputation_coverage.py [--runs N] [--seed N] [--cache FOLDER]

Each study has 600 people. About 30% lack one predictor, far more often if they have the event, and
about 25% lack another, depending on a complete predictor; twins are missing together. Both sides
draw five imputations, and mice has its defaults. Its results take ten minutes, and are kept in the
cache folder.

Bias is measured from the fit to the same study before its gaps were made, so it holds nothing of
the small-sample bias of logistic regression. "noise" is the Monte Carlo error of the difference
between the two biases. The exit status is 1 if, by more than twice the Monte Carlo error, our
bias is larger than mice's, or our coverage is outside 93% to 97% and farther from 95% than mice's.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

import analysis as an

PEOPLE, IMPUTATIONS = 600, 5
LEVEL, ALLOWED = 0.95, 0.02
R_SCRIPT = Path(__file__).with_name("imputation_mice.R")
FIGURES = ["estimate", "ci_low", "ci_high"]


def numbers(generator: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Draw a skewed x and a normal w that both follow z. Also give the design's columns."""
    z = generator.normal(size=PEOPLE)
    x = 0.5 * z + (generator.gamma(4, size=PEOPLE) - 4) / 2.3
    w = 0.3 * z + 0.3 * x + generator.normal(0, 0.85, PEOPLE)
    columns = np.column_stack([np.ones(PEOPLE), x, w, z, x * z])
    return pd.DataFrame({"x": x, "w": w, "z": z}), columns


def categories(generator: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Draw an x with two levels and a w with three. Also give the design's columns."""
    z = generator.normal(size=PEOPLE)
    x = generator.random(PEOPLE) < expit(0.8 * z - 0.2)
    shares = softmax([0 * z, 0.5 * z + 0.5 * x - 0.4, x - 0.5 * z - 1], axis=0)
    w = (shares.cumsum(axis=0)[:2] < generator.random(PEOPLE)).sum(axis=0)
    columns = np.column_stack([np.ones(PEOPLE), x, w == 1, w == 2, z, x * z])
    levels = {"x": np.where(x, "yes", "no"), "w": np.array(["a", "b", "c"])[w], "z": z}
    return pd.DataFrame(levels), columns


def skewed(generator: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Draw a log-normal x, and a w that is a small count. Also give the design's columns."""
    z = generator.normal(size=PEOPLE)
    x = generator.lognormal(0.6 * z, 0.8)
    w = generator.poisson(np.exp(0.5 * z - 0.5))
    return pd.DataFrame({"x": x, "w": w, "z": z}), np.column_stack([np.ones(PEOPLE), x, w, z])


def twins(generator: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Draw an x and a w whose correlation is 0.96. Also give the design's columns."""
    z = generator.normal(size=PEOPLE)
    x = 0.4 * z + generator.normal(size=PEOPLE)
    w = x + generator.normal(0, 0.3, PEOPLE)
    return pd.DataFrame({"x": x, "w": w, "z": z}), np.column_stack([np.ones(PEOPLE), x, w, z])


@dataclass(frozen=True)
class Scenario:
    """How the predictors are drawn, and the true model."""

    draw: Callable[[np.random.Generator], tuple[pd.DataFrame, np.ndarray]]
    formula: str
    truth: tuple[float, ...]
    missing_together: bool = False

    def study(self, generator: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give one study whole, and with its gaps."""
        whole, columns = self.draw(generator)
        risk = expit(columns[:, : len(self.truth)] @ self.truth)
        whole["y"] = y = (generator.random(PEOPLE) < risk).astype(int)
        z, gapped = whole["z"], whole.copy()
        gapped["x"] = whole["x"].mask(generator.random(PEOPLE) < expit(1.2 * y + 0.6 * z - 1.4))
        gapped["w"] = whole["w"].mask(generator.random(PEOPLE) < expit(-0.8 * z - 1.2))
        if self.missing_together:
            gapped["w"] = whole["w"].mask(gapped["x"].isna())
        return whole, gapped


SCENARIOS = {
    "numbers": Scenario(numbers, "y ~ x + w + z", (-0.8, 0.7, -0.4, 0.5)),
    "numbers, interaction": Scenario(numbers, "y ~ x + w + z + x:z", (-0.8, 0.7, -0.4, 0.5, -0.5)),
    "categories": Scenario(categories, "y ~ x + w + z", (-1.0, 0.8, 0.5, -0.6, 0.5)),
    "categories, interaction": Scenario(
        categories, "y ~ x + w + z + x:z", (-1.0, 0.8, 0.5, -0.6, 0.8, -1.0)
    ),
    "skewed and counted": Scenario(skewed, "y ~ x + w + z", (-1.3, 0.4, 0.4, 0.3)),
    "twins": Scenario(twins, "y ~ x + w + z", (-0.8, 0.5, 0.3, 0.5), missing_together=True),
}


def by_mice(formula: str, studies: list[pd.DataFrame], cache: Path) -> np.ndarray:
    """Give mice's figures by study and coefficient, from the cache if they are there."""
    text = pd.concat(studies, keys=range(len(studies)), names=["run", None]).droplevel(1).to_csv()
    inputs = f"{text}{formula}{IMPUTATIONS}{R_SCRIPT.read_text()}"
    kept = cache / f"{hashlib.sha256(inputs.encode()).hexdigest()[:16]}.csv"
    if not kept.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "studies.csv")).write_text(text)
            rscript = os.environ.get("RSCRIPT", "Rscript")
            subprocess.run([rscript, R_SCRIPT, file, formula, str(IMPUTATIONS), kept], check=True)
    return pd.read_csv(kept)[FIGURES].to_numpy().reshape(len(studies), -1, len(FIGURES))


def judge(scenario: Scenario, runs: int, seed: list[int], cache: Path) -> pd.DataFrame:
    """Give each coefficient's bias and coverage on both sides."""
    pairs = [scenario.study(np.random.default_rng([*seed, run])) for run in range(runs)]
    formula, studies = scenario.formula, [gapped for _, gapped in pairs]
    before = pd.DataFrame([an.logistic(formula, w).coefficients()["estimate"] for w, _ in pairs])
    models = (an.logistic(formula, s, impute=IMPUTATIONS, seed=i) for i, s in enumerate(studies))
    ours = np.array([model.coefficients()[FIGURES].to_numpy() for model in models])
    mice = by_mice(formula, studies, cache)
    table = pd.DataFrame({"runs": runs, "truth": scenario.truth}, before.columns)
    for side, figures in {"": ours, "mice ": mice}.items():
        estimate, low, high = figures.transpose(2, 0, 1)
        table[f"{side}bias"] = (estimate - before.to_numpy()).mean(axis=0)
        table[f"{side}coverage"] = ((low < scenario.truth) & (high > scenario.truth)).mean(axis=0)
    table["noise"] = (ours - mice)[..., 0].std(axis=0, ddof=1) / np.sqrt(runs)
    return table


def main() -> int:
    """Print the figures, and name those that fall short."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/auc-workbook/mice")
    options = parser.parse_args()
    table = pd.concat(
        {
            name: judge(scenario, options.runs, [options.seed, number], options.cache)
            for number, (name, scenario) in enumerate(SCENARIOS.items())
        }
    )
    more_biased = table["bias"].abs() > table["mice bias"].abs() + 2 * table["noise"]
    allowed = (table["mice coverage"] - LEVEL).abs().clip(lower=ALLOWED)
    noise = np.sqrt(LEVEL * (1 - LEVEL) / table["runs"])
    short = more_biased | ((table["coverage"] - LEVEL).abs() > allowed + 2 * noise)
    print(table.assign(verdict=np.where(short, "SHORT", "")).round(3).to_string())
    return int(short.any())


if __name__ == "__main__":
    sys.exit(main())
