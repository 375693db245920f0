"""Reading a formula into an outcome and terms. formulaic does the algebra, on stand-in names."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import comb

from analysis.core.errors import FormulaError, LimitError, unknown
from analysis.core.limits import MAX_DESIGN_COLUMNS
from analysis.inputs.formulas.counted import CountedOutcome
from analysis.inputs.formulas.expressions import (
    NAME,
    OFFSET,
    TOKEN,
    column_of,
    columns_in,
    parse_expression,
    quote,
    tidy,
)

# The factors whose product a term is, each as tidy formula text.
Term = tuple[str, ...]

SIGNS = {"+", "-", "*", ":", "/", "^", "**", "(", ")", "%in%"}
MAX_FORMULA_CHARACTERS = 100_000


@dataclass(frozen=True)
class Formula:
    """An outcome column and terms, main effects first and offsets last, and the columns read.

    ``dotted`` are those of the columns that only a ``.`` brought in.
    """

    outcome: str
    terms: tuple[Term, ...]
    columns: tuple[str, ...]
    dotted: tuple[str, ...] = field(default=(), compare=False)


def is_offset(term: Term) -> bool:
    """Tell whether a term is an ``offset()``, whose coefficient is fixed at 1."""
    return any(factor.startswith(f"{OFFSET}(") for factor in term)


def write_formula(outcome: str, terms: Sequence[Term]) -> str:
    """Write a formula that reads back as these terms."""
    left = outcome if CountedOutcome.named(outcome) else quote(outcome)
    return f"{left} ~ {' + '.join(':'.join(term) for term in terms) or 1}"


def parse_formula(text: str, headers: Sequence[str], reserved: Sequence[str] = ()) -> Formula:
    """Read a formula against a file's headers. ``.`` leaves out the ``reserved`` ones."""
    if not isinstance(text, str):
        raise FormulaError(f'A formula is text such as "y ~ age + sex", not {type(text).__name__}.')
    if len(text) > MAX_FORMULA_CHARACTERS:
        raise LimitError(f"A formula may have {MAX_FORMULA_CHARACTERS:,} characters at most.")
    if found := CountedOutcome.starting(text):
        counted, rest = found
        if counted.name not in headers:
            raise FormulaError(
                "cbind() works only in the functions that fit a model in Python. Here, give the "
                "events and the non-events a row each, with their counts as the frequency."
            )
        text, reserved = quote(counted.name) + rest, [*reserved, *counted.columns]
    return _parse(text, tuple(headers), tuple(reserved))


@lru_cache(maxsize=64)
def _parse(text: str, headers: tuple[str, ...], reserved: tuple[str, ...]) -> Formula:
    tokens = list(TOKEN.finditer(_quote_headers(text, headers)))
    outcome = column_of(tokens[0]) if len(tokens) > 2 and tokens[1][0] == "~" else None
    if outcome is None:
        raise FormulaError(
            f'Cannot read {text!r}. A formula is one outcome column, "~" and the predictors, '
            'as in "died ~ age + sex". Put `backticks` round a name with spaces or signs in it.'
        )
    others = [quote(name) for name in headers if name and name not in (outcome, *reserved)]
    factors: dict[str, str] = {}
    mentions: Counter[str] = Counter()

    def stand_in(factor: str) -> str:
        mentions[factor] += 1
        return factors.setdefault(factor, f"f{len(factors)}")

    words, written = [], set()
    for part, is_factor in _parts(tokens[2:], text):
        if is_factor:
            words.append(stand_in(part))
            written.add(part)
        else:
            words.append(f"({' + '.join(map(stand_in, others)) or 1})" if part == "." else part)
    reads = {factor: list(columns_in(parse_expression(factor))) for factor in factors}
    for column in (outcome, *(column for columns in reads.values() for column in columns)):
        if column not in headers:
            raise FormulaError(unknown("column", column, headers))

    named = {name: factor for factor, name in factors.items()}
    terms = [tuple(named[name] for name in term) for term in _expand(" ".join(words), text)]
    terms.sort(key=lambda term: (is_offset(term), len(term)))
    for term in filter(is_offset, terms):
        call = parse_expression(term[0])
        has_one_amount = isinstance(call, ast.Call) and len(call.args) == 1 and not call.keywords
        if len(term) > 1 or not has_one_amount:
            raise FormulaError(f"In {text!r}, offset() takes one amount and is a term by itself.")
    used = dict.fromkeys(factor for term in terms for factor in term)
    for factor in factors:
        # A dot may have passed over the very column that is taken away from it.
        if factor not in used and mentions[factor] == 1 and not set(reads[factor]) & set(reserved):
            raise FormulaError(
                f'"- {factor}" removes a term that {text!r} does not have. '
                f"For a difference, write I(a - {factor})."
            )
    columns = tuple(dict.fromkeys(column for factor in used for column in reads[factor]))
    if outcome in columns:
        raise FormulaError(f"The outcome {outcome!r} cannot also be a predictor.")
    named_columns = {column for factor in written for column in reads[factor]}
    dotted = tuple(column for column in columns if column not in named_columns)
    return Formula(outcome, tuple(terms), columns, dotted)


