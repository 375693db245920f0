import threading
from contextlib import contextmanager
from types import SimpleNamespace

from threadpoolctl import threadpool_info, threadpool_limits

from analysis.kernels import blas
from analysis.kernels.threads import map_threads


def on_two_threads(read):
    both = threading.Barrier(2)

    def task(_):
        both.wait(20)
        return read()

    return map_threads(task, range(2), threads=2)


def limits():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_holds_in_a_loop_and_is_lifted_after_it():
    with blas.one_thread():
        pass
    with threadpool_limits(2):
        before = limits()
        assert on_two_threads(limits) == [{1}, {1}]
        assert limits() == before


def test_helpers_are_limited_where_each_thread_has_its_own_limit(monkeypatch):
    own = threading.local()

    @contextmanager
    def limit(limits):
        before, own.limit = getattr(own, "limit", 8), limits
        yield
        own.limit = before

    monkeypatch.setattr(blas, "_libraries", lambda: SimpleNamespace(limit=limit))
    assert on_two_threads(lambda: getattr(own, "limit", 8)) == [1, 1]
    assert own.limit == 8
