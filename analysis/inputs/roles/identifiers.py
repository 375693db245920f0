"""Telling an identifier by its header."""

from analysis.inputs.roles.keys import FEW_LEVELS
from analysis.inputs.roles.names import hints_at_key as is_named_like_a_subject

__all__ = ["FEW_LEVELS", "is_named_like_a_subject"]
