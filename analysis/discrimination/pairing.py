"""Deciding whether curves come from the same people, and lining up their rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from analysis.core.errors import SettingError
from analysis.discrimination.curve import RocCurve


def gather_curves(given: Sequence[Any], least: int) -> list[RocCurve]:
    """Take curves one by one, in a list or in a mapping, and give each a name of its own."""
    names = None
    if len(given) == 1 and isinstance(given[0], Mapping):
        names, given = [str(name) for name in given[0]], list(given[0].values())
    elif len(given) == 1 and isinstance(given[0], list | tuple):
        given = given[0]
    for curve in given:
        if not isinstance(curve, RocCurve):
            raise SettingError(
                f"Expected ROC curves, from roc(...) or model.roc(), not {type(curve).__name__}."
            )
    if len(given) < least:
        raise SettingError(f"Give at least {least} ROC curve{'s' * (least > 1)}.")
    names = names or [curve.name for curve in given]
    labels = [(name, curve.kind) for name, curve in zip(names, given, strict=True)]
    return [
        replace(curve, name=name if labels.count((name, curve.kind)) == 1 else f"{name} {number}")
        for number, (name, curve) in enumerate(zip(names, given, strict=True), 1)
    ]
