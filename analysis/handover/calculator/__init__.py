"""A page on which to enter a person's values and see the risk."""
