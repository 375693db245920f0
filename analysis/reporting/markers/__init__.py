"""The steps and the sentences of the marker report."""
