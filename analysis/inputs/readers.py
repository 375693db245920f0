"""Reading a data file into a frame."""

from pathlib import Path

import pandas as pd

from analysis.core.errors import DataError
from analysis.inputs.read_options import check_read_options


def read_data(path: str | Path, **options: object) -> pd.DataFrame:
    """Read a CSV file. Rows are labelled as a spreadsheet numbers them."""
    given = check_read_options(options)
    try:
        frame = pd.read_csv(
            path,
            sep=given.delimiter or ",",
            keep_default_na=False,
            na_values=["", ".", "NA", *given.missing],
            float_precision="round_trip",
        )
    except (OSError, ValueError) as error:
        raise DataError(f"Cannot read {Path(path).name}: {error}") from error
    return frame.set_axis(frame.index + 2)
