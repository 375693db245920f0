"""What a person is asked for: each column's label, its choices or range, and a typical value."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from analysis.handover.arithmetic import input_tree, leaves
from analysis.handover.plain_model import PlainModel
from analysis.inputs.codebook.amounts import declared_codes
from analysis.inputs.codebook.entry import Entry
from analysis.inputs.codebook.gaps import coded_gap
from analysis.inputs.formulas.arithmetic import IsLevel, Value
from analysis.inputs.outcome import value_label
from analysis.inputs.privacy.disguise import POOLED
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS
from analysis.models.distributions import Distribution
from analysis.models.plain_terms import Amount, Input, Levels, Part, Pieces

Kind = Literal["choice", "number", "date"]
Cell = str | bool | float

OTHER, NOT_KNOWN = "Any other value", "Not known"
TRUTHS = {"False": "No", "True": "Yes"}
# An extreme is one person's value, so it is blurred by up to this share of the range.
BLUR = 0.1


@dataclass(frozen=True)
class Choice:
    """A value that is picked by name. ``cell`` is as a frame holds it: NaN for a gap or a code.

    ``is_rare`` calls for a warning. ``is_unseen`` says that hardly any development row had it.
    """

    label: str
    cell: Cell
    is_rare: bool = False
    is_unseen: bool = False


@dataclass(frozen=True)
class Range:
    """Round numbers on either side of the lowest and of the highest development value."""

    low: float
    inner_low: float
    inner_high: float
    high: float

    @classmethod
    def around(cls, low: float, high: float) -> "Range":
        """Blur two extremes. One that is round already stays."""
        if not low < high:
            return cls(low, low, high, high)
        step = round_step(BLUR * (high - low))
        return cls(*_either_side(low, step), *_either_side(high, step))


@dataclass(frozen=True)
class Field:
    """One column as a form asks for it.

    Attributes
    ----------
    choices
        The levels, if it is picked from a list.
    gaps
        The gap, and then each special code, if the model gives a risk for them.
    codes
        The numbers that mean a gap, each with its label or an empty text.
    typical
        The rounded median or the commonest level, if the model records it.
    is_whole
        Whether its values seem to be whole numbers.
    """

    header: str
    label: str
    unit: str
    kind: Kind
    entry: Entry
    choices: tuple[Choice, ...]
    gaps: tuple[Choice, ...]
    codes: Mapping[float, str]
    range: Range | None = None
    typical: Cell | None = None
    is_whole: bool = False

    @property
    def title(self) -> str:
        """Its label, with its unit."""
        return f"{self.label} ({self.unit})" if self.unit else self.label

    def write(self, cell: Cell) -> str:
        """Write a value as a person would enter it."""
        if self.kind == "choice":
            return next(choice.label for choice in self.choices if choice.cell == cell)
        if self.kind == "date":
            return str(np.datetime64(round(float(cell)), "D"))
        return f"{float(cell) + 0.0:.12g}"


def round_step(most: float) -> float:
    """Give the largest of 1, 2 and 5 times a power of ten that is at most this."""
    power = 10.0 ** math.floor(math.log10(most))
    return max((size * power for size in (2, 5) if size * power <= most), default=power)


def _either_side(end: float, step: float) -> tuple[float, float]:
    if end:
        # Its first digit is kept, so that a small positive amount does not become 0.
        step = min(step, 10.0 ** math.floor(math.log10(abs(end))))
    steps = round(end / step, 9)
    return _tidy(math.floor(steps) * step), _tidy(math.ceil(steps) * step)


def _tidy(number: float) -> float:
    return float(f"{number:.12g}")


def headers_of(source: Input) -> list[str]:
    """Name the columns that an input reads."""
    return list(dict.fromkeys(leaf.header for leaf in leaves(input_tree(source))))


def outcome_words(model: PlainModel) -> str:
    """Say what the risk is of: ``died = yes``."""
    outcome = model.outcome
    entry = model.codebook.columns.get(outcome.name, Entry())
    return f"{entry.label or outcome.name} = {outcome.event}"


def fields_of(model: PlainModel) -> list[Field]:
    """Give a field for each column on which the risk depends, in the model's order."""
    readers: dict[str, list[Part]] = {header: [] for header in model.headers}
    for terms in (model.terms, *model.terms.undetermined):
        for part in terms.parts:
            for header in headers_of(part.input):
                readers[header].append(part)
    fields = [_field(model, header, parts) for header, parts in readers.items() if parts]
    uses = Counter(field.title for field in fields)
    return [
        replace(field, label=f"{field.label} ({field.header})") if uses[field.title] > 1 else field
        for field in fields
    ]


