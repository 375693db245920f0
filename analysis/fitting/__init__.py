"""The way in to logistic regression, on complete rows or on imputations."""
