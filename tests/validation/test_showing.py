import pytest

import analysis as an

NAME = "_cost_$ vs <b>fee_$"


@pytest.fixture(scope="module")
def results():
    train, test = an.split(an.load_example("admissions"), "admit")
    model = an.logistic("admit ~ gre + gpa", train, name=NAME)
    both = an.compare_cross_validated(model, an.logistic("admit ~ gre", train), repeats=1)
    folds = both.results[NAME]
    return {
        "folds": folds,
        "both": both,
        "calibration": folds.calibration(),
        "decision": both.decision_curve(),
        "subgroups": folds.by_subgroup(train["rank"].map(f"{NAME} {{}}".format).rename(NAME)),
        "optimism": an.optimism(model, 20),
        "external": an.validate(model, test),
    }


@pytest.mark.parametrize(
    "kind", ["folds", "both", "calibration", "decision", "subgroups", "optimism", "external"]
)
def test_a_users_name_stays_text_everywhere(results, kind):
    result = results[kind]
    assert NAME in str(result)
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
    assert len(result.to_frame())
    ax = result.plot()
    ax.figure.draw_without_rendering()
    assert ax.get_xlabel()


def test_the_decision_plot_draws_and_names_every_curve(results):
    ax, table = results["decision"].plot(), results["decision"].table
    assert len(ax.get_legend().get_texts()) == 4
    assert list(ax.lines[1].get_ydata()) == table["estimate"][table["model"] == "gre"].tolist()
