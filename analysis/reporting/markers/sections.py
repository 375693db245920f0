"""The marker report, as its notebook calls it: a method for each section."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.core.errors import SettingError
from analysis.core.estimate import Estimate
from analysis.core.formatting import format_level
from analysis.core.labels import named
from analysis.discrimination.comparison.compare import Comparison
from analysis.discrimination.curves.empirical import RocCurve
from analysis.discrimination.curves.gains import Gains, PrecisionRecall
from analysis.discrimination.curves.overlay import plot_roc
from analysis.discrimination.cutoffs.best import CutoffOptimism
from analysis.plots.markers import draw_aucs
from analysis.reporting.markers import areas, cautions, cutoffs, gains, sentences, spread
from analysis.reporting.markers.methods import write_methods
from analysis.reporting.markers.paired_cutoffs import pairs_of, show_paired_cutoffs
from analysis.reporting.markers.panel import Panel, ScorePlan, panel_of, plan_scores
from analysis.reporting.markers.subgroups import show_subgroups
from analysis.reporting.template import TemplateReport

# More AUCs than this are also drawn.
MOST_UNDRAWN = 3


class MarkerReport(TemplateReport):
    """The wording of ``marker_report.ipynb``, for any ROC curves that its cells draw.

    Parameters
    ----------
    namespace : dict
        The notebook's ``globals()``.

    Examples
    --------
    >>> import analysis as an
    >>> data = an.load_example("admissions")
    >>> report = an.MarkerReport({"file": "admissions.csv", "outcome": "admit", "score": "gpa"})
    >>> list(report.adopt([an.roc("admit", "gre", data)], data))
    ['gre']
    """

    template = "marker_report"

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__(namespace)
        self._found: Panel | None = None
        self._comparison: Comparison | None = None
        self._partials: list[areas.PartialAreas] = []
        self._choices: dict[str, cutoffs.Choices] = {}
        self._listed: dict[str, cutoffs.Listed] = {}

    @property
    def _panel(self) -> Panel:
        if self._found is None:
            raise SettingError("No curves were adopted yet. Run the cells above first.")
        return self._found

    @property
    def _interval(self) -> str:
        return f"{format_level(self._panel.settings.level)} confidence interval"

    def plan(self, data: pd.DataFrame) -> list[ScorePlan]:
        """Give each score that the parameters name: its ``values``, and ``options`` for ``roc``."""
        return plan_scores(data, self._parameters())

    def adopt(self, curves: Sequence[RocCurve], data: pd.DataFrame) -> dict[str, RocCurve]:
        """Make these curves of a frame's rows the report's. They come back on the same rows."""
        asked = self._parameters()
        panel = self._found = panel_of(curves, self._main_source(data), asked)
        directions = {name: curve.sample.direction for name, curve in panel.curves.items()}
        used = panel.settings.model_dump(include={"outcome", "event", "score"})
        self._amend("curves", used, () if directions == asked.directions() else ["direction"])
        self._comparison, self._partials, self._choices, self._listed = None, [], {}, {}
        self._await_sections("subgroup", "partial_specificity", "partial_sensitivity")
        self._cells.outdate_later("the curves")
        return dict(panel.curves)

    @property
    def resampling(self) -> dict[str, Any]:
        """The ``level``, ``n_boot`` and ``seed`` of every bootstrap."""
        return self._panel.resampling

    def show_people(self) -> None:
        """Give the title, and account for the rows."""
        panel = self._panel
        self.title(panel.settings.title or sentences.question(panel))
        self.finding(sentences.people(panel))
        if len(panel.curves) > 1:
            self.say("All scores are judged on the same rows, so that they can be compared.")
        panel.flow.show(self)
        for caution in cautions.about_rows(panel):
            self.worry(caution)
        self.record(rows=len(panel.sample), events=panel.sample.people[0], event=panel.event)

    def show_spread(self) -> None:
        """Give each score's quartiles and distribution in the two outcomes."""
        panel, least = self._panel, self.settings.min_cell
        self.table(
            spread.quartile_table(panel),
            "Median (and quartiles) in each outcome, and the direction taken to point to the "
            "event.",
            note=spread.quartile_note(panel),
            name="quartiles",
        )
        if len(panel.featured) < len(panel.curves):
            self.say(
                f"From here on, details are for the {len(panel.featured)} with the highest AUCs."
            )
        hidden = f" Bars for under {least} people are left out." if least else ""
        for name, curve in panel.featured.items():
            with self.detail():
                self.figure(
                    spread.plot_spread(curve, least),
                    f"{named(name)} in those with the event (above) and without (below).{hidden}",
                    alt="Back-to-back bars of the share of each outcome in each band of "
                    f"{named(name)}.",
                    name=f"distribution of {name}",
                )

    def show_aucs(self, aucs: Mapping[str, Estimate]) -> None:
        """Draw the curves, and give each one's ``auc_ci``."""
        panel = self._found = self._panel.with_aucs(aucs)
        several = len(panel.curves) > 1
        self.finding(sentences.verdict(panel, self.aside), lead=True)
        if panel.has_band:
            picture = panel.curves[panel.best].band(**panel.resampling).plot()
        else:
            picture = plot_roc(panel.featured, level=panel.settings.level)
        self.figure(
            picture,
            f"ROC {'curves' if several else 'curve'}."
            + self.aside(" Nearer the top left corner is better."),
            alt=f"Sensitivity against 1 − specificity. The highest AUC is {aucs[panel.best]}.",
            name="roc",
        )
        table = areas.auc_table(panel)
        own = (
            "The last two columns use every row that has that score." if "own_rows" in table else ""
        )
        self.table(table, f"Apparent AUC, with its {self._interval}.", note=own, name="auc")
        if len(table) > MOST_UNDRAWN:
            picture = draw_aucs(table, f"Apparent AUC and {self._interval}")
            caption = "Every AUC. The line at 0.5 is guessing."
            self.figure(picture, caption, alt="The table above, drawn.")
        if several:
            self.finding(sentences.runners_up(panel), lead=True)
        for caution in cautions.about_scores(panel):
            self.worry(caution)
        self.record(auc=panel.aucs)

    @property
    def comparable(self) -> list[RocCurve]:
        """The curves from the highest AUC down, or none if no test between them exists."""
        panel = self._panel
        can_test = len(panel.curves) > 1 and panel.can_resample
        return [panel.curves[name] for name in panel.aucs] if can_test else []

    def show_comparison(self, comparison: Comparison) -> None:
        """Give the differences and tests of ``compare_auc``."""
        self.finding(sentences.difference(comparison), lead=True)
        self._show_pairs(
            comparison, f"Differences in AUC, with their {self._interval}s.", "differences"
        )
        self.record(comparison=comparison, pairs=comparison.pairs)
        self._comparison = comparison

    def _show_pairs(self, comparison: Comparison, caption: str, name: str = "") -> None:
        note = sentences.pair_note(comparison)
        self.table(areas.pair_table(comparison), caption, note=note, name=name)

    @property
    def partial_ranges(self) -> list[dict[str, Any]]:
        """The keywords of ``partial_auc_ci`` for each range that the parameters state."""
        return areas.partial_options(self._panel)

    @property
    def featured(self) -> list[RocCurve]:
        """The curves that are shown in detail, or none if the rows are too few for intervals."""
        return list(self._panel.featured.values()) if self._panel.can_resample else []

    def show_partial_areas(self, span: dict[str, Any], found: Mapping[str, Estimate]) -> None:
        """Give each curve's ``partial_auc_ci`` over one range, and ``compare_auc`` over it."""
        panel = self._panel
        partial = areas.partial_areas(panel, span, found)
        self._partials = [*(own for own in self._partials if own.span != partial.span), partial]
        self._amend("partial_specificity" if "specificity" in span else "partial_sensitivity")
        self.finding(sentences.partial_verdict(partial, panel.settings.level))
        caption = f"Apparent partial AUC over {partial.span}, with its {self._interval}."
        self.table(partial.table, caption)
        if partial.comparison is not None:
            self._show_pairs(partial.comparison, f"Differences in partial AUC over {partial.span}.")

    @property
    def worth_searching(self) -> list[RocCurve]:
        """The curves that are shown in detail, if they have more than two values."""
        return cutoffs.searchable(self._panel)

    def list_cutoffs(self, best: Mapping[str, pd.DataFrame]) -> dict[str, list[Any]]:
        """Give the thresholds for ``at_ci``: the stated, the ``best_cutoffs``, to rule out and in.

        Those that were found in the data are rounded, and any with a small count is left out.
        """
        _, cost = cutoffs.rule_of(self._panel, best)
        settings = self._panel.settings
        if cost != settings.cost:
            self._found = replace(self._panel, settings=settings.model_copy(update={"cost": cost}))
        self._amend("cost", {} if cost == self.settings.cost else {"cost": cost})
        listed = self._listed = cutoffs.list_cutoffs(self._panel, best)
        return {name: list(own.thresholds) for name, own in listed.items() if own.has_intervals}

    @property
    def worth_correcting(self) -> list[RocCurve]:
        """The curves whose best cut-off is listed, if the rows are enough for a bootstrap."""
        return [own.curve for own in self._listed.values() if own.has_optimism]

    def show_cutoffs(
        self, intervals: Mapping[str, pd.DataFrame], optimism: Mapping[str, CutoffOptimism]
    ) -> None:
        """Give each score's ``at_ci`` at the listed cut-offs, with its ``cutoff_optimism``."""
        from IPython.display import display

        panel = self._panel
        choices = self._choices = cutoffs.choices_of(panel, self._listed, intervals, optimism)
        if self.wanted(choices, "No score has two values to cut between."):
            self.say(sentences.cutoff_key(panel, choices))
        for name, chosen in choices.items():
            self.heading(named(name))
            is_headline = name == panel.best or name in panel.stated
            (self.finding if is_headline else self.say)(sentences.at_cutoff(chosen, panel))
            for part in chosen.shown():
                caption = f"Cut-offs of {named(name)}, with {self._interval}s."
                self.table(part, caption, name=f"cut-offs of {name}")
            self.attach(f"tables/unrounded cut-offs of {name}.csv", chosen.save)
            if stability := sentences.stability(chosen, panel):
                self.say(stability)
            if explorer := chosen.explorer(panel):
                display(explorer)
        self.record(
            cutoffs={name: chosen.table for name, chosen in choices.items()},
            optimism={name: own.optimism.table for name, own in choices.items() if own.optimism},
        )

    def show_paired_cutoffs(self) -> None:
        """Compare the scores' stated cut-offs in the same people."""
        reason = "This needs two scores with a stated cut-off, or two values."
        if self.wanted(pairs_of(self._panel), reason):
            show_paired_cutoffs(self, self._panel)

    def show_subgroups(self, subgroup: Sequence[str]) -> None:
        """Give the AUCs, and what a stated cut-off does, within the levels of some columns."""
        settings = self._panel.settings.model_copy(update={"subgroup": list(subgroup)})
        self._found = replace(self._panel, settings=settings)
        show_subgroups(self, self._found)
        self._amend("subgroup")

    @property
    def worth_ranking(self) -> list[RocCurve]:
        """The curves that are shown in detail, if events are rare or the list is long."""
        return gains.ranked_curves(self._panel)

    def show_yield(self, recalls: Sequence[PrecisionRecall], captured: Sequence[Gains]) -> None:
        """Draw ``precision_recall`` and ``gains`` of the curves ``worth_ranking``."""
        panel, found = self._panel, gains.yield_table(self.worth_ranking, recalls, captured)
        self.say(sentences.top_tenth(found))
        self.figure(
            gains.overlaid(recalls),
            f"Precision and recall. Guessing gives the level line, at {panel.prevalence_text}.",
            alt="Precision against the share of events found, as the cut-off is relaxed.",
            name="precision and recall",
        )
        self.figure(
            gains.overlaid(captured),
            "Gains in this sample. Guessing gives the diagonal.",
            alt="The share of events found against the share of people taken.",
            name="gains",
        )
        note = (
            "The KS distance is the widest gap between the two outcomes' cumulative distributions."
        )
        self.table(found, "Apparent yield of each score.", note=note, name="yield")

    def show_methods(self) -> None:
        """Write the methods, from the curves and from the sections that were shown."""
        write_methods(self._panel, self._comparison, self._partials, self._choices).show(self)
