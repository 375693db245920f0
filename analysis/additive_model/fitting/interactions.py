"""Finding the pairs of columns whose joint effect the main effects miss."""

import heapq
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import expit

from analysis.additive_model.fitting.bases import Margin, Term, pair_term
from analysis.additive_model.fitting.dependence import design_effects
from analysis.additive_model.matrix import Hats, ModelMatrix
from analysis.core.arrays import Floats
from analysis.models.by_column.sample import Sample

# The pairs that are weighed exactly, and how far short their rough log Bayes factor may fall.
SHORTLIST, SHORTFALL = 30, 3.0
# The prior variances of a pair's coefficients that its Bayes factor averages over.
PAIR_VARIANCES = np.array([0.003, 0.01, 0.03, 0.1, 0.3])
# The prior odds against a pair, for each pair searched. A small search counts as one of ten.
ODDS_EACH, FEWEST_PAIRS = 4, 10
# How freely the pair's own columns may explain the residuals in its place.
MAIN_VARIANCE = 0.1


def find_pairs(
    margins: Sequence[Margin], taken: Sequence[Term], sample: Sample, log_odds: Floats, most: int
) -> list[Term]:
    """Choose new pairs one by one, each by its Bayes factor on what the earlier ones left."""
    if len(margins) < 2 or most < 1:
        return []
    risks = expit(log_odds)
    residuals, weights = sample.mass * (sample.events - risks), sample.mass * risks * (1 - risks)
    pairs = list(combinations(range(len(margins)), 2))
    known = {frozenset(term.columns) for term in taken if len(term.axes) == 2}
    # Each interaction that is found makes another likelier.
    odds = ODDS_EACH * max(len(pairs), FEWEST_PAIRS) / (1 + len(known) + np.arange(most))
    needed = np.log(odds)
    # Rounded, so that two copies of a column are told apart by their order and not by chance.
    rough = _rough_evidence(margins, residuals, weights).round(6)
    promising = [
        (a, b)
        for a, b in pairs
        if rough[a, b] > needed[0] - SHORTFALL
        and frozenset([margins[a].axis.name, margins[b].axis.name]) not in known
    ]
    candidates = [
        _Candidate(margins[a], margins[b], sample, risks, weights)
        for a, b in sorted(promising, key=lambda pair: -rough[pair])[:SHORTLIST]
    ]
    # Evidence seldom grows as pairs are chosen, so only the leader's is brought up to date.
    queue = [(-np.inf, place, -1) for place in range(len(candidates))]
    chosen: list[Term] = []
    while queue and len(chosen) < most:
        against, place, weighed_after = heapq.heappop(queue)
        candidate = candidates[place]
        if weighed_after < len(chosen):
            heapq.heappush(queue, (-round(candidate.weigh(residuals), 6), place, len(chosen)))
        elif -against > needed[len(chosen)]:
            chosen.append(candidate.term)
            residuals = residuals - weights * candidate.effect()
        else:
            break
    return chosen


def _rough_evidence(margins: Sequence[Margin], residuals: Floats, weights: Floats) -> Floats:
    """Give every pair's log Bayes factor, as though its shapes were uncorrelated."""
    hats = Hats([[m.axis] for m in margins], [[m.positions] for m in margins])
    shapes = ModelMatrix(hats, [m.shapes * m.sizes for m in margins])
    squares = ModelMatrix(hats, [(m.shapes * m.sizes) ** 2 for m in margins])
    scores, precisions = shapes.products(residuals), squares.products(hats.thinned(weights))
    starts = shapes.column_starts
    evidence = []
    for variance in PAIR_VARIANCES:
        terms = _log_factors(scores, precisions, variance)
        evidence.append(np.add.reduceat(np.add.reduceat(terms, starts), starts, axis=1))
    return np.max(evidence, axis=0)


def _log_factors(scores: Floats, precisions: Floats, variance: Floats | float) -> Floats:
    """Give the log Bayes factor of a normal prior against 0, for independent coefficients."""
    ratios = 1 + variance * precisions
    return (variance * scores**2 / ratios - np.log(ratios)) / 2


class _Candidate:
    """A pair, with what its two columns could explain alone taken out of its shapes."""

    def __init__(
        self, first: Margin, second: Margin, sample: Sample, risks: Floats, weights: Floats
    ) -> None:
        self.term = pair_term(first, second, sample.mass)
        hats = self._hats()
        table = hats.cross_table(weights)
        mains = np.hstack(
            [
                np.ones((hats.n_nodes, 1)),
                np.repeat(first.shapes * first.sizes, len(second.axis), axis=0),
                np.tile(second.shapes * second.sizes, (len(first.axis), 1)),
            ]
        )
        overlap = mains.T @ table
        among_mains = overlap @ mains + np.eye(mains.shape[1]) / MAIN_VARIANCE
        explained = np.linalg.solve(among_mains, overlap @ self.term.basis)
        basis = self.term.basis - mains @ explained
        self.precisions, rotation = np.linalg.eigh(self.term.basis.T @ table @ basis)
        self.basis = basis @ rotation
        self.design_effect = design_effects(ModelMatrix(hats, [basis]), sample, risks).mean()

    def weigh(self, residuals: Floats) -> float:
        """Give the log Bayes factor on these residuals."""
        self._scores = self._hats().sums(residuals) @ self.basis / self.design_effect
        precisions = self.precisions / self.design_effect
        evidence = _log_factors(self._scores, precisions, PAIR_VARIANCES[:, None]).sum(axis=1)
        self._variance = PAIR_VARIANCES[evidence.argmax()]
        return float(np.logaddexp.reduce(evidence) - np.log(len(evidence)))

    def effect(self) -> Floats:
        """Give the change in each row's log odds that the last residuals called for."""
        coefficients = self._scores / (self.precisions / self.design_effect + 1 / self._variance)
        return self._hats().evaluate(self.basis @ coefficients)

    def _hats(self) -> Hats:
        # Not kept, since it copies two columns.
        return Hats([self.term.axes], [self.term.positions])
