"""Errors, result objects and their display, limits and bundled files."""
