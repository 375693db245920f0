"""From a file to a table of cells: its format, and where the table lies in it."""
