"""Pooling over completed data sets that were imputed elsewhere, such as by mice or PROC MI."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.errors import DataError, SettingError, listing
from analysis.core.notes import Note
from analysis.inputs.columns import get_column
from analysis.inputs.dataset import Dataset, read_dataset, with_text_headers
from analysis.inputs.design import Design, build_design
from analysis.inputs.formulas.parsing import write_formula
from analysis.models.baseline import Baseline
from analysis.models.recipe import Cite, Recipe, Training
from analysis.pooled.fits import fit_each
from analysis.pooled.model import PooledModel
from analysis.regression.fit import Firth, LinearFit
from analysis.regression.updating import design_with

# What mice and Stata call a row's number in a long table.
ROW_HEADERS = (".id", "_mi_id")
NOT_VALIDATED = (
    "The imputations were made elsewhere, from all the rows and usually from their outcomes, so "
    "these rows cannot validate the model: its AUC on them would be too high. Validate it on other "
    "data, or give the table with its gaps and impute=True."
)


def _refuse_validation() -> NoReturn:
    raise SettingError(NOT_VALIDATED)


class BroughtRecipe(Recipe[Design]):
    """Fixed terms on imputations that cannot be made again."""

    method = "Logistic regression on completed data sets"
    prespecified = True

    def fit(self, dataset: Design, counts: Floats) -> NoReturn:
        """Refuse, since a resample's imputations would have seen its held-out rows."""
        _refuse_validation()

    def describe(self, title: str, cite: Cite) -> str:
        """Write the sentence for a report's methods."""
        return (
            f"The terms of {title} were fitted by logistic regression to each completed data set, "
            f"and pooled by Rubin's rules {cite('rubin')}."
        )


class BroughtFit(LinearFit):
    """The mean coefficients, which may score any rows but those that they came from."""

    def log_odds_of(self, dataset: Dataset) -> NoReturn:
        """Refuse, since the imputed values hold the outcome."""
        _refuse_validation()


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BroughtModel(PooledModel):
    """A ``PooledModel`` of imputations that were made elsewhere. It scores only complete rows."""

    @cached_property
    def baseline(self) -> Baseline | None:
        """None, since the rows as they were observed are unknown."""
        return None

    def refitted(self, dataset: Any) -> NoReturn:
        """Refuse, since the completed data sets need not hold their rows in one order."""
        raise SettingError(
            "A model of data sets that were completed elsewhere cannot be refitted to fewer rows. "
            "Fit every model to the same completed data sets."
        )

    def _own_rows(self, purpose: str) -> NoReturn:
        self._refuse(purpose, "Give the rows as data.")


def split_long_table(data: pd.DataFrame, header: str) -> list[pd.DataFrame]:
    """Give each imputation's rows. Number 0 is the table with its gaps, and is passed over."""
    data = with_text_headers(data)
    if header not in data:
        raise SettingError(
            "impute must be True, a number of imputations, or the column that numbers those in a "
            f"long table, and there is no column {header!r}."
        )
    numbers = get_column(header, data, "impute")
    if numbers.isna().any():
        raise DataError(f"{header!r} numbers the imputations, so it cannot have gaps.")
    is_original = pd.to_numeric(numbers.astype(object), errors="coerce").eq(0)
    rows = data[~is_original].drop(columns=header)
    return [frame for _, frame in rows.groupby(numbers[~is_original].to_numpy())]


def pool_brought(
    formula: str, frames: Sequence[pd.DataFrame], firth: Firth, name: str | None, **options: Any
) -> BroughtModel:
    """Fit a formula to each frame, with the levels and knots of the first, and pool the fits."""
    if len(frames) < 2:
        raise DataError(f"Pooling needs two completed data sets or more, not {len(frames)}.")
    options["takes_offsets"] = True
    first = build_design(formula, frames[0], reserved=ROW_HEADERS, **options)
    written = write_formula(first.outcome.name, list(first.formula.terms))
    options["event"] = first.outcome.event
    designs = [first]
    for number, frame in enumerate(frames[1:], 2):
        designs.append(_design_like(first, read_dataset(written, frame, **options), number))
    fits = fit_each(designs, range(len(first.encoding.terms)), firth)
    mean = BroughtFit(**{field.name: getattr(fits.mean, field.name) for field in fields(LinearFit)})
    events = [design.counts @ design.events for design in designs]
    return BroughtModel.from_fits(
        Training(first, BroughtRecipe(), mean),
        designs,
        fits,
        name=name,
        notes=(Note(NOT_VALIDATED, "not_validated"), *_notes_on(designs)),
        events=round(float(np.mean(events))),
    )


def _design_like(first: Design, dataset: Dataset, number: int) -> Design:
    """Give another completed data set the matrix of the first one's levels and knots."""
    if len(dataset) != len(first):
        raise DataError(
            f"Completed data set {number} has {len(dataset):,} usable rows, and the first has "
            f"{len(first):,}. Each must hold the same people, with every gap filled."
        )
    unusable = first.encoding.encode(dataset.predictors).unusable
    if reasons := [why for why, where in unusable.items() if where.any()]:
        raise DataError(
            f"Completed data set {number} does not match the first one: {listing(reasons)}."
        )
    return design_with(first.encoding, dataset)


def _notes_on(designs: Sequence[Design]) -> list[Note]:
    first, others = designs[0], designs[1:]
    if any(design.counts @ design.events != first.counts @ first.events for design in others):
        words = "The outcome was imputed too, so the number of events is a mean."
        return [Note(words, "imputed_outcome")]
    same_outcomes = all(np.array_equal(design.events, first.events) for design in others)
    if same_outcomes and all(np.array_equal(design.xt, first.xt) for design in others):
        words = (
            "The completed data sets are the same in every column of this model. If any of those "
            "had gaps, they were filled only once, and the standard errors are too small."
        )
        return [Note(words, "same_imputations")]
    return []
