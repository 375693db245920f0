"""The five problems of the PSG case study on AUC, and their comparison on held-out rows."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools, Floats
from analysis.core.checks import check_choice, check_count, check_seed
from analysis.core.errors import LimitError
from analysis.discrimination.area import area
from analysis.discrimination.comparison.compare import compare_auc
from analysis.discrimination.curves.empirical import roc
from analysis.inputs.dataset import with_text_headers
from analysis.inputs.design import build_design
from analysis.inputs.patterns import linear_score
from analysis.ranking.baselines import buffered_auc, solve_buffered, solve_sigmoid
from analysis.ranking.matrices import Matrices, Matrix
from analysis.ranking.problems import (
    difference_matrix,
    solve_differences,
    solve_logistic,
    solve_two_matrices,
)
from analysis.ranking.solution import Solution

PROBLEMS = {
    1: "1. Two matrices",
    2: "2. Differences",
    3: "3. Logistic",
    4: "4. Two matrices",
    5: "5. Differences",
}

TwoFrames = tuple[pd.DataFrame, pd.DataFrame]


def solve_problem(
    number: int,
    events: Matrix,
    non_events: Matrix,
    *,
    bound: float = 1.0,
    ties: str = "loss",
    seed: int = 0,
) -> Solution:
    """Solve one of the case study's five problems.

    Parameters
    ----------
    number : {1, 2, 3, 4, 5}
        1 and 2 maximize the AUC in a box, from two matrices and from the matrix of differences.
        3 is logistic regression. 4 and 5 are the two forms again, started from the logistic
        solution, with the mean margin held at its value there.
    events, non_events : DataFrame or 2-D array
    bound : float
        Half the width of the box.
    ties : {"loss", "half"}
        The default is the case study's rule.
    seed : int

    Returns
    -------
    Solution
    """
    check_choice("problem", number, PROBLEMS)
    settings: dict[str, Any] = {"ties": ties, "seed": seed}
    if number < 3:
        settings["bounds"] = (-bound, bound)
    else:
        logistic = solve_logistic(events, non_events, ties=ties)
        if number == 3:
            return logistic
        given, start = Matrices.read(events, non_events), logistic.coefficients.to_numpy()
        first, second = (given.columns[:, side] for side in (given.events, ~given.events))
        gap = first.mean(axis=1) - second.mean(axis=1)
        margin = float((gap * start).sum())
        settings |= {"start": start, "constraints": [(gap, margin, margin)]}
    if number in (1, 4):
        return solve_two_matrices(events, non_events, **settings)
    return solve_differences(difference_matrix(events, non_events), **settings)


@dataclass(frozen=True, eq=False)
class CaseStudy:
    """Training rows in a random order, and held-out rows coded like them.

    Attributes
    ----------
    events, non_events : DataFrame
        The training rows' predictors, centred.
    held_out : Matrices
    """

    events: pd.DataFrame
    non_events: pd.DataFrame
    held_out: Matrices

    @classmethod
    def build(
        cls,
        formula: str,
        train: pd.DataFrame,
        test: pd.DataFrame,
        event: object = None,
        seed: int = 0,
    ) -> "CaseStudy":
        """Code two frames by a formula, leaving out the rows that cannot be scored.

        Parameters
        ----------
        formula : str
        train, test : DataFrame
        event : optional
        seed : int
            Sets the order in which ``sample`` takes rows.

        Returns
        -------
        CaseStudy
        """
        check_seed(seed)
        design, test = build_design(formula, train, event=event), with_text_headers(test)
        names = list(design.encoding.names[1:])
        rows = design.encoding.encode(test)
        events, known = design.outcome.code(test[design.outcome.name])
        usable = ~np.any([~known, *rows.unusable.values()], axis=0)
        order = np.random.default_rng(seed).permutation(len(design))

        def part(xt: Floats, is_event: Bools) -> TwoFrames:
            frame = pd.DataFrame(xt[1:].T, columns=names)
            return frame[is_event], frame[~is_event]

        held_out = Matrices.read(*part(rows.xt[:, usable], events[usable]))
        return cls(*part(design.xt[:, order], design.events[order]), held_out)

    def __len__(self) -> int:
        return len(self.events) + len(self.non_events)

    def sample(self, size: int) -> TwoFrames:
        """Take training rows with the usual share of events. A larger sample holds a smaller.

        Parameters
        ----------
        size : int
            All the training rows are taken if there are fewer.

        Returns
        -------
        events, non_events : DataFrame
        """
        check_count("size", size, 2)
        n_events = min(max(round(size * len(self.events) / len(self)), 1), size - 1)
        return self.events[:n_events], self.non_events[: size - n_events]

    def costs(self, sizes: Sequence[int]) -> pd.DataFrame:
        """Give the pairs, and the megabytes that each form's input takes, at some sizes.

        Parameters
        ----------
        sizes : sequence of int
            Numbers of rows, which may exceed the data's.

        Returns
        -------
        DataFrame
        """
        rows = np.array(sorted(set(sizes)))
        events = (rows * len(self.events) / len(self)).round().astype(np.int64)
        pairs, row_size = events * (rows - events), 8e-6 * self.events.shape[1]
        megabytes = {"Two matrices, MB": rows * row_size, "Differences, MB": pairs * row_size}
        return pd.DataFrame({"rows": rows, "pairs": pairs, **megabytes})

    def compare(self, solutions: Mapping[str, Solution]) -> pd.DataFrame:
        """Put each solution's apparent AUC beside its held-out one.

        Parameters
        ----------
        solutions : dict of str to Solution

        Returns
        -------
        DataFrame
            ``objective, apparent_auc, held_out_auc``, and against the first solution
            ``apparent_gain`` and ``held_out_gain``, with its paired DeLong ``ci_low, ci_high``.
        """
        test, first = self.held_out, next(iter(solutions.values()))
        curves = [
            roc(test.events, linear_score(test.columns, solution.coefficients.to_numpy()))
            for solution in solutions.values()
        ]
        rows = []
        for solution, curve in zip(solutions.values(), curves, strict=True):
            rows.append(
                {
                    "objective": solution.objective,
                    "apparent_auc": solution.auc,
                    "held_out_auc": curve.auc,
                }
            )
            if solution is not first:
                gain = compare_auc(curve, curves[0])
                rows[-1] |= {
                    "apparent_gain": solution.auc - first.auc,
                    "held_out_gain": gain.estimate,
                    "ci_low": gain.ci_low,
                    "ci_high": gain.ci_high,
                }
        return pd.DataFrame(rows, index=pd.Index(list(solutions), name="method"))

    def by_size(self, sizes: Sequence[int], ties: str = "loss", seed: int = 0) -> pd.DataFrame:
        """Solve problems 3 to 5 on samples of growing size, and ``compare`` them.

        Parameters
        ----------
        sizes : sequence of int
        ties, seed
            As for ``solve_problem``.

        Returns
        -------
        DataFrame
            Indexed by ``rows`` and ``method``. Problem 5 is absent where it is past its limit.
        """
        tables = {}
        for size in sorted({min(size, len(self)) for size in sizes}):
            sample, solutions = self.sample(size), {}
            for number in (3, 4, 5):
                with suppress(LimitError):
                    solutions[PROBLEMS[number]] = solve_problem(
                        number, *sample, ties=ties, seed=seed
                    )
            tables[size] = self.compare(solutions)
        return pd.concat(tables, names=["rows"])

    def stand_ins(self, size: int, seed: int = 0, ties: str = "loss") -> pd.DataFrame:
        """``compare`` the logistic, buffered, sigmoid and direct solutions on one sample.

        Parameters
        ----------
        size, seed : int
        ties : str
            For the direct solution, which is that of problem 4.

        Returns
        -------
        DataFrame
            With the apparent ``buffered_auc`` in place of ``objective``. The sigmoid is absent
            where it is past its limit.
        """
        sample = self.sample(size)
        solutions = {"Logistic": solve_logistic(*sample), "Buffered AUC": solve_buffered(*sample)}
        with suppress(LimitError):
            solutions["Sigmoid"] = solve_sigmoid(*sample)
        solutions["Direct"] = solve_problem(4, *sample, ties=ties, seed=seed)
        buffered = [buffered_auc(found.coefficients, *sample) for found in solutions.values()]
        return (
            self.compare(solutions)
            .assign(objective=buffered)
            .rename(columns={"objective": "buffered_auc"})
        )

    def path(self, size: int, first: Solution, second: Solution) -> pd.DataFrame:
        """Trace the AUC along the line through two solutions, as its gain over the first.

        Parameters
        ----------
        size : int
            The sample on which the apparent AUC is counted.
        first, second : Solution
            They lie at positions 0 and 1, once their scores have the same spread.

        Returns
        -------
        DataFrame
            ``apparent`` and ``held_out``, indexed by position.
        """
        samples = {"apparent": Matrices.read(*self.sample(size)), "held_out": self.held_out}
        ends = [solution.coefficients.to_numpy() for solution in (first, second)]
        start, end = (w / linear_score(samples["apparent"].columns, w).std() for w in ends)
        positions = np.arange(501) / 400
        areas = {
            name: [
                area(rows.events, linear_score(rows.columns, (1 - t) * start + t * end))
                for t in positions
            ]
            for name, rows in samples.items()
        }
        table = pd.DataFrame(areas, index=pd.Index(positions, name="position"))
        return table - table.iloc[0]
