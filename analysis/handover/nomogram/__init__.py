"""A model on paper: a scale of points for each predictor, and one from their total to risk."""
