"""Opening a saved model of any kind."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from analysis.additive_model.model import AdditiveModel
from analysis.additive_model.saved import SavedAdditiveModel
from analysis.core.errors import AnalysisError, DataError, unknown
from analysis.imputation.new_rows.model import FillingModel
from analysis.imputation.new_rows.saved import SavedFillingModel
from analysis.models.model import Model
from analysis.models.model_file import read_model_file
from analysis.regression.model import LinearModel
from analysis.regression.published import read_published
from analysis.regression.saved import SavedLinearModel
from analysis.regularization.model import PenalizedModel
from analysis.regularization.saved import SavedPenalizedModel
from analysis.saved.version_1 import open_version_1
from analysis.scorecards.model import Scorecard
from analysis.scorecards.saved import SavedScorecard


def _open_linear(content: dict[str, Any]) -> Model:
    return LinearModel(**SavedLinearModel.model_validate(content).attributes())


def _open_additive(content: dict[str, Any]) -> Model:
    return AdditiveModel(**SavedAdditiveModel.model_validate(content).attributes())


def _open_penalized(content: dict[str, Any]) -> Model:
    return PenalizedModel(**SavedPenalizedModel.model_validate(content).attributes())


def _open_scorecard(content: dict[str, Any]) -> Model:
    return Scorecard(**SavedScorecard.model_validate(content).attributes())


def _open_imputed(content: dict[str, Any]) -> Model:
    return FillingModel(**SavedFillingModel.model_validate(content).attributes())


KINDS: dict[str, Callable[[dict[str, Any]], Model]] = {
    "linear": _open_linear,
    "additive": _open_additive,
    "penalized": _open_penalized,
    "imputed": _open_imputed,
    "scorecard": _open_scorecard,
}


def load_model(path: str | Path) -> Model:
    """Read a model that ``Model.save`` wrote. Its predictions equal the original's to the bit.

    Parameters
    ----------
    path : str or Path
        A YAML file holds a published model, as the arguments of ``from_coefficients``.

    Returns
    -------
    Model
        It predicts and scores. What needs the training rows, such as cross-validation, it refuses.

    Examples
    --------
    >>> import analysis as an
    >>> an.logistic("admit ~ gre + gpa", an.load_example("admissions")).save("model.json")
    >>> an.load_model("model.json").terms
    ['gre', 'gpa']
    """
    path = Path(path).expanduser()
    if path.suffix.lower() in (".yml", ".yaml"):
        return read_published(path)
    version, content = read_model_file(path)
    kind = str(content.get("kind"))
    if version > 1 and kind not in KINDS:
        raise DataError(f"Cannot open {path.name}. {unknown('kind of model', kind, KINDS)}")
    try:
        return open_version_1(content) if version == 1 else KINDS[kind](content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "model"
        raise DataError(f"{path.name} is damaged ({place}: {first['msg']}).") from None
    except ValueError as error:
        raise DataError(f"{path.name} is damaged, or {error}.") from None
    except AnalysisError as error:
        raise DataError(f"{path.name} is damaged. {error}") from None
