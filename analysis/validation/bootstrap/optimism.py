"""Bootstrap correction of a model's apparent performance: Efron and Harrell's, and .632+."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.checks import check_choice, check_fraction
from analysis.core.display import Result, Summary
from analysis.core.errors import SettingError
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_count, format_level, format_number
from analysis.discrimination.intervals.few_clusters import critical_t
from analysis.inputs.columns import Column
from analysis.models.model import Model
from analysis.resampling.bootstrap import check_n_boot
from analysis.validation.bootstrap import intervals
from analysis.validation.bootstrap.corrections import correct, no_information
from analysis.validation.bootstrap.refits import MEASURES, SAMPLES, BootstrapScheme, measure_fit
from analysis.validation.cross_validation.folds import with_groups
from analysis.validation.cross_validation.intervals import limit_of_perfection
from analysis.validation.cross_validation.variance import degrees_of_freedom
from analysis.validation.leaks import repeated_row_notes
from analysis.validation.refits import describe_sizes, run_refits, training_of
from analysis.validation.risks import Risks, sample_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

METHODS = {"optimism": "Optimism-corrected", ".632+": ".632+ bootstrap"}
NAMES = {"auc": "AUC", "slope": "calibration slope", "brier": "Brier score"}
# A gap in AUC between the two corrections that a reader should hear of.
DISAGREEMENT = 0.03
# A resample whose model cannot score this share of the undrawn rows is tested on its own rows.
MOST_UNSCORED, MOST_BLIND_RESAMPLES = 0.5, 0.2


class BootstrapRefusedError(SettingError):
    """The bootstrap cannot be trusted with this recipe, or on these rows."""

    def __str__(self) -> str:
        return f"{self.args[0]} Use cross_validate."


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Optimism(Result):
    """A model's performance, less what it gains from being measured on its own training rows.

    Attributes
    ----------
    name : str
    auc, slope, brier : Estimate
        The corrected AUC, calibration slope and Brier score.
    table : DataFrame
        For "auc", "slope" and "brier": ``apparent``; the resamples' mean ``training``, ``test``
        and ``out_of_bag`` figures; ``optimism``; both corrections, ``corrected`` and
        ``plus_632``; and the chosen one as ``estimate, std_error, ci_low, ci_high``.
    replicates : DataFrame
        A row a resample: ``auc_training, auc_test, auc_out_of_bag`` and so on, and ``n_terms``.
    selection : DataFrame
        ``times_chosen`` and ``share`` for each candidate term.
    n_boot, seed : int
    failed : int
        How many resamples could not be fitted.
    """

    name: str
    auc: Estimate
    slope: Estimate
    brier: Estimate
    table: pd.DataFrame
    replicates: pd.DataFrame
    selection: pd.DataFrame
    n_boot: int
    seed: int
    failed: int

    @property
    def apparent_auc(self) -> float:
        """The AUC on the rows that the model was fitted to."""
        return float(self.table.loc["auc", "apparent"])

    @property
    def notes(self) -> tuple[str, ...]:
        """What the reader should know."""
        return self.auc.notes

    def to_frame(self) -> pd.DataFrame:
        """Give the table."""
        return self.table.copy()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the resamples' AUCs on their own rows and on the sample: the gap is the optimism."""
        from analysis.plots.optimism import draw_optimism

        marks = {"Apparent AUC": self.apparent_auc, self.auc.label: self.auc.estimate}
        return draw_optimism(self.replicates, marks, ax)

    def summary(self) -> Summary:
        """Gather what printing shows."""
        facts = {
            **self.auc.facts,
            self.auc.label: f"{self.auc}",
            **describe_sizes(self.replicates["n_terms"], self.selection),
            "Level": format_level(self.auc.level),
        }
        table = self.table[["apparent", "estimate", "ci_low", "ci_high"]]
        table.insert(1, "optimism", table["apparent"] - table["estimate"])
        table = table.rename(index={key: name[0].upper() + name[1:] for key, name in NAMES.items()})
        return Summary(f"Bootstrap validation of {self.name}", facts, table, self.notes)


