"""The forward path: at each step, the candidate that gives the highest training AUC."""

from analysis.core.arrays import Floats
from analysis.discrimination.area import area
from analysis.inputs.design import Design
from analysis.regression.fit import LinearFit, fit_terms
from analysis.selection.search import Search, Trial

# Every candidate is fitted to this tolerance, which gives log-odds to about five places.
ROUGH = 1e-7
# Those whose AUC is then this near the best are fitted in full before the winner is named.
NEAR = 2e-4
# AUCs that agree to this many places are tied, and the first in the formula is taken.
AUC_DECIMALS = 12


class Path:
    """The nested models of one resample.

    Attributes
    ----------
    fits, areas
        The model of each size from one term up, and its training AUC.
    """

    def __init__(
        self, design: Design, counts: Floats, forced: tuple[int, ...], longest: int
    ) -> None:
        self.search = search = Search(design, counts, forced)
        self._events = search.patterns.y > 0
        self._mass = None if (search.weights == 1).all() else search.weights
        # What a candidate did to the coefficients at one step is a close start at the next.
        self._shifts: dict[int, Floats] = {}
        self.fits: list[LinearFit] = []
        self.areas: list[float] = []
        model = search.require(())
        while len(model.terms) < longest:
            size = len(model.terms)
            grown = search.require(forced[: size + 1]) if size < len(forced) else self._best(model)
            if grown is None:
                break
            model = grown
            self.fits.append(
                fit_terms(design, counts, model.terms, firth=False, start=model.coefficients)
            )
            self.areas.append(self._area(model))

    def _best(self, model: Trial) -> Trial | None:
        search, step = self.search, len(model.terms) + 1
        # What rules a candidate out of a model rules it out of every larger one.
        terms = [term for term in search.entrants(model.terms) if term not in search.passed_over]
        trials = search.extend_each(model, self._starts(model, terms), step, ROUGH)
        self._shifts = {t: trial.coefficients - model.coefficients for t, trial in trials.items()}
        rough = {term: self._area(trial) for term, trial in trials.items()}
        while rough:
            least = max(rough.values()) - NEAR
            near = [term for term, value in rough.items() if value >= least]
            if trials := search.extend_each(model, self._starts(model, near), step):
                return max(trials.values(), key=lambda t: round(self._area(t), AUC_DECIMALS))
            rough = {term: value for term, value in rough.items() if value < least}
        return None

    def _starts(self, model: Trial, terms: list[int]) -> dict[int, Floats]:
        return {term: model.coefficients + self._shifts.get(term, 0.0) for term in terms}

    def _area(self, model: Trial) -> float:
        return area(self._events, self.search.log_odds(model), self._mass)