def _field(model: PlainModel, header: str, parts: list[Part]) -> Field:
    entry = model.codebook.columns.get(header, Entry())
    spread = model.distributions.get(header, Distribution(kind="number"))
    labels = model.number_labels.get(header, {})
    direct = [part for part in parts if input_tree(part.input) == Value(header)]
    own_codes = [code for part in direct if isinstance(part, Pieces) for code in part.codes]
    codes = {
        code: labels.get(value_label(code), "")
        for code in sorted({*declared_codes(entry), *entry.suspected_codes, *own_codes})
    }
    gaps = []
    if len(direct) == len(parts) and all(map(_takes_gaps, parts)):
        is_unseen = spread.gaps is not None and spread.gaps * model.n < FEWEST_SUBJECTS - 0.5
        gaps.append(Choice(NOT_KNOWN, math.nan, is_unseen, is_unseen))
        gaps += [
            Choice(codes[code] or f"Code {value_label(code)}", coded_gap(code))
            for code in dict.fromkeys(own_codes)
        ]
    choices = tuple(_choices(header, entry, spread, parts, labels))
    unit = _unit(entry)
    label = (entry.label or header).removesuffix(f" ({unit})")
    field = Field(header, label, unit, "choice", entry, choices, tuple(gaps), codes)
    if choices:
        return replace(field, typical=_commonest(choices, spread))
    span = next((part.input.span for part in direct if part.input.span), spread.span or entry.range)
    known = (*(span or ()), *(spread.quartiles or ()))
    is_date = "date" in (entry.type, spread.kind)
    is_whole = is_date or (bool(known) and all(float(number).is_integer() for number in known))
    return replace(
        field,
        kind="date" if is_date else "number",
        range=Range.around(*span) if span else None,
        typical=_rounded_median(spread, is_whole=is_whole),
        is_whole=is_whole,
    )


def _takes_gaps(part: Part) -> bool:
    return not isinstance(part, Amount) and part.missing is not None


def _unit(entry: Entry) -> str:
    if entry.type == "duration":
        return "days"
    implied = {"percent": "%", "seconds": "seconds"}.get(entry.scale or "")
    return entry.unit or implied or entry.currency or ""


def _choices(
    header: str, entry: Entry, spread: Distribution, parts: list[Part], labels: Mapping[str, str]
) -> Iterator[Choice]:
    """Yield a column's levels, or nothing if it is typed."""
    tables = [
        part
        for part in parts
        if isinstance(part, Levels) and input_tree(part.input) == Value(header)
    ]
    reads = [
        leaf for part in parts for leaf in leaves(input_tree(part.input)) if leaf.header == header
    ]
    tested = [leaf.level for leaf in reads if isinstance(leaf, IsLevel)]
    takes_other = False
    if tables:
        levels = [level for table in tables for level in table.values]
        takes_other = POOLED in levels or all(table.other is not None for table in tables)
    elif entry.type == "boolean":
        levels = list(TRUTHS)
    elif len(tested) == len(reads):
        levels, takes_other = [*spread.levels, *tested], True
    elif spread.kind == "number" and spread.means == (0, 1) and spread.span == (0, 1):
        levels = ["0", "1"]
    else:
        return
    for level in dict.fromkeys(levels):
        if entry.type == "boolean" and level in TRUTHS:
            yield Choice(TRUTHS[level], level == "True")
        elif level != POOLED:
            yield Choice(labels.get(level, level), level)
    if takes_other and entry.type != "boolean":
        # No real level has the pool's name, so it also serves for one that was never seen.
        is_rare = bool(tables) and POOLED not in levels
        all_named = len(spread.shares) == len(spread.levels) and set(spread.levels) <= set(levels)
        yield Choice(
            OTHER,
            POOLED,
            is_rare,
            is_unseen=bool(spread.levels) and all_named and POOLED not in levels,
        )


def _commonest(choices: tuple[Choice, ...], spread: Distribution) -> Cell | None:
    levels = spread.levels or map(value_label, spread.means)
    shares = dict(zip(levels, spread.shares, strict=False))

    def share(choice: Choice) -> float:
        as_number = str(int(choice.cell is True)) if isinstance(choice.cell, bool) else None
        return shares.get(str(choice.cell), shares.get(as_number or "", 0.0))

    commonest = max(choices, key=share)
    return commonest.cell if share(commonest) else None


def _rounded_median(spread: Distribution, *, is_whole: bool) -> float | None:
    if spread.quartiles is None or spread.span is None:
        return None
    (lower, median, upper), (low, high) = spread.quartiles, spread.span
    if lower == upper:
        return _tidy(median)
    decimals = 1 - math.floor(math.log10(upper - lower))
    rounded = round(median, min(decimals, 0) if is_whole else decimals)
    return rounded if low <= rounded <= high else _tidy(median)
