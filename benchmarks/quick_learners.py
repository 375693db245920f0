"""Two of scikit-learn's learners, written out so that a simulation can afford them.

Each fits many times faster than its ``original``, and ``agreement`` compares the two. The
boosters part ways where two splits tie, as scikit-learn's does from one seed to the next.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

import analysis as an

TREES, DEPTH, RATE, LEAF = 15, 3, 0.4, 10
KEPT, PENALTIES, INNER_FOLDS = (1, 3, 10), (1.0, 300.0), 3


@njit(error_model="numpy")
def best_splits(x, order, residual, node, first, columns, cuts):
    """Give each node of one level the split that most reduces its squared error."""
    sizes = np.bincount(node, minlength=2 * first)
    totals = np.bincount(node, residual, 2 * first)
    best = np.full(2 * first, 1e-12)
    for column in range(len(x)):
        count, total, last = np.zeros((3, 2 * first))
        for row in order[column]:
            k = node[row]
            left, right = count[k], sizes[k] - count[k]
            if left >= LEAF and right >= LEAF:
                gain = (total[k] * right - (totals[k] - total[k]) * left) ** 2 / (left * right)
                if gain > best[k]:
                    best[k], columns[k], cuts[k] = gain, column, (last[k] + x[column, row]) / 2
            count[k], total[k], last[k] = left + 1, total[k] + residual[row], x[column, row]


@njit
def descend(x, node, columns, cuts):
    for row, k in enumerate(node):
        node[row] = 2 * k + (x[columns[k], row] > cuts[k])


@njit
def boost(x, order, y):
    """Fit Friedman's gradient boosting. Node k has the children 2k and 2k + 1."""
    columns, cuts = np.zeros((TREES, 2**DEPTH), np.int64), np.full((TREES, 2**DEPTH), np.inf)
    values, start = np.zeros((TREES, 2 ** (DEPTH + 1))), np.log(y.mean() / (1 - y.mean()))
    log_odds = np.full(len(y), start)
    for tree in range(TREES):
        risk, node = 1 / (1 + np.exp(-log_odds)), np.ones(len(y), np.int64)
        for level in range(DEPTH):
            best_splits(x, order, y - risk, node, 2**level, columns[tree], cuts[tree])
            descend(x, node, columns[tree], cuts[tree])
        curvature = np.bincount(node, risk * (1 - risk), values.shape[1]) + 1e-150
        values[tree] = RATE * np.bincount(node, y - risk, values.shape[1]) / curvature
        log_odds += values[tree][node]
    return start, columns, cuts, values


@njit
def add_trees(x, start, columns, cuts, values):
    log_odds = np.full(x.shape[1], start)
    for tree in range(TREES):
        node = np.ones(x.shape[1], np.int64)
        for _ in range(DEPTH):
            descend(x, node, columns[tree], cuts[tree])
        log_odds += values[tree][node]
    return log_odds


@dataclass
class Trees(an.Predictor):
    parts: tuple

    def log_odds(self, columns):
        return add_trees(np.array(columns.to_numpy().T, order="C"), *self.parts)


class Boosted(an.Recipe):
    """Fifteen trees of depth 3, which all but learn a small sample by heart."""

    def fit(self, dataset, counts):
        x = np.array(dataset.predictors.to_numpy()[counts > 0].T, order="C")
        return Trees(boost(x, x.argsort(axis=1), dataset.events[counts > 0].astype(float)))

    def original(self):
        from sklearn.ensemble import GradientBoostingClassifier

        return GradientBoostingClassifier(
            n_estimators=TREES, max_depth=DEPTH, learning_rate=RATE, min_samples_leaf=LEAF
        )


@dataclass
class Line(an.Predictor):
    slopes: np.ndarray

    def log_odds(self, columns):
        return columns.to_numpy() @ self.slopes


def ridge_slopes(x, y):
    """Scale, keep the best columns and fit a ridge classifier: a column for each setting."""
    spread = x.std(axis=0)
    z = (x - x.mean(axis=0)) / spread
    gram, products = z.T @ z, z.T @ (2.0 * y - 1)
    place = (-np.abs(products)).argsort().argsort()
    kept = np.repeat([place < k for k in KEPT], len(PENALTIES), axis=0)
    ridges = np.tile(PENALTIES, len(KEPT))[:, None, None] * np.eye(len(spread))
    systems = gram * kept[:, None] * kept[:, :, None] + ridges
    return (np.linalg.solve(systems, (products * kept)[..., None])[..., 0] / spread).T


class Tuned(an.Recipe):
    """Scaling, screening and a ridge classifier, with two settings chosen by an inner AUC."""

    def fit(self, dataset, counts):
        x, y = dataset.predictors.to_numpy()[counts > 0], dataset.events[counts > 0]
        # StratifiedKFold's own allocation: it starts with the class of the first row.
        fold, dealt = np.empty(len(y), int), np.arange(len(y)) % INNER_FOLDS
        first = y == y[0]
        fold[first], fold[~first] = np.sort(dealt[: first.sum()]), np.sort(dealt[first.sum() :])
        areas = 0
        for number in range(INNER_FOLDS):
            test = fold == number
            ranks = (x[test] @ ridge_slopes(x[~test], y[~test])).argsort(axis=0).argsort(axis=0)
            events = y[test].sum()
            pairs = max(events * (test.sum() - events), 1)
            areas += (ranks[y[test]].sum(axis=0) - events * (events - 1) / 2) / pairs
        return Line(ridge_slopes(x, y)[:, np.argmax(areas)])

    def original(self):
        from sklearn.feature_selection import SelectKBest
        from sklearn.linear_model import RidgeClassifier
        from sklearn.model_selection import GridSearchCV
        from sklearn.pipeline import Pipeline
        from sklearn.preprocessing import StandardScaler

        steps = [("scale", StandardScaler()), ("keep", SelectKBest()), ("ridge", RidgeClassifier())]
        grid = {"keep__k": KEPT, "ridge__alpha": PENALTIES}
        return GridSearchCV(Pipeline(steps), grid, cv=INNER_FOLDS, scoring="roc_auc")


def agreement(recipe, frame):
    """Give the correlation of a quick learner's scores with those of its original."""
    x = frame.drop(columns="y")
    theirs = recipe.original().fit(x, frame["y"]).decision_function(x)
    return np.corrcoef(an.from_recipe(recipe, "y ~ .", frame).training.log_odds, theirs)[0, 1]
