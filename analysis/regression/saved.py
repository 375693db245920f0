"""The part of a saved model's file that holds terms, coefficients and their covariance."""

import math
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from analysis.core.limits import MAX_DESIGN_COLUMNS
from analysis.inputs.formulas.encoding import EncodedTerm, Encoding
from analysis.inputs.formulas.factors import Factor
from analysis.models.inference import Inference
from analysis.models.model_file import SavedModel, Schema
from analysis.models.rubin import PooledInference
from analysis.regression.coefficients import estimates
from analysis.regression.fit import LinearFit

# How far rounding can take a correlation matrix from being symmetric and positive.
ROUNDING = 1e-6


class SavedFactor(Schema):
    """A number, a category or a curve, as ``Factor`` describes it."""

    text: str
    constants: dict[str, float]
    levels: tuple[str, ...]
    reference: str
    span: tuple[float, float]
    knots: tuple[float, ...]
    centres: tuple[float, ...]
    norms: tuple[float, ...]

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        knots_rise = len(self.knots) != 1 and (np.diff(self.knots) > 0).all()
        norms_fit = not self.centres or (
            len(self.norms) == len(self.centres) + 2 and min(self.norms) > 0
        )
        if not (self.factor().columns and knots_rise and norms_fit):
            raise ValueError(f"the term {self.text} is not whole")
        return self

    def factor(self) -> Factor:
        """Give it as a model holds it."""
        return Factor(**self.model_dump())


class SavedTerm(Schema):
    """A product of factors, and the value that is subtracted from each of its columns."""

    factors: tuple[SavedFactor, ...]
    all_levels: tuple[bool, ...]
    centres: tuple[float, ...]


class SavedEncoding(Schema):
    """The terms, in the order of their columns."""

    terms: tuple[SavedTerm, ...]

    def encoding(self) -> Encoding:
        """Give it as a model holds it."""
        terms = (
            EncodedTerm(tuple(f.factor() for f in term.factors), term.all_levels, term.centres)
            for term in self.terms
        )
        return Encoding(tuple(terms))


class SavedLinearModel(SavedModel):
    """A model with a coefficient for each column of a formula."""

    kind: Literal["linear"] = "linear"
    # For people and other programs. Predictions are computed from the centred ones.
    coefficients: dict[str, float]
    # Unknown for a model from a paper.
    deviance: float | None
    null_deviance: float | None
    firth: bool
    separating: tuple[str, ...]
    errors: str
    from_likelihood: bool
    effective_df: float = Field(ge=0)
    test_df: float | None = Field(gt=0)
    hotelling: bool = False
    encoding: SavedEncoding
    centred_coefficients: list[float]
    centred_covariance: list[list[float]] | None
    # Under imputation, the covariance of the estimates from one imputation to another.
    between_imputations: list[list[float]] | None = None
    imputations: int | None = Field(None, ge=2)
    estimated: list[bool]
    unidentified: list[list[float]]

    @field_validator("deviance", "null_deviance", mode="before")
    @classmethod
    def _unknown(cls, given: object) -> object:
        return None if isinstance(given, float) and math.isnan(given) else given

    @model_validator(mode="after")
    def _check_agreement(self) -> Self:
        encoding = self.encoding.encoding()
        size = len(encoding.centres)
        rows: list[list[Any]] = [self.centred_coefficients, self.estimated, *self.unidentified]
        covariances = [
            m for m in (self.centred_covariance, self.between_imputations) if m is not None
        ]
        for matrix in covariances:
            rows += [matrix, *matrix]
        if (
            size > MAX_DESIGN_COLUMNS
            or any(len(row) != size for row in rows)
            or any(term.width != len(term.centres) for term in encoding.terms)
        ):
            raise ValueError("its terms and its coefficients do not agree")
        if not all(map(is_covariance, covariances)):
            raise ValueError("its covariance is not one that any estimates could have")
        return self

    @classmethod
    def of(cls, fit: LinearFit, inference: Inference | None, **fields: Any) -> Self:
        """Gather a reduced fit and its inference, beside the other ``fields``."""
        has_test_df = inference is not None and math.isfinite(inference.test_df)
        if isinstance(inference, PooledInference):
            fields["between_imputations"] = inference.between.tolist()
            fields["imputations"] = inference.imputations
        return cls(
            coefficients=estimates(fit).dropna().to_dict(),
            firth=fit.firth,
            errors=inference.errors if inference else "none",
            from_likelihood=inference is not None and inference.from_likelihood,
            effective_df=inference.effective_df if inference else len(fit.free),
            test_df=inference.test_df if inference and has_test_df else None,
            hotelling=inference is not None and inference.hotelling,
            encoding=SavedEncoding.model_validate(fit.encoding),
            centred_coefficients=fit.coefficients.tolist(),
            centred_covariance=inference.covariance.tolist() if inference else None,
            estimated=fit.estimated.tolist(),
            unidentified=fit.unidentified.tolist(),
            **fields,
        )

    def attributes(self) -> dict[str, Any]:
        """Give every field as a model holds it."""
        encoding, inference = self.encoding.encoding(), None
        fit = LinearFit(
            encoding,
            tuple(range(len(encoding.terms))),
            np.array(self.centred_coefficients),
            np.flatnonzero(self.estimated),
            np.array(self.unidentified).reshape(-1, len(self.estimated)),
            self.firth,
        )
        if self.centred_covariance is not None:
            inference = Inference(
                np.array(self.centred_covariance),
                self.effective_df,
                self.errors,
                self.from_likelihood,
                self.test_df or math.inf,
                self.hotelling,
            )
        if inference is not None and self.between_imputations and self.imputations:
            between = np.array(self.between_imputations)
            inference = PooledInference(
                **vars(inference), between=between, imputations=self.imputations
            )
        return {
            **self.shared_attributes(),
            "deviance": math.nan if self.deviance is None else self.deviance,
            "null_deviance": math.nan if self.null_deviance is None else self.null_deviance,
            "separating": self.separating,
            "headers": encoding.headers,
            "predictor": fit,
            "inference": inference,
        }


def is_covariance(rows: list[list[float]]) -> bool:
    """Tell whether a matrix is symmetric and has no negative variance, within rounding."""
    matrix = np.array(rows)
    if (matrix.diagonal() < 0).any():
        return False
    errors = np.sqrt(np.where(matrix.diagonal() > 0, matrix.diagonal(), 1))
    correlation = matrix / errors / errors[:, None]
    is_symmetric = np.allclose(correlation, correlation.T, rtol=0, atol=ROUNDING)
    return bool(is_symmetric and np.linalg.eigvalsh(correlation)[0] > -ROUNDING * len(matrix))
