"""Wrapping loses nothing, and breaks lines where a reader would."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.core.bidi import END, START, isolate_right_to_left
from analysis.plots.fonts import text_width
from analysis.plots.labels import as_written, wrapped


def lines(text, width):
    return as_written(wrapped(text, width)).split("\n")


@given(st.text("abW _-$\\()1.年齢、เกี่ยกि्षגילعمر", max_size=120), st.integers(60, 200))
def test_every_letter_is_kept_and_every_line_fits(text, width):
    found = lines(text, width)
    assert "".join(found).replace(" ", "") == text.replace(" ", "")
    assert all(text_width(line) <= width for line in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("blood pressure (per 10)", ["blood pressure", "(per 10)"]),
        ("serum_albumin_lowest", ["serum_albumin_", "lowest"]),
        ("SerumAlbuminLowest", ["SerumAlbumin", "Lowest"]),
        ("年齢年齢年齢年齢年齢、歳", ["年齢年齢年齢年齢年", "齢、歳"]),
    ],
)
def test_lines_break_at_the_best_place(text, expected):
    assert lines(text, 100) == expected


@pytest.mark.parametrize("width", range(30, 90, 7))
def test_no_line_parts_a_letter_from_its_vowel(width):
    for line in lines("ระดับน้ำตาลในเลือดเมื่อแรกรับเข้าโรงพยาบาล", width):
        assert line[0] not in "ัิีึืุู่้๊๋ำ"
        assert line[-1] not in "เแโใไ"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("גיל: 0.65 (0.55 to 0.70)", "[גיל]: 0.65 (0.55 to 0.70)"),
        ("מין: זכר (reference)", "[מין]: [זכר] (reference)"),
        ("مستوى اللاكتات ≥ -1.5", "[مستوى اللاكتات] ≥ -1.5"),
        ("גיל 68 against 54", "[גיל] 68 against 54"),
        ("לאחר 30 יום (per 10)", "[לאחר 30 יום] (per 10)"),
        ("גיל (שנים) 45%", "[גיל (שנים)] 45%"),
        (f"א ({'ב' * 60} x)", f"[א] ([{'ב' * 60}] x)"),
        ("age: 3", "age: 3"),
    ],
)
def test_a_right_to_left_name_is_kept_apart_from_the_figures_beside_it(text, expected):
    once = isolate_right_to_left(text)
    assert once.replace(START, "[").replace(END, "]") == expected
    assert isolate_right_to_left(once) == once
