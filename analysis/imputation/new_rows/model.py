"""A linear model that scores rows with gaps. It needs no training rows, so it can be saved."""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Self

from analysis.core.errors import SettingError
from analysis.imputation.new_rows.fit import FillingFit
from analysis.imputation.new_rows.margins import LevelMargin, Margin
from analysis.inputs.dataset import Dataset
from analysis.inputs.privacy.for_models import holders_of
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS, holds_text
from analysis.models.closed_test import Fullest
from analysis.models.recalibration import Recalibration
from analysis.regression.fit import Firth, LinearFit
from analysis.regression.model import LinearModel

if TYPE_CHECKING:
    from analysis.imputation.new_rows.saved import SavedFillingModel


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FillingModel(LinearModel):
    """A ``LinearModel`` that gives a row with gaps its mean risk over the values that fit it.

    Such a row has a wider interval and a note. Its outcome is never read.
    """

    predictor: FillingFit
    takes_gaps: bool = True

    @property
    def imputes(self) -> bool:
        """True: a row with a gap gets its risk from imputed values."""
        return True

    @property
    def auxiliary(self) -> list[str]:
        """The filler's columns that the formula does not read."""
        return [name for name in self.predictor.filler.headers if name not in self.headers]

    def _shifted(self, shift: float, dataset: Dataset) -> LinearFit:
        moved = super()._shifted(shift, dataset)
        return self.predictor.under_line(moved, shift, 1.0)

    def _recalibrated(self, line: Recalibration, dataset: Dataset) -> "FillingModel":
        plain = super()._recalibrated(line, dataset)
        return _filling(
            plain, self.predictor.under_line(plain.predictor, line.intercept, line.slope)
        )

    def _refit_to(self, dataset: Dataset, firth: Firth = "auto") -> "FillingModel":
        if _has_gaps(dataset):
            raise SettingError(
                "These rows have gaps, so a refit must impute them. Fit the formula to them with "
                'impute, or update the "intercept" or the "slope".'
            )
        plain = super()._refit_to(dataset, firth)
        return _filling(plain, FillingFit.of(plain.predictor, self.predictor.filler))

    def _refit_for_test(self, dataset: Dataset) -> Fullest | None:
        return None if _has_gaps(dataset) else super()._refit_for_test(dataset)

    def disguised(self) -> Self:
        """Give the same model with placeholders for the levels that few subjects have."""
        model = super().disguised()
        if (disguise := model.disguise) is None:
            return model
        return model._with_margins(
            [
                replace(own, levels=tuple(disguise.label(own.name, level) for level in own.levels))
                if isinstance(own, LevelMargin)
                else own
                for own in model.predictor.filler.margins
            ]
        )

    def without_rare_names(self) -> Self:
        """Also forget the rare levels of auxiliary columns, which then tell it nothing."""
        model = super().without_rare_names()
        if self.training is None:
            return model
        holders, margins = holders_of(self.training.dataset), []
        for margin in model.predictor.filler.margins:
            is_auxiliary = margin.name in self.auxiliary and margin.name in holders.data
            if is_auxiliary and isinstance(margin, LevelMargin):
                values = holders.data[margin.name]
                held = holders.count(values) if holds_text(values) else {}
                margin = margin.without_names({n for n in held if held[n] < FEWEST_SUBJECTS})
            margins.append(margin)
        return model._with_margins(margins)

    def _with_margins(self, margins: list[Margin]) -> Self:
        filler = replace(self.predictor.filler, margins=tuple(margins))
        return replace(self, predictor=replace(self.predictor, filler=filler))

    def to_saved(self) -> "SavedFillingModel":
        """Give the model as the plain data that its file holds."""
        from analysis.imputation.new_rows.saved import SavedFillingModel

        return SavedFillingModel.extending(super().to_saved(), self.predictor)


def _filling(plain: LinearModel, predictor: FillingFit) -> FillingModel:
    own = {field.name: getattr(plain, field.name) for field in fields(LinearModel)}
    return replace(FillingModel(**own), predictor=predictor, takes_gaps=True)


def _has_gaps(dataset: Dataset) -> bool:
    return bool(dataset.predictors.isna().any(axis=None))
