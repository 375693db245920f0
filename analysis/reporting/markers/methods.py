"""The methods paragraph of a marker report, written from what ran, and its references."""

from collections.abc import Mapping, Sequence

from analysis.core.errors import listing
from analysis.core.formatting import format_level
from analysis.discrimination.comparison import Comparison
from analysis.reporting.markers.areas import PartialAreas
from analysis.reporting.markers.choices import STATED, Choices
from analysis.reporting.markers.panel import Panel
from analysis.reporting.markers.yields import ranked_curves

REFERENCES = {
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: a nonparametric approach. Biometrics "
    "1988;44:837–845.",
    "obuchowski": "Obuchowski NA. Nonparametric analysis of clustered ROC curve data. Biometrics "
    "1997;53:567–578.",
    "newcombe": "Newcombe RG. Confidence intervals for an effect size measure based on the "
    "Mann-Whitney statistic. Part 2: asymptotic methods and evaluation. Statistics in Medicine "
    "2006;25:559–573.",
    "holm": "Holm S. A simple sequentially rejective multiple test procedure. Scandinavian Journal "
    "of Statistics 1979;6:65–70.",
    "mcclish": "McClish DK. Analyzing a portion of the ROC curve. Medical Decision Making "
    "1989;9:190–195.",
    "youden": "Youden WJ. Index for rating diagnostic tests. Cancer 1950;3:32–35.",
    "wilson": "Wilson EB. Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association 1927;22:209–212.",
    "simel": "Simel DL, Samsa GP, Matchar DB. Likelihood ratios with confidence: sample size "
    "estimation for diagnostic test studies. Journal of Clinical Epidemiology 1991;44:763–770.",
}


def methods(
    panel: Panel,
    comparison: Comparison | None,
    partials: Sequence[PartialAreas],
    choices: Mapping[str, Choices],
) -> tuple[str, list[str]]:
    """Give the paragraph, and the numbered references that it cites."""
    cited: list[str] = []

    def cite(key: str) -> str:
        if key not in cited:
            cited.append(key)
        return f"[{cited.index(key) + 1}]"

    settings, sample = panel.settings, panel.sample
    lower = [name for name, curve in panel.curves.items() if curve.sample.direction == "lower"]
    pointing = "Lower values" if len(lower) == len(panel.curves) else "Higher values"
    if 0 < len(lower) < len(panel.curves):
        pointing = f"Lower values of {listing(lower, len(lower))}, and higher values otherwise,"
    given, used = panel.flow.iloc[[0, -1]]
    rows = f"the {used:,} complete rows of {given:,}" if used < given else f"all {used:,} rows"
    said = [
        f"We assessed how well {listing(panel.curves)} discriminated {sample.outcome}, "
        f"using {rows} ({sample.census()}).",
        f"{pointing} were taken to indicate the event; no direction was estimated from the data.",
    ]
    if settings.frequency:
        said.append(f"Each row was counted as many times as {settings.frequency} gave.")
    if settings.weights:
        said.append(f"All estimates used the sampling weights in {settings.weights}.")
    said.append("The area under the empirical ROC curve (AUC) counted ties as one half.")

    level, tests = format_level(settings.level), "DeLong's"
    if panel.can_resample:
        variance = f"DeLong's variance {cite('delong')}"
        if settings.cluster:
            tests = "Obuchowski's"
            variance += f", as extended to clusters ({settings.cluster}) {cite('obuchowski')},"
        said.append(f"Its {level} confidence interval used {variance} on the logit scale.")
        if any("Newcombe" in auc.method for auc in panel.aucs.values()):
            said.append(f"For an AUC of 0 or 1 it was a score interval {cite('newcombe')}.")
    if comparison is not None and len(comparison.curves) == 2:
        said.append(f"The two AUCs were compared by {tests} paired, two-sided test.")
    elif comparison is not None:
        said.append(
            f"The AUCs were compared by {tests} overall chi-square test and by paired, two-sided "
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
        tested = " and tests" * (comparison is not None)
        resampled += [f"percentile intervals{tested} for partial AUCs"] * panel.can_resample

    bases = {basis for chosen in choices.values() for basis in chosen.table["basis"]}
    if STATED in bases:
        said.append("The cut-offs marked as stated were supplied, not searched for.")
    if "Youden" in bases:
        said.append(f"A best cut-off was chosen from the data by Youden's index {cite('youden')}.")
    if "Least cost" in bases:
        said.append(
            "A best cut-off was chosen from the data by least expected cost, with a false negative "
            f"costing {settings.cost:g} times a false positive, at a prevalence of "
            f"{panel.prevalence_text}."
        )
    if any(chosen.optimism for chosen in choices.values()):
        resampled.append("the optimism of the best cut-off, which was chosen again in each")
    if bases and not (settings.weights or settings.cluster):
        said.append(
            f"At each cut-off, proportions have Wilson intervals {cite('wilson')} and likelihood "
            f"ratios have log-method intervals {cite('simel')}, which treat the cut-off as fixed."
        )
    elif bases and panel.can_resample:
        said.append(
            "At each cut-off, measures have percentile intervals from an unstratified bootstrap, "
            "which treat the cut-off as fixed."
        )
    if bases and settings.prevalence:
        said.append(
            "Predictive values and their intervals were carried to a prevalence of "
            f"{panel.prevalence_text} by Bayes' theorem."
        )
    if resampled:
        how = "of whole clusters" if settings.cluster else "stratified by outcome"
        said.append(f"Bootstrap resamples, {how}, gave {listing(resampled)}.")
    if resampled or (bases and panel.can_resample and (settings.weights or settings.cluster)):
        said.append(
            f"Each bootstrap had {panel.resampling['n_boot']:,} resamples (seed {settings.seed})."
        )
    if ranked_curves(panel):
        said.append("Average precision was computed without interpolation.")
    return " ".join(said), [f"[{n}] {REFERENCES[key]}" for n, key in enumerate(cited, 1)]
