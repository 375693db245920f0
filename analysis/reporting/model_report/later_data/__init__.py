"""Sections on a frozen model in rows that came later, which two templates share."""
