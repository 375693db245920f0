"""Every route to a held-out figure keeps a repeated subject on one side."""

import numpy as np
import pandas as pd
import pytest

import analysis as an

FORMULA = "y ~ a + b + c"


@pytest.fixture
def visits():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.normal(size=(40, 3)), columns=list("abc"))
    people = people.assign(y=np.arange(40) % 2, customer_id=range(40))
    rows = people.loc[np.repeat(range(40), 4)].reset_index(drop=True)
    return rows.assign(a=rows["a"] + 0.1 * rng.normal(size=160), loan_id=np.arange(160) // 2)


def folds_of(data):
    return an.cross_validate(an.logistic(FORMULA, data), repeats=1)


def test_the_coarser_identifier_is_kept_whole_wherever_it_stands(visits):
    blank = visits.assign(customer_id=visits["customer_id"].mask(visits.index == 0))
    twice = pd.concat([visits, visits[["customer_id"]]], axis=1)
    for data in (visits, visits.set_index("customer_id"), blank, twice):
        folds = folds_of(data).predictions["fold"].to_numpy().reshape(40, 4)[1:]
        assert (folds == folds[:, :1]).all()


def test_only_an_identifier_that_ties_subjects_together_is_pointed_out(visits):
    notes = " ".join(folds_of(visits.assign(store_id=np.arange(160) // 10)).notes)
    assert "'store_id' looks like" in notes
    assert "loan_id" not in notes


def test_the_order_of_compared_models_does_not_matter(visits):
    bare = an.logistic("y ~ a", visits[["y", "a"]], name="bare")
    full = an.logistic(FORMULA, visits, name="full")
    first, second = (
        an.compare_cross_validated(*pair, repeats=1).results["full"].auc.estimate
        for pair in ((bare, full), (full, bare))
    )
    assert first == second == an.cross_validate(full, 10, 1, "customer_id").auc.estimate


def test_a_split_and_a_search_follow_the_subject(visits):
    train, test = an.split(visits, "y")
    assert not set(train["customer_id"]) & set(test["customer_id"])
    train, test = an.split(visits, "y", groups=False)
    assert set(train["customer_id"]) & set(test["customer_id"])
    found, told = (an.forward_select(FORMULA, visits, cluster=c) for c in (None, "customer_id"))
    assert found.steps.filter(like="auc").equals(told.steps.filter(like="auc"))


def test_later_visits_are_told_from_strangers_who_are_numbered_alike(visits):
    model = an.logistic(FORMULA, visits[::4].drop(columns="loan_id"))
    later = visits[1::4]
    assert "share 40 values of customer_id" in " ".join(an.validate(model, later).notes)
    strangers = later.assign(customer_id=np.random.default_rng(0).permutation(40))
    assert "customer_id" not in " ".join(an.validate(model, strangers).notes)


def test_named_groups_need_only_be_in_the_first_models_frame(visits):
    full, bare = an.logistic(FORMULA, visits, name="full"), an.logistic("y ~ a", visits[["y", "a"]])
    compared = an.compare_cross_validated(full, bare, repeats=1, groups="loan_id")
    alone = an.cross_validate(full, repeats=1, groups="loan_id")
    assert compared.results["full"].auc.estimate == alone.auc.estimate
