"""Cross-validation of one model, or of several on the same folds."""
