"""Resamples as vectors of row weights, and the loop that runs them."""
