"""What a reader calls each column: its label and unit, while a report is being written.

Code, formulas, equations and errors use headers. Whatever names a column to a reader passes it
through `named`, since nothing else can tell a column called "risk" from the word.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from analysis.core.errors import listing

# A longer label, such as a survey's whole question, would swamp a sentence or an axis.
LONGEST_LABEL = 80
# In a term or a row's label, a column follows one of these. A level follows ": ", "= " or "[".
_BEFORE_COLUMN = (
    r"(?:^|(?<=[\w)][(:])|(?<=\(\()|(?<=\w[*/+^-])|(?<=[,×*/+] )|(?<= [−-] )"
    r"|(?<=, at )|(?<= and )|(?<= where )|(?<=^Left out: )|(?<=^No risk: ))"
)
_NUMBER = r"-?[\d.,e+-]*\d"


@dataclass(frozen=True, eq=False)
class Labels:
    """A name for every header, no two of them alike, and the units that are known."""

    names: Mapping[str, str]
    units: Mapping[str, str]

    @classmethod
    def of(cls, labels: Mapping[str, str | None], units: Mapping[str, str | None]) -> "Labels":
        """Settle the names. A label that could be taken for another column gets its header."""
        wanted = {header: _fit_to_show(label) or header for header, label in labels.items()}
        claims = Counter(
            text for header, name in wanted.items() for text in {header.casefold(), name.casefold()}
        )
        names: dict[str, str] = {}
        for header, name in wanted.items():
            if name != header and claims[name.casefold()] > 1:
                name = f"{name} ({header})"
                while name.casefold() in claims:
                    name += "*"
                claims[name.casefold()] = 1
            names[header] = name
        return cls(names, {header: unit for header, unit in units.items() if unit})

    @cached_property
    def _columns(self) -> re.Pattern[str]:
        # Names are matched too, so that a text which was named before is left as it is.
        known = {*self.names, *self.names.values()}
        choice = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        return re.compile(
            rf"{_BEFORE_COLUMN}(?P<category>(?:C|factor)\()?(?P<quote>`?)(?P<header>{choice})"
            r"(?P=quote)(?(category)\))(?![\w(]|\.\w)"
            rf"(?:(?P<step> \(per {_NUMBER}\))|(?P<change> {_NUMBER} against {_NUMBER}(?=, |$)))?"
        )

    def named(self, term: str, *, unit: bool) -> str:
        """Put names in the place of a term's headers."""
        if not self.units and all(header == name for header, name in self.names.items()):
            return term

        def rename(match: re.Match[str]) -> str:
            header, step = match["header"], match["step"] or match["change"] or ""
            name, own_unit = self.names.get(header, header), self.units.get(header, "")
            if own_unit and match["change"]:
                return f"{name}{step} {own_unit}"
            if own_unit and step:
                return f"{name}{step.removesuffix(')')} {own_unit})"
            if own_unit and unit and match[0] == term and not name.endswith(f"({own_unit})"):
                return f"{name} ({own_unit})"
            return match[0] if name == header else name + step

        return self._columns.sub(rename, term)


_in_use = Labels({}, {})


def use_labels(labels: Mapping[str, str | None], units: Mapping[str, str | None]) -> None:
    """Name columns by these labels and units from now on. Both are by header."""
    global _in_use
    _in_use = Labels.of(labels, units)


def named(term: object, *, unit: bool = False) -> str:
    """Name a column, or the columns in a term such as ``ns(age, 3)`` or ``sex: F``, for a reader.

    With ``unit``, a column that stands alone is followed by its unit, as on an axis or in a table.
    """
    return _in_use.named(str(term), unit=unit)


def named_list(terms: Iterable[object], most: int = 8) -> str:
    """Name several columns or terms within a sentence."""
    return listing(map(named, terms), most)


def in_units(amount: str, header: object) -> str:
    """Follow an amount of a column with its unit, if it has one: ``10 years``."""
    return f"{amount} {_in_use.units.get(str(header), '')}".rstrip()


def _fit_to_show(label: str | None) -> str:
    words = " ".join((label or "").split())
    return words if len(words) <= LONGEST_LABEL else ""
