"""The steps and the sentences of a report on one exposure."""
