"""The report's models in order: those listed, and those that flags such as ``select`` stand for."""

from dataclasses import dataclass, replace
from typing import Any

from analysis.core.errors import SettingError, unknown
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.formulas.parsing import Formula, parse_formula, write_formula
from analysis.reporting.model_report.planning.own_recipe import read_recipes
from analysis.reporting.model_report.settings import SELECTION_OPTIONS, Settings
from analysis.reporting.model_report.specification import Specification, read_specification

# The settings that stand for options of each kind.
FLAGS = {
    "logistic": {"firth", "impute", "auxiliary"},
    "stepwise": {"impute", "auxiliary"},
    "additive": {"monotone"},
    "scorecard": {"monotone"},
}


@dataclass(frozen=True)
class Entry:
    """One model, ready to be fitted."""

    name: str
    formula: Formula
    specification: Specification
    # The default's linear model, which is left out with a sentence if it cannot be fitted.
    is_baseline: bool = False

    @property
    def text(self) -> str:
        """The formula, written out in full."""
        return write_formula(self.formula.outcome, self.formula.terms)


def line_up(
    settings: Settings, formulas: dict[str, Formula], narrowed: dict[str, Formula]
) -> list[Entry]:
    """List every model, the main one first.

    ``formulas`` are those of the listed models. In ``narrowed``, which is for the kinds that need
    complete rows, a ``.`` passes over the columns with many gaps.
    """
    entries = []
    for model, name in zip(settings.listed_models(), formulas, strict=True):
        kind = _specification(settings, {"kind": "logistic"} if isinstance(model, str) else model)
        entries.append(Entry(name, (formulas if kind.takes_gaps else narrowed)[name], kind))
    label = entries[0].name
    whole, narrow = formulas[label], narrowed[label]
    if settings.has_default_lineup:
        name = f"{label} (linear)"
        linear = replace(entries[0], name=name, is_baseline=settings.main != name)
        entries = [Entry(label, whole, _specification(settings, {"kind": "additive"})), linear]
    elif settings.additive:
        additive = _specification(settings, {"kind": "additive"})
        entries.append(Entry(f"{label} (additive)", _plain_columns(whole), additive))
    if settings.select:
        selection = _selection(settings)
        candidates = whole if selection.takes_gaps else narrow
        entries.insert(0, Entry(f"{label} (selected)", candidates, selection))
    if settings.scorecard:
        entries = _with_scorecard(settings, entries, label, whole)
    if settings.maximize_auc:
        highest = read_specification({"kind": "highest_auc"})
        entries.append(Entry(f"{label} (highest AUC)", narrow, highest))
    if settings.recipe:
        entries += [
            Entry(name, _plain_columns(whole if own.takes_gaps else narrow), own)
            for name, own in read_recipes(settings.recipe).items()
        ]

    if settings.monotone and not any(hasattr(e.specification, "monotone") for e in entries):
        raise SettingError("monotone has no effect without an additive model or a scorecard.")
    if settings.impute and not any(hasattr(e.specification, "impute") for e in entries):
        raise SettingError("impute has no effect without a logistic or a stepwise model.")
    names = [entry.name for entry in entries]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise SettingError(f"Two models are called {twice!r}. Give each its own label.")
    if settings.main is not None and settings.main not in names:
        raise SettingError("In main: " + unknown("model", settings.main, names))
    return sorted(entries, key=lambda entry: entry.name != settings.main)


def _with_scorecard(
    settings: Settings, entries: list[Entry], label: str, formula: Formula
) -> list[Entry]:
    """Put a scorecard first. By default an additive model shows what its simplicity costs."""
    card, columns = _specification(settings, {"kind": "scorecard"}), _plain_columns(formula)
    if settings.model or settings.select or settings.impute:
        return [Entry(f"{label} (scorecard)", columns, card), *entries]
    additive = Entry(f"{label} (additive)", columns, _specification(settings, {"kind": "additive"}))
    return [Entry(label, columns, card), *([] if settings.additive is False else [additive])]


def _specification(settings: Settings, values: dict[str, Any]) -> Specification:
    """Fill in the options of a kind that a flag of the same name gives."""
    flags = FLAGS.get(values["kind"], set())
    return read_specification(settings.model_dump(include=flags) | values)


def _selection(settings: Settings) -> Specification:
    used = {name for name, methods in SELECTION_OPTIONS.items() if settings.select in methods}
    options = settings.model_dump(include={*used, "firth"})
    if settings.select == "auc":
        return read_specification({"kind": "forward_auc", **options})
    return _specification(settings, {"kind": "stepwise", "method": settings.select, **options})


def _plain_columns(formula: Formula) -> Formula:
    """Keep a formula's columns, without its splines, transforms and interactions."""
    text = write_formula(formula.outcome, [(quote(name),) for name in formula.columns])
    return parse_formula(text, [formula.outcome, *formula.columns])
