"""The user's own word for a record, in the place of ours."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from analysis.core.display import Column, Grid, heading
from analysis.reporting.document import blocks as b

# Our words for a record. In "does not record" and "to record" it is the verb.
NOUN = re.compile(
    r"(?<![\w-])(?:(?<!not )(?<!\bto )[Rr]ecord|[Rr]ecords|[Pp]erson|[Pp]eople)(?![\w-]|\.\w)"
)
# We put these before the noun, and never before the name of a column or a level.
_DETERMINER = re.compile(
    r"(?:\b(?:a|all|complete|each|earlier|every|few|its|new|no|one|other|per|ranks|same|such|that"
    r"|the|these|those|usable|very|whose)|\d) $",
    re.IGNORECASE,
)
_TAKES_AN = re.compile(r"(?!uni|us[eu]|eu|one\b)[aeiou]|hour|heir|hono|[AEFHILMNORSX][A-Z]")
_IRREGULAR = {"child": "children", "person": "people", "man": "men", "woman": "women"}

Part = TypeVar("Part")


@dataclass(frozen=True)
class RecordWord:
    """A noun for a record. ``kept`` holds the user's own texts in which our words stand."""

    singular: str = "record"
    plural: str = "records"
    article: str = "a"
    kept: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, setting: str, users_texts: Iterable[object] = ()) -> "RecordWord":
        """Read ``patient``. A plural or an article can be given: ``mouse/mice``, ``an heir``."""
        singular, _, plural = (" ".join(part.split()) for part in setting.partition("/"))
        article, _, rest = singular.partition(" ")
        if article in ("a", "an") and rest:
            singular = rest
        else:
            article = "an" if _TAKES_AN.match(singular) else "a"
        kept = sorted({text for text in map(str, users_texts) if NOUN.search(text)})
        return cls(singular, plural or _plural(singular), article, kept)

    @cached_property
    def _phrases(self) -> re.Pattern[str]:
        phrases = sorted(self._longer_texts(), key=len, reverse=True)
        theirs = "".join(rf"(?<!\w){re.escape(phrase)}(?!\w)|" for phrase in phrases)
        return re.compile(rf"{theirs}(?P<article>\b[Aa] )?(?P<noun>{NOUN.pattern})")

    def in_text(self, text: str) -> str:
        """Reword one of our sentences."""
        return self._phrases.sub(self._swap, text)

    def _swap(self, match: re.Match[str]) -> str:
        noun = match["noun"]
        if noun is None:
            return match[0]
        if noun in self.kept and not _DETERMINER.search(match.string[: match.start("noun")]):
            return match[0]
        word = self.plural if noun.lower() in ("records", "people") else self.singular
        if match["article"] and noun in ("record", "person"):
            return f"{match['article'][0]}{self.article[1:]} {word}"
        return (match["article"] or "") + (word[0].upper() + word[1:] if noun.istitle() else word)

    def in_block(self, part: Part) -> Part:
        """Reword a block of ours. Code, equations and markup stay as they are."""
        return part if self.singular == "record" else self._reworded(part)

    def _reworded(self, part: Any) -> Any:
        match part:
            case str():
                return self.in_text(part)
            case list():
                return [self._reworded(item) for item in part]
            case b.Span(style="code"):
                return part
            case Column(name):
                # A column of numbers that is headed "records" is our count of them.
                is_ours = part.is_numeric or name not in self.kept
                if is_ours and NOUN.search(heading(name)):
                    name = replace(self, kept=self._longer_texts()).in_text(heading(name))
                return replace(part, name=name, cells=self._reworded(part.cells))
        worded = _WORDED_FIELDS.get(type(part), ())
        changes = {name: self._reworded(getattr(part, name)) for name in worded}
        return replace(part, **changes) if changes else part

    def _longer_texts(self) -> list[str]:
        return [text for text in self.kept if not NOUN.fullmatch(text)]


_WORDED_FIELDS: dict[type, tuple[str, ...]] = {
    **dict.fromkeys((b.Span, b.Link, b.Heading, b.Paragraph, b.Finding, b.Caution), ("parts",)),
    **dict.fromkeys((b.Prose, b.Quotation), ("blocks",)),
    b.Items: ("items",),
    b.WrittenTable: ("rows",),
    b.Table: ("grid", "caption", "note"),
    b.Figure: ("picture", "caption"),
    b.Picture: ("alt",),
    b.Folded: ("label",),
    b.Skipped: ("reason",),
    Grid: ("columns",),
}


def _plural(noun: str) -> str:
    before, space, last = noun.rpartition(" ")
    if last in _IRREGULAR:
        return before + space + _IRREGULAR[last]
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")
