"""The one contrast engine: the delta method on any function of a model's log-odds."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from analysis.core.arrays import Bools, Floats
from analysis.core.display import Result, Summary
from analysis.core.errors import DataError, listing
from analysis.core.estimate import FIGURES, Estimate
from analysis.core.formatting import format_count, format_level
from analysis.core.wald_reference import WaldReference
from analysis.discrimination.intervals.few_clusters import critical_t
from analysis.inputs.outcome import value_label
from analysis.models.inference import Inference
from analysis.models.linear_predictor import Gradient, LinearPredictor

# For each scale: its name, the function of a risk whose difference it is, and that one's slope.
SCALES: dict[str, tuple[str, Callable[[float], float], Callable[[float], float]]] = {
    "difference": ("Risk difference", float, lambda risk: 1.0),
    "ratio": ("Risk ratio", np.log, lambda risk: 1 / risk),
    "odds_ratio": ("Marginal odds ratio", logit, lambda risk: 1 / (risk * (1 - risk))),
}


@dataclass(frozen=True)
class Change:
    """A column's move from one value to another."""

    column: str
    first: Any
    second: Any

    def __str__(self) -> str:
        return f"{self.column} {shown(self.second)} against {shown(self.first)}"


def shown(value: object) -> str:
    """Write a number, a date or a level."""
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return f"{value:%Y-%m-%d}"
    return f"{value:.6g}" if isinstance(value, float) else value_label(value)


def in_words(values: Mapping[str, Any]) -> str:
    """Write ``age = 60 and sex = F``."""
    return listing((f"{name} = {shown(value)}" for name, value in values.items()), len(values))


def wald_figures(
    value: float, gradient: Floats, inference: Inference, level: float
) -> dict[str, Any]:
    """Give the figures of an ``Estimate`` for one function of the coefficients."""
    error = float(inference.std_errors(gradient[:, None])[0])
    df = float(inference.df_of(gradient[:, None])[0])
    arm = critical_t(level, df) * error
    statistic = value / error if error > 0 and inference.gives_tests else math.nan
    return {
        "estimate": value,
        "std_error": error,
        "ci_low": value - arm,
        "ci_high": value + arm,
        "statistic": statistic,
        "df": df if math.isfinite(df) else math.nan,
        "p_value": float(WaldReference(df).p_value(statistic**2, 1)),
    }


def _shrinkage_notes(inference: Inference) -> list[str]:
    if inference.gives_tests:
        return []
    return [
        "The model's effects are shrunken, so there is no p-value, and in a small sample the "
        "interval can fall short of a strong effect. To test one, write a formula for logistic."
    ]


def exponentiated(figures: dict[str, Any]) -> dict[str, Any]:
    """Turn the figures of a logarithm into those of the ratio."""
    with np.errstate(over="ignore"):
        ends = {name: float(np.exp(figures[name])) for name in ("estimate", "ci_low", "ci_high")}
    return figures | ends | {"std_error": ends["estimate"] * figures["std_error"]}


def odds_ratio(
    predictor: LinearPredictor,
    inference: Inference,
    change: Change,
    pair: pd.DataFrame,
    level: float,
) -> Estimate:
    """Compare the second of two rows with the first. They hold a column and its partners."""
    held = pair.drop(columns=change.column).iloc[0].to_dict()
    label = f"Odds ratio for {change}" + (f", at {in_words(held)}" if held else "")
    rows = predictor.gradient(pair, change.column)
    if reasons := [why for why, where in rows.unscored.items() if where.any()]:
        raise DataError(f"{label} cannot be given: {listing(reasons)}.")
    difference = rows.xt @ np.array([-1.0, 1.0])
    if predictor.inestimable(difference[:, None])[0]:
        raise DataError(
            f"{label} cannot be estimated: the training rows lack one of the two combinations of "
            f"values, or {change.column} follows exactly from other terms."
        )
    figures = wald_figures(float(rows.log_odds[1] - rows.log_odds[0]), difference, inference, level)
    return Estimate(
        label=label,
        method=f"Wald, log scale; {inference.errors}",
        level=level,
        facts={"At": in_words(held)} if held else {},
        notes=(
            *(f"Here {why}." for why, where in rows.flagged.items() if where.any()),
            *_shrinkage_notes(inference),
        ),
        **exponentiated(figures),
    )


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class AverageEffect(Estimate):
    """A comparison of the mean risks that the same people would have at two values of a column.

    Attributes
    ----------
    risks : DataFrame
        ``estimate, std_error, ci_low, ci_high`` of the standardized risk at each value.
    """

    risks: pd.DataFrame

    def summary(self) -> Summary:
        """Gather what printing shows."""
        own = super().summary()
        return replace(own, table=(*own._tables(), self.risks))


@dataclass(frozen=True, repr=False, eq=False)
class AverageEffects(Result):
    """An average effect within each subgroup. Index it by a subgroup's label for its estimate.

    Attributes
    ----------
    effects : dict of str to AverageEffect
    test : Estimate
        Wald's test that the effect is the same in all, on its own scale.
    covariance : ndarray
        Of the effects on that scale.
    """

    by: str
    effects: dict[str, AverageEffect]
    test: Estimate
    covariance: Floats

    def __getitem__(self, subgroup: object) -> AverageEffect:
        return self.effects[value_label(subgroup)]

    def to_frame(self) -> pd.DataFrame:
        """Give a row for each subgroup: ``first_risk``, ``second_risk`` and the effect."""
        rows = [
            [*effect.risks["estimate"], *(getattr(effect, name) for name in FIGURES)]
            for effect in self.effects.values()
        ]
        index = pd.Index(list(self.effects), name=self.by)
        return pd.DataFrame(rows, index, ["first_risk", "second_risk", *FIGURES])

    def summary(self) -> Summary:
        """Gather what printing shows."""
        first = next(iter(self.effects.values()))
        facts = {"Method": first.method, "Level": format_level(first.level)}
        notes = dict.fromkeys(note for effect in self.effects.values() for note in effect.notes)
        frames = self.to_frame().dropna(axis=1, how="all"), self.test.to_frame().dropna(axis=1)
        tables = tuple(frame for frame in frames if not frame.empty)
        return Summary(f"{first.label}, by {self.by}", facts, tables, tuple(notes))


