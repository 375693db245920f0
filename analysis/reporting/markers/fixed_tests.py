"""Scores as yes-or-no tests, at the cut-offs that the data had no part in choosing."""

from dataclasses import dataclass

from analysis.core.arrays import Bools
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.explorer.thresholds import round_threshold, rule_text
from analysis.reporting.markers.panel import Panel, n_values


@dataclass(frozen=True, eq=False)
class FixedTest:
    """A score's rule, and the rows that it calls positive."""

    score: str
    rule: str
    positive: Bools

    @property
    def label(self) -> str:
        """Its name in a sentence: ``crp ≥ 10``."""
        return f"{self.score} {self.rule}"


def fixed_tests(panel: Panel) -> dict[str, list[FixedTest]]:
    """Give each score's stated cut-offs, or the only one of a score with two values."""
    tests = {}
    for name, curve in panel.curves.items():
        places, grades = panel.stated.get(name, []), curve.sample.grades
        if places and grades is not None:
            places = list(grades.get_indexer(places))
        if not places and n_values(curve) == 2:
            places = [round_threshold(curve.sample, 1, 1)]
        if places:
            tests[name] = [_test(curve, place) for place in dict.fromkeys(places)]
    return tests


def _test(curve: RocCurve, place: float) -> FixedTest:
    sample = curve.sample
    return FixedTest(curve.name, rule_text(sample, place), sample.scores >= sample.sign * place)
