"""A figure that is too tall for a page, as several that fit."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from analysis.reporting.report import Report

# In inches. Paper shrinks a figure up to TALLEST a little; the parts of a taller one fit a page.
TALLEST, PAGE = 11.0, 8.5
Item = TypeVar("Item")


def show_in_parts(
    report: Report,
    draw: Callable[[list[Item]], Any],
    items: Sequence[Item],
    caption: str,
    *,
    alt: str,
    name: str,
) -> None:
    """Show ``draw(items)``, or a figure for each run of the items if that would be too tall."""
    import matplotlib.pyplot as plt

    whole = draw(list(items)).get_figure(root=True)
    if whole.get_figheight() <= TALLEST or len(items) == 1:
        report.figure(whole, caption, alt=alt, name=name)
        return
    plt.close(whole)
    count = min(math.ceil(whole.get_figheight() / PAGE), len(items))
    for number, places in enumerate(np.array_split(range(len(items)), count), 1):
        report.figure(
            draw([items[place] for place in places]),
            f"{caption} Part {number} of {count}.",
            alt=f"{alt} Part {number} of {count}.",
            name=name if number == 1 else f"{name} part {number}",
        )
