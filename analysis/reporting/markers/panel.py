"""The scores of a marker report as ROC curves on one set of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from analysis.core.errors import DataError, SettingError, listing, unknown
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_level, format_percent
from analysis.core.labels import named
from analysis.discrimination.comparison.pairing import pair_curves
from analysis.discrimination.curves.empirical import RocCurve, roc
from analysis.discrimination.sample import Sample
from analysis.inputs.codebook.markers import as_marker
from analysis.inputs.codebook.stray_words import stray_words
from analysis.inputs.columns import get_column
from analysis.inputs.outcome import PLAIN_PAIRS, meaning_of, value_label
from analysis.inputs.privacy.disguise import find_disguise
from analysis.inputs.readers import DataFile
from analysis.inputs.sampling import Sampling
from analysis.reporting.flow import Flow
from analysis.reporting.markers.settings import Settings
from analysis.reporting.screening import holders_of, with_whole_key

MOST_FEATURED = 6
# By default a bootstrap of all the featured scores draws about this many rows.
DRAWS, FEWEST_REPLICATES, MOST_REPLICATES = 100_000_000, 200, 2_000
RESULT_PAIRS = PLAIN_PAIRS | {"positive": "negative", "pos": "neg"}


@dataclass(frozen=True, eq=False)
class Panel:
    """Every score's curve on the rows that all of them have.

    Attributes
    ----------
    settings : Settings
    curves : dict of str to RocCurve
    unpaired : dict of str to RocCurve
        Each score on all the rows that it has.
    stated : dict of str to list
        The cut-offs that were fixed beforehand, as numbers or grades.
    flow : Flow
        Every row of the file, and why some cannot be used.
    measured, other_interval
        The AUCs that the notebook gave, and their method if it is not the usual one.
    """

    settings: Settings
    curves: dict[str, RocCurve]
    unpaired: dict[str, RocCurve]
    stated: dict[str, list[Any]]
    flow: Flow
    measured: Mapping[str, Estimate] | None = None
    other_interval: str = ""

    @property
    def sample(self) -> Sample:
        """The first score's rows, whose outcomes and weights all the scores share."""
        return next(iter(self.curves.values())).sample

    @property
    def event(self) -> str:
        """The event in words: ``died = yes``."""
        return f"{named(self.sample.outcome.name)} = {self.sample.outcome.event}"

    @property
    def prevalence(self) -> float:
        """The stated prevalence, or else the sample's."""
        return self.settings.prevalence or self.flow.event_rate()

    @property
    def prevalence_text(self) -> str:
        """The prevalence as a percentage: as it was stated, or else rounded."""
        return (format_level if self.settings.prevalence else format_percent)(self.prevalence)

    @property
    def can_resample(self) -> bool:
        """Whether there are enough independent events and non-events to measure any spread."""
        return min(self.sample.units) > 1

    @property
    def has_band(self) -> bool:
        """Whether the picture is of one curve, which has room for a confidence band."""
        curve = self.curves[self.best]
        # Outcomes that do not overlap give the same curve in every replicate.
        varies = self.can_resample and n_values(curve) > 2 and 0 < round(curve.auc, 11) < 1
        return len(self.curves) == 1 and varies

    @cached_property
    def resampling(self) -> dict[str, Any]:
        """The ``level``, ``n_boot`` and ``seed`` of every bootstrap."""
        affordable = round(DRAWS // (len(self.sample) * len(self.featured)), -2)
        n_boot = self.settings.n_boot or min(max(affordable, FEWEST_REPLICATES), MOST_REPLICATES)
        return {"level": self.settings.level, "n_boot": n_boot, "seed": self.settings.seed}

    @cached_property
    def aucs(self) -> dict[str, Estimate]:
        """Each score's AUC with its interval, the highest first."""
        level = self.settings.level
        found = self.measured or {name: c.auc_ci(level=level) for name, c in self.curves.items()}
        return dict(sorted(found.items(), key=lambda item: -item[1].estimate))

    def with_aucs(self, aucs: Mapping[str, Estimate]) -> "Panel":
        """Take the notebook's own estimates of the AUCs."""
        levels = {auc.level for auc in aucs.values()}
        if aucs.keys() != self.curves.keys() or levels != {self.settings.level}:
            raise SettingError("Give an AUC for each adopted curve, at the parameters' level.")
        usual = replace(self, measured=None).aucs if self.measured else self.aucs
        other = [auc.method for name, auc in aucs.items() if auc.method != usual[name].method]
        return replace(self, measured=aucs, other_interval=listing(dict.fromkeys(other)))

    @property
    def best(self) -> str:
        """The score with the highest AUC."""
        return next(iter(self.aucs))

    @cached_property
    def featured(self) -> dict[str, RocCurve]:
        """The curves that are drawn: all, or those with the highest AUCs if there are many."""
        highest = list(self.aucs)[:MOST_FEATURED]
        return {name: curve for name, curve in self.curves.items() if name in highest}


def n_values(curve: RocCurve) -> int:
    """Count a score's distinct values."""
    return len(curve.sample.ranking.levels)


@dataclass(frozen=True, eq=False)
class ScorePlan:
    """One score's ``values``, as numbers or ordered grades, and the ``options`` of ``roc``."""

    values: pd.Series
    options: dict[str, Any]


def _with_subjects(data: pd.DataFrame, settings: Settings) -> tuple[pd.DataFrame, Settings]:
    asked, settings = settings.cluster, settings.with_subjects(data, settings.score)
    if settings.cluster and not asked:
        data = with_whole_key(data, settings.cluster)
    return data, settings


def plan_scores(data: pd.DataFrame, settings: Settings) -> list[ScorePlan]:
    """Make each score of the settings ready for its curve."""
    data, settings = _with_subjects(data, settings)
    design = {"data": data, "event": settings.event, "kind": "apparent", **settings.sampling()}
    plans, orders = [], settings.orders()
    for name, direction in settings.directions().items():
        values = _ordered(get_column(name, data, "score"), orders.get(name))
        plans.append(
            ScorePlan(_disguised(values, data, settings), design | {"direction": direction})
        )
    return plans


def read_panel(source: DataFile, settings: Settings) -> Panel:
    """Build every score's curve, and keep the rows that all of them can use."""
    plans = plan_scores(source.data, settings)
    curves = [roc(settings.outcome, plan.values, **plan.options) for plan in plans]
    return panel_of(curves, source, settings)


def _flow_of(curves: Sequence[RocCurve], source: DataFile, settings: Settings) -> Flow:
    """Account for the rows, refusing curves of other rows or of another design."""
    data, outcome = source.data, curves[0].sample.outcome
    if outcome.name not in data or any(len(c.sample.used) != len(data) for c in curves):
        raise SettingError(
            "Each curve must be of the frame that is given, and of its outcome column."
        )
    flow = Flow(source, outcome, settings.sampling(), {})
    design, gaps = Sampling.read(len(data), data, **settings.sampling()), {}
    for curve in curves:
        if role := curve.sample.sampling.difference(design.take(curve.sample.used)):
            given = listing(f"{name}={column!r}" for name, column in settings.sampling().items())
            raise SettingError(
                f"The curve of {curve.name!r} and the report differ in their {role}. The report "
                f"has {given or 'independent rows'}. Give the same to roc and in the parameters."
            )
        lacking = ~curve.sample.used & flow.used
        if curve.name in data:
            lacking |= data[curve.name].isna().to_numpy() & ~curve.sample.used
        gaps[f"{curve.name} is missing"] = lacking
    return replace(flow, gaps=gaps)


def panel_of(curves: Sequence[RocCurve], source: DataFile, settings: Settings) -> Panel:
    """Keep the rows that all of some curves can use. The settings follow the curves."""
    if (
        not isinstance(curves, Sequence)
        or not curves
        or not all(isinstance(c, RocCurve) for c in curves)
    ):
        raise SettingError('curves must be a list such as [an.roc("ill", "crp", data)].')
    unpaired = {curve.name: replace(curve, kind=curve.kind or "apparent") for curve in curves}
    if len(unpaired) < len(curves):
        raise SettingError("Two curves have the same name. Give each its own, with name=.")
    thresholds, outcome = settings.thresholds(), curves[0].sample.outcome
    used: dict[str, Any] = {"score": list(unpaired), "outcome": outcome.name}
    if outcome.name != settings.outcome:
        used["event"] = str(outcome.event)
    data, settings = _with_subjects(source.data, settings.model_copy(update=used))
    flow = _flow_of(curves, replace(source, data=data), settings)
    kept = flow.used
    if len(np.unique(flow.events[kept])) < 2:
        raise DataError(
            f"Too few rows have all of {listing(unpaired)}: {kept.sum():,}, which do not hold both "
            "outcomes. Scores are compared on the same rows, so make a report for each."
        )

    flow.check_cells(settings.min_cell)
    paired = pair_curves(list(unpaired.values()), True).curves
    shared = {curve.name: cast(RocCurve, curve) for curve in paired}
    stated = {
        name: [_threshold(text, shared[name].sample) for text in texts]
        for name, texts in thresholds.items()
        if name in shared
    }
    return Panel(settings, shared, unpaired, stated, flow)


def _disguised(values: pd.Series, data: pd.DataFrame, settings: Settings) -> pd.Series:
    """Put placeholders for a score's rare grades, but for those that the settings name."""
    if settings.name_rare_levels or values.dtype != "category":
        return values
    name, table = str(values.name), data.assign(**{str(values.name): values})
    typed = [*settings.orders().get(name, []), *settings.thresholds().get(name, [])]
    holders = holders_of(table, settings.outcome, settings.sampling())
    return find_disguise(holders, [name], typed=typed).apply(table)[name]


def _ordered(values: pd.Series, grades: list[str] | None) -> pd.Series:
    """Give numbers as they are, and words as an ordered category if their order is known."""
    name = values.name
    if grades is None:
        values = as_marker(values)
    if values.dtype.kind in "mM":
        raise DataError(f"{name!r} holds dates or times. Give a score as a number, such as days.")
    is_ordered = isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered
    if grades is None and (values.dtype.kind != "O" or is_ordered):
        return values
    codes, found = pd.factorize(values, sort=True)
    labels = [value_label(value) for value in found]
    meanings = [meaning_of(label) for label in labels]
    if grades is None:
        if pd.to_numeric(pd.Series(labels), errors="coerce").notna().all():
            return values
        if len(labels) == 2 and RESULT_PAIRS.get(meanings[0]) == meanings[1]:
            grades = labels[::-1]
        elif len(labels) == 2 and RESULT_PAIRS.get(meanings[1]) == meanings[0]:
            grades = labels
        else:
            raise DataError(
                stray_words(values)
                or f"{name!r} holds words: {listing(map(repr, labels))}. If they are grades, give "
                f'their order, lowest first, with grades (--grades "{name}=LOWEST,...,HIGHEST").'
            )
    places = {meaning_of(grade): place for place, grade in enumerate(grades)}
    if len(places) < len(grades):
        raise SettingError(f"The grades of {name!r} name one grade twice.")
    if absent := [repr(label) for label in labels if meaning_of(label) not in places]:
        raise DataError(f"{name!r} also holds {listing(absent)}, which its grades do not list.")
    ranks = np.array([*(places[meaning] for meaning in meanings), -1])[codes]
    return pd.Series(pd.Categorical.from_codes(ranks, grades, True), values.index, name=name)


def _threshold(text: str, sample: Sample) -> Any:
    if sample.grades is not None:
        for grade in sample.grades:
            if meaning_of(value_label(grade)) == meaning_of(text):
                return grade
        raise SettingError(f"{sample.score_name}: {unknown('grade', text, sample.grades)}")
    try:
        value = float(text)
    except ValueError:
        value = np.nan
    if not np.isfinite(value):
        raise SettingError(
            f"A threshold of {sample.score_name!r} must be one number, such as 2.5, not {text!r}. "
            "Repeat the option to give several."
        )
    return value
