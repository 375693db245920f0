"""Naming the terms that separate the outcomes or repeat other terms."""

from collections.abc import Sequence

import numpy as np

from analysis.core.errors import listing
from analysis.inputs.design import Design
from analysis.regression.fit import LinearFit
from analysis.regression.solver.newton import Status, solve

# A column's part in a direction, beside the largest part, below which it is rounding.
NO_PART = 1e-6


def separating_terms(design: Design, terms: Sequence[int]) -> list[str]:
    """Name terms that separate, alone or together, until the rest have a finite estimate."""
    patterns, encoding = design.patterns, design.encoding
    weights = design.pattern_weights()

    def involved(chosen: Sequence[int]) -> list[int]:
        direction = solve(patterns, weights, encoding.columns_of(chosen)).direction
        if direction is None:
            return []
        part = np.abs(direction) * patterns.column_sizes
        sizes = {term: part[encoding.term_columns[term]].max(initial=0) for term in chosen}
        return sorted((t for t in chosen if sizes[t] > NO_PART * part.max()), key=sizes.__getitem__)

    def separates(chosen: Sequence[int]) -> bool:
        return solve(patterns, weights, encoding.columns_of(chosen)).status is Status.SEPARATED

    named: list[int] = []
    while suspects := involved([term for term in terms if term not in named]):
        alone = [term for term in suspects if separates([term])]
        if not alone:
            for term in list(suspects):
                if separates([other for other in suspects if other != term]):
                    suspects.remove(term)
        named += alone or suspects
    return [encoding.labels[term] for term in terms if term in named]


def redundancy_notes(design: Design, fit: LinearFit) -> list[str]:
    """Say which columns have no estimate, and which terms they repeat."""
    encoding = design.encoding
    notes = [
        f"{encoding.labels[term]} has only one level in these rows, so it has no estimate."
        for term in fit.terms
        if not len(encoding.term_columns[term])
    ]
    asked = design.patterns.without_offsets(encoding.columns_of(fit.terms))
    dropped = [column for column in asked if column not in fit.free]
    for column, combination in zip(dropped, fit.unidentified, strict=True):
        part = np.abs(combination) * design.patterns.column_sizes
        others = [
            encoding.labels[term]
            for term in fit.terms
            if column not in (own := encoding.term_columns[term]) and (part[own] > NO_PART).any()
        ]
        cause = f"it follows exactly from {listing(others)}" if others else "it adds no variation"
        notes.append(f"{encoding.names[column]} is redundant and has no estimate: {cause}.")
    return notes


def renamed_notes(notes: Sequence[str], old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    """Give columns new names in the notes on redundancy, which each begin with one."""
    pairs = sorted(zip(old, new, strict=True), key=lambda pair: -len(pair[0]))

    def renamed(note: str) -> str:
        for before, after in pairs:
            if before != after and note.startswith(before):
                return after + note.removeprefix(before)
        return note

    return tuple(map(renamed, notes))
