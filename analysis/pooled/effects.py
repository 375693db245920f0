"""Average effects under imputation: standardized within each completed data set, then pooled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from analysis.core.arrays import Floats
from analysis.core.errors import DataError
from analysis.models.contrasts import AverageEffect, AverageEffects, exponentiated, wald_figures
from analysis.models.inference import Inference
from analysis.models.rubin import PooledInference


def pool_effect(effects: Sequence[AverageEffect], scale: str, each: Inference) -> AverageEffect:
    """Pool a difference as it is, a ratio as its logarithm, and the risks as log-odds.

    ``each`` is the inference of any one of the fits, for its degrees of freedom.
    """
    first = effects[0]
    values, errors = np.array([_on_own_scale(effect, scale) for effect in effects]).T
    inference = _pooled(values[:, None], errors[:, None, None] ** 2, each)
    figures = wald_figures(float(values.mean()), np.ones(1), inference, first.level)
    missing = float(inference.missing_information(np.ones((1, 1)))[0])
    risks = [
        _pool_risk(pd.DataFrame([effect.risks.iloc[side] for effect in effects]), each, first.level)
        for side in (0, 1)
    ]
    return replace(
        first,
        method=first.method.replace(each.errors, inference.errors),
        facts={**first.facts, "Missing information": f"{missing:.0%}"},
        notes=tuple(dict.fromkeys(note for effect in effects for note in effect.notes)),
        risks=pd.DataFrame(risks, first.risks.index),
        **(figures if scale == "difference" else exponentiated(figures)),
    )


def pool_subgroups(found: Sequence[AverageEffects], scale: str, each: Inference) -> AverageEffects:
    """Pool each subgroup's effect, and test by D1 that the effects are equal."""
    first = found[0]
    if any(list(own.effects) != list(first.effects) for own in found):
        raise DataError(f"The completed data sets differ in the subgroups of {first.by}.")
    effects = {
        name: pool_effect([own.effects[name] for own in found], scale, each)
        for name in first.effects
    }
    values = np.array([[_on_own_scale(e, scale)[0] for e in own.effects.values()] for own in found])
    inference = _pooled(values, np.array([own.covariance for own in found]), each)
    steps = np.diff(np.eye(len(effects)), axis=0)
    test = inference.wald_test(steps @ values.mean(axis=0), steps, first.test.label)
    return AverageEffects(first.by, effects, test, inference.covariance)


def _on_own_scale(effect: AverageEffect, scale: str) -> tuple[float, float]:
    if scale == "difference":
        return effect.estimate, effect.std_error
    return np.log(effect.estimate), effect.std_error / effect.estimate


def _pool_risk(risks: pd.DataFrame, each: Inference, level: float) -> dict[str, float]:
    estimates = risks["estimate"].to_numpy()
    errors = risks["std_error"].to_numpy() / (estimates * (1 - estimates))
    inference = _pooled(logit(estimates)[:, None], errors[:, None, None] ** 2, each)
    figures = wald_figures(float(logit(estimates).mean()), np.ones(1), inference, level)
    risk = expit(figures["estimate"])
    return {
        "estimate": risk,
        "std_error": figures["std_error"] * risk * (1 - risk),
        "ci_low": expit(figures["ci_low"]),
        "ci_high": expit(figures["ci_high"]),
    }


def _pooled(values: Floats, covariances: Floats, each: Inference) -> PooledInference:
    return PooledInference.of(values, [replace(each, covariance=own) for own in covariances])
