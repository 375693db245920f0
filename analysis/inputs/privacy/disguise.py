"""Standing other labels in for rare texts, before anything is fitted to them or drawn.

A column's rare levels are either pooled into one, or kept apart under numbered placeholders. A
disguise holds none of those texts, only salted digests by which it knows them in another file.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from analysis.core.arrays import Bools
from analysis.inputs.codebook.source import entry_of
from analysis.inputs.outcome import meaning_of, value_label
from analysis.inputs.privacy.rare import FEWEST_SUBJECTS, Holders, holds_text, in_level_order

POOLED = "(rare levels)"
SALT_ROWS = 1000


@dataclass(frozen=True)
class Disguise:
    """How to relabel the rare levels of some columns.

    Attributes
    ----------
    salt
        Made from the rows, so that a run can be repeated and two studies share no digests.
    placeholders
        For each column, the label that stands for a text, by the text's digest.
    common
        For each pooled column, the levels that stay. Any other value joins the pool.
    """

    salt: str = ""
    placeholders: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    common: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        """The columns that it relabels."""
        return list({**self.placeholders, **self.common})

    def of_columns(self, names: Collection[str]) -> "Disguise":
        """Keep what concerns these columns."""
        placeholders = {name: own for name, own in self.placeholders.items() if name in names}
        common = {name: own for name, own in self.common.items() if name in names}
        return Disguise(self.salt, placeholders, common) if placeholders or common else Disguise()

    def for_levels(self, levels_of: Callable[[str], Collection[str]]) -> "Disguise":
        """Keep the placeholders that a model names, and so no digest of a level that it pools."""
        placeholders = {}
        for name, labels in self.placeholders.items():
            named = levels_of(name)
            if own := {digest: label for digest, label in labels.items() if label in named}:
                placeholders[name] = own
        return replace(self, placeholders=placeholders)

    def label(self, column: str, text: str) -> str:
        """Give the label under which a text of a column is shown and modelled."""
        known, common = self.placeholders.get(column, {}), self.common.get(column)
        if common is not None and text in common:
            return text
        for spelling in _spellings(text) if known else ():
            if placeholder := known.get(_digest(self.salt, column, spelling)):
                return placeholder
        if common is None:
            return text
        alike = [level for level in common if meaning_of(level) == meaning_of(text)]
        return alike[0] if len(alike) == 1 else POOLED

    def apply(self, data: pd.DataFrame) -> pd.DataFrame:
        """Relabel a frame's cells, each by itself. Levels keep their order, with a pool last."""
        names = [name for name in self.columns if name in data]
        if not names:
            return data
        data = data.copy(deep=False)
        for name in names:
            data[name] = self._relabelled(name, data[name])
        return data

    def pooled_rows(self, relabelled: pd.DataFrame) -> dict[str, Bools]:
        """Mark the rows that ``apply`` put in a pool, by reason."""
        return {
            f"{name} has a rare or new level": (relabelled[name] == POOLED).to_numpy()
            for name in self.common
        }

    def _relabelled(self, name: str, values: pd.Series) -> pd.Categorical:
        codes, found = pd.factorize(values)
        labels = {level: self.label(name, value_label(level)) for level in in_level_order(found)}
        levels = pd.Index(sorted(dict.fromkeys(labels.values()), key=lambda label: label == POOLED))
        places = np.append(levels.get_indexer([labels[level] for level in found]), -1)
        is_ordered = values.dtype == "category" and values.cat.ordered
        return pd.Categorical.from_codes(places[codes], levels, ordered=is_ordered)


def find_disguise(
    holders: Holders,
    columns: Collection[str],
    *,
    pool: Collection[str] = (),
    typed: Collection[str] = (),
    fewest: int = FEWEST_SUBJECTS,
) -> Disguise:
    """Disguise the texts of some columns that fewer than five subjects hold.

    Parameters
    ----------
    holders : Holders
    columns : collection of str
    pool : collection of str
        Those whose rare levels become one. The others keep theirs apart, so no fit changes.
    typed : collection of str
        Texts that the user wrote in a formula or a setting, and so has already made known.
    fewest : int
    """
    data, known = holders.data, {meaning_of(text) for text in typed}
    counts = {name: holders.count(data[name]) for name in columns if holds_text(data[name])}
    salt, placeholders, common = "", {}, {}
    for name, held in counts.items():
        rare = [text for text, n in held.items() if n < fewest]
        rare = [text for text in rare if held[text] and meaning_of(text) not in known]
        if not rare:
            continue
        salt = salt or _salt(data)
        labels = {text: f"(rare {number})" for number, text in enumerate(rare, 1)}
        if name in pool:
            common[name] = tuple(text for text in held if held[text] and text not in labels)
            # Only a text that could pass for another spelling of a common level need be known.
            taken = {meaning_of(text) for text in common[name]}
            labels = {text: POOLED for text in rare if meaning_of(text) in taken}
        elif entry := entry_of(data[name]):
            # Another file may hold the code in place of its label.
            labels |= {code: labels[text] for code, text in entry.labels.items() if text in labels}
        if labels:
            placeholders[name] = _by_digest(salt, name, labels, held)
    return Disguise(salt if placeholders else "", placeholders, common)


def too_rare_to_model(holders: Holders, values: pd.Series) -> bool:
    """Tell whether a column would have under two levels of five subjects, even with a pool."""
    if not holds_text(values):
        return False
    counts = np.array(list(holders.count(values).values()))
    is_common = counts >= FEWEST_SUBJECTS
    return bool(is_common.sum() + (counts[~is_common].sum() >= FEWEST_SUBJECTS) < 2)


def _by_digest(
    salt: str, column: str, labels: Mapping[str, str], levels: Collection[str]
) -> dict[str, str]:
    meanings, digests = Counter(map(meaning_of, levels)), {}
    for text, label in labels.items():
        exact, loose = _spellings(text)
        digests[_digest(salt, column, exact)] = label
        if meanings[meaning_of(text)] <= 1:
            digests[_digest(salt, column, loose)] = label
    return digests


def _spellings(text: str) -> tuple[str, str]:
    """A level is matched as it is written, or else whatever its case and spacing."""
    return f"={text}", f"~{meaning_of(text)}"


def _digest(salt: str, column: str, text: str) -> str:
    message = "\0".join([salt, column, text]).encode(errors="surrogatepass")
    return hashlib.sha256(message).hexdigest()[:32]


def _salt(data: pd.DataFrame) -> str:
    rows = data.head(SALT_ROWS).to_csv(index=False, lineterminator="\n")
    return _digest("", "", rows)
