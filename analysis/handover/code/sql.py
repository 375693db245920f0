"""A model as one SELECT. SQLGlot writes its names, texts, types and functions in each dialect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlglot import exp

from analysis.core.checks import check_choice
from analysis.core.errors import SettingError, listing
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
    Lookup,
    Number,
    Test,
    Text,
    Written,
    cases,
    needs_brackets,
)
from analysis.handover.code.program import LONGEST_CHAIN, Program
from analysis.inputs.codebook.gaps import GAPS
from analysis.inputs.outcome import value_label

DIALECTS = {"sqlite": "sqlite", "duckdb": "duckdb", "postgresql": "postgres", "sqlserver": "tsql"}
ALIAS = "t"
OPERATORS = {
    "+": exp.Add,
    "-": exp.Sub,
    "*": exp.Mul,
    "<": exp.LT,
    "<=": exp.LTE,
    ">": exp.GT,
    ">=": exp.GTE,
    "=": exp.EQ,
    "<>": exp.NEQ,
}
FUNCTIONS: dict[np.ufunc, str] = {
    np.abs: "ABS",
    np.exp: "EXP",
    np.log: "LN",
    np.sqrt: "SQRT",
    np.power: "POWER",
}
# What the library has no common form for. Each is in its own dialect, and x is the column.
DAYS = {
    "sqlite": "(JULIANDAY(:x) - 2440587.5)",
    "duckdb": "(EPOCH(CAST(:x AS TIMESTAMP)) / 86400e0)",
    "postgres": "(CAST(EXTRACT(EPOCH FROM CAST(:x AS TIMESTAMP)) AS DOUBLE PRECISION) / 86400)",
    "tsql": "(DATEDIFF_BIG(MILLISECOND, '1970-01-01', :x) / 86400000e0)",
}
# SQL Server otherwise takes many different texts for equal.
EXACT_COLLATION = "Latin1_General_100_BIN2"
NO_RISK = "/* Rows that the model cannot score, such as those with a code like 999 for a value. */"


def write_sql(
    program: Program, table: str | Sequence[str], dialect: str, keep: Sequence[str] | None
) -> str:
    """Write the query. It holds the user's words only as quoted names and texts."""
    name = {own: name for name, own in DIALECTS.items()}.get(dialect, dialect)
    check_choice("dialect", name, DIALECTS)
    writer = _Writer(DIALECTS[name])
    _check_names(list(program.columns), writer.dialect)
    source = table.split(".") if isinstance(table, str) else list(table)
    if not source or not all(source):
        raise SettingError(f"Cannot read the table's name {table!r}. Give schema.table, or table.")
    keep = [keep] if isinstance(keep, str) else keep
    columns = [f"{ALIAS}.*"] if keep is None else [writer.sql(_column(name)) for name in keep]

    summands = [program.constant, *(summand.value for summand in program.summands)]
    total = _added([writer.sql(writer.value(value)) for value in summands])
    outputs = {"probability": writer.value(program.probability(Written(f"(\n{total}\n)")))}
    if program.points:
        outputs = {"points": exp.cast(exp.Var(this=f"\n{total}\n"), "BIGINT"), **outputs}
    tests = _needed([check.test for check in program.checks], writer.dialect)
    no_risk = "".join(f"WHEN {writer.sql(writer.test(test))} THEN NULL\n" for test in tests)
    for output, value in outputs.items():
        text = writer.sql(value)
        if no_risk:
            text = f"CASE\n{NO_RISK}\n{no_risk}ELSE {text}\nEND"
        columns.append(f"{text} AS {output}")
    qualified = ".".join(writer.sql(exp.to_identifier(part, quoted=True)) for part in source)
    text = "SELECT " + ",\n".join(columns) + f"\nFROM {qualified} AS {ALIAS}"
    if "\0" in text:
        raise SettingError("A name or a level holds a null character, which SQL cannot.")
    return text


def _check_names(headers: list[str], dialect: str) -> None:
    lowered = [header.lower() for header in headers]
    alike = [repr(header) for header in headers if lowered.count(header.lower()) > 1]
    if alike and dialect != "postgres":
        raise SettingError(
            f"This database cannot tell {listing(alike)} apart. Rename one, and fit again."
        )


def _needed(tests: list[Test], dialect: str) -> list[Test]:
    """Leave out the tests that another covers, or that no typed column can meet."""
    known = {own.subject: set(own.keys) for own in tests if isinstance(own, Among) and own.negated}

    def is_covered(test: Test) -> bool:
        if isinstance(test, IsUnreadable):
            return dialect != "sqlite" or IsBlank(test.column) in tests
        if isinstance(test, Among) and not test.negated and test.subject in known:
            return known[test.subject].isdisjoint(test.keys)
        return False

    return [test for test in tests if not is_covered(test)]


def _added(summands: list[str]) -> str:
    if len(summands) > LONGEST_CHAIN:
        half = len(summands) // 2
        summands = [f"({_added(own)})" for own in (summands[:half], summands[half:])]
    return "\n+ ".join(summands)


def _column(header: str) -> exp.Expr:
    # Unqualified, a misspelt name would be a text to SQLite.
    return exp.Column(this=exp.to_identifier(header, quoted=True), table=exp.to_identifier(ALIAS))


def _float(value: float) -> exp.Expr:
    """Without an exponent, databases compute in decimals or whole numbers."""
    digits = repr(value + 0.0).removesuffix(".0")
    return exp.Var(this=digits if "e" in digits else f"{digits}e0")


