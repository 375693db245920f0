"""How many terms to keep: the held-out AUC of each size, and the rule that reads it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.errors import DataError, FitError
from analysis.core.formatting import format_count
from analysis.discrimination.area import area
from analysis.discrimination.intervals.delong import delong_covariance
from analysis.inputs.design import Design
from analysis.inputs.patterns import linear_score
from analysis.models.overlap import shared_clusters
from analysis.regression.model import LinearModel
from analysis.resampling.batches import run_resamples
from analysis.resampling.folds import Folds
from analysis.selection.path import AUC_DECIMALS, Path

RULES = ("best", "one_se")
# Grows a path of at most so many terms from some counts.
Grow = Callable[[Design, Floats, int], Path]


@dataclass(frozen=True, eq=False)
class SizeCurve:
    """The AUC of each size from one term up, on rows that did not choose the terms."""

    areas: Floats
    std_errors: Floats
    notes: tuple[str, ...] = ()

    def cut_off(self, rule: str, tolerance: float, least: int) -> int:
        """Give the fewest terms, ``least`` or more, that no larger model beats by the margin."""
        first = min(max(least, 1), len(self.areas)) - 1
        areas = self.areas[first:]
        best = int(areas.argmax())
        margin = tolerance + 10.0**-AUC_DECIMALS
        if rule == "one_se":
            if np.isnan(error := self.std_errors[first + best]):
                raise FitError('The held-out rows are too few to give rule="one_se" an error.')
            margin += error
        return first + int(np.argmax(areas >= areas[best] - margin)) + 1


def on_test_rows(path: Path, largest: LinearModel, test: pd.DataFrame) -> SizeCurve:
    """Score every size on one set of test rows: those that the largest model can score."""
    curve = largest.roc(test)
    if curve.kind != "held-out":
        raise DataError(
            "The test frame holds rows that the model is trained on, so its AUC would be too "
            "high. Divide the data with split(), or leave test out."
        )
    if shared := shared_clusters(largest.require_training("").dataset, test):
        raise DataError(
            f"The test frame shares {format_count(shared, 'cluster')} with the training rows, so "
            "its AUC would be too high. Divide the data with split(groups=...), or leave test out."
        )
    xt = largest.encoding.encode(largest.read_columns(test)).xt.compress(curve.sample.used, axis=1)
    columns = path.fits[-1].columns
    areas, variances = [], []
    for fit in path.fits:
        sample = replace(curve.sample, scores=linear_score(xt, fit.coefficients[columns]))
        areas.append(area(sample.events, sample.scores, sample.mass))
        variances.append(delong_covariance([sample])[0, 0])
    unused = len(test) - len(curve.sample)
    note = (
        f"Every size is tested on the same rows, leaving out {format_count(unused, 'test row')} "
        "with a gap or with a level that the training rows lack."
    )
    return SizeCurve(np.array(areas), np.sqrt(variances), (note,) if unused else ())


def by_cross_validation(
    design: Design, counts: Floats, grow: Grow, longest: int, folds: int, seed: int
) -> SizeCurve:
    """Grow a path in each training fold, and average each size's AUC over the held-out folds."""
    plan = design.grouped_sampling.folds(design.events, counts, folds, 1, seed)
    task = partial(_fold_areas, design, plan, grow, longest)
    results = run_resamples(task, len(plan), "Choosing the size", design.xt.size)
    areas = np.array([result for result in results if result is not None])
    if len(areas) < 2:
        raise FitError(
            "Cross-validation cannot choose the number of terms, because fewer than two folds "
            "could be fitted and scored. Give n_terms."
        )
    notes = []
    if plan.n_folds < folds:
        notes.append(f"The rarer outcome allows only {plan.n_folds} folds, not {folds}.")
    if failed := len(results) - len(areas):
        notes.append(f"{failed} of {len(results)} folds could not be fitted or scored.")
    errors = areas.std(axis=0, ddof=1) / np.sqrt(len(areas))
    return SizeCurve(areas.mean(axis=0), errors, tuple(notes))


def _fold_areas(
    design: Design, plan: Folds, grow: Grow, longest: int, number: int
) -> list[float] | None:
    held_out = plan.held_out(number)
    try:
        fits = grow(design, plan.counts - held_out, longest).fits
    except FitError:
        return None
    if not fits:
        return None
    rows = np.flatnonzero((held_out > 0) & ~np.isnan(fits[-1].log_odds_of(design)))
    events, mass = design.events[rows], design.mass(held_out)[rows]
    areas = [area(events, fit.log_odds_of(design)[rows], mass) for fit in fits]
    # Asked for more terms than it can take, this fold's search would give its largest model.
    return None if np.isnan(areas).any() else areas + areas[-1:] * (longest - len(areas))
