"""The measures at a cut-off, and the choice of one."""
