"""A plain refusal of ``impute``, for the fitting functions that do not take it."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from analysis.core.errors import SettingError

Arguments = ParamSpec("Arguments")
Fitted = TypeVar("Fitted")


def without_imputation(
    advice: str,
) -> Callable[[Callable[Arguments, Fitted]], Callable[Arguments, Fitted]]:
    """Make a fitting function answer ``impute`` with this advice, and not with a TypeError."""

    def decorate(fit: Callable[Arguments, Fitted]) -> Callable[Arguments, Fitted]:
        @wraps(fit)
        def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Fitted:
            if "impute" in keywords or "auxiliary" in keywords:
                raise SettingError(
                    f"{fit.__name__} does not impute: only logistic and stepwise take impute and "
                    f"auxiliary. {advice}"
                )
            return fit(*arguments, **keywords)

        return checked

    return decorate
