"""Tests between curves."""
