"""The steps from a file to a frame: its format, its layout, then the type of each column."""
