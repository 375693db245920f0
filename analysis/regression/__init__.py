"""Logistic regression: fit, intervals, prediction, diagnostics and saved models."""
