"""Empirical and smoothed ROC curves, and other views of the same ranking."""
