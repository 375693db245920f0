"""A notebook as a file, and the document that its cells and outputs amount to."""
