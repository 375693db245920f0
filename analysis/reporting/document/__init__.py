"""A report as typed blocks, and a writer for each format."""
