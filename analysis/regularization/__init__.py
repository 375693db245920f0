"""Ridge, lasso and elastic-net logistic regression."""
