"""A model as an Excel workbook: its tables, and rows of live formulas that read them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from analysis.core.errors import LimitError
from analysis.handover.code.columns import TextColumn
from analysis.handover.code.expressions import (
    SIGNS,
    Among,
    Both,
    Call,
    Compare,
    Expression,
    If,
    IsBlank,
    IsUnreadable,
    Keys,
    Lookup,
    Number,
    Test,
    Text,
    Written,
    needs_brackets,
)
from analysis.handover.code.program import Program, Summand
from analysis.handover.code.sheet_tables import Styles, TableSheet, write_text
from analysis.inputs.codebook.gaps import GAPS

N_ROWS, FIRST_ROW = 20, 4
LONGEST_FORMULA, MOST_COLUMNS = 8192, 16_384
DAYS_TO_1970 = 25_569
FUNCTIONS: dict[np.ufunc, str] = {
    np.abs: "ABS",
    np.log: "LN",
    np.maximum: "MAX",
    np.minimum: "MIN",
}


def write_spreadsheet(program: Program, path: Path) -> None:
    """Write the workbook. The user's words stand in cells of text, and never in a formula."""
    book = xlsxwriter.Workbook(path, {"in_memory": True})
    # The same model then gives the same file.
    book.set_properties({"created": datetime(2000, 1, 1)})
    styles = Styles.of(book)
    names = ["Card", "Score"] if program.points else ["Score", "Model"]
    sheets = {name: book.add_worksheet(name) for name in [*names, "Lists"]}
    tables = TableSheet.start(sheets["Card" if program.points else "Model"], styles, program)
    formulas = _Formulas(program, tables, sheets["Lists"])
    _write_score_sheet(sheets["Score"], styles, program, formulas)
    book.close()


def _write_score_sheet(sheet: Any, styles: Styles, program: Program, own: "_Formulas") -> None:
    """Write the inputs, the results, each term's share and, hidden, the checks."""
    n_inputs, outcome = len(program.columns), program.model.outcome
    results = ["probability", "points" if program.points else "log_odds", "note"]
    headers = [*program.columns, *results, *(summand.term for summand in program.summands)]
    first_term, first_check = n_inputs + len(results), len(headers)
    last = first_check + len(program.checks)
    if last >= MOST_COLUMNS:
        raise LimitError(f"The model needs {last:,} columns, and a sheet has {MOST_COLUMNS:,}.")
    write_text(sheet, 0, 0, f"Probability that {outcome.name} = {outcome.event}", styles.title)
    advice = "Type or paste values in the shaded cells. For more rows, copy a whole row down."
    write_text(sheet, 1, 0, advice)
    for column, header in enumerate(headers):
        write_text(sheet, FIRST_ROW - 1, column, header, styles.header)
        sheet.set_column(column, column, min(max(len(header) + 2, 12), 30))
    sheet.set_column(first_term - 1, first_term - 1, 45)
    sheet.set_column(first_check, last, None, None, {"hidden": True})
    sheet.freeze_panes(FIRST_ROW, 0)
    _describe_inputs(sheet, styles, program, own)

    terms = [own.with_coefficient_cell(summand) for summand in program.summands]
    for row in range(FIRST_ROW, FIRST_ROW + N_ROWS):
        own.row = row
        cell = own.cell
        inputs = f"{cell(0)}:{cell(max(n_inputs - 1, 0))}"
        cells = {first_check: f'IF(COUNTA({inputs})=0," ","")' if n_inputs else '""'}
        for column, check in enumerate(program.checks, first_check):
            found = f'IF({own.test(check.test)},{own.listed((check.reason,))},"")'
            cells[column + 1] = f'IF({cell(column)}<>"",{cell(column)},{found})'
        values = [own.value(program.probability(Written(cell(n_inputs + 1)))), _total(own)]
        values += [own.value(term.value) for term in terms]
        places = [n_inputs, n_inputs + 1, *range(first_term, first_check)]
        for column, value in zip(places, values, strict=True):
            cells[column] = f'IF({cell(last)}<>"","",{value})'
        cells[first_term - 1] = f"TRIM({cell(last)})"
        for column, formula in cells.items():
            if len(formula) > LONGEST_FORMULA:
                raise LimitError("A term of the model is too long for a spreadsheet's formula.")
            style = styles.probability if column == n_inputs else None
            sheet.write_formula(row, column, f"={formula}", style, "")


def _total(own: "_Formulas") -> str:
    """Add the terms' cells to the constant."""
    first = len(own.program.columns) + 3
    if not own.program.summands:
        return own.tables.constant
    last = first + len(own.program.summands) - 1
    return f"{own.tables.constant}+SUM({own.cell(first)}:{own.cell(last)})"


