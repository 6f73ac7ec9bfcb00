"""What the back end declines, and how long it keeps a graph. test_networkx.py runs this file."""

import copy
import gc
import math
import os
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import networkx as nx
import numpy as np
import pytest

import hopwave
from hopwave import networkx as backend

nx.config.warnings_to_ignore.add("cache")


@pytest.fixture(scope="module")
def server():
    with hopwave.connect(os.environ["HOPWAVE_SERVER"], timeout=120) as client:
        yield client


def names_once_there_are(count, server):
    """A thread unloads graphs, soon after they are dropped."""
    deadline = time.monotonic() + 30
    while len(names := [graph.name for graph in server.graphs()]) != count:
        assert time.monotonic() < deadline, names
    return names


@pytest.fixture
def empty(server):
    gc.collect()
    names_once_there_are(0, server)
    gc.disable()
    yield server
    gc.enable()


def test_one_copy_serves_every_call_until_the_graph_changes_or_is_dropped(empty):
    graph = nx.DiGraph([(0, 1, {"weight": 2})])
    assert nx.dijkstra_path_length(graph, 0, 1, backend="hopwave") == 2
    first = names_once_there_are(1, empty)
    assert nx.descendants(graph, 0, backend="hopwave") == {1}
    assert list(nx.ego_graph(graph, 0, distance="weight", backend="hopwave")) == [0]
    assert names_once_there_are(1, empty) == first
    graph.add_edge(1, 2)
    names_once_there_are(0, empty)
    assert nx.descendants(graph, 0, backend="hopwave") == {1, 2}
    assert nx.dijkstra_path_length(graph, 0, 2, backend="hopwave") == 3
    assert names_once_there_are(1, empty) != first
    del graph
    names_once_there_are(0, empty)


def test_with_no_cache_a_copy_lasts_as_long_as_its_generator(empty):
    with nx.config(cache_converted_graphs=False):
        layers = nx.bfs_layers(graph := nx.path_graph(3), 0, backend="hopwave")
    names_once_there_are(1, empty)
    assert list(layers) == [[0], [1], [2]]
    names_once_there_are(0, empty)
    assert not graph.__networkx_cache__


def test_a_graph_that_the_server_has_lost_is_sent_again(empty):
    graph = nx.path_graph(3)
    assert nx.is_connected(graph, backend="hopwave")
    empty.graph(*names_once_there_are(1, empty)).unload()
    assert nx.is_connected(graph, backend="hopwave")


def test_threads_share_a_graph():
    graph = nx.path_graph(30, nx.DiGraph)
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda node: len(nx.ancestors(graph, node, backend="hopwave")), graph)
        assert list(found) == list(range(30))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda graph: pickle.loads(pickle.dumps(graph))])
def test_a_converted_graph_can_be_cloned(clone):
    graph = nx.path_graph(3, nx.DiGraph)
    assert nx.descendants(graph, 0, backend="hopwave") == {1, 2}
    other = clone(graph)
    assert b"hopwave." not in pickle.dumps(graph)

    graph.remove_node(2)
    assert nx.descendants(other, 0, backend="hopwave") == {1, 2}


def test_a_view_follows_the_graph_under_it():
    graph = nx.path_graph(3, nx.DiGraph)
    backwards, part = graph.reverse(copy=False), graph.subgraph([2, 0])
    assert nx.descendants(backwards, 0, backend="hopwave") == set()
    assert not nx.has_path(part, 2, 0, backend="hopwave")
    graph.add_edge(2, 0, weight=5)
    assert nx.descendants(backwards, 0, backend="hopwave") == {1, 2}
    assert nx.dijkstra_path_length(part, 2, 0, backend="hopwave") == 5


def test_a_conversion_can_stand_in_for_its_graph():
    graph = nx.path_graph(3)
    converted = backend.convert_from_nx(graph)
    assert list(nx.connected_components(converted)) == [{0, 1, 2}]
    assert nx.utils.graphs_equal(backend.convert_to_nx(converted), graph)


