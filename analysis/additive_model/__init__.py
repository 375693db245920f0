"""The additive model: a curve for each number, shrunken levels, and a few interactions."""