def _describe_inputs(sheet: Any, styles: Styles, program: Program, own: "_Formulas") -> None:
    """Put each column's label and unit above it, shade its cells, and offer its levels."""
    for place, column in enumerate(program.columns.values()):
        entry = column.entry
        unit = entry.unit or ("90% is 90" if entry.scale == "percent" else "")
        words = [entry.label or "", f"({unit})" if unit else ""]
        write_text(sheet, FIRST_ROW - 2, place, " ".join(words).strip(), styles.hint)
        is_text = isinstance(column, TextColumn)
        style = styles.inputs["text" if is_text else "date" if entry.type == "date" else "number"]
        for row in range(FIRST_ROW, FIRST_ROW + N_ROWS):
            sheet.write_blank(row, place, None, style)
        if isinstance(column, TextColumn) and column.texts:
            choices = {"validate": "list", "source": f"={own.listed(column.texts)}"}
            rows = (FIRST_ROW, place, FIRST_ROW + N_ROWS - 1, place)
            sheet.data_validation(*rows, choices | {"show_error": False})


@dataclass
class _Formulas:
    """Writes the formulas of one ``row``, and puts each table and list on its sheet once."""

    program: Program
    tables: TableSheet
    lists_sheet: Any
    row: int = FIRST_ROW
    lists: dict[Sequence[str | float], str] = field(default_factory=dict)

    def cell(self, column: int | str) -> str:
        if isinstance(column, str):
            column = list(self.program.columns).index(column)
        return xl_rowcol_to_cell(self.row, column)

    def with_coefficient_cell(self, summand: Summand) -> Summand:
        first, *others = summand.factors
        if not isinstance(first, float):
            return summand
        return Summand(summand.term, (Written(self.tables.number(summand.term, first)), *others))

    def listed(self, keys: Keys) -> str:
        if keys not in self.lists:
            row = len(self.lists)
            for column, key in enumerate(keys):
                if isinstance(key, str):
                    write_text(self.lists_sheet, row, column, key)
                else:
                    self.lists_sheet.write_number(row, column, key)
            self.lists[keys] = f"Lists!{xl_range_abs(row, 0, row, len(keys) - 1)}"
        return self.lists[keys]

    def value(self, node: Expression | Text) -> str:
        match node:
            case Number(header, is_date):
                return f"({self.cell(header)}-{DAYS_TO_1970})" if is_date else self.cell(header)
            case Text(header, case_matters):
                text = f"TRIM({self.cell(header)})"
                return text if case_matters else f"LOWER({text})"
            case Written(text):
                return text
            case Call(function, operands) if function in SIGNS:
                written = (
                    f"({self.value(own)})" if needs_brackets(own, node, place) else self.value(own)
                    for place, own in enumerate(operands)
                )
                return SIGNS[function].join(written)
            case Call(function, operands):
                name = FUNCTIONS.get(function, function.__name__.upper())
                return f"{name}({','.join(map(self.value, operands))})"
            case If(test, then, otherwise):
                return f"IF({self.test(test)},{self.value(then)},{self.value(otherwise)})"
            case Lookup():
                return self._lookup(node)
        return repr(node).removesuffix(".0").upper()

    def _lookup(self, lookup: Lookup) -> str:
        table, x = self.tables.place(lookup), self.value(lookup.subject)
        value = table.otherwise
        if table.pieces:
            low, high, origin, *powers = table.pieces
            polynomial = powers.pop()
            for own in reversed(powers):
                polynomial = f"{own}+(({x})-{origin})*({polynomial})"
            value = f"SUMPRODUCT(({low}<={x})*({x}<{high})*({polynomial}))"
        if table.keys:
            found = self._matches(lookup.subject, table.keys)
            value = f"IF(SUMPRODUCT({found})>0,SUMPRODUCT({found}*{table.values}),{value})"
        if isinstance(lookup.subject, Number | Text) and table.blank:
            value = f"IF({self.test(IsBlank(lookup.subject))},{table.blank},{value})"
        return value

    def _matches(self, subject: Expression | Text, keys: str) -> str:
        """MATCH and COUNTIF would ignore case, and take * and ? for wildcards."""
        if isinstance(subject, Text):
            return f"(--EXACT(TRIM({keys}),{self.value(subject)}))"
        return f"(ISNUMBER({keys})*({keys}=({self.value(subject)})))"

    def test(self, node: Test) -> str:
        match node:
            case IsBlank(column):
                gaps = GAPS if isinstance(column, Number) else ("",)
                return self.test(Among(Text(column.header, case_matters=True), gaps))
            case IsUnreadable(column):
                is_blank = self.test(IsBlank(column))
                return f"NOT(OR(ISNUMBER({self.cell(column.header)}),{is_blank}))"
            case Among(subject, keys, negated):
                count = f"SUMPRODUCT({self._matches(subject, self.listed(keys))})"
                return f"{count}=0" if negated else f"{count}>0"
            case Compare(function, left, right):
                # A word for a gap has no size.
                return f"IFERROR({self.value(left)}{SIGNS[function]}{self.value(right)},FALSE)"
            case Both(first, second):
                return f"IF({self.test(first)},{self.test(second)},FALSE)"
        raise TypeError(node)
