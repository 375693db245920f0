"""Forward selection by AUC."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.core.arrays import Floats
from analysis.core.checks import check_choice, check_count, check_fraction, check_seed
from analysis.core.errors import FitError, SettingError, listing
from analysis.core.formatting import format_count
from analysis.inputs.columns import Column, check_frame
from analysis.inputs.dataset import with_text_headers
from analysis.inputs.design import Design, build_design
from analysis.inputs.survey import Survey
from analysis.kernels.blas import one_thread
from analysis.models.no_imputation import without_imputation
from analysis.models.recipe import Cite, Recipe, Training
from analysis.regression.fit import Firth, LinearFit, fit_terms
from analysis.regression.logistic import fit_whole
from analysis.regression.model import LinearModel
from analysis.selection.model import SELECTION_NOTE, SelectedModel, search_record
from analysis.selection.path import Path
from analysis.selection.search import check_firth, forced_terms
from analysis.selection.size import RULES, SizeCurve, by_cross_validation, on_test_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The name of each kind of held-out AUC in ``steps``, and in words.
MEASURES = {"test": "test AUC", "cross_validated": "cross-validated AUC"}


@dataclass(frozen=True)
class ForwardRecipe(Recipe[Design]):
    """The whole search. It holds no test rows: a size that is not fixed is cross-validated."""

    longest: int
    fixed_size: bool
    forced: tuple[int, ...]
    rule: str
    tolerance: float
    folds: int
    seed: int
    firth: Firth = "auto"

    method = "Logistic regression after forward selection by AUC"

    def fit(self, dataset: Design, counts: Floats) -> LinearFit:
        """Search a resample, or raise FitError."""
        size = self.longest if self.fixed_size else self.size(self.cross_validate(dataset, counts))
        fits = self.grow(dataset, counts, size).fits
        return fits[-1] if fits else fit_terms(dataset, counts, ())

    def grow(self, design: Design, counts: Floats, longest: int) -> Path:
        """Add terms one at a time."""
        return Path(design, counts, self.forced, longest, self.firth)

    def describe(self, title: str, cite: Cite) -> str:
        """Write the sentence for a report's methods."""
        if self.fixed_size:
            size = f"fixed at {self.longest}"
        else:
            size = f"(up to {self.longest}) chosen by inner cross-validation"
        return (
            f"The terms of {title} were chosen by forward selection on the training AUC, with "
            f"their number {size}, and fitted by logistic regression."
        )

    def cross_validate(self, design: Design, counts: Floats) -> SizeCurve:
        """Estimate the AUC of each size from the counted rows alone."""
        return by_cross_validation(design, counts, self.grow, self.longest, self.folds, self.seed)

    def size(self, curve: SizeCurve) -> int:
        """Apply the rule."""
        return curve.cut_off(self.rule, self.tolerance, len(self.forced))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ForwardModel(SelectedModel):
    """A model found by ``forward_select``.

    Attributes
    ----------
    steps : DataFrame
        A row for every size that was tried: the ``term`` that entered, its ``df``, the
        ``training_auc``, then ``test_auc`` or ``cross_validated_auc`` with its ``std_error``, and
        whether the term is ``kept``.
    """

    def cut_off(self, rule: str = "best", tolerance: float = 0.0) -> int:
        """Give the number of terms that another rule would keep, without searching again.

        Parameters
        ----------
        rule, tolerance
            As for ``forward_select``.

        Returns
        -------
        int
        """
        _check_rule(rule, tolerance)
        if "std_error" not in self.steps:
            raise SettingError("A cut-off needs held-out AUCs. Give test, or leave n_terms out.")
        areas = self.steps[f"{'test' if 'test_auc' in self.steps else 'cross_validated'}_auc"]
        curve = SizeCurve(areas.to_numpy(), self.steps["std_error"].to_numpy())
        return curve.cut_off(rule, tolerance, len(self.forced))

    def plot_steps(self, ax: "Axes | None" = None) -> "Axes":
        """Draw training and held-out AUC against the number of terms, with the cut-off dashed.

        Parameters
        ----------
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from analysis.plots.selection import draw_path

        return draw_path(self.steps, ax)


@one_thread()
@without_imputation("An AUC on imputed values would favour the columns with most gaps.")
def forward_select(
    formula: str,
    data: pd.DataFrame,
    n_terms: int | None = None,
    test: pd.DataFrame | None = None,
    *,
    max_terms: int = 40,
    rule: str = "best",
    tolerance: float = 0.0,
    folds: int = 5,
    seed: int = 0,
    groups: Column = None,
    force: str | Sequence[str] = (),
    firth: Firth = "auto",
    event: object = None,
    reference: Mapping[str, object] | None = None,
    frequency: Column = None,
    weights: Column = None,
    cluster: Column = None,
    strata: Column = None,
    survey: Survey | None = None,
    name: str | None = None,
) -> ForwardModel:
    """Add, at each step, the candidate that gives the highest training AUC.

    A category or spline enters whole, and an interaction only after its margins. A candidate that
    is redundant or would separate all the outcomes is passed over and listed.

    Parameters
    ----------
    formula : str
        The outcome and the candidates, as in ``"y ~ ."``. Rows with a gap in any are left out.
    data : DataFrame
        The training rows.
    n_terms : int, optional
        The number of terms, forced ones included. Otherwise it is the fewest whose held-out AUC
        no larger model beats.
    test : DataFrame, optional
        Rows on which every size is scored. Without them, cross-validation gives the held-out AUC.
    max_terms : int
        The largest size that is tried when ``n_terms`` is not given.
    rule : {"best", "one_se"}
        With "one_se", a larger model must be better by more than the best AUC's standard error.
    tolerance : float
        A larger model must be better by more than this, on top of any standard error.
    folds, seed : int
        Of the cross-validation that chooses the size.
    groups : str, array or False, optional
        Rows that its folds keep together, if there is no cluster. The default is a subject's key
        that repeats. False treats the rows as independent.
    force : str or list of str, optional
        Candidates that enter first and are always kept.
    firth : {"auto", False}
        As for ``stepwise``. The first candidate to separate some rows needs p ≤ 0.01 to enter.
    event, reference, frequency, weights, cluster, strata, survey, name : optional
        As for ``logistic``. AUCs are weighted, and clusters stay whole in folds.

    Returns
    -------
    ForwardModel
        Its ``terms`` are in order of entry. Validation repeats the search in each resample, and
        chooses the size again by inner cross-validation unless ``n_terms`` fixed it.

    Examples
    --------
    >>> import analysis as an
    >>> an.forward_select("admit ~ .", an.load_example("admissions"), n_terms=2).terms
    ['rank', 'gpa']
    """
    _check_rule(rule, tolerance)
    check_count("folds", folds, 2)
    check_seed(seed)
    check_firth(firth)
    design = build_design(
        formula,
        data,
        event=event,
        reference=reference,
        frequency=frequency,
        weights=weights,
        cluster=cluster,
        strata=strata,
        survey=survey,
    ).with_subjects(groups)
    if test is not None:
        _check_test(design, test, survey)
    forced, n_candidates = forced_terms(design, force), len(design.encoding.terms)
    check_count("max_terms", max_terms, max(len(forced), 1) if n_terms is None else 1)
    if n_terms is not None:
        check_count("n_terms", n_terms, max(len(forced), 1), n_candidates)
    longest = int(n_terms or min(max_terms, n_candidates))
    recipe = ForwardRecipe(
        longest, n_terms is not None, forced, rule, tolerance, folds, seed, firth
    )

    path = recipe.grow(design, design.counts, longest)
    if not path.fits:
        labels, passed = design.encoding.labels, path.search.passed_over
        reasons = listing(f"{labels[term]} ({reason})" for term, (_, reason) in passed.items())
        raise FitError(f"No candidate can enter: {reasons}.")
    steps, notes, size = _steps(design, path), [SELECTION_NOTE], len(path.fits)
    measure = "cross_validated" if test is None else "test"
    if test is not None or n_terms is None:
        if test is None:
            curve = recipe.cross_validate(design, design.counts)
        else:
            training = Training(design, recipe, path.fits[-1])
            largest = LinearModel.from_training(training, with_inference=False)
            curve = on_test_rows(path, largest, test)
        # A fold can take more terms than the whole sample does.
        curve = SizeCurve(curve.areas[:size], curve.std_errors[:size], curve.notes)
        steps[f"{measure}_auc"], steps["std_error"] = curve.areas, curve.std_errors
        notes += curve.notes
        if n_terms is None:
            size = recipe.size(curve)
            notes.append(
                f"The {MEASURES[measure]} at the chosen size is optimistic, because it chose the "
                "size. cross_validate() gives an honest figure."
            )
    terms = path.fits[size - 1].terms
    return ForwardModel.from_training(
        Training(design, recipe, fit_whole(design, terms, firth)),
        name=name,
        notes=tuple(notes),
        steps=steps.assign(kept=steps.index <= size),
        tuned_on=with_text_headers(test) if test is not None and n_terms is None else None,
        stopped=_why_this_size(recipe, path, size, MEASURES[measure]),
        **search_record(path.search, terms),
    )


def _check_rule(rule: str, tolerance: float) -> None:
    check_choice("rule", rule, RULES)
    check_fraction("tolerance", tolerance, closed=True)


def _check_test(design: Design, test: pd.DataFrame, survey: Survey | None) -> None:
    if survey is not None:
        raise SettingError("survey describes one frame, so it cannot go with test. Use folds.")
    headers = [str(header) for header in check_frame(test).columns]
    for role in design.sampling.keywords():
        if role != "survey" and design.sampling_columns.get(role) not in headers:
            raise SettingError(f"With test, {role} must name a column that both frames have.")


def _steps(design: Design, path: Path) -> pd.DataFrame:
    columns = {
        "term": pd.array([design.encoding.labels[fit.terms[-1]] for fit in path.fits], "str"),
        "df": np.diff([1, *(len(fit.free) for fit in path.fits)]),
        "training_auc": np.array(path.areas),
    }
    return pd.DataFrame(columns, pd.RangeIndex(1, len(path.fits) + 1, name="step"))


def _why_this_size(recipe: ForwardRecipe, path: Path, size: int, measure: str) -> str:
    kept = f"The model has {format_count(size, 'term')}"
    if recipe.fixed_size:
        short = f"{kept}, not {recipe.longest}, because no other candidate could enter."
        return f"{kept}, as asked." if size == recipe.longest else short
    margins = ["one standard error"] if recipe.rule == "one_se" else []
    if recipe.tolerance > 0:
        margins.append(f"{recipe.tolerance:g}")
    by = f" by more than {' plus '.join(margins)}" if margins else ""
    sentence = f"{kept}, the fewest whose {measure} no larger model beats{by}."
    if size == recipe.longest < len(path.search.margins):
        sentence += " That is the largest size tried, so a higher max_terms may do better."
    return sentence
