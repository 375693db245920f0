"""The cut-off explorer, which runs in a page."""
