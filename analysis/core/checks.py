"""Checks on arguments, worded alike everywhere."""

from collections.abc import Collection
from numbers import Integral, Real

from analysis.core.errors import SettingError, unknown


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not one of the choices."""
    if value not in list(choices):
        raise SettingError(unknown(name, value, choices))


def check_fraction(name: str, value: object, *, closed: bool = False) -> None:
    """Refuse anything but a number between 0 and 1; ``closed`` allows the ends."""
    number = float(value) if isinstance(value, Real) else float("nan")
    if not (0 <= number <= 1 if closed else 0 < number < 1):
        raise SettingError(f"{name} must be a number between 0 and 1, not {value!r}.")


def check_count(name: str, value: object, least: int = 1, most: int | None = None) -> None:
    """Refuse anything but a whole number in range."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    count = int(value) if whole and isinstance(value, Integral) else least - 1
    if count < least or (most is not None and count > most):
        span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise SettingError(f"{name} must be a whole number {span}, not {value!r}.")


def check_seed(seed: object) -> None:
    """Refuse a seed that some generator in use would not take."""
    check_count("seed", seed, 0, 2**32 - 1)
