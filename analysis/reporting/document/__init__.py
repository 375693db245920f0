"""A report as typed blocks, which know nothing of any format."""
