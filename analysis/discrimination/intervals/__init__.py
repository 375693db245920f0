"""Variances, intervals and bands for a curve and its area."""
