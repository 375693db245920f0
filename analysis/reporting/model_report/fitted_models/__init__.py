"""The sections on each fitted model: its effects, its equation and the sample behind it."""
