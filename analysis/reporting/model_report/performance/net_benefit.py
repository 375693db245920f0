"""Where acting on a model's risks does better than acting on everyone or on no one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from analysis.core.arrays import Bools, Floats
from analysis.core.errors import listing
from analysis.core.formatting import format_level
from analysis.inputs.sampling import Sampling
from analysis.reporting.model_report.performance.assessed import Assessed
from analysis.reporting.model_report.wording import opening
from analysis.reporting.report import Report
from analysis.validation.calibration.risk_groups import rates_around
from analysis.validation.decision import DecisionCurve, net_benefit
from analysis.validation.risks import Risks

LEVEL = 0.95
# Harm is looked for at every threshold and on both sides, so one test of it must be stricter.
LEVEL_OF_HARM = 0.998
STEPS = 100


def show_net_benefit(
    report: Report,
    assessed: Assessed,
    thresholds: Sequence[float] | None = None,
    others: Sequence[Assessed] = (),
) -> None:
    """Draw the decision curves of models on the same rows, and say where the first is of use."""
    models = {one.name: one.risks for one in (assessed, *others)}
    curve = net_benefit(models, assessed.kind, grid(thresholds), None, LEVEL)
    show_curve(report, assessed, curve, thresholds)


def show_curve(
    report: Report, assessed: Assessed, curve: DecisionCurve, thresholds: Sequence[float] | None
) -> None:
    """Draw some decision curves, and say where the assessed model is of use."""
    cuts, drawing = curve.table["threshold"].unique(), curve.plot()
    if thresholds:
        drawing.set_xlim(*thresholds)
    report.figure(
        drawing,
        f"Net benefit of acting on the risks {assessed.place}, beside acting on everyone and on "
        "no one.",
        alt="Net benefit against the risk at which one would act.",
        name=f"{assessed.prefix}decision_curve",
    )
    better, worse = against_simple_policies(assessed.risks, cuts)
    start = f"{opening(assessed.place)}, acting on {assessed.title}"
    write = report.finding if thresholds else report.say
    write(f"{start} {_benefit(cuts, better, is_stated=bool(thresholds))}")
    if worse.any():
        write = report.worry if thresholds else report.say
        write(f"{start} does worse than acting on everyone or on no one at {_runs(cuts, worse)}.")
    if report.settings.min_cell is None:
        report.record(**{f"{assessed.prefix}decision_curve": curve})


def against_simple_policies(risks: Risks, thresholds: Floats) -> tuple[Bools, Bools]:
    """Mark the thresholds where the risks are shown to beat both policies, and to lose to one.

    They beat acting on no one just if the rate of events among those flagged is above the
    threshold, and acting on everyone just if the rate among the rest is below it.
    """
    return _where(_is_better, risks, thresholds), _where(_is_worse, risks, thresholds)


def _is_better(risks: Risks, thresholds: Floats) -> Bools:
    rest, flagged = rates_around(risks, thresholds, LEVEL)
    return np.array((flagged["ci_low"] > thresholds) & (rest["ci_high"] < thresholds))


def _is_worse(risks: Risks, thresholds: Floats) -> Bools:
    rest, flagged = rates_around(risks, thresholds, LEVEL_OF_HARM)
    return np.array((flagged["ci_high"] < thresholds) | (rest["ci_low"] > thresholds))


def _where(is_shown: Callable[[Risks, Floats], Bools], risks: Risks, thresholds: Floats) -> Bools:
    """Try first without the clusters, which only widen an interval and are slow to allow for."""
    sampling = risks.sample.sampling
    unclustered = replace(risks.sample, sampling=Sampling(sampling.frequency, sampling.weights))
    marked = is_shown(replace(risks, sample=unclustered), thresholds)
    if sampling.is_complex and marked.any():
        marked[marked] = is_shown(risks, thresholds[marked])
    return marked


def grid(span: Sequence[float] | None) -> list[float] | None:
    """Fill a range of thresholds with round steps."""
    if not span:
        return None
    low, high = span
    step = 10.0 ** np.ceil(np.log10((high - low) / STEPS))
    inner = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
    return [low, high, *(float(f"{cut:.12g}") for cut in inner)]


def _benefit(cuts: Floats, better: Bools, *, is_stated: bool) -> str:
    policies = "acting on everyone and on no one"
    span = f"from {format_level(cuts[0])} to {format_level(cuts[-1])}"
    if better.all():
        return f"does better than both {policies} at every threshold {span}."
    if not better.any():
        return f"is not shown to do better than both {policies} at any threshold {span}."
    rest = f"In the rest of the range {span}" if is_stated else "Elsewhere"
    return (
        f"does better than both {policies} at {_runs(cuts, better)}. {rest} the 95% intervals do "
        "not show that."
    )


def _runs(cuts: Floats, marked: Bools) -> str:
    edges = np.flatnonzero(np.diff(np.r_[False, marked, False])).reshape(-1, 2)
    ends = [(format_level(cuts[first]), format_level(cuts[end - 1])) for first, end in edges]
    runs = [low if low == high else f"{low} to {high}" for low, high in ends]
    return f"{'a threshold' if marked.sum() == 1 else 'thresholds'} of {listing(runs, len(runs))}"
