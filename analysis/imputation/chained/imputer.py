"""Imputations of one sample or resample, and the complete designs that they give."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from analysis.core.arrays import Floats, Ints
from analysis.core.checks import check_count, check_seed
from analysis.core.errors import FitError, listing
from analysis.core.labels import named_list
from analysis.core.notes import Note, Severity
from analysis.imputation.chained.by_cluster import ByCluster, check_clusters
from analysis.imputation.chained.chain import Chain
from analysis.imputation.chained.layout import Layout, Variable
from analysis.imputation.chained.length import STARTING_ITERATIONS, enough_iterations
from analysis.imputation.chained.people import People
from analysis.imputation.incomplete import IncompleteDesign
from analysis.inputs.design import Design
from analysis.kernels.blas import one_thread
from analysis.kernels.threads import map_parts
from analysis.models.recipe import Cite

VAN_BUUREN = (
    "van Buuren S, Groothuis-Oudshoorn K. mice: multivariate imputation by chained equations in R. "
    "Journal of Statistical Software 2011;45(3):1–67."
)
BARTLETT = (
    "Bartlett JW, Seaman SR, White IR, Carpenter JR. Multiple imputation of covariates by fully "
    "conditional specification: accommodating the substantive model. Statistical Methods in "
    "Medical Research 2015;24:462–487."
)


@dataclass(frozen=True, eq=False)
class Imputation:
    """One filling of the gaps. It holds nothing of the observed cells.

    Attributes
    ----------
    codes
        By column, the codes drawn for its gaps.
    trace
        By iteration and column with gaps, the mean of the drawn values.
    """

    number: int
    codes: dict[str, Ints]
    trace: Floats


class Imputer:
    """Chained equations on the rows that ``counts`` holds, by default the whole sample.

    Attributes
    ----------
    iterations
        The length of each chain. By default it is chosen from the gaps.
    source
        The position in the data set of each row of a completed design.
    """

    @one_thread()
    def __init__(
        self,
        dataset: IncompleteDesign,
        counts: Floats | None = None,
        seed: int = 0,
        iterations: int | None = None,
    ) -> None:
        check_seed(seed)
        self.dataset, self.seed = dataset, seed
        self.people = People.of(dataset, counts)
        self.layout, self.source = Layout(self.people), self.people.source
        found = {own.name: ByCluster.find(own, self.people) for own in self.layout.incomplete}
        self._by_cluster = {name: own for name, own in found.items() if own is not None}
        if counts is None:
            check_clusters(self.layout, self._by_cluster)
        if iterations is None:
            iterations = enough_iterations(self.layout, self._by_cluster)
        check_count("iterations", iterations)
        self.iterations = iterations

    def draw(self, numbers: Iterable[int]) -> list[Imputation]:
        """Give some imputations. Each depends on the seed and its own number alone."""
        numbers = list(numbers)
        return map_parts(self._run_chain, numbers, self.layout.xt.size * len(numbers))

    @one_thread()
    def _run_chain(self, number: int) -> Imputation:
        chain = Chain(self.layout, self._by_cluster, np.random.default_rng([self.seed, number]))
        incomplete = self.layout.incomplete
        trace = np.empty((self.iterations, len(incomplete)))
        for iteration in range(self.iterations):
            if self.dataset.has_curved_gaps and iteration == STARTING_ITERATIONS:
                chain.follow_formula()
            chain.iterate()
            for place, variable in enumerate(incomplete):
                drawn = variable.traced[chain.codes[variable.name][variable.gaps]]
                trace[iteration, place] = drawn.mean()
        codes = {own.name: chain.codes[own.name][own.gaps] for own in incomplete}
        return Imputation(number, codes, trace)

    def completed_codes(self, imputation: Imputation) -> dict[str, Ints]:
        """Give every column's codes, with the gaps filled."""
        codes = {name: variable.codes for name, variable in self.layout.variables.items()}
        for variable in self.layout.incomplete:
            codes[variable.name] = variable.codes.copy()
            codes[variable.name][variable.gaps] = imputation.codes[variable.name]
        return codes

    def design(self, imputation: Imputation) -> Design:
        """Build the complete design of one imputation, with the data set's levels and knots."""
        dataset, codes = self.dataset, self.completed_codes(imputation)
        xt = dataset.xt.take(self.source, axis=1)
        for term in dataset.terms_with_gaps:
            xt[term.place] = term.derive(codes)
            if np.isnan(xt[term.place]).any():
                raise FitError(
                    f"{term.term.label} is undefined at some imputed values. Add it to the data "
                    "as a column, so that it is imputed as a whole."
                )
        data = self._unfilled.data.copy(deep=False)
        for variable in self.layout.incomplete:
            data[variable.name] = variable.column.cells(codes[variable.name])
        return replace(self._unfilled, data=data, xt=xt)

    def designs(self, imputations: Sequence[Imputation]) -> Sequence[Design]:
        """Give the designs as a sequence that builds each when it is asked for, and keeps none."""
        return _Designs(self, imputations)

    @cached_property
    def _unfilled(self) -> Design:
        """Give all that the completed designs share."""
        dataset, sampling, data = self.dataset, self.people.sampling, self.dataset.used_rows
        if not np.array_equal(self.source, np.arange(len(dataset))):
            data = data.iloc[self.source]
        groups = sampling.cluster
        if groups is None and dataset.groups is not None:
            groups = np.unique(dataset.groups[self.source], return_inverse=True)[1]
        return replace(
            Design(**{field.name: getattr(dataset, field.name) for field in fields(Design)}),
            data=data,
            rows=np.arange(len(data)),
            events=self.people.events,
            sampling=sampling,
            groups=groups,
            counted_data=None,
        )

    @property
    def methods(self) -> dict[str, str]:
        """How each column with gaps is imputed, in words."""
        return {variable.name: _method_of(variable) for variable in self.layout.incomplete}

    @property
    def notes(self) -> tuple[str, ...]:
        """Name the columns whose imputed values cannot vary."""
        single = [own.name for own in self.layout.incomplete if len(own.present) == 1]
        if not single:
            return ()
        words = (
            f"Only one value of {listing(single)} was ever recorded, so every gap was given it. If "
            "a blank means something else, such as no, recode it."
        )
        return (Note(words, "one_observed_value", Severity.CAUTION),)

    def describe(self, cite: Cite) -> str:
        """Write how the gaps were filled, for a report's methods."""
        columns: dict[str, list[str]] = {}
        for name, method in self.methods.items():
            columns.setdefault(method, []).append(name)
        if not columns:
            return "No predictor had a gap, so nothing was imputed."
        models = "; ".join(f"{method} for {_all_of(names)}" for method, names in columns.items())
        sentences = [
            f"Gaps were filled by chained equations {cite(VAN_BUUREN)} with {self.iterations} "
            f"iterations, using {models}.",
            "Each imputation model held the outcome and all the other predictors.",
        ]
        if self.dataset.auxiliary:
            sentences.append(f"As auxiliary data, it also held {_all_of(self.dataset.auxiliary)}.")
        if self._by_cluster:
            sentences.append(
                f"One value of {listing(self._by_cluster)} was imputed for each cluster."
            )
        if self.dataset.has_curved_gaps:
            sentences.append(
                "Curves and interactions were derived from the imputed values, which were drawn "
                f"so as to be compatible with the model's formula {cite(BARTLETT)}."
            )
        return " ".join(sentences)


def _all_of(names: Sequence[str]) -> str:
    return named_list(names, len(names))


def _method_of(variable: Variable) -> str:
    if variable.column.scale is not None:
        return "predictive mean matching"
    return "logistic regression" if len(variable.present) <= 2 else "multinomial regression"


class _Designs(Sequence[Design]):
    def __init__(self, imputer: Imputer, imputations: Sequence[Imputation]) -> None:
        self.imputer, self.imputations = imputer, imputations

    def __len__(self) -> int:
        return len(self.imputations)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return _Designs(self.imputer, self.imputations[place])
        return self.imputer.design(self.imputations[place])
