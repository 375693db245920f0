"""Stepwise, forward and backward selection by p-value, AIC or BIC."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from analysis.core.checks import check_choice, check_fraction
from analysis.core.errors import SettingError, listing
from analysis.core.notes import Note, Severity
from analysis.imputation.incomplete import IncompleteDesign, read_incomplete
from analysis.imputation.new_rows.model import FillingModel
from analysis.inputs.columns import Column
from analysis.inputs.design import Design, build_design
from analysis.inputs.survey import Survey
from analysis.kernels.blas import one_thread
from analysis.models.recipe import Training
from analysis.pooled.fits import fit_each
from analysis.pooled.imputations import draw_imputations
from analysis.pooled.imputed import NOTHING_IMPUTED, ImputedModel, has_gaps, with_scoring_of_gaps
from analysis.pooled.keywords import imputations_asked, long_table_notes, lost_rows_notes
from analysis.regression.fit import Firth
from analysis.regression.logistic import fit_whole
from analysis.selection.criteria import Move
from analysis.selection.imputed import ImputedStepwiseRecipe, SelectedTerms
from analysis.selection.model import SELECTION_NOTE, SelectedModel, search_record
from analysis.selection.search import check_firth, forced_terms
from analysis.selection.walk import CRITERIA, METHODS, StepwiseRecipe, Walk

TEST_COLUMNS = ["test", "statistic", "df", "p_value"]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class StepwiseModel(SelectedModel):
    """A model found by ``stepwise``.

    Attributes
    ----------
    steps : DataFrame
        ``action, term, test, statistic, df, p_value``, then the ``deviance``, ``aic`` and ``bic``
        of the model after the step.
    details : DataFrame
        Every move that was weighed for each step, best first, as with SAS's ``DETAILS``.
    """

    details: pd.DataFrame


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ImputedStepwiseModel(ImputedModel, StepwiseModel):
    """A model found by ``stepwise`` across imputations. Its steps have no deviance."""


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FillingStepwiseModel(FillingModel, StepwiseModel):
    """A model found by ``stepwise`` with ``impute`` on rows that had no gap."""


@one_thread()
def stepwise(
    formula: str,
    data: pd.DataFrame,
    enter: float = 0.15,
    stay: float = 0.15,
    *,
    method: str = "stepwise",
    criterion: str = "p",
    force: str | Sequence[str] = (),
    firth: Firth = "auto",
    event: object = None,
    reference: Mapping[str, object] | None = None,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    impute: int | bool | None = None,
    auxiliary: str | Sequence[str] | None = None,
    seed: int = 0,
    name: str | None = None,
) -> StepwiseModel:
    """Choose the terms of a logistic regression one at a time, as SAS PROC LOGISTIC does.

    The term with the best score test enters and the one with the worst Wald test leaves. A
    category or spline moves whole, and an interaction is in the model only with its margins. A
    candidate that is redundant or would separate all the outcomes is passed over and listed.

    Parameters
    ----------
    formula : str
        The outcome and the candidates, as in ``"y ~ ."``. Rows with a gap in any are left out.
    data : DataFrame
    enter, stay : float
        The largest p-value with which a term enters, and with which it stays.
    method : {"stepwise", "forward", "backward"}
        Add and remove terms, only add them, or start from all and only remove them.
    criterion : {"p", "aic", "bic"}
        With AIC or BIC, each step makes the move that lowers it most, as R's ``step`` does.
    force : str or list of str, optional
        Candidates that are in every model.
    firth : {"auto", False}
        A candidate that separates some rows, such as a category with a level that has no events,
        can enter, and the chosen model is then fitted by Firth's method. False passes it over.
    event, reference, frequency, name : optional
        As for ``logistic``.
    weights, cluster, strata, survey : optional
        As for ``logistic``. The tests are then robust, and AIC and BIC are refused.
    impute, auxiliary, seed : optional
        As for ``logistic``. One set of terms is chosen for all the imputations, by pooled Wald
        tests, and AIC and BIC are refused.

    Returns
    -------
    StepwiseModel
        Its ``terms`` are in order of entry. Validation repeats the whole search in each resample.

    Examples
    --------
    >>> import analysis as an
    >>> an.stepwise("admit ~ gre + gpa + factor(rank)", an.load_example("admissions")).terms[1:]
    ['gpa', 'gre']
    """
    check_choice("method", method, METHODS)
    check_choice("criterion", criterion, CRITERIA)
    check_firth(firth)
    check_fraction("enter", enter, closed=True)
    check_fraction("stay", stay, closed=True)
    options: dict[str, Any] = {
        "event": event,
        "reference": reference,
        "frequency": frequency,
        "weights": weights,
        "cluster": cluster,
        "strata": strata,
        "survey": survey,
    }
    if isinstance(impute, str) or isinstance(data, list | tuple):
        raise SettingError(
            "stepwise cannot take data sets that were completed elsewhere, since its search could "
            "not be validated. Give the table with its gaps, and impute=True."
        )
    notes: tuple[str, ...] = (SELECTION_NOTE,)
    if number := imputations_asked(impute, auxiliary, seed):
        if criterion != "p":
            raise SettingError(
                f"{CRITERIA[criterion]} needs a single likelihood, and under imputation there is "
                'none. Use criterion="p"; enter=0.157 and stay=0.157 come close to AIC.'
            )
        rows = read_incomplete(formula, data, auxiliary, **options)
        if has_gaps(rows):
            rules = StepwiseRecipe(method, criterion, enter, stay, forced_terms(rows, force), firth)
            return _across_imputations(rows, rules, number, seed, name)
        options["reserved"], notes = rows.auxiliary, (*notes, NOTHING_IMPUTED)
    design = build_design(formula, data, **options)
    if criterion != "p" and not design.independent:
        given = "weights" if cluster is None else "cluster"
        raise SettingError(
            f"{CRITERIA[criterion]} needs a true likelihood, and with "
            f'{given if strata is None else "strata"} there is none. Use criterion="p".'
        )
    recipe = StepwiseRecipe(method, criterion, enter, stay, forced_terms(design, force), firth)
    walk = recipe.walk(design, design.counts)
    model = StepwiseModel.from_training(
        Training(design, recipe, fit_whole(design, walk.model.terms, firth)),
        name=name,
        notes=(
            *notes,
            *_untested_notes(design, walk),
            *lost_rows_notes(design),
            *long_table_notes(design.data),
        ),
        **_record(recipe, walk, design),
    )
    return with_scoring_of_gaps(model, rows, FillingStepwiseModel) if number else model


def _across_imputations(
    design: IncompleteDesign,
    rules: StepwiseRecipe,
    number: int | Literal[True],
    seed: int,
    name: str | None,
) -> ImputedStepwiseModel:
    analysis = SelectedTerms(rules)
    drawn = draw_imputations(design, number, seed, analysis.fits)
    walk = analysis.walk(drawn.designs)
    return ImputedStepwiseModel.from_imputations(
        drawn,
        ImputedStepwiseRecipe(analysis, len(drawn.draws), seed),
        fit_each(drawn.designs, walk.model.terms, rules.firth),
        name=name,
        notes=(SELECTION_NOTE, *_untested_notes(design, walk), *long_table_notes(design.data)),
        **_record(rules, walk, design),
    )


def _record(recipe: StepwiseRecipe, walk: Walk, design: Design) -> dict[str, Any]:
    return {
        "steps": _steps(walk, design),
        "details": _moves(design, walk.weighed, "move", ("remove", "enter")),
        "stopped": _why_it_stopped(recipe, walk),
        **search_record(walk.search, walk.model.terms),
    }


def _untested_notes(design: Design, walk: Walk) -> tuple[Note, ...]:
    """Name the terms that stayed only because the clusters are too few to test them."""
    encoding, free = design.encoding, walk.model.free
    reference = design.sampling.wald_reference(len(free))
    untested = [
        encoding.labels[term]
        for term in walk.search.leavers(walk.model.terms)
        if not reference.allows(int(np.isin(free, encoding.term_columns[term]).sum()))
    ]
    if not untested:
        return ()
    words = f"The clusters are too few to test {listing(untested)}, which therefore stayed in."
    return (Note(words, "untested", Severity.CAUTION),)


def _moves(
    design: Design, moves: Sequence[tuple[int, Move]], column: str, words: tuple[str, str]
) -> pd.DataFrame:
    labels = design.encoding.labels
    rows = [
        (step, words[move.enters], labels[move.term], *(getattr(move, c) for c in TEST_COLUMNS))
        for step, move in moves
    ]
    return pd.DataFrame(rows, columns=["step", column, "term", *TEST_COLUMNS]).set_index("step")


def _steps(walk: Walk, design: Design) -> pd.DataFrame:
    made = list(enumerate((step.move for step in walk.steps), 1))
    table = _moves(design, made, "action", ("removed", "entered"))
    table["deviance"] = [walk.search.deviance(step.model) for step in walk.steps]
    sizes = pd.Series([len(step.model.free) for step in walk.steps], table.index, float)
    for criterion, penalty in (("aic", 2), ("bic", math.log(design.counts.sum()))):
        table[criterion] = table["deviance"] + penalty * sizes if design.independent else math.nan
    return table


def _why_it_stopped(recipe: StepwiseRecipe, walk: Walk) -> str:
    if walk.cycled:
        reason = "it came back to a model that it had already visited"
    elif recipe.direction != "backward" and len(walk.model.terms) == len(walk.search.margins):
        reason = "every candidate is in the model"
    elif recipe.criterion != "p":
        reason = f"no further step lowers the {CRITERIA[recipe.criterion]}"
    elif recipe.direction == "backward":
        reason = f"no term that may leave has a p-value above {recipe.stay:g}"
    else:
        reason = f"no term that may enter has a p-value of {recipe.enter:g} or less"
    return f"The search stopped because {reason}."
