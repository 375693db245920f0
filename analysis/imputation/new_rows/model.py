"""A linear model that scores rows with gaps. It needs no training rows, so it can be saved."""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Self

from analysis.core.errors import SettingError
from analysis.imputation.new_rows.fit import FillingFit
from analysis.imputation.new_rows.margins import LevelMargin
from analysis.inputs.dataset import Dataset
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
        filler = model.predictor.filler
        margins = tuple(
            replace(own, levels=tuple(disguise.label(own.name, level) for level in own.levels))
            if isinstance(own, LevelMargin)
            else own
            for own in filler.margins
        )
        predictor = replace(model.predictor, filler=replace(filler, margins=margins))
        return replace(model, predictor=predictor)

    def to_saved(self) -> "SavedFillingModel":
        """Give the model as the plain data that its file holds."""
        from analysis.imputation.new_rows.saved import SavedFillingModel

        return SavedFillingModel.extending(super().to_saved(), self.predictor)


def _filling(plain: LinearModel, predictor: FillingFit) -> FillingModel:
    own = {field.name: getattr(plain, field.name) for field in fields(LinearModel)}
    return replace(FillingModel(**own), predictor=predictor, takes_gaps=True)


def _has_gaps(dataset: Dataset) -> bool:
    return bool(dataset.predictors.isna().any(axis=None))
