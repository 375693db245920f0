"""How two costs grow: a bootstrap's time with the levels, and scoring's memory with the file."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import analysis as an
from benchmarks.commands import run_workbook
from benchmarks.sweep_inputs import simulate
from benchmarks.timing import best_of, describe_machine, format_seconds

LEVELS_GOAL = 10
PIECE_ROWS = 100_000
WRITERS = {"csv": pyarrow.csv.CSVWriter, "parquet": pyarrow.parquet.ParquetWriter}


def levels(options: argparse.Namespace) -> None:
    print("\noptimism, 200 resamples of 20,000 rows")
    seconds = []
    for n_levels in (30, 300):
        model = simulate(20_000, 4, levels=n_levels).model
        seconds.append(best_of(partial(an.optimism, model, n_boot=200)).seconds)
        print(f"  {n_levels:>3} levels{format_seconds(seconds[-1]):>10}")
    ratio = seconds[1] / seconds[0]
    verdict = "met" if ratio <= LEVELS_GOAL else "MISSED"
    print(f"  goal at most {LEVELS_GOAL} times the time: {verdict}, at {ratio:.1f}")


def scoring(options: argparse.Namespace) -> None:
    print("\nworkbook score")
    case = simulate(PIECE_ROWS)
    piece = pa.Table.from_pandas(case.data.round(4))
    with tempfile.TemporaryDirectory() as folder:
        case.model.save(model := Path(folder, "model.json"))
        for suffix, writer in WRITERS.items():
            for n_rows in options.rows:
                with writer(file := Path(folder, f"new.{suffix}"), piece.schema) as rows:
                    for _ in range(n_rows // PIECE_ROWS):
                        rows.write(piece)
                cost = run_workbook(["score", model, file, "--out", Path(folder, "scores.csv")])
                size = file.stat().st_size / 1e6
                print(f"  {suffix:<8}{n_rows:>11,} rows{size:7.0f} MB on disk{cost}", flush=True)


def main() -> None:
    """Run one measurement, or both."""
    parts = {"levels": levels, "scoring": scoring}
    parser = argparse.ArgumentParser("python -m benchmarks.growth", description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--rows", nargs="+", type=int, default=[1_000_000, 8_000_000])
    options = parser.parse_args()
    print(describe_machine())
    for name in [options.part] if options.part else parts:
        parts[name](options)


if __name__ == "__main__":
    main()
