"""Checking later data against what a model remembers of its development data."""
