"""The report's models in order: those listed, and those that flags such as ``select`` stand for."""

from dataclasses import dataclass, replace

from analysis.core.errors import SettingError, unknown
from analysis.inputs.formulas.expressions import quote
from analysis.inputs.formulas.parsing import Formula, parse_formula, write_formula
from analysis.reporting.model_report.own_recipe import read_recipes
from analysis.reporting.model_report.settings import SELECTION_OPTIONS, Settings
from analysis.reporting.model_report.specification import Specification, read_specification


@dataclass(frozen=True)
class Entry:
    """One model, ready to be fitted."""

    name: str
    formula: Formula
    specification: Specification

    @property
    def text(self) -> str:
        """The formula, written out in full."""
        return write_formula(self.formula.outcome, self.formula.terms)


def line_up(settings: Settings, formulas: dict[str, Formula]) -> list[Entry]:
    """List every model, the main one first. ``formulas`` are those of the listed ones."""
    entries = []
    for model, (name, formula) in zip(settings.listed_models(), formulas.items(), strict=True):
        values = {"kind": "logistic"} if isinstance(model, str) else model
        if values["kind"] == "logistic":
            values = {"firth": settings.firth} | values
        entries.append(Entry(name, formula, read_specification(values)))
    first = entries[0]
    if settings.select:
        entries.insert(0, Entry(f"{first.name} (selected)", first.formula, _selection(settings)))
    if settings.maximize_auc:
        highest = read_specification({"kind": "highest_auc"})
        entries.append(replace(first, name=f"{first.name} (highest AUC)", specification=highest))
    if settings.recipe:
        columns = _plain_columns(first.formula)
        entries += [
            Entry(name, columns, own) for name, own in read_recipes(settings.recipe).items()
        ]

    names = [entry.name for entry in entries]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise SettingError(f"Two models are called {twice!r}. Give each its own label.")
    if settings.main is not None and settings.main not in names:
        raise SettingError("In main: " + unknown("model", settings.main, names))
    return sorted(entries, key=lambda entry: entry.name != settings.main)


def _selection(settings: Settings) -> Specification:
    used = {name for name, methods in SELECTION_OPTIONS.items() if settings.select in methods}
    options = settings.model_dump(include=used)
    if settings.select == "auc":
        return read_specification({"kind": "forward_auc", **options})
    return read_specification({"kind": "stepwise", "method": settings.select, **options})


def _plain_columns(formula: Formula) -> Formula:
    """Keep a formula's columns, without its splines, transforms and interactions."""
    text = write_formula(formula.outcome, [(quote(name),) for name in formula.columns])
    return parse_formula(text, [formula.outcome, *formula.columns])
