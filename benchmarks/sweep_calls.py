"""Every public call, as the sweep makes it. Settings are the defaults."""

import io
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import matplotlib.pyplot as plt
from sklearn.naive_bayes import GaussianNB

import analysis as an
from benchmarks.sweep_inputs import Case

Call = Callable[[Case], Any]


def pair(case: Case) -> tuple[an.RocCurve, an.RocCurve]:
    return case.curve(), case.curve("rival")


def save(drawn: Any) -> None:
    """Render a plot, which is where most of its time goes."""
    drawn.figure.savefig(io.BytesIO(), format="png")
    plt.close("all")


def published() -> an.Model:
    return an.from_coefficients({"Intercept": -1, "x0": 0.5, "x1": -0.02}, "y")


def classify(classifier: Any, case: Case) -> Any:
    x, y = case.arrays
    return classifier.fit(x, y).predict_proba(x)


def ask(call: Callable[[an.Model, Case], Any], model_of: Call, case: Case) -> Any:
    return call(model_of(case), case)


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
    "Model.roc": lambda c: c.model.roc().auc,
    "influence": lambda c: c.model.influence(),
    "collinearity": lambda c: c.model.collinearity(),
    "to_statsmodels": lambda c: c.model.to_statsmodels(),
    "compare_models": lambda c: an.compare_models(c.smaller, c.model),
    "stepwise": lambda c: an.stepwise(c.formula, **c.columns).n,
    "forward_select": lambda c: an.forward_select(c.formula, **c.columns).n,
    "plot_steps": lambda c: save(an.forward_select(c.formula, n_terms=2, **c.columns).plot_steps()),
    "maximize_auc": lambda c: an.maximize_auc("y ~ x0 + x1 + x2", **c.columns).n,
    "compare_cross_validated": lambda c: an.compare_cross_validated(c.smaller, c.model),
    "calibration": lambda c: an.calibration("y", "risk", **c.columns),
    "decision_curve": lambda c: an.decision_curve("y", "risk", **c.columns),
    "by_subgroup": lambda c: an.by_subgroup("y", "risk", "site", **c.columns),
    "minimum_sample_size": lambda c: an.minimum_sample_size(c.model),
    "describe": lambda c: an.describe(by="y", columns=c.terms, **c.unclustered),
    "Codebook.of": lambda c: an.Codebook.of(c.data).to_yaml(),
    "conditional_logistic": lambda c: an.conditional_logistic(c.formula, c.data, sets="matched"),
    "logistic, strata": lambda c: an.logistic(c.formula, c.data, weights="weight", strata="site"),
    "from_coefficients": lambda c: published().predict(c.data),
    "design_matrix": lambda c: c.model.design_matrix(c.data),
    "nonlinearity_tests": lambda c: c.model.nonlinearity_tests(),
    "closed_test": lambda c: c.model.closed_test(**c.later),
    "update, refit": lambda c: c.model.update(**c.later, how="refit").n,
    "additive": lambda c: an.additive(c.formula, **c.columns),
    "additive, importance": lambda c: c.additive.importance(),
    "additive, explain": lambda c: c.additive.explain(c.data),
    "additive, plot_curves": lambda c: save(c.additive.plot_curves()),
    "penalized": lambda c: an.penalized(c.formula, **c.columns),
    "penalized, plot_path": lambda c: save(c.penalized.plot_path()),
    "penalized, plot_tuning": lambda c: save(c.penalized.plot_tuning()),
    "scorecard": lambda c: an.scorecard(c.formula, **c.columns),
    "scorecard, information_value": lambda c: c.card.information_value(),
    "scorecard, points": lambda c: c.card.points(c.data),
    "scorecard, reasons": lambda c: c.card.reasons(c.data),
    "scorecard, risk_table": lambda c: c.card.risk_table(),
    "scorecard, plot_woe": lambda c: save(c.card.plot_woe()),
    "imputed": lambda c: an.logistic(c.formula, **c.with_gaps, impute=20),
    "imputed, stepwise": lambda c: an.stepwise(c.formula, **c.with_gaps, impute=20).n,
    "imputed, predict with gaps": lambda c: c.imputed.predict(c.with_gaps["data"]),
    "imputed, term_tests": lambda c: c.imputed.term_tests(),
    "imputed, gaps": lambda c: c.imputed.gaps(),
    "imputed, plot_imputed": lambda c: save(c.imputed.plot_imputed()),
    "imputed, plot_convergence": lambda c: save(c.imputed.plot_convergence()),
    "from_estimator": lambda c: an.from_estimator(GaussianNB(), c.formula, **c.columns),
    "LogisticClassifier": lambda c: classify(an.LogisticClassifier(), c),
    "AdditiveClassifier": lambda c: classify(an.AdditiveClassifier(), c),
    "MaxAucClassifier": lambda c: classify(an.MaxAucClassifier(), c),
}

