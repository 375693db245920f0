from pathlib import Path
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import analysis as an
from analysis.core.yaml_text import parse_yaml, to_yaml
from analysis.reporting.parameters.base import Fraction
from analysis.reporting.parameters.study import StudySettings, read_study


class Study(StudySettings):
    model: list[str] = []  # noqa: RUF012
    cutoff: list[Fraction] = [0.5]  # noqa: RUF012
    reference: dict[str, str] = {}  # noqa: RUF012
    profile: list[dict[str, str]] = []  # noqa: RUF012
    stepwise: bool = False
    rank: Literal[1, 4] = 4
    n_terms: int | None = 3
    validation: Path | None = None


def study(**values):
    return Study.checked({"file": "d.csv", "outcome": "y"} | values)


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("stepwise", "false", False),
        ("event", "007", "007"),
        ("event", "None", "None"),
        ("event", 1, "1"),
        ("event", True, "True"),
        ("event", "", None),
        ("n_terms", "none", None),
        ("rank", "1", 1),
        ("model", "a + ns(b, 3)", ["a + ns(b, 3)"]),
        ("model", '["a", "yes"]', ["a", "yes"]),
        ("model", None, []),
        ("cutoff", "0.1, 0.2", [0.1, 0.2]),
        ("cutoff", 0.1, [0.1]),
        ("reference", ["rank=4", "site = a=b"], {"rank": "4", "site": "a=b"}),
        ("reference", {"rank": 4}, {"rank": "4"}),
        ("profile", ["age=65, smoker=yes"], [{"age": "65", "smoker": "yes"}]),
        ("missing", -99, ["-99"]),
        ("missing", "{age: 999}", ["age=999"]),
    ],
)
def test_a_value_takes_its_settings_type(name, typed, meant):
    assert getattr(study(**{name: typed}), name) == meant


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"stepwize": True}, "no parameter 'stepwize'. Did you mean 'stepwise'"),
        ({"stepwise": "maybe"}, "stepwise must be a valid boolean, not 'maybe'"),
        ({"cutoff": 2}, "cutoff must be less than 1, not 2"),
        ({"cutoff": "nan"}, "cutoff must be"),
        ({"seed": True}, "seed must be a valid integer"),
        ({"reference": "rank"}, "reference takes NAME=VALUE"),
        ({"reference": ["a=1", "a=2"]}, "'a' twice"),
        ({"encoding": "nope"}, "encoding: give a known encoding"),
    ],
)
def test_a_wrong_value_gets_a_sentence(values, message):
    with pytest.raises(an.AnalysisError, match=message):
        study(**values)


def test_a_study_file_keeps_text_and_anchors_its_paths(tmp_path):
    path = tmp_path / "study.yml"
    path.write_text(
        "version: 1\nfile: data/d.csv\noutcome: 007\nevent: yes\nstepwise: yes\nvalidation:\n"
        "model:\n  - A: smoker + ns(age, 3)\n  - age\nreference: {site: no}\n"
    )
    settings = Study.checked(read_study(path, Study))
    assert settings.file == tmp_path / "data" / "d.csv"
    assert (settings.outcome, settings.event, settings.stepwise) == ("007", "yes", True)
    assert settings.model == ["A: smoker + ns(age, 3)", "age"]
    assert settings.reference == {"site": "no"}
    assert settings.validation is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 3\nfile: d.csv", "version 3"),
        ("outcome: !!python/name:os.getcwd", "could not determine a constructor"),
        ("outcome: a\noutcome: b", "'outcome' is given twice"),
        ("model: &a [x]\nmissing: *a", "aliases"),
        ("file: d.csv\ntitle: Trial: results", r"\(line 2\)"),
        ("", "must hold lines"),
    ],
)
def test_a_bad_study_file_is_refused(tmp_path, text, message):
    (tmp_path / "s.yml").write_text(text)
    with pytest.raises(an.AnalysisError, match=message):
        read_study(tmp_path / "s.yml", Study)


@given(st.text(min_size=1), st.lists(st.text()), st.floats(1e-9, 0.99))
def test_the_settings_that_a_report_shows_give_the_same_settings(event, model, cutoff):
    settings = study(event=event, model=model, cutoff=cutoff, n_terms=None)
    shown = parse_yaml(to_yaml(settings.shareable()), "the closing block")
    assert shown.pop("version") == "2"
    assert Study.checked(shown).model_dump() == settings.model_dump()


def test_paths_are_shown_by_name_unless_two_share_one(tmp_path):
    shown = study(file=tmp_path / "a.csv", validation=tmp_path / "x" / "b.csv").shareable()
    assert (shown["file"], shown["validation"]) == ("a.csv", "b.csv")
    shown = study(file=tmp_path / "x" / "a.csv", validation=tmp_path / "y" / "a.csv").shareable()
    assert (shown["file"], shown["validation"]) == ("x/a.csv", "y/a.csv")
