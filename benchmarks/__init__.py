"""Measurements of speed, memory and coverage. They are no part of the package or of its tests."""
