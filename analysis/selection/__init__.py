"""Choosing the terms of a model."""
