"""What the marker report says about its results, in words for a reader who is no statistician."""

import math
from collections.abc import Callable, Mapping

import pandas as pd

from analysis.core.errors import listing
from analysis.core.estimate import Estimate
from analysis.core.formatting import (
    format_count,
    format_estimate,
    format_level,
    format_p,
    format_percent,
    format_share,
)
from analysis.core.labels import named, named_list
from analysis.discrimination.comparison.compare import Comparison
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.cutoffs.best import CutoffOptimism
from analysis.reporting.markers.areas import INTERVAL, PartialAreas
from analysis.reporting.markers.cutoffs import MOST_TIES, ONLY, STATED, TOP_LEFT, Choices, rule_at
from analysis.reporting.markers.panel import Panel, n_values
from analysis.reporting.small_cells import withheld_cutoffs


def question(panel: Panel) -> str:
    """Ask the report's question, as its title."""
    names, outcome = list(panel.curves), panel.sample.outcome
    subject = f"do {named_list(names)}" if len(names) <= 3 else f"do {len(names)} scores"
    subject = f"does {named(names[0])}" if len(names) == 1 else subject
    return f"How well {subject} tell {panel.event} from {outcome.non_event}?"


def people(panel: Panel) -> str:
    """Say who was analysed, and what the event is."""
    sample, settings = panel.sample, panel.settings
    events, others = sample.people
    who = format_count(events + others, "person", "people")
    if sample.sampling.cluster is not None:
        clusters = sample.sampling.describe_units()
        columns = named_list(filter(None, [settings.cluster, settings.strata]))
        who = f"{format_count(events + others, 'observation')} in {clusters} ({columns})"
    weighted = f", weighted by {named(settings.weights)}" if settings.weights else ""
    return (
        f"The analysis covers {who}. The event is {panel.event}, which {events:,} of them "
        f"{'has' if events == 1 else 'have'} ({format_percent(panel.flow.event_rate())}{weighted})."
    )


def verdict(panel: Panel, aside: Callable[[str], str] = str) -> str:
    """Give the highest AUC, and say what it means as an ``aside``."""
    name, auc = panel.best, panel.aucs[panel.best]
    if n_values(panel.curves[name]) == 1:
        return f"{named(name)} is the same for everybody, so it tells nothing: its AUC is 0.5."
    leaders = [other for other, found in panel.aucs.items() if found.estimate == auc.estimate]
    which = "an apparent AUC of" if len(panel.curves) == 1 else "the highest apparent AUC,"
    which = "the joint highest apparent AUC," if len(leaders) > 1 else which
    direction = panel.curves[name].sample.direction
    backwards = " In this direction it does worse than guessing." if auc.ci_high < 0.5 else ""
    meaning = aside(
        " Take one person with the event and one without: "
        f"{format_percent(auc.estimate)} of the time, the one with the event has the "
        f"{direction} {named(name)} (a tie counts half). Guessing would give 50%, and a perfect "
        "test 100%."
    )
    return f"{named(name)} has {which} {auc}.{meaning}{_doubt(auc)}{backwards}"


def _doubt(auc: Estimate) -> str:
    if auc.ci_low <= 0.5 <= auc.ci_high:
        return " These data do not show that it does better than guessing."
    return ""


def runners_up(panel: Panel) -> str:
    """Give the other scores' AUCs."""
    others = [f"{named(name)} {auc}" for name, auc in list(panel.aucs.items())[1:]]
    unproved = [name for name, auc in list(panel.aucs.items())[1:] if _doubt(auc)]
    words = f"The other AUC{'s are' if len(others) > 1 else ' is'}: {listing(others, 4)}."
    return (
        f"{words} For {named_list(unproved, 4)}, that could be chance alone." if unproved else words
    )


def difference(comparison: Comparison, what: str = "AUC") -> str:
    """Say whether the scores differ by more than chance would explain."""
    words = _difference(comparison, what)
    curves = [curve for curve in comparison.curves if isinstance(curve, RocCurve)]
    backwards = [c.name for c in curves if c.auc < 0.5 and c.auc_ci().ci_high < 0.5]
    if backwards:
        words += (
            f" Reversing {named_list(backwards, 4)}, which ran the wrong way, could change this."
        )
    return words


