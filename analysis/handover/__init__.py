"""A model for people without Python, written from its plain terms."""
