"""Inputs of many shapes, and the data files, that the sweep runs on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
from scipy.special import expit
from sklearn.naive_bayes import GaussianNB

import analysis as an


@dataclass
class Case:
    """A frame, the terms of a model for it, and its frequencies, weights or clusters."""

    data: pd.DataFrame
    terms: list[str]
    sampling: dict[str, str] = field(default_factory=dict)

    @property
    def formula(self) -> str:
        return "y ~ " + " + ".join(self.terms)

    @property
    def columns(self) -> dict:
        """The keywords for a function that takes columns by name."""
        return {"data": self.data, **self.sampling}

    @property
    def unclustered(self) -> dict:
        """The same, for a function that gives no interval."""
        return {name: value for name, value in self.columns.items() if name != "cluster"}

    @cached_property
    def model(self) -> an.Model:
        return an.logistic(self.formula, **self.columns)

    @cached_property
    def smaller(self) -> an.Model:
        return an.logistic("y ~ " + " + ".join(self.terms[:-1]), **self.columns)

    @cached_property
    def additive(self) -> an.AdditiveModel:
        return an.additive(self.formula, **self.columns)

    @cached_property
    def penalized(self) -> an.PenalizedModel:
        return an.penalized(self.formula, **self.columns)

    @cached_property
    def card(self) -> an.Scorecard:
        return an.scorecard(self.formula, **self.columns)

    @cached_property
    def with_gaps(self) -> dict:
        """The keywords for the same rows, with 15% of a category and of two numbers missing."""
        holed = self.data[["site", "x0", "x1"]]
        holed = holed.mask(np.random.default_rng(0).random(holed.shape) < 0.15)
        return self.columns | {"data": self.data.assign(**holed)}

    @cached_property
    def imputed(self) -> an.ImputedModel:
        return an.logistic(self.formula, **self.with_gaps, impute=20)

    @cached_property
    def from_estimator(self) -> an.Model:
        return an.from_estimator(GaussianNB(), self.formula, **self.columns)

    @cached_property
    def later(self) -> dict:
        """The keywords for rows that no model has seen."""
        shifted = self.data.assign(x0=self.data["x0"] + 0.1)
        return self.columns | {"data": shifted.set_axis(-1 - shifted.index)}

    @cached_property
    def arrays(self) -> tuple[np.ndarray, np.ndarray]:
        return self.data.filter(regex="^x").to_numpy(), self.data["y"].to_numpy()

    def curve(self, score: str = "risk") -> an.RocCurve:
        """Build a curve afresh, since a curve remembers its ranking."""
        return an.roc("y", score, **self.columns)


def simulate(
    n_rows: int,
    n_columns: int = 8,
    *,
    levels: int = 4,
    intercept: float = -1,
    step: float = 0,
    extra: str = "",
    **sampling: str,
) -> Case:
    """Give skewed, correlated predictors on unlike scales, and a category."""
    random = np.random.default_rng(n_rows + n_columns)
    x = random.gamma(4, 0.5, (n_rows, n_columns)) - 2 + 0.6 * random.normal(size=(n_rows, 1))
    x = np.round(x / step) * step if step else x
    site = random.integers(levels, size=n_rows)
    signal = x @ (random.normal(size=n_columns) / np.arange(1, n_columns + 1))
    log_odds = intercept + signal / signal.std() + random.normal(0, 0.3, levels)[site]
    data = pd.DataFrame(x * 10.0 ** (np.arange(n_columns) % 4)).add_prefix("x")
    terms = ["site", *data.columns, *filter(None, [extra])]
    y = random.random(n_rows) < expit(log_odds)
    data = data.assign(
        y=y.astype(int),
        site=pd.array([f"site {level}" for level in range(levels)], "str").take(site),
        risk=expit(log_odds),
        rival=expit(intercept + x[:, 0]),
        grade=y + (random.random(n_rows) < expit(signal)).astype(int),
        weight=random.lognormal(0, 0.7, n_rows),
        people=random.geometric(0.05, n_rows),
        clinic=random.integers(n_rows // 10, size=n_rows),
        sign=y & (random.random(n_rows) < 0.02),
        matched=np.arange(n_rows) // 5,
    )
    return Case(data, terms, sampling)


CASES: dict[str, Callable[[], Case]] = {
    "small": partial(simulate, 300, 4),
    "medium": partial(simulate, 50_000),
    "ties": partial(simulate, 50_000, 3, step=2),
    "rare": partial(simulate, 50_000, intercept=-6.5),
    "weights": partial(simulate, 50_000, weights="weight"),
    "frequencies": partial(simulate, 5_000, frequency="people"),
    "clusters": partial(simulate, 50_000, cluster="clinic"),
    "separated": partial(simulate, 5_000, extra="sign"),
    "categories": partial(simulate, 20_000, 4, levels=100),
    "wide": partial(simulate, 5_000, 150),
    "million": partial(simulate, 1_000_000, 17),
}

WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "plain.csv": partial(pd.DataFrame.to_csv, index=False),
    "european.csv": partial(pd.DataFrame.to_csv, index=False, sep=";", decimal=","),
    "quoted.csv": partial(pd.DataFrame.to_csv, index=False, quoting=1),
    "packed.csv.gz": partial(pd.DataFrame.to_csv, index=False),
    "table.parquet": pd.DataFrame.to_parquet,
    "table.xlsx": lambda data, path: data.to_excel(path, index=False),
    "table.dta": pyreadstat.write_dta,
    "table.sav": pyreadstat.write_sav,
    "table.xpt": pyreadstat.write_xport,
}


def write_file(data: pd.DataFrame, folder: Path, name: str) -> Path:
    """Save a frame, to four decimals, in the format that the name stands for, or as plain CSV."""
    path = folder / name
    if not path.exists():
        WRITERS.get(name, WRITERS["plain.csv"])(data.round(4), path)
    return path
