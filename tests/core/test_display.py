import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.core.display import Grid, Summary
from analysis.core.errors import listing, unknown
from analysis.core.files import replacing


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.74310, "0.743"),
        (0.002264, "0.00226"),
        (-0.0, "0.000"),
        (7339.49, "7,339.5"),
        (np.nan, "–"),
        (2e15, "2.00e+15"),
    ],
)
def test_numbers(value, shown):
    assert an.format_number(value) == shown


def test_p_values():
    assert [an.format_p(p, named=True) for p in (0.03124, 1e-9)] == ["p = 0.0312", "p < 0.0001"]


def test_digits_follow_the_width_of_the_interval():
    wide = an.Estimate(label="", estimate=0.00778, ci_low=-0.026, ci_high=0.042)
    narrow = an.Estimate(label="", estimate=0.002264, ci_low=0.00012, ci_high=0.00441)
    assert f"{wide}" == "0.008 (95% CI -0.026 to 0.042)"
    assert f"{narrow}" == "0.00226 (95% CI 0.000120 to 0.00441)"
    rows = Grid.of(pd.concat([wide.to_frame(), narrow.to_frame()])).text().splitlines()[1:]
    assert [row.split()[0] for row in rows] == ["0.008", "0.00226"]


def test_users_text_stays_text_and_a_table_stays_whole():
    label = "<b>$1 to $2</b>"
    table = pd.DataFrame({label: [label] * 100}, index=pd.Index([label] * 100, name=label))
    page = Summary(label, {label: label}, table, [label]).html()
    assert "<b>" not in page
    assert "$1" not in page
    assert page.count("<tr>") == 101


def test_messages():
    assert listing("abc") == "a, b and c"
    assert listing(range(20), 2) == "0, 1 and 18 more"
    assert unknown("column", "AGE", ["age", "sex"]).endswith("Did you mean 'age'?")
    assert unknown("column", "zzz", ["age", "sex"]).endswith("The choices are 'age' and 'sex'.")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(an.AnalysisError, match="No space"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("a.txt", "old")]