def _quote_headers(text: str, headers: tuple[str, ...]) -> str:
    """Put backticks round a header such as ``age (years)`` that was typed without them."""
    odd = [
        name for name in headers if quote(name) != name and re.search(NAME, name) and name in text
    ]
    if not odd:
        return text
    choices = "|".join(map(re.escape, sorted(odd, key=len, reverse=True)))

    def quoted(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        tokens = list(TOKEN.finditer(found[1]))
        parts = [name for name in map(column_of, tokens) if name]
        if len(parts) > 1 and set(parts) <= set(headers) and any(t[0] in SIGNS for t in tokens):
            raise FormulaError(
                f"{found[1]!r} is both a column and a combination of other columns. Write "
                f"{quote(found[1])} for the column, or put spaces round the sign for the others."
            )
        return quote(found[1])

    return re.sub(
        rf"""`(?:[^`]|``)+`|(?<![\w.])({choices})(?![\w.])|"[^"]*"|'[^']*'""", quoted, text
    )


def _parts(tokens: list[re.Match[str]], text: str) -> Iterator[tuple[str, bool]]:
    """Split the right side into factors (a column or a whole call) and the signs between them."""
    call: list[re.Match[str]] = []
    depth = 0
    for token in tokens:
        if call or token["function"]:
            call.append(token)
            depth += (token[0] == "(") - (token[0] == ")")
            if depth == 0 and len(call) > 1:
                yield tidy(call), True
                call = []
        elif column := column_of(token):
            yield quote(column), True
        elif token["number"] or token[0] in SIGNS or token[0] == ".":
            yield token[0], False
        else:
            raise FormulaError(f'Cannot use {token[0]!r} in {text!r}. Join terms with "+".')
    if call:
        raise FormulaError(f"A bracket is not closed in {text!r}.")


def _expand(algebra: str, text: str) -> list[list[str]]:
    """Multiply out ``*``, ``:``, ``/`` and ``^``."""
    if re.fullmatch(r"\(?f\d+( \+ f\d+)*\)?", algebra) and algebra.count("(") == algebra.count(")"):
        # A plain sum has no algebra to do, which spares most runs the import.
        return [[name] for name in dict.fromkeys(re.findall(r"f\d+", algebra))]
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser

    if re.search(r"f\d+ (\^|\*\*)", algebra):
        raise FormulaError(f"In {text!r}, write a power as I(x^2). A bare x^2 would mean just x.")
    parser = DefaultFormulaParser(feature_flags=set())
    try:
        _count_terms(parser.get_ast(algebra))
        terms = [
            [factor.expr for factor in term.factors] for term in parser.get_terms(algebra).root
        ]
    except (FormulaicError, RecursionError, TypeError, ValueError):
        raise FormulaError(f"Cannot read {text!r}. Check its signs and brackets.") from None
    if ["1"] not in terms:
        raise FormulaError(f"A model always has an intercept: take the 0 or -1 out of {text!r}.")
    terms.remove(["1"])
    if any(not name.startswith("f") for term in terms for name in term):
        raise FormulaError(f"In {text!r}, arithmetic goes inside I(), as in I(2 * x).")
    return terms


def _count_terms(tree: object) -> int:
    """Bound the number of terms before they are written out, refusing far too many."""
    total, pending = 0, [tree]
    while pending:
        node = pending.pop()
        arguments = getattr(node, "args", None)
        sign = getattr(getattr(node, "operator", None), "symbol", "")
        if arguments is None:
            total += 1
        elif sign in ("+", "-"):
            pending += arguments
        elif sign in ("^", "**"):
            base, power = _count_terms(arguments[0]), int(str(arguments[1]))
            # formulaic visits every ordered choice of factors.
            is_small = power <= 6 and base**power <= 100 * MAX_DESIGN_COLUMNS
            total += sum(comb(base, k) for k in range(1, power + 1)) if is_small else 10**9
        else:
            left, right = map(_count_terms, arguments)
            total += left * right + (left + right) * (sign == "*")
    if total > 10 * MAX_DESIGN_COLUMNS:
        raise LimitError(
            f"The formula multiplies out to more than the limit of {MAX_DESIGN_COLUMNS:,} columns."
        )
    return total
