"""A document as a Word file, with real styles, tables and equations."""
