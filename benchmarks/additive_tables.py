"""The additive model beside interpret's EBM, on held-out rows of real tables.

    python -m benchmarks.additive_tables [--cache FILE]

EBM takes about twenty minutes in all, so its figures can be kept in a JSON file for later runs.
The exit status is 1 if a goal is missed.
"""

import argparse
import json
import sys
import time
from pathlib import Path

import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score
from threadpoolctl import threadpool_limits

import analysis as an
from benchmarks.panel import OPEN, load

# Listed before the model was written. None of its constants was chosen on these.
UNTOUCHED = {
    "arrests": ("carData", "Arrests", "released", "No", []),
    "mroz": ("carData", "Mroz", "lfp", "yes", ["lwg"]),
    "chile": ("carData", "Chile", "vote", "Y", []),
    "melanoma": ("MASS", "Melanoma", "status", 1, ["time"]),
    "biopsy": ("MASS", "biopsy", "class", "malignant", ["ID"]),
    "mifem": ("DAAG", "mifem", "outcome", "dead", []),
    "head_injury": ("DAAG", "headInjury", "clinically.important.brain.injury", 1, []),
    "stroke": ("modeldata", "ischemic_stroke", "stroke", "yes", []),
    "stackoverflow": ("modeldata", "stackoverflow", "Remote", "Remote", []),
    "gbsg": ("survival", "gbsg", "status", 1, ["pid", "rfstime"]),
    "mgus2": ("survival", "mgus2", "death", 1, ["id", "ptime", "pstat", "futime"]),
    "smoking": ("openintro", "smoking", "smoke", "Yes", ["amt_weekends", "amt_weekdays", "type"]),
    "recid": ("wooldridge", "recid", "cens", 0, ["durat", "ldurat"]),
    "k401k": ("wooldridge", "k401ksubs", "e401k", 1, ["p401k", "incsq", "agesq"]),
    "blood_storage": (
        "medicaldata",
        "blood_storage",
        "Recurrence",
        1,
        ["Censor", "TimeToRecurrence"],
    ),
    "quit_smoking": ("asaur", "pharmacoSmoking", "relapse", 1, ["id", "ttr"]),
    "college": ("ISLR", "College", "Private", "No", []),
    "gunnels": ("Stat2Data", "Gunnels", "Gunnel", 1, []),
}
PANEL_AUC, PANEL_LOG_LOSS, MOST_BEHIND, SPEED_UP = 0.843, 0.3246, 0.02, 30


def fit_additive(train):
    model = an.additive("y ~ .", train)
    return lambda test: model.predict(test)["estimate"]


def fit_ebm(train):
    from interpret.glassbox import ExplainableBoostingClassifier

    def columns(rows):
        rows = rows.drop(columns="y")
        return rows.astype({name: object for name in rows if rows[name].dtype.kind not in "iuf"})

    model = ExplainableBoostingClassifier(n_jobs=1).fit(columns(train), train["y"])
    return lambda test: model.predict_proba(columns(test))[:, 1]


def measure(fit, train, test):
    """Give the held-out figures, and the CPU time to fit and predict."""
    started = time.process_time()
    risks = fit(train)(test)
    seconds = time.process_time() - started
    auc, loss = roc_auc_score(test["y"], risks), log_loss(test["y"], risks)
    return {"auc": auc, "log_loss": loss, "cpu": seconds}


def compare(specs, cache, fit=fit_additive, fit_peer=fit_ebm, peer_name="ebm"):
    known = json.loads(cache.read_text()) if cache and cache.exists() else {}
    rows = {}
    for name, spec in specs.items():
        table, training = load(spec)
        train, test = table[training], table[~training]
        if name not in known:
            known[name] = measure(fit_peer, train, test)
            if cache:
                cache.write_text(json.dumps(known))
        peer = {f"{peer_name}_{key}": value for key, value in known[name].items()}
        rows[name] = {"rows": len(table)} | measure(fit, train, test) | peer
    figures = pd.DataFrame.from_dict(rows, orient="index")
    print(pd.concat([figures, figures.mean().to_frame("mean").T]).round(4).to_string(), "\n")
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cache", type=Path)
    cache = parser.parse_args().cache
    # The first fits load the compiled code.
    for name in ("pbc", "mlc_churn"):
        table = load(OPEN[name])[0]
        fit_additive(table)(table)
    with threadpool_limits(1):
        panel, others = compare(OPEN, cache), compare(UNTOUCHED, cache)
    timed = pd.concat([panel, others]).dropna(subset="ebm_cpu")
    goals = {
        "panel AUC": panel["auc"].mean() >= PANEL_AUC,
        "panel log loss": panel["log_loss"].mean() < PANEL_LOG_LOSS,
        "no panel table far behind": (panel["ebm_auc"] - panel["auc"]).max() <= MOST_BEHIND,
        "other tables": others["auc"].mean() >= others["ebm_auc"].mean(),
        "CPU time": timed["ebm_cpu"].sum() >= SPEED_UP * timed["cpu"].sum(),
    }
    for goal, is_met in goals.items():
        print(f"{goal}: {'met' if is_met else 'MISSED'}")
    return not all(goals.values())


if __name__ == "__main__":
    sys.exit(main())