# Each kind of model, as a case keeps it, and what any of them can be asked.
KINDS = {
    "logistic": attrgetter("model"),
    "additive": attrgetter("additive"),
    "penalized": attrgetter("penalized"),
    "scorecard": attrgetter("card"),
    "imputed": attrgetter("imputed"),
    "from_estimator": attrgetter("from_estimator"),
}
MODEL_CALLS: dict[str, Callable[[an.Model, Case], Any]] = {
    "predict": lambda m, c: m.predict(c.data),
    "plot_effect": lambda m, c: save(m.plot_effect(m.headers[-1], m.headers[0])),
    "contrast": lambda m, c: m.contrast("x0", 0, 1),
    "average_effect": lambda m, c: m.average_effect("x0", 0, 1),
    "cross_validate": lambda m, c: an.cross_validate(m),
    "optimism": lambda m, c: an.optimism(m),
    "validate": lambda m, c: an.validate(m, **c.later),
    "drift": lambda m, c: an.drift(m, **c.later),
    "update": lambda m, c: m.update(**c.later, how="slope").n,
    "load_model": lambda m, c: m.save("saved.json") or an.load_model("saved.json").n,
    "equation": lambda m, c: m.equation(),
    "to_sql": lambda m, c: m.to_sql(complete_rows_only=m.imputes),
    "to_sas": lambda m, c: m.to_sas(complete_rows_only=m.imputes),
    "to_excel": lambda m, c: m.to_excel("model.xlsx", complete_rows_only=m.imputes),
    "calculator": lambda m, c: m.calculator().save("calculator.html"),
    "nomogram": lambda m, c: m.nomogram(),
}
CALLS |= {
    f"{kind}, {name}": partial(ask, call, model_of)
    for kind, model_of in KINDS.items()
    for name, call in MODEL_CALLS.items()
}

REPORT = ["report", "plain.csv", "--outcome", "y", "--model", "site + x0 + x1"]

# They run in this order, in a folder that holds plain.csv, gaps.csv and model.json.
COMMANDS = {
    "import analysis": ["-c", "import analysis"],
    "workbook --help": ["--help"],
    "workbook init": ["init", "copy"],
    "workbook inspect": ["inspect", "plain.csv"],
    "workbook score": ["score", "model.json", "plain.csv", "--out", "scores.csv"],
    "workbook markers": ["markers", "plain.csv", "--outcome", "y", "--score", "risk"],
    "workbook export, sql": ["export", "model.json", "--out", "model.sql"],
    "workbook export, sas": ["export", "model.json", "--out", "model.sas"],
    "workbook export, xlsx": ["export", "model.json", "--out", "exported.xlsx"],
    "workbook export, html": ["export", "model.json", "--out", "exported.html"],
    "workbook export, pdf": ["export", "model.json", "--out", "nomogram.pdf"],
    "workbook validate": ["validate", "model.json", "plain.csv"],
    "workbook report": REPORT,
    "workbook report, default": ["report", "gaps.csv", "--outcome", "y"],
    "workbook report, docx": [*REPORT, "--out", "paper.docx"],
    "workbook report, exposure": [*REPORT, "--exposure", "x0", "--out", "exposure.html"],
    "workbook report, scorecard": [*REPORT, "--scorecard", "--out", "card.html"],
    "workbook report, impute": ["report", "gaps.csv", *REPORT[2:], "--impute", "--out", "i.html"],
    "workbook render": ["render", "copy/notebooks/02_admissions.ipynb"],
    "workbook build": ["build"],
}
