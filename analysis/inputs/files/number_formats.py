"""The number formats that change what a workbook's cell means: 0.9 as 90%, and 7 as 007."""

import re
from decimal import Decimal

# Quoted text, escaped signs, padding and colours, none of which changes the number.
DECORATION = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
ZERO_PADDED = re.compile(r"(00+)(?:\.0+)?")
THREE_DECIMALS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
EXCEL_DIGITS = 15


def plain_number(number: float) -> str:
    """Write a stored number so that it reads back the same under either decimal mark."""
    return _unambiguous(repr(number).removesuffix(".0"))


def formatted_number(number: float, code: str) -> str:
    """Write a number as its format means it, with every digit that the format rounds away."""
    digits = _digits(code)
    if "%" in digits:
        percent = Decimal(f"{number:.{EXCEL_DIGITS}g}").scaleb(2)
        return _unambiguous(f"{percent:f}") + "%"
    padding = ZERO_PADDED.fullmatch(digits)
    if padding is None or number < 0:
        return plain_number(number)
    whole, point, decimals = plain_number(number).partition(".")
    return whole.zfill(len(padding[1])) + point + decimals


def changes_meaning(code: str) -> bool:
    """Tell whether a format shows a percentage or leading zeros."""
    digits = _digits(code)
    return "%" in digits or ZERO_PADDED.fullmatch(digits) is not None


def _digits(code: str) -> str:
    return DECORATION.sub("", code).partition(";")[0].strip()


def _unambiguous(text: str) -> str:
    """A fourth decimal keeps a stored 1.234 from ever being taken for 1234."""
    return f"{text}0" if text[-4:-3] == "." and THREE_DECIMALS.fullmatch(text) else text
