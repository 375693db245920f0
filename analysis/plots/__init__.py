"""Frames in, matplotlib Axes out, in one style."""
