"""Users' labels as figure text: whole, wrapped to a width, and never read as markup."""

from collections.abc import Iterator

import regex

from analysis.core.bidi import isolate_right_to_left, without_isolates
from analysis.plots.fonts import text_width

_INVISIBLE = "\u200b"
_IDEOGRAPH = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001\u3002\uff0c\uff09\u300d]"
_CLOSING = r"[\p{Pe}\p{Po}\p{Lm}\p{M} ]"
# Where a line may end, from the best place to the last resort.
_BREAKS = tuple(
    regex.compile(pattern)
    for pattern in (
        # Between words, but not within brackets, which hold a unit or an interval.
        rf"(?:(?<=[ _])|(?<={_IDEOGRAPH})(?!{_CLOSING}))(?![^(\uff08]*[)\uff09])",
        rf"(?<=[ _])|(?<={_IDEOGRAPH})(?!{_CLOSING})",
        r"(?<=[-/.,:;])(?=\p{L})|(?<=\p{Ll})(?=\p{Lu})",
    )
)
# A letter with its accents. Thai and Lao write some vowels before their consonant.
_LETTER = regex.compile(r"\p{Logical_Order_Exception}?\X")


def plain(text: object) -> str:
    """Keep a label as text.

    matplotlib reads whatever lies between two ``$`` as maths, and leaves out of a legend any
    label that starts with ``_``.
    """
    words = isolate_right_to_left(regex.sub(r"[^\P{Cc}\n]", " ", str(text))).replace("$", r"\$")
    return _INVISIBLE + words if words.startswith("_") else words


def as_written(text: str) -> str:
    """Undo ``plain``."""
    return without_isolates(text.removeprefix(_INVISIBLE).replace(r"\$", "$"))


def wrapped(text: object, width: float) -> str:
    """Break a label into lines of at most ``width`` points, and keep it as text. Nothing is cut."""
    lines = []
    for paragraph in str(text).split("\n"):
        lines.append("")
        for piece in _pieces(regex.sub(r"[ \t\r]+", " ", paragraph).strip(), width):
            if lines[-1] and text_width((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return plain("\n".join(line.strip() for line in lines))


def _pieces(text: str, width: float, depth: int = 0) -> Iterator[str]:
    """Split at the best places, and at worse ones only within a piece that is still too wide."""
    if text_width(text.rstrip()) <= width:
        yield text
    elif depth == len(_BREAKS):
        yield from _LETTER.findall(text)
    else:
        for piece in _BREAKS[depth].split(text):
            yield from _pieces(piece, width, depth + 1)
