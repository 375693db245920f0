"""A model as a SAS DATA step."""

import re
import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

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
from analysis.handover.code.program import Program, Summand
from analysis.inputs.outcome import value_label

LONGEST_NAME, LINE_WIDTH = 32, 100
# SAS counts days from 1960. A larger count than that of the year 9999 is a datetime, in seconds.
DAYS_TO_1970, LAST_DAY = 3653, 2_936_547
FUNCTIONS: dict[np.ufunc, str] = {np.maximum: "max", np.minimum: "min"}
# A line may break at any space but those inside quotation marks.
WORD = re.compile(r"(?:'[^']*'|[^\s'])+")


def write_sas(program: Program, table: str, out: str) -> str:
    """Write the step. Texts are in single quotes, where the macro processor leaves them alone."""
    n_factors = max((len(summand.factors) for summand in program.summands), default=0)
    total = "points" if program.points else "_log_odds"
    working = [f"_factor{place + 1}" for place in range(n_factors)]
    _check_names([*program.columns, "probability", "probability_note", total, *working])
    longest = max((len(check.reason.encode()) for check in program.checks), default=1)
    lines = ["options validvarname=any;", f"data {_data_set(out)};", f"set {_data_set(table)};"]
    lines += [f"length probability_note $ {longest};", "probability_note = ' ';"]
    lines += ["probability = .;", f"{total} = .;", *(f"{name} = .;" for name in working)]
    for position, check in enumerate(program.checks):
        note = f"probability_note = {_quoted(check.reason)};"
        lines.append(f"{'else if' if position else 'if'} {_test(check.test)} then {note}")
    lines += ["if missing(probability_note) then do;", f"{total} = {_value(program.constant)};"]
    for summand in program.summands:
        lines += _add(summand, total)
    lines += [f"probability = {_value(program.probability(Written(total)))};", "end;"]
    if dropped := working if program.points else [total, *working]:
        lines.append(f"drop {' '.join(dropped)};")
    return "\n".join(_laid_out([*lines, "run;"])) + "\n"


def _check_names(names: list[str]) -> None:
    if long := [repr(name) for name in names if len(name.encode()) > LONGEST_NAME]:
        raise SettingError(
            f"A name in SAS has {LONGEST_NAME} bytes at most, unlike {listing(long)}. "
            "Rename the column, and fit again."
        )
    upper = [name.upper() for name in names]
    if alike := [name for place, name in enumerate(names) if name.upper() in upper[place + 1 :]]:
        raise SettingError(
            f"To SAS, {alike[0]!r} has the name of another column or of a result. "
            "Rename it, and fit again."
        )


def _data_set(name: str) -> str:
    if not re.fullmatch(r"([A-Za-z_]\w{0,7}\.)?[A-Za-z_]\w{0,31}", name, re.ASCII):
        raise SettingError(f"{name!r} is no name for a SAS data set. Give one such as work.people.")
    return name


def _quoted(text: str) -> str:
    if not text.isprintable():
        raise SettingError(f"{text!r} cannot be exported to SAS: it holds a control character.")
    return "'" + (text.replace("'", "''") or " ") + "'"


def _name(header: str) -> str:
    # A plain name such as "not" or "in" could be read as an operator.
    return f"{_quoted(header)}n"


def _add(summand: Summand, total: str) -> Iterator[str]:
    factors = []
    for place, factor in enumerate(summand.factors, 1):
        if isinstance(factor, Lookup):
            yield from _assign(f"_factor{place}", factor)
            factor = Written(f"_factor{place}")
        factors.append(factor)
    added = Call(np.add, (Written(total), Summand(summand.term, tuple(factors)).value))
    yield f"{total} = {_value(added)};"


def _assign(name: str, lookup: Lookup) -> Iterator[str]:
    branches, otherwise = cases(lookup)
    for position, (test, value) in enumerate(branches):
        yield f"{'else if' if position else 'if'} {_test(test)} then {name} = {_value(value)};"
    yield f"{'else ' if branches else ''}{name} = {_value(otherwise)};"


def _value(node: Expression | Text) -> str:
    match node:
        case Number(header, is_date):
            return f"({_name(header)} - {DAYS_TO_1970})" if is_date else _name(header)
        case Text(header, case_matters):
            return f"cats({_name(header)})" if case_matters else f"lowcase(cats({_name(header)}))"
        case Written(text):
            return text
        case Call(np.power, operands):
            return "(" + " ** ".join(f"({_value(operand)})" for operand in operands) + ")"
        case Call(function, operands) if function in SIGNS:
            written = (
                f"({_value(own)})" if needs_brackets(own, node, position) else _value(own)
                for position, own in enumerate(operands)
            )
            return f" {SIGNS[function]} ".join(written)
        case Call(function, operands):
            name = "abs" if function is np.abs else FUNCTIONS.get(function, function.__name__)
            return f"{name}({', '.join(map(_value, operands))})"
        case If() | Lookup():
            branches, otherwise = cases(node)
            opened = "".join(f"ifn({_test(test)}, {_value(own)}, " for test, own in branches)
            return f"({opened}{_value(otherwise)}{')' * len(branches)})"
    return repr(node).removesuffix(".0")


def _test(node: Test) -> str:
    match node:
        case IsBlank(column):
            return f"missing({_name(column.header)})"
        case IsUnreadable(Number(header, is_date)):
            return f"{_name(header)} > {LAST_DAY}" if is_date else f"vtype({_name(header)}) = 'C'"
        case Among(subject, keys, negated):
            return f"{_value(subject)} {'not in' if negated else 'in'} ({_listed(keys)})"
        case Compare(function, left, right):
            # To SAS, <> means the larger of two.
            sign = "ne" if function is np.not_equal else SIGNS[function]
            return f"{_value(left)} {sign} {_value(right)}"
        case Both(first, second):
            return f"{_test(first)} and {_test(second)}"
    raise TypeError(node)


def _listed(keys: Sequence[str | float]) -> str:
    return ", ".join(_quoted(key) if isinstance(key, str) else value_label(key) for key in keys)


def _laid_out(statements: list[str]) -> Iterator[str]:
    """Indent the blocks and wrap the statements, since SAS may cut a long line short."""
    depth = 0
    for statement in statements:
        if statement in ("end;", "run;"):
            depth -= 1
        lines = [""]
        for word in WORD.findall(statement):
            if lines[-1] and len(lines[-1]) + len(word) >= LINE_WIDTH:
                lines.append("    ")
            lines[-1] += f"{word} "
        yield from (textwrap.indent(line.removesuffix(" "), "  " * depth) for line in lines)
        if statement.startswith("data ") or statement.endswith(" then do;"):
            depth += 1
