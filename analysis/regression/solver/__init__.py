"""The one Newton solver, and what is built directly on it."""
