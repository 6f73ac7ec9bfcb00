"""Reachability, as the package asks for it and hands it back."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hopwave
from hopwave import _batches
from hopwave.aio import _traversals
from support import assert_same, refused


@pytest.fixture
def payments(walker):
    edges = [["ann", "bob", "cy", "ann", "eve"], ["bob", "cy", "dee", "cy", "dee"]]
    return walker.load("payments", edges, types=["pays", "pays", "pays", "owns", "owns"])


@pytest.fixture
def chain(any_client):
    return any_client.load("chain", (range(9), range(1, 10)), types=["odd", "even", "odd"] * 3)


@pytest.fixture
def rpcs(any_client, chain, monkeypatch):
    """The RPCs that have been asked for by name, each with its request's size."""
    made = []
    exchange = any_client._connection.exchange

    def record(request, kind, timeout, take, rpc=None, shared=None):
        made.append((rpc, request.ByteSize()))
        return exchange(request, kind, timeout, take, rpc, shared)

    monkeypatch.setattr(any_client._connection, "exchange", record)
    return made


def listed(paths):
    return [None if path is None else path.tolist() for path in paths]


def test_each_pair_gets_a_status_hops_and_a_typed_path(payments):
    answer = payments.reach(["ann", "dee", "who", "bob"], ["dee", "ann", "ann", "bob"], True)
    assert_same(answer.reachable, np.array([True, False, False, True]))
    assert answer.status.tolist() == ["reachable", "unreachable", "unknown_vertex", "reachable"]
    assert_same(answer.hops, np.array([2, -1, -1, 0]))
    assert listed(answer.paths) == [["ann", "cy", "dee"], None, None, ["bob"]]
    assert listed(answer.path_types) == [["owns", "pays"], None, None, []]
    assert answer.version == payments.report.graph.version and answer.elapsed_ms > 0


def test_there_are_no_paths_unless_asked_for_and_no_types_unless_loaded(any_client):
    graph = any_client.load("plain", [[10], [20]])
    answer = graph.reach([10, 15, 10], [20, 20, 15])
    assert answer.status.tolist() == ["reachable", "unknown_vertex", "unknown_vertex"]
    assert answer.paths is None and answer.path_types is None
    answer = graph.reach(10, 20, paths=True)
    assert_same(answer.paths[0], np.array([10, 20]))
    assert answer.path_types is None


def test_the_filters_reach_the_server(payments):
    def asked(**filters):
        answer = payments.reach("ann", "dee", **filters)
        return answer.status[0], answer.hops[0]

    assert asked(edge_types="pays") == ("reachable", 3)
    assert asked(edge_types="owns") == asked(avoid="cy") == ("unreachable", -1)
    assert asked(avoid="dee") == asked(max_degree=0) == asked(direction="in") == ("unreachable", -1)
    assert asked(avoid=["ann", "who"]) == asked(max_degree=1) == asked(avoid=[]) == ("reachable", 2)
    assert asked(max_depth=1) == asked(max_depth=9, avoid="cy") == ("not_within_depth", -1)


def test_a_budget_that_runs_out_is_truncated_and_never_unreachable(walker):
    graph = walker.load("ten", (range(9), range(1, 10)))
    assert graph.reach(0, [9, 1], max_edges=3).status.tolist() == ["truncated", "reachable"]
    assert graph.bfs(0, target=9, max_edges=3).truncated


def test_the_server_says_where_the_work_ran(walker, payments):
    assert payments.reach("ann", "dee").items_on_devices == (0 if walker.on_host else 1)
    assert payments.bfs("ann", 2).work.on_host == walker.on_host


@pytest.mark.parametrize("one", [2, "2", np.int32(2), np.array(2), np.str_("2")])
def test_one_vertex_is_paired_with_each_of_the_other_side(chain, one):
    assert chain.reach(one, np.array([1, 2, 5])).hops.tolist() == [-1, 0, 3]
    assert chain.reach(iter([1, 2, 5]), one).hops.tolist() == [1, 0, -1]
    assert chain.reach(one, []).hops.tolist() == []


def test_one_answer_is_true_or_false_and_many_are_neither(chain):
    assert chain.reach(0, 1) and not chain.reach(1, 0)
    with pytest.raises(ValueError, match="ambiguous"):
        bool(chain.reach(0, [1, 2]))


def test_a_batch_may_be_empty(chain):
    for answer in (chain.reach([], [], paths=True), chain.reach_sets([], paths=True)):
        assert_same(answer.hops, np.array([], np.int64))
        assert_same(answer.reachable, np.array([], bool))
        assert answer.status.tolist() == answer.paths == []
    assert chain.reach([], []).version == chain.report.graph.version
    assert chain.bfs_batch([]) == []


