"""Rows that a model has seen are known again, and other rows are not mistaken for them."""

import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.models.overlap import repeated_rows


@pytest.mark.parametrize("part", [slice(None), slice(40)])
def test_training_rows_are_known_under_new_labels(formula, admissions, part):
    train = an.split(admissions, "admit")[0]
    for rows in (train, admissions):
        again = rows.sample(frac=1, random_state=0)[part].reset_index(drop=True)
        assert an.logistic(formula, train).roc(again).kind == "apparent"
        with pytest.raises(an.AnalysisError, match="rows that the model is trained on"):
            an.forward_select(formula, train, test=again)


@pytest.mark.parametrize("name", ["admissions", "smoking", "caravan", "spam"])
def test_rows_that_agree_by_chance_are_held_out(name):
    data = an.load_example(name).dropna()
    outcome = next(column for column in ("admit", "mscd", "Purchase", "yesno") if column in data)
    predictors = " + ".join(f"`{column}`" for column in data.columns.drop(outcome)[:12])
    train, test = (side.reset_index(drop=True) for side in an.split(data, outcome))
    assert an.logistic(f"{outcome} ~ {predictors}", train).roc(test).kind == "held-out"


def test_a_second_experiment_at_the_same_doses_is_held_out():
    dose, generator = np.linspace(0.1, 0.9, 200), np.random.default_rng(0)
    first, second = (pd.DataFrame({"x": dose, "y": generator.random(200) < dose}) for _ in "ab")
    assert an.logistic("y ~ x", first).roc(second).kind == "held-out"


def test_the_sides_of_a_split_table_of_counts_are_different_people(trap):
    train, test = an.split(trap("11"), "y", frequency="count")
    model = an.forward_select("y ~ dose", train, test=test, frequency="count")
    assert (model.roc(train).kind, model.roc(test).kind) == ("apparent", "held-out")


def test_test_rows_that_chose_the_size_say_so(formula, admissions):
    train, test, fresh = admissions[:200], admissions[200:300], admissions[300:]
    model = an.forward_select(formula, train, test=test)
    assert "size chosen on these rows" in model.roc(test).auc_ci().label
    assert "optimistic" in an.validate(model, test).notes[0]
    assert "size" not in str(an.validate(model, fresh))
    fixed = an.forward_select(formula, train, n_terms=2, test=test)
    assert "size" not in str(an.validate(fixed, test))


def test_subjects_on_both_sides_are_pointed_out(simulate):
    data = simulate(200, 2, 1).assign(subject=np.arange(200) % 100)
    train, test = data[:120], data[120:]
    model = an.logistic("y ~ .", train, cluster="subject")
    assert "share 80 values of subject" in an.validate(model, test).notes[0]
    with pytest.raises(an.AnalysisError, match="shares 80 clusters"):
        an.forward_select("y ~ .", train, test=test, cluster="subject")


@pytest.mark.parametrize("compare", [an.compare_models, an.compare_cross_validated])
def test_rows_sorted_between_two_fits_are_not_paired(admissions, compare):
    first, second = (
        an.logistic(f"admit ~ {x}", admissions.sort_values(["admit", x], ignore_index=True))
        for x in ("gre", "gpa")
    )
    with pytest.raises(an.AnalysisError, match="another order"):
        compare(first, second)


def test_a_column_edited_between_two_fits_explains_the_missing_test(admissions):
    edited = admissions.assign(gre=admissions["gre"].clip(400, 700))
    both = an.compare_models(
        an.logistic("admit ~ gre", admissions), an.logistic("admit ~ gre + gpa", edited)
    )
    assert both.tests["p_value"].isna().all()
    assert "changed between the fits" in both.notes[0]


def test_training_rows_are_known_as_other_types_of_number(formula, admissions):
    again = admissions.sample(frac=0.5, random_state=0).astype(float).reset_index(drop=True)
    assert an.logistic(formula, admissions).roc(again).kind == "apparent"


def test_a_coarse_model_knows_its_rows_by_their_other_columns(admissions):
    train, test = (side.reset_index(drop=True) for side in an.split(admissions, "admit"))
    model = an.logistic("admit ~ factor(rank)", train)
    assert model.roc(train[100:].reset_index(drop=True)).kind == "apparent"
    assert model.roc(test).kind == "held-out"


def test_halves_with_equal_tables_are_not_copies():
    half = pd.DataFrame({"y": [0, 0, 1, 1], "x": [0, 1, 0, 1]}).loc[
        np.repeat(range(4), [9, 5, 4, 8])
    ]
    assert repeated_rows(half, half[::-1], "y") == 0


def test_a_subject_who_repeats_in_a_table_of_counts_is_pointed_out(simulate):
    data = simulate(200, 2, 1).assign(subject=np.arange(200) % 50, count=2)
    model = an.logistic("y ~ . - subject", data, frequency="count")
    assert "'subject' looks like an identifier" in an.cross_validate(model, repeats=1).notes[0]
