import pytest
from numpy.testing import assert_allclose

import analysis as an
from analysis.inputs.formulas.parsing import parse_formula, write_formula

HEADERS = ["y", "a", "b", "c", "age (years)", "Sepal.Length", "class", "größe", "tick`s"]


@pytest.mark.parametrize(
    ("right", "expected"),
    [
        ("a*b + c", "a + b + c + a:b"),
        ("(a + b + c)^2 - a:b", "a + b + c + a:c + b:c"),
        ("a + a + b:a + a:b", "a + b:a"),
        ("1", "1"),
        ("I(a**2)+I( a ^ 2 )+ns(b,df = 3)", "I(a^2) + ns(b, df=3)"),
        ("age (years) + log(`age (years)`)", "`age (years)` + log(`age (years)`)"),
        (". - a - b - c - `age (years)`", "Sepal.Length + class + größe + `tick``s`"),
        ("C(class):log(Sepal.Length)", "C(class):log(Sepal.Length)"),
    ],
)
def test_terms_are_those_of_r_and_read_back(right, expected):
    formula = parse_formula(f"y ~ {right}", HEADERS)
    assert write_formula("y", formula.terms) == f"y ~ {expected}"
    assert parse_formula(f"y ~ {expected}", HEADERS) == formula


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("admit ~ gree", "Did you mean 'gre'"),
        ("admit ~ lgo(gre)", "Did you mean 'log'"),
        ("admit ~ np.log(gre)", "Did you mean 'log'"),
        ("admit gre", "one outcome column"),
        ("admit ~ gre gpa", "Cannot read"),
        ("admit ~ gre, gpa", "Join terms"),
        ("admit ~ gre +", "Cannot read"),
        ("admit ~ log(gre", "not closed"),
        ("admit ~ gre^2", r"I\(x\^2\)"),
        ("admit ~ gre - 1", "intercept"),
        ("admit ~ gre - gpa", "removes a term"),
        ("admit ~ 2:gre", "inside I"),
        ("admit ~ admit + gre", "also be a predictor"),
        ("admit ~ ns(gre, gpa)", "plain numbers"),
        ("admit ~ ns(gre, 1000)", "1 to 30"),
        ("admit ~ ns(gre, dof=3)", "Did you mean 'df'"),
        ("admit ~ log(gre - 500)", "undefined in rows"),
        ("admit ~ I(rank == 'first')", "no value 'first'"),
        ("admit ~ log(ns(gre, 2))", "Cannot use"),
        ("admit ~ (gre + gpa + rank)^99", "limit"),
        ("admit ~ C(gre):C(gpa)", "limit"),
        ("admit ~ I(__import__('os'))", "no formula function"),
        ("admit ~ I((gre).real)", "Cannot read"),
        ("admit ~ I([gre for gre in gpa])", "Cannot read"),
        ("admit ~ I(gre[0])", "Cannot use"),
        ("admit ~ I(9^9^9^9 * gre)", "infinite"),
    ],
)
def test_a_bad_formula_gets_a_clear_error(admissions, formula, message):
    with pytest.raises(an.AnalysisError, match=message):
        an.logistic(formula, admissions)


def test_any_header_works_and_an_ambiguous_one_is_refused(trap):
    data = trap("24")
    assert_allclose(
        an.logistic("y ~ `pre-post`", data).coefficients()["estimate"],
        [0.2696623121, -0.0603081490],
        atol=1e-9,
    )
    assert an.logistic("y ~ C + C(class) + `age (years)`", data).terms == [
        "C",
        "C(class)",
        "age (years)",
    ]
    with pytest.raises(an.AnalysisError, match="`pre-post`"):
        an.logistic("y ~ pre-post", data)


def test_a_variable_of_the_caller_is_not_a_column(admissions):
    weight = admissions["gre"]  # noqa: F841
    with pytest.raises(an.AnalysisError, match="no column 'weight'"):
        an.logistic("admit ~ weight", admissions)


def test_the_reference_level_is_the_first_unless_chosen(trap, admissions):
    model = an.logistic("y ~ pain", trap("24"))
    assert_allclose(
        model.coefficients()["estimate"], [-0.6931471806, 0.3566749439, 1.7917594692], atol=1e-9
    )
    chosen = an.logistic(
        "admit ~ gre + gpa + rank", admissions, reference={"rank": 4}
    ).coefficients()
    assert chosen.loc["rank[1]", "estimate"] == pytest.approx(1.551464, abs=5e-7)
    for reference, message in [({"rank": 5}, "no level '5'"), ({"rnak": 4}, "Did you mean 'rank'")]:
        with pytest.raises(an.AnalysisError, match=message):
            an.logistic("admit ~ C(rank)", admissions, reference=reference)