@dataclass(frozen=True, eq=False)
class Standardization:
    """The same rows scored twice, with a column set to each of two values.

    Attributes
    ----------
    sides
        The rows at the first value and at the second.
    mass, people
        What each row weighs in a mean, and how many people it is. Both are 0 for a row left out.
    """

    change: Change
    inference: Inference
    sides: tuple[Gradient, Gradient]
    mass: Floats
    people: Floats

    @classmethod
    def of(
        cls,
        predictor: LinearPredictor,
        inference: Inference,
        change: Change,
        frames: tuple[pd.DataFrame, pd.DataFrame],
        mass: Floats,
        people: Floats,
    ) -> "Standardization":
        """Score both frames. Rows that lack a value are left out, and an empty cell is refused."""
        first, second = map(predictor.gradient, frames)
        reasons = [*first.unscored.items(), *second.unscored.items()]
        used = (mass > 0) & ~np.any([where for _, where in reasons], axis=0)
        if not used.any():
            why = listing(dict.fromkeys(why for why, where in reasons if where.any()))
            raise DataError(f"No row can be compared for {change}: {why or 'none has a weight'}.")
        for side, value in ((first, change.first), (second, change.second)):
            if count := int(np.count_nonzero(predictor.inestimable(side.xt) & used)):
                raise DataError(
                    f"The average effect of {change} cannot be estimated: for "
                    f"{format_count(count, 'row')}, the training rows have nobody alike with "
                    f"{in_words({change.column: value})}. Give data without such rows."
                )
        kept_mass, kept_people = (np.where(used, amounts, 0.0) for amounts in (mass, people))
        return cls(change, inference, (first, second), kept_mass, kept_people)

    def effect(self, scale: str, level: float, among: Bools | None = None) -> AverageEffect:
        """Compare the two mean risks of all the rows, or of some."""
        means = self._means(among)
        figures = wald_figures(*_compared(means, scale), self.inference, level)
        people = self.people if among is None else self.people * among
        flags = {why for side in self.sides for why, at in side.flagged.items() if at @ people > 0}
        on_scale = "" if scale == "difference" else ", log scale"
        values = [shown(self.change.first), shown(self.change.second)]
        return AverageEffect(
            label=f"{SCALES[scale][0]} for {self.change}",
            method=f"Standardization; delta method{on_scale}; {self.inference.errors}",
            level=level,
            facts={"Averaged over": format_count(people.sum(), "record")},
            notes=(
                *(f"In some or all rows, {why}." for why in sorted(flags)),
                *_shrinkage_notes(self.inference),
            ),
            risks=pd.DataFrame(
                [self._risk(*mean, level) for mean in means],
                pd.Index(values, name=self.change.column),
            ),
            **(figures if scale == "difference" else exponentiated(figures)),
        )

    def by_subgroup(self, by: pd.Series, scale: str, level: float) -> AverageEffects:
        """Compare the mean risks within each subgroup, and test that the effects are equal."""
        codes, found = pd.factorize(by.where(self.mass > 0), sort=True)
        if not len(found):
            raise DataError(f"{by.name!r} has no value in any row that can be used.")
        members = {value_label(value): codes == code for code, value in enumerate(found)}
        values, gradients = zip(
            *(_compared(self._means(rows), scale) for rows in members.values()), strict=True
        )
        test = Estimate(label="Test of equal effects")
        if self.inference.gives_tests:
            test = self.inference.wald_test(np.diff(values), np.diff(gradients, axis=0), test.label)
        effects = {name: self.effect(scale, level, rows) for name, rows in members.items()}
        covariance = self.inference.covariance_of(np.array(gradients).T)
        return AverageEffects(str(by.name), effects, test, covariance)

    def _means(self, among: Bools | None) -> list[tuple[float, Floats]]:
        """Give each side's mean risk, with its gradient."""
        mass = self.mass if among is None else self.mass * among
        shares, means = mass / mass.sum(), []
        for side in self.sides:
            risk = expit(side.log_odds)
            means.append((float(shares @ risk), side.xt @ (shares * risk * (1 - risk))))
        return means

    def _risk(self, risk: float, gradient: Floats, level: float) -> dict[str, float]:
        slope = risk * (1 - risk)
        on_logit = wald_figures(logit(risk), gradient / slope, self.inference, level)
        return {
            "estimate": risk,
            "std_error": on_logit["std_error"] * slope,
            "ci_low": expit(on_logit["ci_low"]),
            "ci_high": expit(on_logit["ci_high"]),
        }


def _compared(means: list[tuple[float, Floats]], scale: str) -> tuple[float, Floats]:
    _, link, slope = SCALES[scale]
    (first, first_gradient), (second, second_gradient) = means
    gradient = slope(second) * second_gradient - slope(first) * first_gradient
    return float(link(second) - link(first)), gradient