def test_sets_may_be_empty_overlap_or_hold_an_unknown_id(chain):
    answer = chain.reach_sets([([], 1), (1, []), ({1, 2}, [2, 3]), ([1, 77], 2), ([0, 4], [3, 9])])
    assert answer.hops.tolist() == [-1, -1, 0, 1, 3]
    assert (answer.status[:2].tolist(), answer.unknown_ids) == (["unreachable"] * 2, 1)


def test_bad_questions_are_refused(chain):
    for sources, targets, cause in [
        ([1, 2], [3], "2 sources and 1 targets"),
        ({1, 2}, 3, "no order"),
        (1, [[2, 3]], "targets must be"),
        (None, 2, "sources must be"),
    ]:
        with refused(cause):
            chain.reach(sources, targets)
    for pairs in (["12", "34"], [1, 2], [(1, 2, 3)], 5):
        with refused("list of .sources, targets"):
            chain.reach_sets(pairs)
    for options in [{"edge_types": []}, {"max_degree": -1}, {"avoid": 1.5}, {"max_depth": -1}]:
        with refused(next(iter(options))):
            chain.reach(0, 1, **options)
    with pytest.raises(hopwave.NotFound, match="third"):
        chain.reach(0, 1, edge_types=["odd", "third"])
    with pytest.raises(hopwave.NotFound, match="absent"):
        hopwave.Graph(chain._calls._client, "absent").reach(0, 1)


def test_only_an_answer_that_surely_fits_comes_in_one_message(chain, rpcs):
    most = _traversals._MOST_UNARY_ITEMS
    assert chain.reach(0, 3, paths=True).hops.tolist() == [3]
    for count in (most, 2**20 + 1):  # The second passes gRPC's default limit, and the server's.
        assert_same(chain.reach(np.ones(count, int), 1).hops, np.zeros(count, np.int64))
    assert [rpc for rpc, _ in rpcs if rpc] == ["ReachStream", "Reach", "ReachStream", "Reach"]


def test_a_batch_past_the_servers_request_limit_is_answered(chain, rpcs):
    sources = ["x" * 100_000] * 200 + ["1"]
    assert chain.reach(sources, 4).hops.tolist() == [-1] * 200 + [3]
    assert [rpc for rpc, _ in rpcs if rpc] == ["Reach", "Reach"]
    with refused("put_vertex_set"):
        chain.reach(0, 1, avoid=sources)
    with refused("put_vertex_set"):
        chain.bfs(sources)


@pytest.mark.parametrize("limit", [("REQUEST_BYTES", 100), ("REQUEST_ITEMS", 4)])
def test_the_parts_of_a_split_batch_are_joined_in_order(chain, rpcs, random, monkeypatch, limit):
    monkeypatch.setattr(_batches, *limit)
    sources, targets = random.integers(0, 10, (2, 50))
    pairs = list(zip(sources, targets, strict=True))
    types = chain.reach(0, 9, paths=True).path_types[0].tolist()
    for answer in (chain.reach(sources, targets, paths=True), chain.reach_sets(pairs, paths=True)):
        assert listed(answer.paths) == [list(range(s, t + 1)) or None for s, t in pairs]
        assert listed(answer.path_types) == [types[s:t] if s <= t else None for s, t in pairs]
    assert [result.reached for result in chain.bfs_batch(sources)] == (10 - sources).tolist()
    assert len(rpcs) > 12 and max(size for _, size in rpcs) < 140


@pytest.mark.parametrize(
    "ask",
    [
        lambda g: g.reach(range(10), 9).hops.tolist(),
        lambda g: [result.reached - 1 for result in g.bfs_batch(range(10))],
    ],
)
def test_a_split_batch_never_mixes_versions(any_client, chain, monkeypatch, ask):
    monkeypatch.setattr(_batches, "REQUEST_BYTES", 50)
    exchange = any_client._connection.exchange
    with hopwave.connect(any_client.address) as writer:

        def overtaken(*arguments):
            if next(calls) > 0:  # The first takes the snapshot.
                writer.graph("chain").change_edges(remove=[[4], [5]])
            return exchange(*arguments)

        calls = itertools.count()
        monkeypatch.setattr(any_client._connection, "exchange", overtaken)
        assert ask(chain) == list(range(9, -1, -1))
        assert not writer.graph("chain").reach(4, 5)


def test_a_question_times_out(silent):
    with hopwave.connect(f"unix:{silent.getsockname()}", timeout=0.05) as client:
        for paths in (False, True):
            with pytest.raises(hopwave.DeadlineExceeded):
                hopwave.Graph(client, "g").reach(0, 1, paths)


def test_closing_the_client_cancels_a_question(silent):
    silent.settimeout(60)
    with ThreadPoolExecutor() as pool, hopwave.connect(f"unix:{silent.getsockname()}") as client:
        asked = pool.submit(hopwave.Graph(client, "g").reach, 0, 1)
        with silent.accept()[0]:
            client.close()
            assert isinstance(asked.exception(60), hopwave.Cancelled)
