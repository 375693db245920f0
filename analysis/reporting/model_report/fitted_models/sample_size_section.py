"""The report's account of whether the records are enough."""

from collections.abc import Sequence

from analysis.additive_model.model import AdditiveModel
from analysis.core.formatting import format_count
from analysis.inputs.design import Design
from analysis.models.model import Model
from analysis.regression.model import LinearModel
from analysis.reporting.model_report.wording import opening, title
from analysis.reporting.report import Report
from analysis.validation.sample_size import SampleSize

FEW_EVENTS = 50
FEW_EVENTS_A_PARAMETER = 10
FEW_CLUSTERS = 40
IMPRECISE = "There are only {}, so every figure here is imprecise."


def show_sample_size(report: Report, models: Sequence[Model], size: SampleSize | None) -> None:
    """Say whether the records are enough. The size is that of the model ``judged_by_riley``."""
    model = models[0]
    if isinstance(model, AdditiveModel):
        _show_for_additive(report, model)
        if size is not None and (linear := judged_by_riley(models)):
            _show_for_baseline(report, linear, size)
        return
    scarce, kind = _rarer(model)
    imprecise = IMPRECISE.format(format_count(scarce, kind))
    is_linear = isinstance(model, LinearModel)
    parameters, unit = _candidates(model)
    if not parameters:
        report.say(f"{opening(title(model))} has no predictors.")
        return
    facts = f"{format_count(scarce, kind)} for {format_count(parameters, unit)}"
    if size is None:
        beyond = "weighted or clustered records" if is_linear else "this kind of model"
        report.say(
            f"{opening(title(model))} has {facts}. Riley's criteria do not apply to {beyond}."
        )
        if scarce < FEW_EVENTS_A_PARAMETER * parameters:
            report.worry(f"The sample is small: {facts}. The model is likely to fit noise.")
        elif scarce < FEW_EVENTS:
            report.worry(imprecise)
        _check_design(report, model)
        return
    _show_riley(report, model, size)
    sentence = f"{title(model)} needs about {size.n:,} records and has {model.n:,}, with {facts}."
    if size.enough and scarce >= FEW_EVENTS:
        report.say(f"The sample is large enough: {sentence}")
    elif size.enough:
        report.worry(imprecise)
    else:
        # Shrinkage can as well leave them too modest.
        is_plain = model.inference is not None
        fault = "be too extreme" if is_plain else "differ much in another sample"
        report.worry(f"The sample is small: {sentence} Its odds ratios and risks may {fault}.")


def judged_by_riley(models: Sequence[Model]) -> Model | None:
    """Find the model whose sample Riley's criteria judge: the main one, or its linear baseline."""
    for model in models[:2] if isinstance(models[0], AdditiveModel) else models[:1]:
        if isinstance(model, LinearModel) and model.require_training("").dataset.independent:
            return model if _candidates(model)[0] else None
    return None


def _candidates(model: Model) -> tuple[int, str]:
    dataset = model.require_training("").dataset
    if isinstance(dataset, Design):
        return len(dataset.encoding.names) - 1, "candidate coefficient"
    return len(dataset.headers), "predictor"


def _show_for_additive(report: Report, model: AdditiveModel) -> None:
    scarce, kind = _rarer(model)
    n_columns, spent = len(model.headers), model.importance()["effective_df"].sum()
    facts = f"{format_count(scarce, kind)} for {format_count(n_columns, 'predictor')}"
    report.say(
        f"{opening(title(model))} has {facts}. It shrinks its effects to suit the sample, and "
        f"spent {spent:.1f} effective degrees of freedom. No formula gives the sample that such a "
        "model needs, so judge it by the width of the intervals below."
    )
    if scarce < FEW_EVENTS_A_PARAMETER * n_columns:
        report.worry(
            f"The sample is small: {facts}. Weak effects will be shrunk away, and another sample "
            "could put the predictors in another order."
        )
    elif scarce < FEW_EVENTS:
        report.worry(IMPRECISE.format(format_count(scarce, kind)))
    _check_design(report, model)


def _show_for_baseline(report: Report, linear: Model, size: SampleSize) -> None:
    _show_riley(report, linear, size)
    warning = "" if size.enough else ", so its odds ratios may be too extreme"
    needs = f"needs about {size.n:,} records and has {linear.n:,}"
    report.say(f"{opening(title(linear))} {needs}{warning}.")


def _show_riley(report: Report, model: Model, size: SampleSize) -> None:
    report.table(
        size,
        f"Records needed to develop {title(model)}, by Riley's criteria.",
        note=" ".join(size.notes),
        name="sample_size",
        decimals=1,
    )
    report.record(sample_size_needed=size.n)


def _rarer(model: Model) -> tuple[int, str]:
    scarce = min(model.events, model.n - model.events)
    return scarce, "event" if scarce == model.events else "non-event"


def _check_design(report: Report, model: Model) -> None:
    """Point out clusters or weights that make the records worth fewer than they seem."""
    dataset = model.require_training("").dataset
    sampling, (scarce, kind) = dataset.grouped_sampling, _rarer(model)
    worth = sampling.effective_size(dataset.events if kind == "event" else ~dataset.events)
    if 0 < sampling.n_clusters < FEW_CLUSTERS:
        report.worry(
            f"With only {sampling.n_clusters} clusters, every interval is rough, and may be too "
            "narrow."
        )
    elif worth < FEW_EVENTS <= scarce:
        report.worry(
            f"Given their weights or clusters, the {format_count(scarce, kind)} may be worth as "
            f"few as {worth:.0f}, so every figure here is imprecise."
        )
