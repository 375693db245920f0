"""Every public call, as the sweep makes it. Settings are the defaults."""

import io
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt

import analysis as an
from benchmarks.sweep_inputs import Case

Call = Callable[[Case], Any]


def pair(case: Case) -> tuple[an.RocCurve, an.RocCurve]:
    return case.curve(), case.curve("rival")


def save(drawn: Any) -> None:
    """Render a plot, which is where most of its time goes."""
    drawn.figure.savefig(io.BytesIO(), format="png")
    plt.close("all")


# What these give is also printed and, if it has a plot, drawn.
CALLS: dict[str, Call] = {
    "auc": lambda c: an.auc("y", "risk", **c.unclustered),
    "roc": lambda c: c.curve(),
    "auc_ci": lambda c: c.curve().auc_ci(),
    "auc_ci, bootstrap": lambda c: c.curve().auc_ci("bootstrap"),
    "partial_auc": lambda c: c.curve().partial_auc((0.8, 1)),
    "partial_auc_ci": lambda c: c.curve().partial_auc_ci((0.8, 1)),
    "at": lambda c: c.curve().at(specificity=0.9),
    "at_ci": lambda c: c.curve().at_ci(0.3),
    "two_by_two": lambda c: c.curve().two_by_two(0.3),
    "best_cutoffs": lambda c: c.curve().best_cutoffs(),
    "cutoff_optimism": lambda c: c.curve().cutoff_optimism(),
    "sensitivity_ci": lambda c: c.curve().sensitivity_ci(0.9),
    "specificity_ci": lambda c: c.curve().specificity_ci(0.9),
    "band": lambda c: c.curve().band(),
    "smooth": lambda c: c.curve().smooth(),
    "smooth, density": lambda c: c.curve().smooth("density"),
    "gains": lambda c: c.curve().gains(),
    "ks": lambda c: c.curve().ks(),
    "precision_recall": lambda c: c.curve().precision_recall(),
    "placements": lambda c: c.curve().placements(),
    "explore_cutoffs": lambda c: an.explore_cutoffs(c.curve())._repr_html_(),
    "plot_roc": lambda c: save(an.plot_roc(*pair(c))),
    "compare_auc": lambda c: an.compare_auc(*pair(c)),
    "compare_auc, bootstrap": lambda c: an.compare_auc(*pair(c), method="bootstrap"),
    "compare_auc, venkatraman": lambda c: an.compare_auc(*pair(c), method="venkatraman"),
    "auc_covariance": lambda c: an.auc_covariance(*pair(c)),
    "concordance": lambda c: an.concordance("y", "risk", **c.unclustered),
    "rank_sum_auc": lambda c: an.rank_sum_auc("y", "risk", **c.unclustered),
    "multiclass_auc": lambda c: an.multiclass_auc("grade", "risk", classes=[0, 1, 2], **c.columns),
    "power_auc": lambda c: an.power_auc(0.7, power=0.9),
    "power_compare_auc": lambda c: an.power_compare_auc(*pair(c), power=0.9),
    "common_rows": lambda c: an.common_rows([c.formula], c.data),
    "split": lambda c: an.split(c.data, "y"),
    "logistic": lambda c: an.logistic(c.formula, **c.columns),
    "logistic, spline": lambda c: an.logistic("y ~ site * ns(x0, 4)", **c.columns),
    "logistic, firth": lambda c: an.logistic(c.formula, **c.columns, firth=True).n,
    "odds_ratios": lambda c: c.model.odds_ratios(),
    "term_tests": lambda c: c.model.term_tests(),
    "predict": lambda c: c.model.predict(),
    "Model.roc": lambda c: c.model.roc().auc,
    "influence": lambda c: c.model.influence(),
    "collinearity": lambda c: c.model.collinearity(),
    "plot_effect": lambda c: save(c.model.plot_effect("x0", "x1")),
    "equation": lambda c: c.model.equation(),
    "to_statsmodels": lambda c: c.model.to_statsmodels(),
    "load_model": lambda c: c.model.save("model.json") or an.load_model("model.json").n,
    "compare_models": lambda c: an.compare_models(c.smaller, c.model),
    "stepwise": lambda c: an.stepwise(c.formula, **c.columns).n,
    "forward_select": lambda c: an.forward_select(c.formula, **c.columns).n,
    "plot_steps": lambda c: save(an.forward_select(c.formula, n_terms=2, **c.columns).plot_steps()),
    "maximize_auc": lambda c: an.maximize_auc("y ~ x0 + x1 + x2", **c.columns).n,
    "cross_validate": lambda c: an.cross_validate(c.model),
    "compare_cross_validated": lambda c: an.compare_cross_validated(c.smaller, c.model),
    "optimism": lambda c: an.optimism(c.model),
    "validate": lambda c: an.validate(c.smaller, c.data.rename(index=lambda row: -1 - row)),
    "calibration": lambda c: an.calibration("y", "risk", **c.columns),
    "decision_curve": lambda c: an.decision_curve("y", "risk", **c.columns),
    "by_subgroup": lambda c: an.by_subgroup("y", "risk", "site", **c.columns),
    "minimum_sample_size": lambda c: an.minimum_sample_size(c.model),
}

# They run in this order, in a folder that holds plain.csv and model.json.
COMMANDS = {
    "import analysis": ["-c", "import analysis"],
    "workbook --help": ["--help"],
    "workbook init": ["init", "copy"],
    "workbook inspect": ["inspect", "plain.csv"],
    "workbook score": ["score", "model.json", "plain.csv", "--out", "scores.csv"],
    "workbook markers": ["markers", "plain.csv", "--outcome", "y", "--score", "risk"],
    "workbook report": ["report", "plain.csv", "--outcome", "y", "--model", "site + x0 + x1"],
    "workbook render": ["render", "copy/notebooks/02_admissions.ipynb"],
    "workbook build": ["build"],
}
