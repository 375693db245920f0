import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.core.labels import Labels, in_units, named, use_labels


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("age", "Age at entry (years)"),
        ("dose", "dose (mg)"),
        ("age2", "age2"),
        ("age (per 10)", "Age at entry (per 10 years)"),
        ("C(rank)", "Prestige"),
        ("ns(age, 3):rank", "ns(Age at entry, 3):Prestige"),
        ("log(`blood sugar`)", "log(Glucose)"),
        ("rank: age (reference)", "Prestige: age (reference)"),
        ("rank[age]", "Prestige[age]"),
        ("age 70 against 50, at rank = age", "Age at entry 70 against 50 years, at Prestige = age"),
        ("Left out: age is missing", "Left out: Age at entry is missing"),
    ],
)
def test_columns_are_named_and_levels_and_functions_are_not(term, expected):
    labels = {"age": "Age at entry", "rank": "Prestige", "blood sugar": "Glucose", "dose": None}
    words = dict.fromkeys(("log", "reference", "missing", "against"))
    use_labels(
        labels | {word: f"Label of {word}" for word in words}, {"age": "years", "dose": "mg"}
    )
    assert named(term, unit=True) == expected
    assert named(expected, unit=True) == expected
    assert in_units("10", "age") == "10 years"


def test_a_shared_label_is_told_apart_by_its_header():
    labels = {"sbp1": "Pressure", "sbp2": "pressure", "wt": "Height", "height": None, "age": "Age"}
    assert Labels.of(labels, {}).names == {
        "sbp1": "Pressure (sbp1)",
        "sbp2": "pressure (sbp2)",
        "wt": "Height (wt)",
        "height": "height",
        "age": "Age",
    }


TEXTS = st.sampled_from(["a", "b", "c", "A", "a (b)", "a (c)", "b (a)", "a (b) (c)", "(b)"])


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.dictionaries(TEXTS, st.none() | TEXTS))
def test_no_two_columns_get_one_name(labels):
    assert len(set(Labels.of(labels, {}).names.values())) == len(labels)
