"""The back end's answers beside NetworkX's, on random graphs. test_networkx.py runs this file."""

import inspect
import itertools
import math
import random
from collections.abc import Iterator
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from _hopwave_networkx import backend_info
from hopwave.networkx._functions import FUNCTIONS
from support import LONG

nx.config.warnings_to_ignore.add("cache")

CLASSES = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]
ODD = [7, "7", "", (), (1, 2), frozenset({1}), b"7", 2.5, -1, 2**70, "\ud800", len, object(), False]
NODES = [range(14), range(20, -8, -2), [k << 40 for k in range(14)], "abcdefghijklmn", ODD]
WEIGHTS = [
    lambda draw: draw.randrange(4),
    lambda draw: draw.randrange(2**40),
    lambda draw: draw.random(),
    lambda draw: draw.choice([0.0, 0.5, 1.0]),
    lambda draw: draw.choice([draw.randrange(2**30), draw.random() * 2**30]),
    lambda draw: np.float64(draw.random()),
]
CUTOFFS = [None, None, None, -1, 0, 0.5, 1, 2, 2.5, 3, 2**39, math.inf, np.int64(2)]


def random_graph(kind, seed, draw):
    nodes = list(NODES[seed % len(NODES)])[: draw.randint(1, 14)]
    if seed % 2:
        draw.shuffle(nodes)
    graph = kind(title="random")
    graph.add_nodes_from((node, {"place": i}) for i, node in enumerate(nodes))
    for _ in range(draw.randint(0, 2 * len(nodes))):
        data = {"weight": WEIGHTS[seed % len(WEIGHTS)](draw)}
        data |= {("odd", 1): draw.randrange(9)} if draw.random() < 0.7 else {}
        graph.add_edges_from([(draw.choice(nodes), draw.choice(nodes), data)])
    return graph


def random_arguments(name, graph, draw):
    def node():
        return draw.choice(list(graph) if len(graph) and draw.random() < 0.9 else ["lost", 99, [0]])

    def nodes():
        return [node() for _ in range(draw.choice([0, 1, 2, 2, 3]))]

    weights = ["weight", "weight", ("odd", 1)]
    choices = {
        "source": node(),
        "target": nodes() if "simple" in name and draw.random() < 0.4 else node(),
        "n": node(),
        "sources": node() if name == "bfs_layers" and draw.random() < 0.5 else nodes(),
        "cutoff": draw.choice(CUTOFFS),
        "radius": draw.choice(CUTOFFS),
        "weight": draw.choice([*weights, None, None]),
        "distance": draw.choice([*weights, None, None] if name == "ego_graph" else CUTOFFS[3:]),
        "center": draw.random() < 0.5,
        "undirected": draw.random() < 0.5,
        "method": draw.choice(["dijkstra"] * 9 + ["guess"]),
    }
    _, *parameters = FUNCTIONS[name].signature.parameters.values()
    given = {p.name: choices[p.name] for p in parameters}
    for p in parameters:
        if p.default is not p.empty and draw.random() < 0.3:
            del given[p.name]
    if name == "ego_graph" and graph.is_directed() and given.get("distance"):
        given["undirected"] = False
    if name == "bidirectional_dijkstra":
        given["weight"] = ("odd", 1)
    return given


def outcome(name, graph, given, backend):
    """The answer or the error, and whether it came with the call or from a generator."""
    stage = "call"
    try:
        answer = getattr(nx, name)(graph, **given, backend=backend)
        if isinstance(answer, Iterator):
            stage = "generator"
            answer = list(itertools.islice(answer, 300))
        return stage, answer
    except (nx.NetworkXException, KeyError, TypeError, ValueError) as error:
        return stage, (type(error), error.args)


