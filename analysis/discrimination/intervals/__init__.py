"""Variances and intervals for a curve and its area."""
