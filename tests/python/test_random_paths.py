"""Conditions, orders, patterns, costs and all paths on random graphs, against path_oracle.py."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

from mpi import emulated
from path_oracle import Ledger, Pattern, uri
from support import DEVICES, LONG, Server, assert_same

SEEDS = range(30 if LONG else 3)
QUERIES = 8

# Devices, and whether a host thread may read the edges.
SETUPS = [(DEVICES[0], True), (DEVICES[-1], False)]
if "cpu" in DEVICES:
    gpus = [("cuda:0", False), ("cuda:0,1,2", False), ("cuda:0,1", True)]
    SETUPS += [pytest.param(setup, marks=pytest.mark.unsanitized) for setup in gpus]


@pytest.fixture(scope="module", params=SETUPS, ids=str)
def server(request):
    devices, on_host = request.param
    program = "hopwave-server" if devices in DEVICES else emulated("emulated_server")
    flags = [] if on_host else ["--small-query-edges", "0"]
    with Server(*flags, devices=devices, program=program) as started:
        yield started


@pytest.fixture(params=SEEDS)
def case(request, server):
    ledger = Ledger(request.param)
    return ledger, ledger.load(server.client)


def check_search(ledger, graph, source, right, **options):
    """Returns the paths to all the reached vertices, which are as short as `right` says."""
    found = graph.bfs(source, **options)
    assert dict(zip(found.vertices.tolist(), found.distances.tolist(), strict=True)) == right
    assert found.reached == len(right) and not found.truncated
    assert sorted(graph.bfs_batch([source], 2, **options)[0].vertices) == sorted(
        v for v in right if right[v] <= 2
    )
    pairs = graph.reach(source, range(ledger.count), columns=["txn"], **options)
    assert pairs.hops.tolist() == [right.get(target, -1) for target in range(ledger.count)]
    walks = []
    for target in right:
        assert (pairs.paths[target][0], pairs.paths[target][-1]) == (source, target)
        walks.append(ledger.steps_of(pairs.paths[target], pairs.path_columns["txn"][target]))
        assert pairs.path_types[target].tolist() == [
            ledger.edges[arc.edge]["type"] for arc in walks[-1]
        ]
    return walks


def test_conditions_leave_out_edges_and_vertices(case):
    ledger, graph = case
    for _ in range(QUERIES):
        source, filters = ledger.vertex(), ledger.filters()
        filters.setdefault("where", [("time", ">", -5)])
        for walk in check_search(ledger, graph, source, ledger.hops(source, filters), **filters):
            assert set(walk) <= ledger.arcs(source, **filters)

    filters = {"where": [("amount", ">", 0.3)], "vertex_where": [("risk", "!=", 4)]}
    arcs = ledger.arcs(None, "both", **filters)
    plain = nx.Graph(arc[:2] for arc in arcs if arc._replace(tail=arc.head, head=arc.tail) in arcs)
    plain.add_nodes_from(range(ledger.count))
    assert sorted(graph.components(**filters).sizes) == sorted(
        map(len, nx.connected_components(plain))
    )


def test_ordered_paths_respect_time(case):
    ledger, graph = case
    for query in range(QUERIES):
        source, filters, strict = ledger.vertex(), ledger.filters(), query % 2 == 0
        right = ledger.hops_in_order(source, filters, strict)
        for walk in check_search(
            ledger, graph, source, right, ordered_by="time", strict=strict, **filters
        ):
            assert set(walk) <= ledger.arcs(source, **filters)
            assert ledger.in_order(walk, filters["direction"], strict)


def test_patterns_give_the_shortest_walks_that_match(case):
    ledger, graph = case
    triples = ledger.as_rdf()
    for _ in range(QUERIES):
        source, filters, pattern = ledger.vertex(), ledger.filters(), Pattern.random(ledger.random)
        theirs = set(triples.objects(uri(source), pattern.for_rdflib()))
        assert set(map(uri, graph.bfs(source, pattern=str(pattern)).vertices)) == theirs, str(
            pattern
        )

        steps = ledger.steps_by_type(source, filters)
        lengths = pattern.lengths(steps, filters["direction"] == "in")[source]
        right = {v: int(hops) for v, hops in enumerate(lengths) if hops < np.inf}
        for walk in check_search(ledger, graph, source, right, pattern=str(pattern), **filters):
            assert pattern.matches(ledger, walk, filters["direction"])


def test_costs_have_the_bits_of_scipys(case):
    ledger, graph = case
    for _ in range(QUERIES):
        source, filters = ledger.vertex(), ledger.filters()
        right = ledger.costs(source, filters)
        found = graph.cheapest(source, parents=True, **filters)
        order = np.lexsort((range(ledger.count), right))[: np.isfinite(right).sum()]
        assert_same(found.vertices, order)
        assert_same(found.costs, right[order])
        near = graph.cheapest(source, max_cost=0.7, **filters)
        assert_same(near.vertices, order[right[order] <= 0.7])

        arcs = ledger.arcs(source, **filters)
        tight = {
            arc[:2]
            for arc in arcs
            if right[arc.tail] + ledger.edges[arc.edge]["weight"] == right[arc.head]
        }
        assert set(zip(found.parents.tolist(), order.tolist(), strict=True)) - tight <= {
            (source, source)
        }

        pairs = graph.reach(
            source, range(ledger.count), cost="weight", columns=["txn", "weight"], **filters
        )
        assert_same(pairs.costs, right)
        for target in order:
            assert (
                set(ledger.steps_of(pairs.paths[target], pairs.path_columns["txn"][target])) <= arcs
            )
            assert np.cumsum([0, *pairs.path_columns["weight"][target]])[-1] == right[target]


def test_all_paths_are_those_of_networkx(case):
    ledger, graph = case
    listed = 0
    for query in range(2 * QUERIES):
        source, filters, depth = ledger.vertex(), ledger.filters(), query % 5 + 1
        targets = [source] if query % 3 == 0 else [ledger.vertex() for _ in range(8)]
        lists = {one: ledger.simple_paths(source, one, depth, filters) for one in targets}
        target, right = max(lists.items(), key=lambda item: len(item[1]))
        direction, rule = filters["direction"], {}
        if query % 4 == 1:
            rule = {"ordered_by": "time", "strict": False}
            right = [path for path in right if ledger.in_order(path, direction, strict=False)]
        elif query % 4 == 2 and direction == "both":
            pattern = Pattern("+", (Pattern.random(ledger.random, 2),))
            rule = {"pattern": str(pattern)}
            right = [path for path in right if pattern.matches(ledger, path, direction)]

        found = graph.paths(source, target, depth, 10**6, ["txn"], **filters, **rule)
        paths = [
            tuple(ledger.steps_of(*one))
            for one in zip(found.paths, found.path_columns["txn"], strict=True)
        ]
        assert Counter(paths) == Counter(right) and not found.truncated
        assert list(map(len, paths)) == sorted(map(len, right))
        capped = graph.paths(source, target, depth, 3, **filters, **rule)
        assert (len(capped.paths), capped.truncated) == (min(len(right), 3), len(right) > 3)
        listed += len(right)
    assert listed > 10


def test_an_answer_that_a_budget_cuts_short_says_so_and_is_right_as_far_as_it_goes(case):
    ledger, graph = case
    whole = (
        graph.bfs(0, ordered_by="time"),
        graph.cheapest(0),
        graph.paths(0, 0, 4, columns=["txn"]),
    )
    everyone = range(ledger.count)
    hops, costs = (
        graph.reach(0, everyone, ordered_by="time").hops,
        graph.reach(0, everyone, cost="weight").costs,
    )
    cut = 0
    for budget in (0, 7, 20, 45, 90, 10**6):
        search = graph.bfs(0, ordered_by="time", max_edges=budget)
        assert_same(search.distances, whole[0].distances[: search.reached])
        assert search.truncated or search.reached == whole[0].reached
        cheap = graph.cheapest(0, max_edges=budget)
        assert_same(cheap.costs, whole[1].costs[: len(cheap.costs)])
        assert cheap.truncated or len(cheap.costs) == len(whole[1].costs)
        cycles = graph.paths(0, 0, 4, columns=["txn"], max_edges=budget)
        assert list(map(len, cycles.paths)) == list(map(len, whole[2].paths))[: len(cycles.paths)]
        assert cycles.truncated or len(cycles.paths) == len(whole[2].paths)
        ordered = graph.reach(0, everyone, ordered_by="time", max_edges=budget)
        assert ((ordered.hops == hops) | (ordered.status == "truncated")).all()
        costly = graph.reach(0, everyone, cost="weight", max_edges=budget)
        assert ((costly.costs == costs) | (costly.status == "truncated")).all()
        cut += search.truncated + cheap.truncated + cycles.truncated
    assert 3 <= cut <= 15 and not (search.truncated or cheap.truncated or cycles.truncated)
    few = graph.bfs(0, ordered_by="time", max_results=2), graph.cheapest(0, max_results=2)
    assert [(len(one.vertices), one.truncated) for one in few] == [(2, True)] * 2
