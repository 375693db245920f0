"""Learning an additive model from the rows of one sample or resample."""
