"""Scorecards: binned predictors, their weights of evidence, and whole points."""
