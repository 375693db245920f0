"""The forward path: at each step, the candidate that gives the highest training AUC."""

from scipy.special import chdtrc

from analysis.core.arrays import Floats
from analysis.discrimination.area import area
from analysis.inputs.design import Design
from analysis.inputs.patterns import linear_score
from analysis.kernels.threads import map_parts
from analysis.regression.fit import Firth, LinearFit
from analysis.selection.search import Search, Trial, final_fit

# Every candidate is fitted to this tolerance, which gives log-odds to about five places.
ROUGH = 1e-7
# Those whose AUC is then this near the best are fitted in full before the winner is named.
NEAR = 2e-4
# AUCs that agree to this many places are tied, and the first in the formula is taken.
AUC_DECIMALS = 12
# A few rows with one outcome raise the training AUC for free, so such a gain must pass a test.
SEPARATING_P = 0.01
BY_CHANCE = "would separate a few rows, perhaps by chance"


class Path:
    """The nested models of one resample.

    Attributes
    ----------
    fits, areas
        The model of each size from one term up, and its training AUC.
    """

    def __init__(
        self, design: Design, counts: Floats, forced: tuple[int, ...], longest: int, firth: Firth
    ) -> None:
        self.search = search = Search(design, counts, forced, firth)
        self._people_per_weight = counts.sum() / search.weights.sum()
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
            self.fits.append(final_fit(design, counts, model))
            self.areas.append(self._area(self.fits[-1]))

    def _best(self, model: Trial) -> Trial | None:
        search, step = self.search, len(model.terms) + 1
        # What rules a candidate out of a model rules it out of every larger one.
        terms = [term for term in search.entrants(model.terms) if term not in search.passed_over]
        trials = search.extend_each(model, self._starts(model, terms), step, ROUGH)
        for term in self._separating_by_chance(model, trials):
            search.pass_over(term, step, BY_CHANCE)
            del trials[term]
        self._shifts = {t: trial.coefficients - model.coefficients for t, trial in trials.items()}
        cells = len(trials) * len(self._events) * (len(model.free) + 1)
        areas = map_parts(self._area, list(trials.values()), cells)
        rough = dict(zip(trials, areas, strict=True))
        while rough:
            least = max(rough.values()) - NEAR
            near = [term for term, value in rough.items() if value >= least]
            if trials := search.extend_each(model, self._starts(model, near), step):
                return max(trials.values(), key=lambda t: round(self._area(t), AUC_DECIMALS))
            rough = {term: value for term, value in rough.items() if value < least}
        return None

    def _separating_by_chance(self, model: Trial, trials: dict[int, Trial]) -> list[int]:
        """Find the candidates that would start separation with no clear gain in likelihood."""
        if model.separated:
            return []

        def p_value(trial: Trial) -> float:
            gain = self.search.deviance(model) - self.search.deviance(trial)
            df = len(trial.free) - len(model.free)
            return float(chdtrc(df, max(gain, 0) * self._people_per_weight))

        return [
            t for t, trial in trials.items() if trial.separated and p_value(trial) > SEPARATING_P
        ]

    def _starts(self, model: Trial, terms: list[int]) -> dict[int, Floats]:
        return {term: model.coefficients + self._shifts.get(term, 0.0) for term in terms}

    def _area(self, model: Trial | LinearFit) -> float:
        log_odds = linear_score(self.search.patterns.xt, model.coefficients)
        return area(self._events, log_odds, self._mass)
