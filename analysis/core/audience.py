"""Whether anybody is there to see a progress bar or a passing notice."""

import os
import sys

# A report sets this in its kernel, where nobody is watching.
QUIET_VARIABLE = "WORKBOOK_QUIET"


def is_watched() -> bool:
    """Tell whether standard error goes to a terminal or to a notebook that is open."""
    if QUIET_VARIABLE in os.environ or sys.stderr is None:
        return False
    return "ipykernel" in sys.modules or sys.stderr.isatty()
