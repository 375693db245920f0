"""Sections that assess one model's risks, whether from cross-validation or from another file."""
