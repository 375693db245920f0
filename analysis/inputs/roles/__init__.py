"""What each column is for: a predictor, a subject's key, or neither."""
