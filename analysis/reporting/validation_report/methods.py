"""The methods of a validation report, written from what ran."""

from analysis.core.labels import named
from analysis.models.closed_test import ClosedTest
from analysis.reporting.citations import Methods
from analysis.reporting.validation_report.later_file import LaterFile


def write_methods(later: LaterFile, test: ClosedTest | None) -> Methods:
    """Write how the model was checked."""
    methods, checked, settings = Methods(), later.checked, later.settings
    cite, outcome = methods.cite, checked.model.outcome
    said = [
        f"The risks of {named(outcome.name)} = {outcome.event} from {checked.title} were computed "
        f"for {checked.name}, without refitting."
    ]
    if checked.fills_gaps:
        said.append(
            "A record with a gap was given its mean risk over the values that its other predictors "
            "suggested, by their distribution in the development data and without its outcome."
        )
    if settings.frequency:
        said.append(f"Each row was counted as many times as {named(settings.frequency)} gave.")
    if settings.weights:
        said.append(f"All estimates used the sampling weights in {named(settings.weights)}.")
    if settings.strata and later.flow is not None:
        said.append(settings.describe_strata())
    if checked.model.baseline:
        said += [
            "The score and each predictor were compared with the development data by the "
            "population stability index, on its tenths or levels and with gaps as a further bin. "
            "An index was called a shift only if it also passed a chi-square bound for sampling "
            "error, at 1% over all the indices.",
            "A predictor's effect on the mean risk was found by moving it back to its development "
            "distribution, by rank, with the others unchanged.",
        ]
    methods.paragraphs.append(" ".join(said))
    if later.flow is None:
        return methods
    variance = f"DeLong's variance {cite('delong')}"
    if settings.strata:
        variance += ", as extended to a survey's design"
    elif settings.cluster:
        variance += f", as extended to clusters ({named(settings.cluster)}) {cite('obuchowski')}"
    said = [
        f"Discrimination was measured by the AUC, with {variance}, and set beside the AUC that the "
        f"case mix would give to a correct model {cite('vergouwe case mix')}.",
        "Calibration was assessed by its intercept and slope, the ratio of observed to expected "
        f"events and a smooth curve {cite('van calster')}, and usefulness by net benefit "
        f"{cite('vickers')}.",
        f"Interval widths were compared with published targets {cite('riley validation')}.",
    ]
    if test is not None:
        said.append(
            f"The need for an update was judged by a closed test {cite('vergouwe update')}."
        )
    methods.paragraphs.append(" ".join([*said, "All intervals are 95% and all tests two-sided."]))
    return methods
