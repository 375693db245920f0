"""The name by which a sentence refers to a numbered table or figure, in every format."""

from analysis.reporting.document import blocks as b

# Word allows only letters, digits and underscores, and hides a bookmark that starts with one.
PREFIX = "_Ref_"


def anchor_of(label: str) -> str:
    """Name the place of a caption such as ``Table 2``."""
    return PREFIX + label.replace(" ", "_")


def reference_to(label: str) -> b.Link:
    """Refer to a table or a figure by its label, which stays on one line."""
    return b.Link([label.replace(" ", "\u00a0")], f"#{anchor_of(label)}")
