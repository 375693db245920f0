"""A writer for each format in which a document is set."""
