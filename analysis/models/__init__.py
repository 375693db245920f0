"""What every kind of model shares: the recipe, the predictor, and the result."""