def optimism(
    model: Model,
    n_boot: int = 500,
    seed: int = 0,
    *,
    groups: Column = None,
    method: str = "optimism",
    level: float = 0.95,
) -> Optimism:
    """Correct a model's AUC, calibration slope and Brier score for over-fitting.

    The model's whole recipe, selection included, is rerun on each bootstrap resample.

    Parameters
    ----------
    model : Model
    n_boot, seed : int
    groups : str, array or False, optional
        Rows that share a value are drawn together. The default is as for ``cross_validate``.
    method : {"optimism", ".632+"}
        Subtract the mean optimism, as ``rms::validate`` does, or use Efron and Tibshirani's blend
        with the rows that were not drawn. The result's table holds both, and they share
        one interval.
    level : float

    Returns
    -------
    Optimism

    Examples
    --------
    >>> import analysis as an
    >>> model = an.logistic("admit ~ gre + gpa + factor(rank)", an.load_example("admissions"))
    >>> an.optimism(model, n_boot=100).auc.estimate < model.roc().auc
    True
    """
    training = training_of(model, "Bootstrap validation")
    dataset = with_groups(training.dataset, groups)
    if obstacle := training.recipe.bootstrap_obstacle(dataset):
        raise BootstrapRefusedError(obstacle)
    check_n_boot(n_boot)
    check_choice("method", method, METHODS)
    check_fraction("level", level)
    plan = dataset.grouped_sampling.bootstrap(len(dataset), seed)
    refits = run_refits(dataset, training.recipe, BootstrapScheme(plan), n_boot, "Bootstrap")
    if np.mean([measured.unscored > MOST_UNSCORED for measured in refits]) > MOST_BLIND_RESAMPLES:
        raise BootstrapRefusedError(
            "Many resamples hold too few different rows to estimate every coefficient, so their "
            "models cannot score the rows that were not drawn."
        )
    figures = np.array([measured.figures for measured in refits])

    sample = sample_of(dataset, replace(training, dataset=dataset).log_odds)
    risks = Risks.of_log_odds(sample.at_prevalence(dataset.prevalence))
    apparent = measure_fit(dataset, training.predictor, [dataset.counts]).figures[0]
    errors = critical_t(level, degrees_of_freedom(risks.sample))
    table = _table(apparent, figures, no_information(risks), method, errors)
    if table.loc["auc", "apparent"] == 1:
        table.loc["auc", "ci_low"] = min(
            table.loc["auc", "ci_low"], limit_of_perfection(dataset, level)
        )
    replicates = pd.DataFrame(
        {
            f"{name}_{sample}": figures[:, j, i]
            for i, name in enumerate(MEASURES)
            for j, sample in enumerate(SAMPLES)
        }
    ).assign(n_terms=refits.sizes())

    notes = [*refits.notes("resamples", model), *_notes(table, replicates, method)]
    if gaps := sum(measured.unscored > 0 for measured in refits):
        notes.append(
            f"{gaps:,} of {n_boot:,} resamples lacked a rare level or combination of values, and "
            "their models were measured without the rows that have it."
        )
    facts = risks.facts() | {
        "Resampling": f"{plan}, {format_count(n_boot, 'resample')}, seed {seed}"
    }
    auc, slope, brier = (
        Estimate(
            label=f"{METHODS[method]} {NAMES[name]}",
            method=intervals.METHODS[name],
            level=level,
            facts=facts,
            notes=(*notes, *repeated_row_notes(dataset)) if name == "auc" else (),
            **table.loc[name, ["estimate", "std_error", "ci_low", "ci_high"]].to_dict(),
        )
        for name in MEASURES
    )
    return Optimism(
        name=model.name,
        auc=auc,
        slope=slope,
        brier=brier,
        table=table,
        replicates=replicates,
        selection=refits.selection(dataset),
        n_boot=n_boot,
        seed=seed,
        failed=refits.failures.total(),
    )


def _table(
    apparent: Floats, figures: Floats, chance: dict[str, float], method: str, errors: float
) -> pd.DataFrame:
    own = {name: figures[:, :, i] for i, name in enumerate(MEASURES)}
    rows = {name: correct(apparent[i], own[name], chance[name]) for i, name in enumerate(MEASURES)}
    auc = intervals.auc_interval(rows["auc"], own["auc"], errors)
    slope = intervals.slope_interval(
        rows["slope"], own["slope"], errors, rows["auc"]["apparent"], auc
    )
    brier = intervals.brier_interval(rows["brier"], own["brier"], errors)
    table = pd.DataFrame(list(rows.values()), pd.Index(MEASURES, name="measure"))
    table["estimate"] = table["corrected" if method == "optimism" else "plus_632"]
    return table.join(pd.DataFrame([auc, slope, brier], table.index))


def _notes(table: pd.DataFrame, replicates: pd.DataFrame, method: str) -> list[str]:
    notes, auc = [], table.loc["auc"]
    if method == "optimism" and auc["corrected"] - auc["plus_632"] > DISAGREEMENT:
        notes.append(
            "With this much over-fitting the correction tends to fall short: the .632+ estimate of "
            f"the AUC is {format_number(auc['plus_632'])}. Prefer cross_validate."
        )
    undefined = int(replicates[["slope_training", "slope_test"]].isna().any(axis=1).sum())
    if math.isnan(table.loc["slope", "estimate"]):
        notes.append(
            "There is no finite slope: the scores are all alike, or separate the outcomes."
        )
    elif undefined:
        notes.append(f"The slope leaves out {undefined:,} resamples in which it is not finite.")
    return notes