def _difference(comparison: Comparison, what: str) -> str:
    names, alpha = [curve.name for curve in comparison.curves], 1 - comparison.level
    p_value, clear = format_p(comparison.p_value, named=True), comparison.p_value < alpha
    if math.isnan(comparison.p_value):
        return f"The {what}s cannot be tested, since a difference between them shows no spread."
    if len(names) == 2:
        gap, low, high = comparison.estimate, comparison.ci_low, comparison.ci_high
        if comparison.std_error == 0:
            return f"{named_list(names)} have the same {what}, with nothing to choose between them."
        if gap < 0:
            names, gap, low, high = names[::-1], -gap, -high, -low
        shown = format_estimate(gap, low, high, comparison.level)
        figures = f"its {what} is higher by {shown}, with {p_value}"
        if clear:
            return (
                f"{named(names[0])} does better than {named(names[1])} by more than chance "
                f"explains: {figures}."
            )
        return (
            f"These data do not settle whether {named(names[0])} does better than "
            f"{named(names[1])}: {figures}. That does not show that they are equally good."
        )
    words = f"The {len(names)} {what}s differ by "
    words += f"{'more than' if clear else 'no more than'} chance could explain ({p_value})."
    first = comparison.pairs.head(len(names) - 1)
    ahead = ((first["p_holm"] < alpha) & (first["estimate"] > 0)).tolist()
    behind = [name for name, beaten in zip(names[1:], ahead, strict=True) if beaten]
    close = [name for name in names[1:] if name not in behind]
    words += f" Allowing for the number of comparisons, {named(names[0])} is "
    if not behind or not close:
        return words + (
            "clearly ahead of all the others." if behind else "not clearly ahead of any."
        )
    return f"{words}clearly ahead of {named_list(behind, 4)}, but not of {named_list(close, 4)}."


def pair_note(comparison: Comparison) -> str:
    """Give the small print of a table of pairs, with the overall test if there is one."""
    words = f"The statistic is {'t' if comparison.pairs['df'].notna().any() else 'z'}."
    if len(comparison.curves) > 2:
        words += (
            f" Holm's p-value allows for all {len(comparison.pairs):,} pairs; the intervals do "
            f"not. Test that all are equal: {comparison.facts['Overall']}."
        )
    return words


def partial_verdict(areas: PartialAreas, level: float) -> str:
    """Give the highest partial area, and whether the areas differ."""
    name, row = areas.table.index[0], areas.table.iloc[0]
    which = "a standardized partial AUC of"
    which = which if len(areas.table) == 1 else "the highest standardized partial AUC,"
    area = Estimate(label=name, level=level, **row[INTERVAL])
    words = f"Over {areas.span}, {named(name)} has {which} {area}."
    if areas.comparison is None:
        return words
    return f"{words} {difference(areas.comparison, 'partial AUC')}"


def at_cutoff(choices: Choices, panel: Panel) -> str:
    """Say what the leading cut-off would do, or that there is none."""
    name = choices.curve.name
    if choices.leading().empty and choices.withheld:
        return f"The leading cut-off of {named(name)} is not shown, since it has a small count."
    if choices.leading().empty:
        by = "at the stated cost" if panel.settings.cost else "in the stated direction"
        return f"No cut-off of {named(name)} does better, {by}, than treating everybody alike."
    row = choices.leading().iloc[0]
    best = "least costly" if panel.settings.cost else "best"
    first = "first " if len(panel.stated.get(name, [])) > 1 else ""
    basis = {STATED: f" (the {first}stated cut-off)", ONLY: ""}.get(
        row["basis"], f" ({'a' if choices.n_best > 1 else 'the'} {best} cut-off in these data)"
    )

    def share(measure: str) -> str:
        if row["basis"] == choices.criterion:
            # Its intervals would not allow for the search that found it.
            return format_percent(row[measure])
        low, high = row[f"{measure}_low"], row[f"{measure}_high"]
        return format_share(row[measure], low, high, panel.settings.level)

    words = (
        f"Counting {named(name)} {row['rule']} as positive{basis} finds "
        f"{share('sensitivity')} of those with the event and clears "
        f"{share('specificity')} of those without."
    )
    if not math.isnan(row["ppv"]):
        words += (
            f" Where {panel.prevalence_text} have the event"
            f"{'' if panel.settings.prevalence else ', as here'}, "
            f"{share('ppv')} of the positives have it."
        )
    if row["basis"] != choices.criterion:
        return words
    if not panel.aucs[name].ci_low > 0.5:
        return f"{words} But its AUC is not shown to beat guessing, so this may be luck."
    if choices.n_best > 1 or not choices.optimism:
        return f"{words} In new people, expect it to do less well."
    return words + _in_new_people(choices.optimism, row)


