"""The sheet of a workbook that holds a model's tables, or its card."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from xlsxwriter.utility import xl_range_abs

from analysis.handover.code.expressions import Lookup, Number, Row
from analysis.handover.code.inputs import HUGE
from analysis.handover.code.program import MISSING, Program
from analysis.models.plain_terms import Pieces
from analysis.models.range_labels import range_labels

# The columns that a reader needs come first. After them stand those that only formulas read.
NAME, LABEL, VALUE, FIRST_KEY = range(4)


@dataclass(frozen=True)
class Styles:
    """A workbook's formats."""

    title: Any
    header: Any
    hint: Any
    probability: Any
    name: Any
    inputs: dict[str, Any]

    @classmethod
    def of(cls, book: Any) -> Self:
        """Add them to a workbook."""
        shaded = {"bg_color": "#FFF8E1", "border": 1, "border_color": "#D9D9D9"}
        # A cell of text keeps 007 and =A as they are typed.
        shown_as = {"text": "@", "date": "yyyy-mm-dd", "number": "General"}
        return cls(
            book.add_format({"bold": True, "font_size": 14}),
            book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "align": "center"}),
            book.add_format({"italic": True, "font_color": "#595959", "text_wrap": True}),
            book.add_format({"bold": True, "num_format": "0.0%"}),
            book.add_format({"bold": True, "text_wrap": True}),
            {kind: book.add_format(shaded | {"num_format": own}) for kind, own in shown_as.items()},
        )


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """Write words that stay words, even if they start with = or look like a link."""
    if text:
        sheet.write_string(row, column, text, style)


@dataclass(frozen=True)
class Placed:
    """Where the parts of a lookup stand, as references. A part that it lacks is empty.

    ``pieces`` are the columns of lower and upper ends, origins, and each power's multipliers.
    """

    blank: str
    keys: str
    values: str
    otherwise: str
    pieces: tuple[str, ...]


@dataclass
class TableSheet:
    """Writes each lookup below the last."""

    sheet: Any
    styles: Styles
    is_card: bool
    row: int = 0
    constant: str = ""
    placed: dict[Lookup, Placed] = field(default_factory=dict)

    @classmethod
    def start(cls, sheet: Any, styles: Styles, program: Program) -> Self:
        """Write the title, the rule that gives the risk, and the constant."""
        model, scale = program.model, program.points
        own = cls(sheet, styles, scale is not None, row=4)
        write_text(sheet, 0, NAME, model.name, styles.title)
        total = "the intercept plus the terms on the Score sheet"
        if scale:
            sign = "-" if scale.per_point < 0 else "+"
            total = f"{scale.offset:.10g} {sign} {abs(scale.per_point):.10g} × total points"
        event = f"{model.outcome.name} = {model.outcome.event}"
        write_text(sheet, 1, NAME, f"The log-odds that {event} are {total}.")
        write_text(sheet, 2, NAME, model.terms.reading_rule)
        headers = ["Predictor", "Value", "Points"] if scale else ["Term", "Value", "Effect"]
        for column, (header, width) in enumerate(zip(headers, (32, 36, 12), strict=True)):
            write_text(sheet, 3, column, header, styles.header)
            sheet.set_column(column, column, width)
        if scale:
            sheet.set_column(FIRST_KEY, 200, None, None, {"hidden": True})
        else:
            words = "Then: a level's spellings; or a piece's ends, origin and higher powers"
            write_text(sheet, 3, FIRST_KEY, words)
        sheet.freeze_panes(4, 0)
        sheet.fit_to_pages(1, 0)
        own.constant = own.number("Base points" if scale else "Intercept", program.constant)
        return own

    def number(self, name: str, value: float) -> str:
        """Write a coefficient, and give its reference."""
        write_text(self.sheet, self.row, NAME, name, self.styles.name)
        return self._line("", value)

    def place(self, lookup: Lookup) -> Placed:
        """Give a lookup's references, writing it first if it is new."""
        if lookup not in self.placed:
            write_text(self.sheet, self.row, NAME, lookup.name, self.styles.name)
            curve = lookup.otherwise
            of_dates = isinstance(lookup.subject, Number) and lookup.subject.is_date
            pieces = self._pieces(curve, of_dates) if isinstance(curve, Pieces) else ()
            gaps_last = sorted(lookup.rows, key=lambda row: row.label == MISSING)
            keys, values = self._rows(gaps_last) if gaps_last else ("", "")
            blank = ""
            if gaps_last and gaps_last[-1].label == MISSING:
                blank = self._range(self.row - 1, VALUE, VALUE)
            elif lookup.blank is not None:
                blank = self._line(MISSING, lookup.blank)
            other = "" if isinstance(curve, Pieces) else self._other(curve, lookup)
            self.placed[lookup] = Placed(blank, keys, values, other, pieces)
        return self.placed[lookup]

    def _other(self, value: float, lookup: Lookup) -> str:
        return self._line("(any other)", value) if lookup.takes_others else "0"

    def _line(self, label: str, value: float) -> str:
        write_text(self.sheet, self.row, LABEL, label)
        self.sheet.write_number(self.row, VALUE, value)
        self.row += 1
        return self._range(self.row - 1, VALUE, VALUE)

    def _range(self, first_row: int, first: int, last: int) -> str:
        return f"{self.sheet.name}!{xl_range_abs(first_row, first, self.row - 1, last)}"

    def _rows(self, rows: list[Row]) -> tuple[str, str]:
        first = self.row
        for row in rows:
            for column, key in enumerate(row.keys, FIRST_KEY):
                if isinstance(key, str):
                    write_text(self.sheet, self.row, column, key)
                else:
                    self.sheet.write_number(self.row, column, key)
            self._line(row.label, row.value)
        last_key = FIRST_KEY + max(len(row.keys) for row in rows) - 1
        return self._range(first, FIRST_KEY, last_key), self._range(first, VALUE, VALUE)

    def _pieces(self, curve: Pieces, of_dates: bool) -> tuple[str, ...]:
        first, ends = self.row, np.concatenate([[-HUGE], curve.edges, [HUGE]])
        rounded = [float(f"{edge:.10g}") for edge in curve.edges]
        labels = curve.labels or range_labels(rounded, is_date=of_dates)
        for label, low, high, origin, (value, *higher) in zip(
            labels, ends, ends[1:], curve.origins, curve.coefficients, strict=False
        ):
            self.sheet.write_row(self.row, FIRST_KEY, [low, high, origin, *higher])
            self._line(label, value)
        n_higher = curve.coefficients.shape[1] - 1
        columns = [*range(FIRST_KEY, FIRST_KEY + 3), VALUE]
        columns += range(FIRST_KEY + 3, FIRST_KEY + 3 + n_higher)
        return tuple(self._range(first, column, column) for column in columns)
