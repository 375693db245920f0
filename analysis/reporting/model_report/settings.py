"""The settings of the model report."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from analysis.core.errors import DataError, SettingError
from analysis.core.yaml_text import parse_yaml
from analysis.reporting.model_report.specification import Imputations, read_specification
from analysis.reporting.parameters.base import Fraction, Resamples, ThresholdRange
from analysis.reporting.parameters.study import StudySettings

if TYPE_CHECKING:
    from analysis.inputs.codebook.book import Codebook
    from analysis.inputs.readers import DataFile

MAX_MODELS = 12
CBIND_ELSEWHERE = (
    "A report takes no cbind(). Give the events and the non-events a row each, and their counts "
    "as the frequency (--frequency)."
)
# The kinds of selection that each option tunes.
SELECTION_OPTIONS = {
    "criterion": ("stepwise", "forward", "backward"),
    "enter": ("stepwise", "forward"),
    "stay": ("stepwise", "backward"),
    "max_terms": ("auc",),
    "force": ("stepwise", "forward", "backward", "auc"),
}
# These name a place in one file, and would pick the wrong one in another.
OF_ONE_FILE = ("sheet", "skip_rows")
# A notebook that fits its own models has no use for the first, and its models settle the second.
CHOOSE_MODELS = (
    *("model", "additive", "monotone", "recipe", "main", "exclude", "include", "pool_rare_levels"),
    *("categories", "reference", "firth", "select", "maximize_auc", *SELECTION_OPTIONS),
    *("impute", "auxiliary", "scorecard"),
)
DESCRIBE_ROWS = ("outcome", "event", "frequency", "weights", "cluster", "strata", "prevalence")


class Settings(StudySettings):
    """Fit, validate and compare models on your own file."""

    runs_code: ClassVar[tuple[str, ...]] = ("recipe",)

    model: list[Any] = Field([], max_length=MAX_MODELS)
    """A model's predictors, with or without a label: "A: smoker + ns(age, 3)". Another kind of
    model is written as "{kind: stepwise, terms: a + b}". The default is an additive model of
    every sensible column, with the linear model beside it."""
    exposure: str | None = None
    """A column whose association with the outcome is the question. The report then gives its
    crude and adjusted odds ratios and its risks, in place of the sections on prediction."""
    compare: list[str] = Field([])
    """Given twice: the two values of the exposure to compare, the baseline first. The default is
    each level against the reference, or the upper quartile against the lower."""
    additive: bool | None = None
    """Fit an additive model, which finds its own curves and uses rows with gaps. It is the main
    model unless model or select is given, and otherwise fitted only if asked for."""
    scorecard: bool = False
    """Build a card of whole points from the first model's columns, and make it the main model.
    For its options, write a model as "{kind: scorecard, max_points: 5}"."""
    monotone: dict[str, Literal["up", "down"]] = Field({})
    """A number with which an additive model's or a scorecard's risk may only rise or fall,
    as in income=down."""
    challenger: bool | None = None
    """Try gradient boosting on the same folds, to see whether anything is left on the table. The
    default is to do so where the default additive model is fitted."""
    recipe: Path | None = None
    """A Python file to run, whose variable called recipe is a model of your own: a Recipe or a
    scikit-learn classifier. It is given the first model's columns."""
    main: str | None = None
    """The label of the model that the findings are about. The default is the first."""
    exclude: list[str] = Field([])
    """A column to keep out of the default model, and out of "." in a formula."""
    include: list[str] = Field([])
    """A column to put in the default model, although it looks like a key or a date."""
    pool_rare_levels: bool = True
    """In those columns, pool the levels that fewer than five subjects have."""
    categories: list[str] = Field([])
    """A column of numbers that are codes for levels."""
    reference: dict[str, str] = Field({})
    """A category's reference level, as in stage=1. The default is its first."""
    prevalence: Fraction | None = None
    """The population's rate of events, if the file is a case-control study or oversamples them.
    Risks, predictive values, calibration and net benefit are then that population's."""
    firth: Literal["auto", "always", "never"] = "auto"
    """When to use Firth's estimate. auto: where no ordinary estimate exists."""
    impute: Imputations = False
    """Keep the rows with gaps in a logistic model, by multiple imputation. Without a number, the
    number of imputations is chosen from the data. The default model is then logistic."""
    auxiliary: list[str] = Field([])
    """A column that helps to impute the gaps, and is no part of the model."""
    select: Literal["stepwise", "forward", "backward", "auc"] | None = None
    """Choose among the first model's terms, and make the result the main model. auc adds the term
    that raises the AUC most, and finds the size by cross-validation."""
    criterion: Literal["p", "aic", "bic"] = "p"
    """What decides a step of stepwise, forward or backward selection."""
    enter: Fraction = 0.15
    """The largest p-value with which a term enters."""
    stay: Fraction = 0.15
    """The largest p-value with which a term stays."""
    max_terms: int = Field(20, ge=1, le=200)
    """The most terms that selection by AUC tries."""
    force: list[str] = Field([])
    """A term that selection must keep."""
    maximize_auc: bool = False
    """Add the linear score of the first model's terms that has the highest AUC."""
    folds: int = Field(10, ge=2, le=100)
    """The folds of cross-validation."""
    repeats: int | None = Field(None, ge=1, le=1000)
    """Its repeats. The default is 5, or 1 where refitting is slow."""
    n_boot: Resamples | None = None
    """Resamples for the optimism correction. The default is 200. Where refitting is slow it is 50,
    and none for an additive model or the linear one beside it."""
    validation: Path | None = None
    """A second file on which to test the models, with the same columns."""
    validation_reading: dict[str, Any] = Field({})
    """A reading option for that file alone, as in sheet=2024. Otherwise it is read with the first
    file's options, except sheet and skip_rows."""
    period: str | None = None
    """A column of dates, or of labels such as 2024-03. The main model is fitted again without the
    latest period, and tested on that. The default model leaves the column out."""
    site: str | None = None
    """A column of sites. The main model is fitted again without each in turn, and tested there."""
    cutoff: list[Fraction] = Field([], max_length=50)
    """A predicted risk at which to give sensitivity and the rest. The default is a range."""
    thresholds: ThresholdRange | None = None
    """The lowest and the highest risk at which anyone would act, as in 0.05,0.2. Net benefit and
    the default cut-offs keep to that range."""
    subgroup: list[str] = Field([], max_length=20)
    """A column within whose levels, or quarters, to assess the main model."""
    profile: list[dict[str, str]] = Field([], max_length=200)
    """A person to predict for, as in "age=65, smoker=yes". Other predictors take typical values."""

    @field_validator("model")
    @classmethod
    def _short_or_long(cls, given: list[Any]) -> list[Any]:
        models: list[Any] = []
        for item in given:
            is_yaml = isinstance(item, str) and item.lstrip().startswith("{")
            model = parse_yaml(item, "model") if is_yaml else item
            if isinstance(model, dict) and "kind" in model:
                options = read_specification(model).model_dump(mode="json", exclude_unset=True)
                models.append({"kind": model["kind"], **options})
            elif isinstance(model, str) and re.search(r"\bcbind\(.*~", model):
                raise SettingError(CBIND_ELSEWHERE)
            elif isinstance(model, str | int):
                models.append(str(model))
            elif isinstance(model, dict) and "terms" not in model:
                # YAML takes "A: smoker + age" for a mapping.
                models += [f"{label}: {terms}" for label, terms in model.items()]
            else:
                raise ValueError("give a formula's right side, or a mapping that has a kind")
        return models

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        for name in self._idle_options():
            if getattr(self, name) != type(self).model_fields[name].default:
                methods = " or ".join(SELECTION_OPTIONS[name])
                raise SettingError(f"{name} has no effect unless select is {methods}.")
        if self.compare and (len(self.compare) != 2 or not self.exposure):
            raise SettingError("compare takes two values of an exposure.")
        if self.firth == "always" and self.select:
            raise SettingError("Selection fits by maximum likelihood, so firth cannot be always.")
        if self.auxiliary and not self.impute:
            raise SettingError("auxiliary columns only help to fill gaps. Give impute too.")
        if self.impute and self.select == "auc":
            raise SettingError("Under impute, terms are selected by p-value, and not by AUC.")
        if self.validation_reading and not self.validation:
            raise SettingError("validation_reading has no effect without a validation file.")
        return self

    def other_template(self) -> str | None:
        """Hand a question about an exposure to its own template."""
        return "exposure_report" if self.exposure else None

    @classmethod
    def from_version_1(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Keep the linear model that was the default, with a coefficient for every level."""
        former = {}
        if not values.get("model"):
            former["additive"] = False
        if "." in str(values.get("model") or "."):
            former["pool_rare_levels"] = False
        return former | values

    @property
    def has_default_lineup(self) -> bool:
        """Whether the additive model stands first, with the linear one beside it."""
        is_chosen = self.model or self.select or self.impute or self.scorecard
        return not is_chosen and self.additive is not False

    @property
    def has_challenger(self) -> bool:
        """Whether gradient boosting is tried."""
        return self.has_default_lineup if self.challenger is None else self.challenger

    def held_out_by(self) -> list[str]:
        """Name the columns by which rows are held out."""
        return [name for name in (self.period, self.site) if name]

    def listed_models(self) -> list[Any]:
        """Give the models as text or in their long form, or else the default one."""
        return self.model or ["."]

    def _idle_options(self) -> list[str]:
        return [name for name, methods in SELECTION_OPTIONS.items() if self.select not in methods]

    def validation_options(self, codebook: "Codebook") -> dict[str, Any]:
        """Give the options for reading the validation file through the first file's codebook."""
        shared = {name: value for name, value in self.reading().items() if name not in OF_ONE_FILE}
        return shared | {"codebook": codebook} | self.validation_reading

    def read_validation(self, codebook: "Codebook") -> "DataFile":
        """Read the validation file through the first file's codebook."""
        from analysis.inputs.readers import read_file

        assert self.validation is not None
        try:
            return read_file(self.validation, **self.validation_options(codebook))
        except DataError as error:
            raise DataError(
                f"{error} An option for reading the validation file is written "
                "--validation-reading NAME=VALUE."
            ) from None

    def validation_name(self) -> str:
        """Name the validation data for a reader, without its folders."""
        name, sheet = self.shareable()["validation"], self.validation_reading.get("sheet")
        return name if sheet is None else f"{name} (sheet {sheet})"

    def shareable(self) -> dict[str, Any]:
        """Give plain values, leaving out the options that were not used."""
        idle = self._idle_options()
        return {name: value for name, value in super().shareable().items() if name not in idle}
