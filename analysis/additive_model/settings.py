"""Checking what the user asks of an additive model against its columns."""

from collections.abc import Mapping, Sequence
from typing import Literal

from analysis.additive_model.fitting.learner import Settings
from analysis.core.errors import SettingError, unknown
from analysis.inputs.outcome import value_label
from analysis.models.by_column.dataset import AdditiveDataset
from analysis.models.by_column.variables import Labels

Interactions = Literal["auto", "none"] | Sequence[tuple[str, str]] | bool | None

SIGNS = {"up": 1, "down": -1}
WORDS = ("auto", True, "none", False, None)


def read_settings(
    dataset: AdditiveDataset, monotone: Mapping[str, str] | None, interactions: Interactions
) -> Settings:
    """Refuse an unknown column or level, and any wishes that conflict."""
    _check_references(dataset)
    signs = _signs(dataset, {} if monotone is None else monotone)
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for first, second in [*dataset.pairs, *_listed_pairs(interactions)]:
        for name in (first, second):
            _check_predictor(dataset, name, "interactions")
            if name in signs:
                raise SettingError(
                    f"{name!r} is monotone, so it cannot be in an interaction, which could turn "
                    "its curve round for some people. Drop one of the two settings."
                )
        if first == second:
            raise SettingError(f"An interaction needs two columns, not {first!r} twice.")
        pairs.setdefault(frozenset((first, second)), (first, second))
    return Settings(signs, tuple(pairs.values()), search=interactions in ("auto", True))


def _signs(dataset: AdditiveDataset, monotone: Mapping[str, str]) -> dict[str, int]:
    if not isinstance(monotone, Mapping):
        raise SettingError('monotone maps a column to "up" or "down", as in {"income": "down"}.')
    for name, way in monotone.items():
        _check_predictor(dataset, name, "monotone")
        if not isinstance(way, str) or way not in SIGNS:
            raise SettingError(f'In monotone, {name!r} must be "up" or "down", not {way!r}.')
        if dataset.is_category(name):
            raise SettingError(
                f"{name!r} is a category, so it has no up or down. Code its levels as numbers."
            )
    return {name: SIGNS[way] for name, way in monotone.items()}


def _listed_pairs(interactions: Interactions) -> Sequence[tuple[str, str]]:
    if isinstance(interactions, list | tuple):
        if all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in interactions):
            return interactions
    elif isinstance(interactions, str | bool | None) and interactions in WORDS:
        return []
    raise SettingError(
        f'interactions must be "auto", "none" or a list of pairs such as [("age", "sex")], '
        f"not {interactions!r}."
    )


def _check_predictor(dataset: AdditiveDataset, name: str, setting: str) -> None:
    if name not in dataset.headers:
        raise SettingError(f"In {setting}: " + unknown("predictor", name, dataset.headers))


def _check_references(dataset: AdditiveDataset) -> None:
    for name, level in dataset.reference.items():
        column = dataset.variables.get(name)
        if isinstance(column, Labels) and value_label(level) not in column.levels:
            raise SettingError(f"In {name!r}: " + unknown("level", level, column.levels))
