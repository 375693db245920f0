"""What should worry the reader of a marker report."""

from collections.abc import Iterator

from analysis.core.formatting import format_count
from analysis.core.labels import named_list
from analysis.inputs.roles.dependence import dependence_signs
from analysis.reporting.markers.panel import MOST_FEATURED, Panel, n_values

FEW = 30
SUSPICIOUS_AUC = 0.99


def about_rows(panel: Panel) -> Iterator[str]:
    """Point out few events or clusters, and rows that may not be independent."""
    sample, settings = panel.sample, panel.settings
    fewest, side = min(zip(sample.units, ("with", "without"), strict=True))
    who = format_count(fewest, "person", "people") + f" {side} the event"
    if settings.cluster is not None:
        who = format_count(fewest, "cluster") + f" with anybody {side} the event"
    if not panel.can_resample:
        yield f"With only {who}, an AUC has no interval or test, and may be far from the truth."
    elif fewest < FEW:
        yield (
            f"There are only {who}. Every figure is rough, the intervals are approximate, and a "
            "cut-off chosen here may do much worse elsewhere."
        )
    elif (worth := min(sample.effective_sizes)) < FEW:
        yield (
            "The people or clusters count very unequally, so those of one outcome are worth only "
            f"about {worth:.0f}. Every figure is rough, and the intervals are approximate."
        )
    if settings.cluster is None and settings.frequency is None:
        yield from dependence_signs(panel.flow.source.data, settings.score, settings.outcome)


def about_scores(panel: Panel) -> Iterator[str]:
    """Point out scores that run backwards, are constant, are too good, or won a large contest."""
    aucs, curves = panel.aucs, panel.curves
    for direction, other in (("higher", "lower"), ("lower", "higher")):
        stated = [name for name in curves if curves[name].sample.direction == direction]
        if names := [name for name in stated if aucs[name].ci_high < 0.5]:
            more = " and so on" if len(names) > 1 else ""
            yield (
                f"For {named_list(names)}, the AUC is clearly below 0.5: {other} values go with "
                f"the event, though the report was run for {direction} ones. Check the event and "
                f"the direction. If {other} is what you meant, run it again with --direction "
                f'"{names[0]}={other}"{more}.'
            )
    if names := [name for name, curve in curves.items() if n_values(curve) == 1]:
        yield f"Every row analysed has the same value of {named_list(names)}."
    if names := [name for name in curves if aucs[name].estimate >= SUSPICIOUS_AUC]:
        yield (
            f"The outcomes are separated perfectly, or nearly, by {named_list(names)}. Check that "
            "no score was recorded after the outcome was known, or used to decide it."
        )
    if len(curves) > MOST_FEATURED:
        yield (
            f"The highest of {len(curves)} AUCs tends to owe something to luck, which its interval "
            "does not allow for. Confirm the leading scores in new data."
        )
