"""The sizes past which input is refused."""

MAX_FILE_BYTES = 4 * 2**30
MAX_LEVELS = 300
MAX_DESIGN_COLUMNS = 1_000
MAX_DESIGN_CELLS = 500_000_000
MAX_RESAMPLES = 1_000_000
MAX_IMPUTATIONS = 1_000
# Past this, a float no longer holds every whole number.
EXACT_WHOLE = 2**53
