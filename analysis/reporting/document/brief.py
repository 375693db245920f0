"""A report with its detail, or without it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from analysis.reporting.document import blocks as b

# A brief report keeps these even where they stand among detail.
ALWAYS_KEPT = (b.Caution, b.Alert, b.Heading, b.Skipped, b.Checklist)


def in_full(blocks: Iterable[b.Block]) -> Iterator[b.Block]:
    """Give every block, with the marks of detail taken off."""
    for block in blocks:
        if isinstance(block, b.Detail):
            yield from in_full(block.blocks)
        elif isinstance(block, b.Folded):
            yield replace(block, blocks=list(in_full(block.blocks)))
        else:
            yield block


def shortened(blocks: Iterable[b.Block], *, is_detail: bool = False) -> Iterator[b.Block]:
    """Give the blocks that a brief report keeps."""
    for block in blocks:
        if isinstance(block, b.Detail) or (isinstance(block, b.Folded) and is_detail):
            yield from shortened(block.blocks, is_detail=True)
        elif isinstance(block, b.Folded):
            if inner := list(shortened(block.blocks)):
                yield replace(block, blocks=inner)
        elif not is_detail or isinstance(block, ALWAYS_KEPT):
            yield block


def renumbered(blocks: list[b.Block]) -> list[b.Block]:
    """Close the gaps in the numbers of the tables and the figures."""
    counts: Counter[str] = Counter()

    def number(block: b.Block) -> b.Block:
        if isinstance(block, b.Folded):
            return replace(block, blocks=[number(inner) for inner in block.blocks])
        if isinstance(block, b.Table | b.Figure) and block.label:
            counts[block.kind] += 1
            return replace(block, label=f"{block.kind.capitalize()} {counts[block.kind]}")
        return block

    return [number(block) for block in blocks]
