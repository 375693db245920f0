"""Filling gaps: many times over when fitting, and without the outcome for a new row."""
