"""The teaching notebook: its camp, and that its routes to the AUC agree."""

import json

import numpy as np
from pytest import approx

import analysis as an
from analysis.inputs.teaching_data import make_camp
from analysis.plots.pairs import draw_pair_grid


def test_the_patient_wins_1878_of_1900_pairs_by_every_route(tmp_path):
    record = json.loads(an.run_report("what_is_auc", tmp_path / "r.html").json.read_bytes())
    values, area = record["values"], 1878 / 1900
    assert (values["won"], values["pairs"], values["grid_pairs"]) == (1878, 1900, 15)
    assert [values["auc"], values["sum_of_rectangles"]] == approx([area, area], abs=1e-12)
    assert values["share_of_random_pairs"] == approx(area, abs=0.003)
    assert [values["tests"]["Perfect"], values["tests"]["Reversed"]] == approx([1, 1 - area])
    assert values["mean_of_coins"] == approx(0.5, abs=0.012)
    assert record["tables"]["ties"][-1]["auc"] == 0.5
    assert any("made-up" in finding and "1,878" in finding for finding in record["findings"])


def test_the_won_cells_lie_under_the_curve_and_the_lost_ones_above():
    camp = make_camp(4, 7, 0.6).round(-1)
    ax = draw_pair_grid(camp, an.roc("ill", "score", camp).to_frame())
    curve = ax.lines[0].get_data()
    sides = {"won": 0, "tied": 0, "lost": 0}
    for text in ax.texts:
        x, y = text.get_position()
        sides[text.get_text()] += 1
        if text.get_text() != "tied":
            assert (y < np.interp(x, *curve)) == (text.get_text() == "won")
    assert min(sides.values()) > 0
    assert (sides["won"] + sides["tied"] / 2) / 28 == approx(np.trapezoid(curve[1], curve[0]))
