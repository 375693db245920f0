import re

import numpy as np
import pyarrow as pa
import pytest

from analysis.inputs.codebook import numbers
from analysis.kernels.digits import read_short_numbers


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("last", ["-0", "5.", ".5", "1e3", "0.12345678901234567", "NA", "?"])
def test_a_long_column_reads_as_python_reads_each_cell(monkeypatch, mark, last):
    monkeypatch.setattr(numbers, "LONG", 0)
    random = np.random.default_rng(0)
    sizes = random.normal(size=3000) * 10.0 ** random.integers(-3, 6, 3000)
    cells = [*(f"{size:.{random.integers(9)}f}" for size in sizes), "", last]
    written = [cell.replace(".", mark) for cell in cells]
    read, found = numbers.plain_numbers(pa.chunked_array([written[:900], written[900:]]).slice(3))
    expected = [np.nan if cell in ("", "NA", "?") else float(cell) for cell in cells[3:]]
    np.testing.assert_array_equal(read, expected)
    assert found == mark


@pytest.mark.parametrize("last", ["-", "1.2.3", "1,5", "1-", "12a"])
def test_one_cell_that_is_no_plain_number_is_noticed(monkeypatch, last):
    monkeypatch.setattr(numbers, "LONG", 0)
    assert numbers.plain_numbers(pa.chunked_array([["1.5"] * 300 + [last]])) is None


@pytest.mark.parametrize("before", [b"", b"9.\xff-7,/:8"])
def test_any_short_cell_is_read_exactly_or_refused(before):
    random, number = np.random.default_rng(0), np.empty(1)
    letters = np.frombuffer(b"0123456789" * 5 + b".....--,/: e\x00\xae\xb5\xff", np.uint8)
    for length in random.integers(1, 11, 10_000):
        cell = random.choice(letters, length).tobytes()
        text = np.frombuffer(before + cell, np.uint8)
        starts = np.frombuffer(np.int32([len(before), len(text)]).tobytes(), np.int32)
        n_marked = read_short_numbers(text, starts, ord("."), number)
        if re.fullmatch(rb"-?([0-9]+\.?[0-9]*|\.[0-9]+)", cell):
            assert (n_marked, number[0]) == (cell.count(b"."), float(cell))
        else:
            assert n_marked == -1