@pytest.mark.parametrize(
    "weight", [-1, math.nan, math.inf, None, "2", Decimal(2), np.float32(2), 2**53, 10**400]
)
def test_weights_that_the_server_cannot_add_exactly_are_declined(weight):
    graph = nx.DiGraph([(0, 1, {"weight": weight})])
    for call in (nx.all_pairs_dijkstra, nx.all_pairs_dijkstra_path_length):
        with pytest.raises(NotImplementedError):
            call(graph, backend="hopwave")
    assert "'weight'" in backend.can_run("dijkstra_path", (graph, 0, 1), {})
    assert list(nx.ego_graph(graph, 0, backend="hopwave")) == [0, 1]


class Lonely(nx.DiGraph):
    def neighbors(self, n):
        return iter(())


@pytest.mark.parametrize(
    ("name", "kind", "given"),
    [
        ("dijkstra_path", nx.Graph, {"source": 0, "target": 1, "weight": lambda *_: 1}),
        ("shortest_path", nx.Graph, {"weight": "weight", "method": "bellman-ford"}),
        ("single_source_dijkstra", nx.Graph, {"source": 0, "cutoff": 2**53 + 1}),
        ("single_source_shortest_path", nx.Graph, {"source": 0, "cutoff": math.nan}),
        ("multi_source_dijkstra", nx.Graph, {"sources": iter([0])}),
        ("ego_graph", nx.DiGraph, {"n": 0, "undirected": True, "distance": "weight"}),
        ("descendants", Lonely, {"source": 0}),
        ("descendants", nx.Graph, {"source": 0, "unknown": 1}),
    ],
)
def test_arguments_that_have_no_exact_answer_are_declined(name, kind, given):
    graph = kind([(0, 1)])
    assert isinstance(backend.can_run(name, (graph,), given), str)
    with pytest.raises(NotImplementedError):
        getattr(nx, name)(graph, **given, backend="hopwave")


def test_a_length_from_both_ends_is_declined_where_it_would_be_rounded():
    with pytest.raises(NotImplementedError):
        nx.bidirectional_dijkstra(nx.Graph([(0, 1, {"weight": 0.1})]), 0, 1, backend="hopwave")


def test_it_runs_unasked_only_where_networkx_would_read_many_edges():
    graph = nx.DiGraph((i, (i * k + 1) % 30_000) for i in range(30_000) for k in range(1, 9))
    graph.add_edge(0, "leaf")

    def runs(name, *args, on=graph):
        return backend.should_run(name, (on, *args), {}) is True

    def assert_the_rest():
        assert runs("descendants", 0) and runs("ancestors", "leaf") and runs("bfs_layers", [0])
        assert runs("weakly_connected_components") and runs("shortest_path")
        assert runs("shortest_path", None, "leaf") and runs("all_simple_paths", 0, 1, 9)
        assert not runs("descendants", "leaf") and not runs("descendants", "lost")
        assert not runs("single_source_shortest_path_length", 0, 2)
        assert not runs("single_source_dijkstra", 0, None, 2)
        assert not runs("has_path", 0, 1) and not runs("dijkstra_path", 0, 1)
        assert not runs("descendants", 0, on=graph.reverse(copy=False))

    assert not runs("connected_components", on=nx.path_graph(100))
    assert_the_rest()
    assert not runs("single_source_dijkstra", 0, None, 20)
    assert not runs("has_path", 5, "leaf")
    assert nx.dijkstra_path(graph, 0, 1, backend="hopwave") == [0, 1]
    assert_the_rest()
    assert runs("single_source_dijkstra", 0, None, 20)


def test_networkx_answers_what_is_declined_after_the_weights_are_read():
    graph = nx.DiGraph((i, (i * k + 1) % 30_000) for i in range(30_000) for k in range(1, 9))
    graph.add_edge(0, "leaf", weight=Decimal("0.1"))
    with nx.config.backend_priority(algos=["hopwave"]):
        assert nx.single_source_dijkstra_path_length(graph, 0)["leaf"] == Decimal("0.1")
    assert "Decimal" in backend.can_run("dijkstra_path", (graph, 0, 1), {})
