"""What goes into a part of a model, as a plain tree."""

from collections.abc import Iterator

from analysis.inputs.formulas.arithmetic import (
    Arithmetic,
    IsLevel,
    Operation,
    Value,
    arithmetic_of,
    summary_key,
)
from analysis.inputs.formulas.expressions import parse_expression
from analysis.models.plain_terms import Input


def input_tree(source: Input) -> Arithmetic:
    """Give an input's arithmetic, with the training rows' summaries as numbers."""
    return arithmetic_of(
        parse_expression(source.text),
        source.text,
        lambda name, inner: source.constants[summary_key(name, inner)],
    )


def leaves(tree: Arithmetic) -> Iterator[Value | IsLevel]:
    """Yield each place at which a tree reads a column."""
    if isinstance(tree, Operation):
        for operand in tree.operands:
            yield from leaves(operand)
    elif not isinstance(tree, float):
        yield tree
