import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import analysis as an
from analysis.core.notes import code_of
from analysis.inputs.formulas.factors import learn_factor

TESTS = Path(__file__).parents[1]
R = json.loads((TESTS / "reference" / "designs.json").read_text())


def knots_of(term, x, people=None):
    people = np.ones(len(x)) if people is None else people
    return learn_factor(term, pd.DataFrame({"x": x}), people, {})[0].knots


@pytest.mark.parametrize("sample", R["knots"])
def test_rcs_has_the_knots_of_rms_from_rows_or_frequencies(sample):
    x = R["knots"][sample]["x"]
    values, people = np.unique(x, return_counts=True)
    for size, expected in R["knots"][sample]["rcs"].items():
        if expected is None:
            with pytest.raises(an.AnalysisError, match="too few different values"):
                knots_of(f"rcs(x, {size})", x)
            continue
        assert knots_of(f"rcs(x, {size})", x) == pytest.approx(expected)
        assert knots_of(f"rcs(x, {size})", values, people * 1.0) == pytest.approx(expected)


def test_a_dose_of_mostly_zeros_keeps_its_curve():
    data = pd.read_csv(TESTS / "faults" / "spline-ties.csv")
    model = an.logistic("y ~ rcs(dose, 4)", data)
    assert model.encoding.factors[0].knots == (1, 5, 34, 58)
    assert model.deviance == pytest.approx(362.214, abs=5e-4)
    assert model.predict(pd.DataFrame({"dose": [25]}))["estimate"][0] == pytest.approx(0.5292544)
    assert not model.notes
    with pytest.raises(an.AnalysisError, match=r"tied at one end.*rcs"):
        an.logistic("y ~ ns(dose, 3)", data)


def test_ns_moves_a_knot_off_the_boundary_as_r_does():
    assert knots_of("ns(x, 3)", R["knots"]["zeros"]["x"])[1:-1] == pytest.approx(R["nudged"])


@pytest.mark.parametrize("term", ["ns(x, 5)", "rcs(x, 7)"])
def test_merged_knots_are_pointed_out(term):
    data = pd.DataFrame({"x": R["knots"]["middle"]["x"], "y": [0, 1] * 75})
    assert "fewer_knots" in map(code_of, an.logistic(f"y ~ {term}", data).notes)