def comparable(value, graph, name, given):
    """Numbers get their types. A shortest path is checked, and then stands for all its equals."""
    weight = given.get("weight", "weight" if "dijkstra" in name else None)
    # Several sources may be equally near.
    starts = given.get("sources")

    def weigh(u, v):
        edges = graph[u][v].values() if graph.is_multigraph() else [graph[u][v]]
        return min(edge.get(weight, 1) for edge in edges)

    def visit(part):
        if isinstance(part, nx.Graph):
            return type(part), part.graph, dict(part.nodes(data=True)), part.adj
        if isinstance(part, dict):
            return {key: visit(each) for key, each in part.items()}
        if isinstance(part, tuple):
            return tuple(map(visit, part))
        if isinstance(part, list):
            assert nx.is_simple_path(graph, part)
            cost = float(sum(Fraction(weigh(*edge)) for edge in itertools.pairwise(part)))
            return part[0] in starts if starts else part[0], part[-1], f"{cost:.12g}"
        return type(part), part

    stage, answer = value
    if "simple" in name or name == "bfs_layers" or name.endswith("components"):
        return value
    if stage == "generator":
        return stage, [(node, visit(each)) for node, each in answer]
    return stage, visit(answer)


@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize("seed", range(300 if LONG else 15))
def test_every_function_answers_or_raises_as_networkx_does(kind, seed):
    draw = random.Random(4 * seed + CLASSES.index(kind))
    graph = random_graph(kind, seed, draw)
    for name in FUNCTIONS:
        for _ in range(1 if name.startswith("all_pairs") else 2):
            compare(name, graph, random_arguments(name, graph, draw))


def compare(name, graph, given):
    ours, theirs = (
        comparable(outcome(name, graph, given, backend), graph, name, given)
        for backend in ("hopwave", "networkx")
    )
    assert ours == theirs, (name, given, graph.adj)


@pytest.mark.parametrize("kind", CLASSES)
def test_the_null_graph_is_treated_as_networkx_treats_it(kind):
    draw = random.Random(0)
    for name in [*FUNCTIONS] * 3:
        compare(name, kind(), random_arguments(name, kind(), draw))


@pytest.mark.parametrize("degree", [1, 1.5, 3])
def test_layers_and_strong_components_of_a_larger_graph_keep_their_order(degree):
    graph = nx.gnm_random_graph(2000, int(2000 * degree), seed=1, directed=True)
    compare("bfs_layers", graph, {"sources": range(9)})
    ours, theirs = (
        list(nx.strongly_connected_components(graph, backend=b)) for b in ("hopwave", "networkx")
    )
    assert ours == theirs


def test_around_a_large_strong_component_each_comes_after_those_that_it_reaches():
    graph = nx.gnm_random_graph(9000, 24_000, seed=1, directed=True)
    ours, theirs = (
        list(nx.strongly_connected_components(graph, backend=b)) for b in ("hopwave", "networkx")
    )
    assert sorted(map(sorted, ours)) == sorted(map(sorted, theirs))
    assert max(map(len, ours)) > 4096
    place = {node: i for i, component in enumerate(ours) for node in component}
    assert all(place[source] >= place[target] for source, target in graph.edges)


def test_simple_paths_come_one_at_a_time_however_many_there_are():
    compare("all_simple_paths", nx.complete_graph(60), {"source": 0, "target": 9})


def test_an_edge_may_name_a_node_by_an_equal_object():
    graph = nx.DiGraph()
    graph.add_nodes_from(range(4))
    graph.add_edges_from([(0, 1.0), (True, Fraction(2)), (2, 3 + 0j)])
    assert nx.descendants(graph, 0.0, backend="hopwave") == {1, 2, 3}


def test_sources_and_targets_may_be_iterators():
    graph = nx.path_graph(3)
    assert list(nx.bfs_layers(graph, iter([0]), backend="hopwave")) == [[0], [1], [2]]
    assert list(nx.all_simple_paths(graph, 0, iter([1]), backend="hopwave")) == [[0, 1]]
    with pytest.raises(nx.NetworkXError, match="9"):
        next(nx.bfs_layers(graph, iter([9]), backend="hopwave"))


def test_networkx_is_told_of_every_function_and_each_has_its_parameters():
    assert set(backend_info()["functions"]) == set(FUNCTIONS)
    for name, function in FUNCTIONS.items():
        ours = [(p.name, p.default) for p in function.signature.parameters.values()]
        theirs = inspect.signature(getattr(nx, name)).parameters.values()
        assert ours == [(p.name, p.default) for p in theirs if "backend" not in p.name]
