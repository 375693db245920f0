"""What the settings amount to: one set of rows, and the models to fit on it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.core.errors import DataError, SettingError, listing, unknown
from analysis.inputs.columns import Sampling
from analysis.inputs.design import LeftOut, usable_rows
from analysis.inputs.formula import write_formula
from analysis.inputs.outcome import Outcome, find_outcome
from analysis.inputs.read_options import ReadOptions
from analysis.inputs.readers import DataFile, read_file
from analysis.inputs.screening import screen_columns
from analysis.regression.logistic import logistic
from analysis.regression.model import Model
from analysis.reporting.model_report.formulas import read_models
from analysis.reporting.settings.model_report import Settings

# Past this, a resample costs more and its noise matters less.
MANY_ROWS = 100_000
FIRTH: dict[str, Any] = {"auto": "auto", "always": True, "never": False}


@dataclass(frozen=True, eq=False)
class Study:
    """A file made ready for the models.

    Attributes
    ----------
    source : DataFile
        Every row, and how the file was read.
    rows, left_out
        The rows that every model can use, and why the others cannot.
    formulas : dict of str to str
    predictors : list of str
        The columns that any model reads.
    passed_over : dict of str to str
        The columns that the default model or ``.`` left out, and why.
    sampling : dict of str to str
        The frequency, weights and cluster columns that were named.
    """

    settings: Settings
    source: DataFile
    outcome: Outcome
    rows: pd.DataFrame
    left_out: LeftOut
    formulas: dict[str, str]
    predictors: list[str]
    passed_over: dict[str, str]
    sampling: dict[str, Any]

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that every way of fitting takes."""
        return {"event": self.outcome.event, "reference": self.settings.reference, **self.sampling}

    @property
    def _is_slow(self) -> bool:
        searching = self.settings.select == "auc" or self.settings.maximize_auc
        return searching or len(self.rows) > MANY_ROWS

    @property
    def repeats(self) -> int:
        """How often to repeat the cross-validation."""
        return self.settings.repeats or (1 if self._is_slow else 5)

    @property
    def n_boot(self) -> int:
        """How many resamples correct for optimism."""
        return self.settings.n_boot or (50 if self._is_slow else 200)

    def fit(self) -> list[Model]:
        """Fit every model, the main one first."""
        settings = self.settings
        models = [
            logistic(formula, self.rows, firth=FIRTH[settings.firth], name=name, **self.options)
            for name, formula in self.formulas.items()
        ]
        name, formula = next(iter(self.formulas.items()))
        if settings.maximize_auc:
            from analysis.ranking.model import maximize_auc

            label = f"{name} (highest AUC)"
            models.append(
                maximize_auc(formula, self.rows, seed=settings.seed, name=label, **self.options)
            )
        if settings.select:
            models.insert(0, self._select(formula, f"{name} (selected)"))
        return models

    def _select(self, formula: str, name: str) -> Model:
        from analysis.selection.forward import forward_select
        from analysis.selection.stepwise import stepwise

        settings = self.settings
        options = {"force": settings.force, "name": name, **self.options}
        if settings.select == "auc":
            return forward_select(
                formula, self.rows, max_terms=settings.max_terms, seed=settings.seed, **options
            )
        method = str(settings.select)
        return stepwise(
            formula,
            self.rows,
            settings.enter,
            settings.stay,
            method=method,
            criterion=settings.criterion,
            **options,
        )


def prepare_study(settings: Settings) -> Study:
    """Read the file, settle the event and the formulas, and find the rows that all models share."""
    source = read_file(
        settings.file,
        **settings.model_dump(include=set(ReadOptions.model_fields), exclude_defaults=True),
    )
    data, headers = source.data, list(source.data.columns)
    sampling = {
        role: name
        for role in ("frequency", "weights", "cluster")
        if (name := getattr(settings, role))
    }
    roles = [settings.outcome, *sampling.values()]
    for name in (
        *roles,
        *settings.exclude,
        *settings.categories,
        *settings.reference,
        *settings.subgroup,
    ):
        if name not in headers:
            raise SettingError(unknown("column", name, headers))
    outcome = find_outcome(data[settings.outcome], settings.event)
    codes = [name for name in (*settings.categories, *settings.reference) if name not in roles]
    data = data.astype(dict.fromkeys(codes, "category"))

    texts = settings.model or ["."]
    models = read_models(texts, outcome.name, headers, [*roles, *settings.exclude])
    passed_over: dict[str, str] = {}
    if any("." in text for text in texts):
        screened = screen_columns(data, [*roles, *settings.exclude]).left_out
        unscreened, models = (
            models,
            read_models(texts, outcome.name, headers, [*roles, *settings.exclude, *screened]),
        )
        if models != unscreened:
            used = {name for formula in models.values() for name in formula.columns}
            passed_over = {name: why for name, why in screened.items() if name not in used}
    predictors = list(dict.fromkeys(name for f in models.values() for name in f.columns))
    if not predictors:
        reasons = listing(f"{name} ({why})" for name, why in passed_over.items())
        raise DataError("No model has a predictor." + f" Left out: {reasons}." * bool(reasons))

    gaps = {
        f"{name} is missing": data[name].isna().to_numpy() for name in (outcome.name, *predictors)
    }
    usable, left_out = usable_rows(
        len(data), gaps | Sampling.read(len(data), data, **sampling).unusable()
    )
    formulas = {name: write_formula(outcome.name, f.terms) for name, f in models.items()}
    rows = data[usable] if left_out.rows else data
    return Study(
        settings, source, outcome, rows, left_out, formulas, predictors, passed_over, sampling
    )
