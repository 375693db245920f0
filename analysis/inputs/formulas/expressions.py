"""Parsing one factor of a formula. Its functions come from a fixed list, and it is never run."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from analysis.core.arrays import Floats
from analysis.core.errors import FormulaError, unknown
from analysis.inputs.summaries import quantiles, standard_deviation

NAME = r"(?:[^\W\d]|\.(?=[^\W\d]))[\w.]*"
TOKEN = re.compile(
    rf"""`(?P<quoted>(?:[^`]|``)+)`|(?P<text>"[^"]*"|'[^']*')
    |(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
    |(?P<function>{NAME})(?=\s*\()|(?P<name>{NAME})|(?P<sign>%in%|\*\*|[<>=!]=|\S)""",
    re.VERBOSE,
)

ELEMENTWISE: dict[str, np.ufunc] = {
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "log1p": np.log1p,
    "log2": np.log2,
    "log10": np.log10,
    "pmax": np.maximum,
    "pmin": np.minimum,
    "sqrt": np.sqrt,
}
SUMMARIES: dict[str, Callable[[Floats, Floats], float]] = {
    "mean": lambda values, people: float(np.average(values, weights=people)),
    "median": lambda values, people: float(quantiles(values, people, [0.5])[0]),
    "sd": standard_deviation,
}
CATEGORIES = ("C", "factor", "as.factor")
BASES = ("ns", "rcs", "poly")
OFFSET = "offset"
FUNCTIONS = (*ELEMENTWISE, *SUMMARIES, *CATEGORIES, *BASES, OFFSET, "I", "scale")

PYTHON_SIGNS = {"^": "**", "&": "and", "|": "or"}
MAX_TOKENS = 200


def quote(column: str) -> str:
    """Write a header so that a formula reads it as one name."""
    return column if re.fullmatch(NAME, column) else "`" + column.replace("`", "``") + "`"


def column_of(token: re.Match[str]) -> str | None:
    """Give the header that a token names, if it names one."""
    return token["quoted"].replace("``", "`") if token["quoted"] else token["name"]


def tidy(tokens: list[re.Match[str]]) -> str:
    """Space an expression in one way, so that the same term always has the same name."""
    text = ""
    for token in tokens:
        column = column_of(token)
        word = quote(column) if column else token[0].replace("**", "^")
        spaced = word in ("+", "-", "*", "/", "<", ">", "<=", ">=", "==", "!=", "&", "|")
        if spaced and not text.endswith(("(", " ", "=", "^")):
            word = f" {word} "
        elif token.lastgroup != "sign" and re.search(r"[\w`]$", text):
            word = f" {word}"
        text += ", " if word == "," else word
    return text


@lru_cache(4096)
def parse_expression(text: str) -> ast.expr:
    """Parse one factor of a formula. In the tree, names are the headers and function names."""
    tokens = list(TOKEN.finditer(text))
    if len(tokens) > MAX_TOKENS:
        raise FormulaError(f"A term may have {MAX_TOKENS} parts at most: {text[:40]}...")
    # Stand-ins let through headers that Python would not take, such as "class" or "Sepal.Length".
    names, words = {}, []
    for position, token in enumerate(tokens):
        if name := column_of(token) or token["function"]:
            names[f"v{position}"] = name
            words.append(f"v{position}")
        else:
            words.append(
                repr(token[0][1:-1]) if token["text"] else PYTHON_SIGNS.get(token[0], token[0])
            )
    try:
        tree = ast.parse(" ".join(words), mode="eval").body
    except (SyntaxError, ValueError):
        raise FormulaError(f"Cannot read {text!r} in the formula.") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names[node.id]
        elif isinstance(node, ast.keyword) and node.arg:
            node.arg = names[node.arg]
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and function_of(node) not in (*FUNCTIONS, "c"):
            raise FormulaError(unknown("formula function", ast.unparse(node.func), FUNCTIONS))
    return tree


def function_of(node: ast.AST) -> str:
    """Name the function that a node calls, or give an empty string."""
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def columns_in(node: ast.AST) -> Iterator[str]:
    """Yield the headers that an expression reads."""
    if isinstance(node, ast.Name):
        yield node.id
    for child in node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node):
        yield from columns_in(child)
