"""Risks for rows with gaps, from parameters and without an outcome."""
