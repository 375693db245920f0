"""Direct maximization of the AUC of a linear score."""