@dataclass(frozen=True)
class _Writer:
    dialect: str

    def sql(self, node: exp.Expr) -> str:
        return node.sql(self.dialect, copy=False)

    def value(self, node: Expression | Text) -> exp.Expr:
        match node:
            case Number(header, is_date=True):
                return exp.Var(this=DAYS[self.dialect].replace(":x", self.sql(_column(header))))
            case Number(header):
                return exp.Cast(this=_column(header), to=exp.DataType.build("DOUBLE"))
            case Text():
                return self._text(node)
            case Call():
                return self._call(node)
            case If() | Lookup():
                branches, otherwise = cases(node)
                if not branches:
                    return exp.Paren(this=self.value(otherwise))
                lines = [
                    f"WHEN {self.sql(self.test(test))} THEN {self.sql(self.value(own))}"
                    for test, own in branches
                ]
                lines.append(f"ELSE {self.sql(self.value(otherwise))} END")
                between = "\n    " if isinstance(node, Lookup) else " "
                return exp.Var(this=between.join(["CASE", *lines]))
            case Written(text):
                return exp.Var(this=text)
        return _float(node)

    def _text(self, column: Text) -> exp.Expr:
        kind = exp.DataType.build("NVARCHAR(4000)" if self.dialect == "tsql" else "TEXT")
        text: exp.Expr = exp.Trim(this=exp.Cast(this=_column(column.header), to=kind))
        if not column.case_matters:
            text = exp.Lower(this=text)
        if self.dialect == "tsql":
            text = exp.Collate(this=text, expression=exp.Var(this=EXACT_COLLATION))
        return text

    def _call(self, node: Call) -> exp.Expr:
        operands = [self.value(operand) for operand in node.operands]
        if node.function is np.log10:
            return exp.Anonymous(this="LOG10", expressions=operands)
        if node.function in (np.maximum, np.minimum):
            return self._extreme(operands, is_maximum=node.function is np.maximum)
        if node.function in FUNCTIONS:
            return exp.func(FUNCTIONS[node.function], *operands, copy=False)
        left, right = (
            exp.Paren(this=written) if needs_brackets(operand, node, position) else written
            for position, (operand, written) in enumerate(zip(node.operands, operands, strict=True))
        )
        if node.function is np.divide:
            return exp.Div(this=left, expression=right, typed=self.dialect != "duckdb")
        return OPERATORS[SIGNS[node.function]](this=left, expression=right)

    def _extreme(self, operands: list[exp.Expr], *, is_maximum: bool) -> exp.Expr:
        if self.dialect == "tsql":
            # GREATEST and LEAST came only with SQL Server 2022.
            rows = ", ".join(f"({self.sql(operand)})" for operand in operands)
            name = "MAX" if is_maximum else "MIN"
            return exp.Var(this=f"(SELECT {name}(v) FROM (VALUES {rows}) AS two(v))")
        function = exp.Greatest if is_maximum else exp.Least
        # No operand is NULL, so the database's own rule for one will do.
        ignores = self.dialect != "sqlite"
        return function(this=operands[0], expressions=operands[1:], ignore_nulls=ignores)

    def test(self, node: Test) -> exp.Expr:
        match node:
            case IsBlank(column):
                return self._is_blank(column)
            case IsUnreadable(column):
                is_gap = exp.In(this=_column(column.header), expressions=[self._listed(GAPS)])
                return exp.And(this=self._is_no_value(column), expression=exp.Not(this=is_gap))
            case Among(subject, keys, negated):
                among = exp.In(this=self.value(subject), expressions=[self._listed(keys)])
                return exp.Not(this=among) if negated else among
            case Compare(function, left, right):
                operator = OPERATORS[SIGNS[function]]
                return operator(this=self.value(left), expression=self.value(right))
            case Both(first, second):
                return exp.And(this=self.test(first), expression=self.test(second))
        raise TypeError(node)

    def _listed(self, keys: Sequence[str | float]) -> exp.Expr:
        """Keep a list on one line."""
        return exp.Var(this=", ".join(map(self._key, keys)))

    def _key(self, key: str | float) -> str:
        if not isinstance(key, str):
            return value_label(key)
        if self.dialect == "tsql":
            return self.sql(exp.National(this=key))
        return self.sql(exp.Literal.string(key))

    def _is_blank(self, column: Number | Text) -> exp.Expr:
        is_null = exp.Is(this=_column(column.header), expression=exp.Null())
        if isinstance(column, Text):
            other: exp.Expr = exp.EQ(this=self.value(column), expression=self._listed([""]))
        elif self.dialect == "sqlite":
            other = self._is_no_value(column)
        elif self.dialect == "tsql" or column.is_date:
            return is_null
        else:
            other = exp.EQ(this=self.value(column), expression=exp.Literal.string("NaN"))
        return exp.Or(this=is_null, expression=other)

    def _is_no_value(self, column: Number) -> exp.Expr:
        """SQLite keeps any text in any column, and takes a word for 0. Others raise an error."""
        cell = self.sql(_column(column.header))
        if column.is_date:
            return exp.Var(this=f"({cell} NOT LIKE '____-__-__%' OR JULIANDAY({cell}) IS NULL)")
        return exp.Var(this=f"CAST({cell} AS REAL) <> {cell}")
