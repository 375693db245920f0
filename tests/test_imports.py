from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def find_circle(package):
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph(package, cache_dir=None)
    importers = {
        module: graph.find_modules_that_directly_import(module) for module in graph.modules
    }
    try:
        TopologicalSorter(importers).prepare()
    except CycleError as error:
        return " imports ".join(error.args[1])
    return None


def test_no_modules_import_each_other():
    assert find_circle("analysis") is None


@pytest.mark.parametrize("guard", ["def later():", "if TYPE_CHECKING:"])
def test_a_hidden_circle_is_found(tmp_path, monkeypatch, guard):
    (tmp_path / "circular").mkdir()
    files = {"__init__": "", "first": "from circular import second"}
    files["second"] = f"from typing import TYPE_CHECKING\n{guard}\n    from circular import first"
    for name, text in files.items():
        (tmp_path / "circular" / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    assert "circular.first imports circular.second" in find_circle("circular")
