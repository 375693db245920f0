"""The calculator as a result: a piece of a notebook or a report, or a page of its own."""

import json
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.special import expit

from analysis.core.display import Result, Summary, escape
from analysis.core.errors import SettingError
from analysis.core.files import write_outputs
from analysis.core.formatting import format_level, format_percent
from analysis.handover.calculator.payload import payload_of
from analysis.handover.evaluation import sum_of
from analysis.handover.fields import Field, fields_of, outcome_words
from analysis.handover.plain_model import PlainModel
from analysis.inputs.outcome import value_label


@dataclass(frozen=True, repr=False, eq=False)
class Calculator(Result):
    """A form that gives one person's risk. Make one with ``model.calculator()``.

    Attributes
    ----------
    model : PlainModel
    level : float
        Of the interval.
    """

    model: PlainModel
    level: float

    @cached_property
    def fields(self) -> list[Field]:
        """What it asks for."""
        return fields_of(self.model)

    @property
    def outcome(self) -> str:
        """What the risk is of."""
        return outcome_words(self.model)

    @property
    def notes(self) -> list[str]:
        """What its user should know."""
        model = self.model
        people = f" (n = {model.n:,})" if model.n else ""
        notes = [f"{model.method}{people}."]
        if model.prevalence is not None:
            share = format_level(model.prevalence)
            notes.append(f"The risks are for a population in which {share} have the event.")
        if model.terms.covariance is None:
            notes.append("This model gives no interval.")
        else:
            notes.append("The interval is for the average risk of people with these values.")
        if model.takes_gaps and not all(field.gaps for field in self.fields):
            notes.append("The model can fill in missing values, but this calculator cannot.")
        return [*notes, "Nothing that you enter leaves this page."]

    def to_frame(self) -> pd.DataFrame:
        """Give each field's label, the values that it takes, and the one that it starts with."""
        rows = [
            (
                field.title,
                _values(field),
                "" if field.typical is None else field.write(field.typical),
            )
            for field in self.fields
        ]
        return pd.DataFrame(rows, columns=["predictor", "values", "typical"])

    def summary(self) -> Summary:
        """Gather what is shown where no script runs, as in a terminal or in Word."""
        facts = {"Risk of": self.outcome}
        typical = {field.header: field.typical for field in self.fields}
        if None not in typical.values():
            risk = expit(sum_of(self.model.terms, pd.DataFrame(typical, index=[0]))[0])
            facts["At the typical values"] = format_percent(risk)
        note = "Values can be entered on the calculator's own page, in a browser that runs scripts."
        return Summary("Risk calculator", facts, self.to_frame(), [note])

    def html(self) -> str:
        """Give the calculator as a piece of HTML that needs nothing else."""
        payload = payload_of(self.model.terms, self.fields, self.level, self.model.test_df)
        return _template("calculator.html").render(
            calculator=self,
            payload=json.dumps(payload, separators=(",", ":"), allow_nan=False),
            level=format_level(self.level),
            is_card=self.model.terms.points is not None,
            unscripted=replace(self.summary(), title="Predictors").html(),
            hint=_hint,
            has_keypad=_has_keypad,
            text=escape,
        )

    def _repr_html_(self) -> str:
        return self.html()

    def page(self) -> str:
        """Give the calculator as a whole page."""
        return _template("page.html").render(calculator=self)

    def save(self, path: str | Path) -> None:
        """Write the calculator as one HTML file that works offline. An edited file is kept.

        Parameters
        ----------
        path : str or Path

        Examples
        --------
        >>> import analysis as an
        >>> model = an.logistic("admit ~ gre + gpa", an.load_example("admissions"))
        >>> model.calculator().save("calculator.html")  # doctest: +SKIP
        """
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise SettingError(f"A calculator's name must end in .html, unlike {path}.")
        write_outputs({Path(path): lambda draft: draft.write_text(self.page(), "utf-8")})


def _values(field: Field) -> str:
    if field.kind == "choice":
        return ", ".join(choice.label for choice in field.choices)
    if field.range is None:
        return "any number"
    return f"about {field.write(field.range.low)} to {field.write(field.range.high)}"


def _hint(field: Field) -> str:
    if field.kind == "choice":
        return ""
    sentences = [f"Development data: {_values(field)}."] if field.range else []
    if field.gaps:
        sentences.append("Leave empty if not known.")
        codes = [
            f"{value_label(code)} ({label})" if label else value_label(code)
            for code, label in field.codes.items()
        ]
        if codes:
            sentences.append(f"Codes: {', '.join(codes)}.")
    return " ".join(sentences)


def _has_keypad(field: Field) -> bool:
    """A phone's keypad has digits and a decimal mark, but no minus sign, colon or <."""
    if field.kind != "number" or field.range is None:
        return False
    needs_signs = field.entry.scale == "seconds" or field.entry.limits is not None
    return min([field.range.low, *field.codes]) >= 0 and not needs_signs


@cache
def _template(name: str) -> Any:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return environment.get_template(name)
