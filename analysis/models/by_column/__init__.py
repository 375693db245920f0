"""The rows as plain arrays, for the models that find a shape for each column."""