def _in_new_people(optimism: CutoffOptimism, row: pd.Series) -> str:
    found, cleared = map(format_percent, optimism.table["estimate"].iloc[:2].clip(0, 1))
    if (found, cleared) == (format_percent(row["sensitivity"]), format_percent(row["specificity"])):
        return ""
    return f" In new people, expect it to find about {found} and clear {cleared}."


def stability(choices: Choices, panel: Panel) -> str:
    """Say how much the best cut-off owes to this sample."""
    words, optimism = "", choices.optimism
    if choices.n_best > 1:
        words = f"{choices.n_best:,} cut-offs tie for best"
        words += f", of which the table lists {MOST_TIES}. " if choices.n_best > MOST_TIES else ". "
    if optimism is None:
        return words.strip()
    low, high = (
        rule_at(choices.curve, t) for t in (optimism.threshold_low, optimism.threshold_high)
    )
    chosen = f"was {low}" if low == high else f"ran from {low} to {high}"
    apparent, corrected = optimism.table["apparent"], optimism.table["estimate"].clip(0, 1)
    changes = [
        f"{name} from {format_percent(apparent[name])} to {format_percent(corrected[name])}"
        for name in ("sensitivity", "specificity")
        if format_percent(apparent[name]) != format_percent(corrected[name])
    ]
    whose = "the tied cut-offs’ mean " if choices.n_best > 1 else ""
    effect = f"takes {whose}{listing(changes)}"
    return (
        f"{words}Chosen afresh in each bootstrap resample, the best cut-off {chosen} (the middle "
        f"{format_level(panel.settings.level)} of resamples). Correcting for the luck of the "
        f"choice {effect if changes else 'changes nothing'}."
    )


def cutoff_key(panel: Panel, choices: Mapping[str, Choices]) -> str:
    """Explain the kinds of cut-off, for these settings."""
    settings, target = panel.settings, format_level(panel.settings.target)
    best = "The Youden cut-off has the greatest sum of sensitivity and specificity."
    if any(chosen.criterion == TOP_LEFT for chosen in choices.values()):
        best = "The top-left cut-off is the nearest to that corner of the ROC plot."
    elif settings.cost is not None:
        best = (
            "The least-cost cut-off does the least harm if one missed event is as bad as "
            f"{settings.cost:g} false {'alarm' if settings.cost == 1 else 'alarms'}."
        )
    where = f"the stated prevalence of {panel.prevalence_text}."
    if settings.prevalence is None:
        where = (
            f"this sample's prevalence of {panel.prevalence_text}. They do not carry over if "
            "people were picked by their outcome, as in a case-control study; state a prevalence."
        )
    kinds = (
        f"{best} In these data, a cut-off to rule out finds at least {target} of those with the "
        f"event, and one to rule in clears at least {target} of those without. Their other "
        "intervals allow for where that target is reached. Any other cut-off's treat it as fixed. "
    )
    has_choice = any(n_values(chosen.curve) > 2 for chosen in choices.values())
    counts = " Counts are sums of sampling weights." if settings.weights else ""
    if any(chosen.withheld for chosen in choices.values()):
        counts += f" {withheld_cutoffs(settings.min_cell)}"
    return f"{kinds if has_choice else ''}PPV and NPV are for {where}{counts}"


def top_tenth(found: pd.DataFrame) -> str:
    """Say what the best score's top tenth holds."""
    name = found["captured_by_top_tenth"].idxmax()
    return (
        f"The tenth of the sample that {named(name)} ranks first holds "
        f"{format_percent(found.loc[name, 'captured_by_top_tenth'])} of the events, "
        f"{found.loc[name, 'lift_of_top_tenth']:.1f} times what a tenth picked at random would."
    )
