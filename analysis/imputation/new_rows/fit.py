"""Coefficients that score a row with gaps, by averaging its risk over the values that fit it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.imputation.chained.imputer import Imputation, Imputer
from analysis.imputation.new_rows.filler import DRAWS, GapFiller
from analysis.imputation.new_rows.learning import learn_filler
from analysis.inputs.dataset import Dataset
from analysis.inputs.formulas.encoding import EncodedTerm, Encoding
from analysis.inputs.patterns import linear_score
from analysis.models.inference import Inference
from analysis.models.recipe import Scores
from analysis.regression.fit import OFF_THE_DATA, UNSEEN_COMBINATION, LinearFit

# Rows times design columns that are handled at once, which bounds the memory that draws take.
BLOCK_CELLS = 50_000
# Beyond this, a mean of risks would round to 0 or 1.
LARGEST_LOG_ODDS = 700


@dataclass(frozen=True, eq=False, kw_only=True)
class FillingFit(LinearFit):
    """A linear fit for which a gap is no obstacle. It never reads an outcome.

    A row with gaps has the mean of the risks that it would have at the values that its other
    columns suggest. The risk at the mean value would be too extreme.

    Attributes
    ----------
    filler
    line
        The intercept and slope that a prevalence or an update has put on the coefficients. They
        apply to a row's mean risk, and not to each of the risks that are averaged.
    """

    filler: GapFiller
    line: tuple[float, float] = (0.0, 1.0)

    @classmethod
    def of(cls, fit: LinearFit, filler: GapFiller) -> "FillingFit":
        """Join coefficients to a distribution of their columns."""
        own = {field.name: getattr(fit, field.name) for field in fields(LinearFit)}
        return cls(**own, filler=filler)

    def under_line(self, moved: LinearFit, intercept: float, slope: float) -> "FillingFit":
        """Take over the coefficients that a further intercept and slope have made of its own."""
        line = (intercept + slope * self.line[0], slope * self.line[1])
        return replace(FillingFit.of(moved, self.filler), line=line)

    def log_odds_of(self, dataset: Dataset) -> Floats:
        """Score the rows of a data set as if they were new."""
        return self.log_odds(dataset.predictors)

    def score(self, columns: pd.DataFrame, inference: Inference | None = None) -> Scores:
        """Give the log-odds. A gap adds the spread of what it could be to the standard error."""
        if len(self.terms) < len(self.encoding.terms):
            return self.reduced().score(columns, inference)
        encoded = self.encoding.encode(columns)
        gaps = {name: encoded.unusable[f"{name} is missing"] for name in self.encoding.headers}
        imputed = {f"{name} is missing": where for name, where in gaps.items()}
        unscored = {why: where for why, where in encoded.unusable.items() if why not in imputed}
        usable = ~np.any([np.zeros(len(columns), bool), *unscored.values()], axis=0)
        has_gap = usable & np.any([np.zeros(len(columns), bool), *gaps.values()], axis=0)

        xt, spread = encoded.xt, np.zeros(len(columns))
        log_odds = linear_score(xt, self.coefficients)
        unseen = self.inestimable(xt)
        rows, size = np.flatnonzero(has_gap), max(BLOCK_CELLS // len(xt), 1)
        for first in range(0, len(rows), size):
            block = rows[first : first + size]
            own = {name: where[block] for name, where in gaps.items() if where[block].any()}
            averages = self._average(columns.iloc[block], own, xt.take(block, axis=1))
            log_odds[block], spread[block], xt[:, block] = averages
            unseen[block] = np.isnan(log_odds[block])
        unseen &= usable
        log_odds[unseen | ~usable] = np.nan
        flagged = {f"{why} and was imputed": where for why, where in imputed.items()}
        errors = np.hypot(inference.std_errors(xt), spread) if inference else None
        return Scores(
            log_odds,
            unscored | {UNSEEN_COMBINATION: unseen},
            flagged | encoded.extrapolated,
            errors,
        )

    def _average(
        self, rows: pd.DataFrame, gaps: Mapping[str, Bools], xt: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Give the log-odds of each row's mean risk, the sd of its log-odds, and its mean columns.

        A draw counts only where every term is defined and estimated, and NaN marks a row with none.
        """
        draws = self.filler.draw(rows, gaps)
        combinations = np.vstack([self.coefficients, self.unidentified])
        totals = np.zeros((len(combinations), len(rows), DRAWS))
        fixed = xt.copy()
        for term, place in zip(self.encoding.terms, self.encoding.term_columns, strict=True):
            at, drawn = self._term_at_draws(term, rows, gaps, draws)
            if not at.any():
                continue
            fixed[np.ix_(place, at)] = 0
            for total, combination in zip(totals, combinations, strict=True):
                total[at] += linear_score(drawn, combination[place]).reshape(-1, DRAWS)
            xt[np.ix_(place, at)] = _mean_of(drawn.reshape(len(place), at.sum(), DRAWS))
        for total, combination in zip(totals, combinations, strict=True):
            total += linear_score(fixed, combination)[:, None]
        log_odds = np.where((np.abs(totals[1:]) > OFF_THE_DATA).any(axis=0), np.nan, totals[0])
        variance = _mean_of((log_odds - _mean_of(log_odds)[:, None]) ** 2)
        intercept, slope = self.line
        averaged = intercept + slope * _log_odds_of_mean((log_odds - intercept) / slope)
        return averaged, np.sqrt(variance), xt

    def _term_at_draws(
        self,
        term: EncodedTerm,
        rows: pd.DataFrame,
        gaps: Mapping[str, Bools],
        draws: Mapping[str, Floats],
    ) -> tuple[Bools, Floats]:
        """Mark the rows in which a term has a gap, and give its columns at each of their draws."""
        encoding = Encoding((term,))
        own = [gaps[name] for name in encoding.headers if name in gaps]
        at = np.any([np.zeros(len(rows), bool), *own], axis=0)
        if not own:
            return at, np.empty((0, 0))
        cells: dict[str, object] = {}
        for margin in self.filler.margins:
            name = margin.name
            if name in encoding.headers and name in gaps:
                cells[name] = margin.with_draws(rows[name][at], gaps[name][at], draws[name])
            elif name in encoding.headers:
                cells[name] = rows[name].array[at].repeat(DRAWS)
        encoded = encoding.encode(pd.DataFrame(cells, copy=False))
        encoded.xt[:, np.any(list(encoded.unusable.values()), axis=0)] = np.nan
        return at, encoded.xt[1:]


def with_filler(fit: LinearFit, imputer: Imputer, imputations: Sequence[Imputation]) -> FillingFit:
    """Let a fit to some imputations score rows with gaps, from its own columns alone.

    An auxiliary column may have been recorded after the outcome, and would give it away.
    """
    headers = fit.encoding.subset(fit.terms).headers
    return FillingFit.of(fit, learn_filler(imputer, imputations, headers))


def _log_odds_of_mean(log_odds: Floats) -> Floats:
    odds = np.exp(log_odds.clip(-LARGEST_LOG_ODDS, LARGEST_LOG_ODDS))
    no_risk = 1 / (1 + odds)
    return np.log(_mean_of(odds * no_risk) / _mean_of(no_risk))


def _mean_of(draws: Floats) -> Floats:
    """Average over the draws that count."""
    means = draws.mean(axis=-1)
    spoilt = np.isnan(means)
    with np.errstate(invalid="ignore"):
        counted = np.count_nonzero(~np.isnan(draws[spoilt]), axis=-1)
        means[spoilt] = np.nansum(draws[spoilt], axis=-1) / counted
    return means
