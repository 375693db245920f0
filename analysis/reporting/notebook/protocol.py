"""What the kernel and the process that runs it agree on."""

import re

TERMINAL_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# Names our part of a notebook's metadata.
METADATA_KEY = "workbook"
# The type under which an output carries its block.
BLOCK_TYPE = "application/vnd.auc-workbook.block+json"
RECORD_FORMAT = "auc-workbook report 1"
# Environment variables of a report's kernel.
FILES_VARIABLE = "WORKBOOK_FILES"
BLOCKS_VARIABLE = "WORKBOOK_BLOCKS"
RUNNING_VARIABLE = "WORKBOOK_RUNNING"
PRINT_VARIABLE = "WORKBOOK_PRINT"
SCHEDULER_VARIABLE = "WORKBOOK_SCHEDULER"
ANNOUNCED_VARIABLE = "WORKBOOK_ANNOUNCED"
# Python's 700 has it search for garbage all through the imports.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def plain_warning(message: object, *where: object, **more: object) -> str:
    """Word a warning as a sentence, without the path and line that raised it."""
    return f"{message}\n"
