"""The methods paragraph of a marker report, written from what ran, and its references."""

from collections.abc import Mapping, Sequence

from analysis.core.errors import listing
from analysis.core.formatting import format_level
from analysis.core.labels import named, named_list
from analysis.discrimination.comparison.compare import Comparison
from analysis.discrimination.intervals.closed_form import SCORE_INTERVAL
from analysis.models.recipe import Cite
from analysis.reporting.citations import Methods
from analysis.reporting.markers.areas import PartialAreas
from analysis.reporting.markers.cutoffs import (
    LEAST_COST,
    STATED,
    TARGETED,
    TOP_LEFT,
    YOUDEN,
    Choices,
)
from analysis.reporting.markers.gains import ranked_curves
from analysis.reporting.markers.paired_cutoffs import pairs_of
from analysis.reporting.markers.panel import Panel


def write_methods(
    panel: Panel,
    comparison: Comparison | None,
    partials: Sequence[PartialAreas],
    choices: Mapping[str, Choices],
) -> Methods:
    """Write how the scores were assessed."""
    methods = Methods()
    cite = methods.cite
    settings, sample = panel.settings, panel.sample
    lower = [name for name, curve in panel.curves.items() if curve.sample.direction == "lower"]
    pointing = "Lower values" if len(lower) == len(panel.curves) else "Higher values"
    if 0 < len(lower) < len(panel.curves):
        pointing = f"Lower values of {named_list(lower, len(lower))}, and higher values otherwise,"
    given, used = len(panel.flow.used), len(sample)
    rows = f"the {used:,} complete rows of {given:,}" if used < given else f"all {used:,} rows"
    if panel.flow.has_small_loss(settings.min_cell):
        rows = f"{used:,} complete rows"
    said = [
        f"We assessed how well {named_list(panel.curves)} discriminated {named(sample.outcome)}, "
        f"using {rows} ({sample.census()}).",
        f"{pointing} were taken to indicate the event; no direction was estimated from the data.",
    ]
    if settings.frequency:
        said.append(f"Each row was counted as many times as {named(settings.frequency)} gave.")
    if settings.weights:
        said.append(f"All estimates used the sampling weights in {named(settings.weights)}.")
    if settings.strata:
        said.append(settings.describe_strata())
    said.append("The area under the empirical ROC curve (AUC) counted ties as one half.")

    level, tests = format_level(settings.level), "DeLong's"
    if panel.can_resample:
        variance = f"DeLong's variance {cite('delong')}"
        if settings.strata:
            tests = "Wald's"
            variance += ", as extended to a survey's design,"
        elif settings.cluster:
            tests = "Obuchowski's"
            variance += (
                f", as extended to clusters ({named(settings.cluster)}) {cite('obuchowski')},"
            )
        how = f"used {variance} on the logit scale"
        if panel.other_interval:
            how = f"was found by this method: {panel.other_interval}"
        said.append(f"Its {level} confidence interval {how}.")
        if any(auc.method == SCORE_INTERVAL for auc in panel.aucs.values()):
            said.append(f"For an AUC of 0 or 1 it was a score interval {cite('newcombe')}.")
    if comparison is not None and len(comparison.curves) == 2:
        said.append(f"The two AUCs were compared by {tests} paired, two-sided test.")
    elif comparison is not None:
        said.append(
            f"The AUCs were compared by {tests} overall test and by paired, two-sided "
            f"tests, Holm-adjusted {cite('holm')} over all {len(comparison.pairs):,} pairs."
        )

    if len(panel.featured) < len(panel.curves):
        said.append(f"The {len(panel.featured)} scores with the highest AUCs were studied further.")
    resampled = []
    if panel.has_band:
        resampled.append("a simultaneous band for the curve")
    if partials:
        spans = listing(areas.span for areas in partials)
        said.append(f"Partial AUCs over {spans} were standardized {cite('mcclish')}.")
        tested = "" if comparison is None else " and tests"
        if panel.can_resample:
            resampled.append(f"percentile intervals{tested} for partial AUCs")

    bases = {basis for chosen in choices.values() for basis in chosen.table["basis"]}
    if STATED in bases:
        said.append("The cut-offs marked as stated were supplied, not searched for.")
    if YOUDEN in bases:
        said.append(f"A best cut-off was chosen from the data by Youden's index {cite('youden')}.")
    if TOP_LEFT in bases:
        said.append("A best cut-off was chosen from the data as that nearest the top left corner.")
    if LEAST_COST in bases:
        said.append(
            "A best cut-off was chosen from the data by least expected cost, with a false negative "
            f"costing {settings.cost:g} times a false positive, at a prevalence of "
            f"{panel.prevalence_text}."
        )
    if any(chosen.optimism for chosen in choices.values()):
        resampled.append("the optimism of the best cut-off, which was chosen again in each")
    if bases and panel.sample.sampling.independent:
        said.append(
            f"At each cut-off, proportions have Wilson intervals {cite('wilson')} and likelihood "
            f"ratios have log-method intervals {cite('simel')}, which treat the cut-off as fixed."
        )
    elif bases and panel.can_resample:
        said.append(
            "At each cut-off, measures have percentile intervals from an unstratified bootstrap, "
            "which treat the cut-off as fixed."
        )
    searched = bool(bases & TARGETED.keys()) and panel.can_resample
    if searched:
        said.append(
            "For a cut-off that was chosen to reach a sensitivity or specificity, the other "
            "intervals were widened to those of an unstratified bootstrap that chose it again."
        )
    if bases and settings.prevalence:
        said.append(
            "Predictive values and their intervals were carried to a prevalence of "
            f"{panel.prevalence_text} by Bayes' theorem."
        )
    if resampled:
        how = "of whole clusters" if settings.cluster else "stratified by outcome"
        if settings.strata:
            how = "of half of each stratum"
        said.append(f"Bootstrap resamples, {how}, gave {listing(resampled)}.")
    if (
        resampled
        or searched
        or (bases and panel.can_resample and not panel.sample.sampling.independent)
    ):
        said.append(
            f"Each bootstrap had {panel.resampling['n_boot']:,} resamples (seed {settings.seed})."
        )
    said += _fixed_comparisons(panel, cite)
    if ranked_curves(panel):
        said.append("Average precision was computed without interpolation.")
    methods.paragraphs.append(" ".join(said))
    return methods


def _fixed_comparisons(panel: Panel, cite: Cite) -> list[str]:
    """Describe the comparisons between cut-offs, and between subgroups."""
    said, independent = [], panel.sample.sampling.independent
    if pairs_of(panel):
        test = "Wald tests with the design's variance"
        if independent:
            test = f"McNemar's exact test, with adjusted Wald intervals {cite('bonett')}"
        said.append(
            f"Sensitivities and specificities at fixed cut-offs were compared by {test}, and the "
            f"p-values were Holm-adjusted {cite('holm')}."
        )
    if by := panel.settings.subgroup:
        size = "" if independent else " on the effective sample size"
        said.append(
            f"AUCs were compared by {named_list(by, len(by))} with Wald's test on the logit scale. "
            f"Any proportions within subgroups have Clopper-Pearson intervals{size}."
        )
    return said
