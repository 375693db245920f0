"""Plain terms and their equation, each computed by hand, against predictions."""

import numpy as np
import pandas as pd
import pytest
from numpy.polynomial.polynomial import polyval
from numpy.testing import assert_allclose

import analysis as an
from analysis.inputs.outcome import Outcome
from analysis.models.equation import write_equation
from analysis.models.plain_terms import Amount, Input, Levels, Pieces, PlainTerms, Product


def value_of(part, row):
    x = eval(part.input.text.replace("`the gre`", "gre"), {"log": np.log, **row})
    if isinstance(part, Amount):
        return x
    if isinstance(part, Levels):
        return part.values[str(x)]
    piece = sum(x >= edge for edge in part.edges)
    return polyval(x - part.origins[piece], part.coefficients[piece])


@pytest.mark.parametrize(
    "terms",
    [
        "ns(gre, 3) * factor(rank) + log(gpa)",
        "poly(gre, 4) + gpa:factor(rank)",
        "rcs(log(`the gre` + 1), 5) * ns(gpa, 1)",
        "gre + I(2 * gre) + gpa",
    ],
)
def test_plain_terms_add_up_to_the_log_odds(admissions, terms):
    data = admissions.assign(**{"the gre": admissions["gre"]})
    model = an.logistic(f"admit ~ {terms}", data)
    new = data.head(40).assign(gre=np.linspace(50, 1000, 40))
    new["the gre"] = new["gre"]
    plain = model.plain_terms()
    by_hand = [
        plain.intercept
        + sum(p.coefficient * np.prod([value_of(x, row) for x in p.parts]) for p in plain.products)
        for row in new.to_dict("records")
    ]
    assert_allclose(by_hand, model.predict(new)["log_odds"], rtol=0, atol=1e-9)


def test_bins_and_tables_are_written_out():
    edges = np.array([40.0, 60.0])
    bins = Pieces(
        "f(age)", Input("age", "age"), edges, np.zeros(3), np.array([[-1.0], [0.5], [2]]), missing=3
    )
    table = Levels("f(site)", Input("site", "site"), {"a": 0.25}, other=-0.5)
    terms = PlainTerms(1, (Product("age", 1, (bins,)), Product("site", 1, (table,))))
    assert write_equation(terms, Outcome("y", "1", "0")).split("where\n")[1].split("\n") == [
        "  f(age) =",
        "      3 if age is missing",
        "      and otherwise",
        "      - 1",
        "      + 1.5 * (age >= 40)",
        "      + 1.5 * (age >= 60)",
        "  f(site) =",
        "      0.25 if site is a",
        "      -0.5 if site is anything else",
    ]


def test_the_equation_names_the_reference():
    data = pd.DataFrame({"y": [0, 1, 1, 0, 0, 1] * 5, "site": list("aabbcc") * 5})
    assert "the reference is b" in an.logistic("y ~ site", data, reference={"site": "b"}).equation()
