"""What the report needs to know of a kind of model, and how a study file names one."""

import importlib
import pkgutil
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator

from analysis.core.checks import check_count
from analysis.core.errors import SettingError, unknown
from analysis.core.limits import MAX_IMPUTATIONS
from analysis.reporting.model_report import kinds
from analysis.reporting.parameters.base import NotebookSettings

if TYPE_CHECKING:
    import pandas as pd

    from analysis.inputs.dataset import Dataset
    from analysis.inputs.design import Design
    from analysis.models.model import Model
    from analysis.reporting.report import Report


def _check_imputations(value: object) -> object:
    """Tell a number from yes or no, also in the text of a command line."""
    if isinstance(value, str) and value.strip().isdecimal():
        value = int(value)
    if isinstance(value, int) and not isinstance(value, bool):
        check_count("impute", value, 2, MAX_IMPUTATIONS)
    return False if value is None else value


Imputations = Annotated[bool | int, BeforeValidator(_check_imputations)]


class Specification(NotebookSettings):
    """One model of a report. A subclass declares its options as fields, and how to fit it.

    The ``options`` of its methods are those that every fitting function takes, such as ``event``.
    """

    # Whether its fitting function takes groups, and so can keep exact copies of a row together.
    takes_groups: ClassVar[bool] = False
    # The class of the models that only this kind fits, if there is one.
    model_class: ClassVar[type | None] = None

    name: str = ""
    """Its label. The default is the next free letter."""
    terms: str = "."
    """A formula's right side."""

    @property
    def kind(self) -> str:
        """Its name in a study file."""
        return type(self).__module__.rpartition(".")[2]

    @property
    def takes_gaps(self) -> bool:
        """Whether it can use rows with gaps. Otherwise it is given complete rows."""
        return False

    def tried_on_gaps(self, formula: str, rows: "pd.DataFrame", seed: int, **options: Any) -> Self:
        """Settle ``takes_gaps``, for a kind that can only find out by trying."""
        return self

    def prepare(self, formula: str, rows: "pd.DataFrame", **options: Any) -> "Dataset":
        """Refuse what can be refused without fitting, and give the rows as a recipe sees them."""
        from analysis.inputs.dataset import read_dataset
        from analysis.models.user_recipe import check_plain_columns

        dataset = read_dataset(formula, rows, keep_gaps=self.takes_gaps, **options)
        check_plain_columns(dataset, "This kind of model")
        return dataset

    def keywords(self, seed: int) -> dict[str, Any]:
        """Give its own keywords, for a kind whose fitting function the notebook calls by name."""
        return {}

    def could_have_fitted(self, model: "Model") -> bool:
        """Tell whether a model is of this kind, as far as its class shows."""
        return self.model_class is None or isinstance(model, self.model_class)

    def fit(self, formula: str, rows: "pd.DataFrame", seed: int, **options: Any) -> "Model":
        """Fit the model. The options include its ``name``."""
        raise NotImplementedError

    def show(self, report: "Report", model: Any) -> None:
        """Add to the model's section whatever only this kind has."""


class LinearSpecification(Specification):
    """A model of a formula's columns, which may be splines, transforms and interactions."""

    def prepare(self, formula: str, rows: "pd.DataFrame", **options: Any) -> "Design":
        """Build the design matrix."""
        from analysis.inputs.design import build_design

        return build_design(formula, rows, **options)


class ImputingSpecification(LinearSpecification):
    """A linear model whose fitting function can impute."""

    impute: Imputations = False
    """The number of imputations, or true to choose it."""
    auxiliary: list[str] = []  # noqa: RUF012
    """Columns that help to fill the gaps."""

    @property
    def takes_gaps(self) -> bool:
        """Whether it imputes."""
        return bool(self.impute)

    def imputing(self, seed: int) -> dict[str, Any]:
        """Give the keywords for imputation, if there is any."""
        if not (self.impute or self.auxiliary):
            return {}
        return {"impute": self.impute, "auxiliary": self.auxiliary, "seed": seed}

    def prepare(self, formula: str, rows: "pd.DataFrame", **options: Any) -> "Design":
        """Build the design matrix, on all the rows if it imputes."""
        if not self.impute:
            return super().prepare(formula, rows, **options)
        from analysis.imputation.incomplete import read_incomplete

        return read_incomplete(formula, rows, self.auxiliary, **options)


class Selection(LinearSpecification):
    """A search among a formula's terms."""

    force: list[str] = []  # noqa: RUF012
    """The terms that it must keep."""

    def prepare(self, formula: str, rows: "pd.DataFrame", **options: Any) -> "Design":
        """Build the design matrix, and find the forced terms in it."""
        from analysis.selection.search import forced_terms

        design = super().prepare(formula, rows, **options)
        forced_terms(design, self.force)
        return design


def kind_of(model: "Model") -> Specification | None:
    """Find the kind that has something to show of a model that the user fitted."""
    for module in pkgutil.iter_modules(kinds.__path__):
        kind = importlib.import_module(f"{kinds.__name__}.{module.name}").Kind
        if kind.model_class and isinstance(model, kind.model_class):
            return kind()
    return None


def read_specification(values: Mapping[str, Any]) -> Specification:
    """Check a model in its long form, such as ``{"kind": "stepwise", "criterion": "aic"}``."""
    options = dict(values)
    kind = str(options.pop("kind"))
    known = [module.name for module in pkgutil.iter_modules(kinds.__path__)]
    if kind not in known:
        raise SettingError(unknown("kind of model", kind, known))
    try:
        return importlib.import_module(f"{kinds.__name__}.{kind}").Kind.checked(options)
    except SettingError as error:
        raise SettingError(f"In a model of kind {kind}: {error}") from None
