"""Results as pandas tables, and as text."""

import sys

import numpy as np
import pandas as pd
import pytest

import hopwave

TIMES = np.array(["2024-01-01", "2024-01-02", "2024-01-03"], "datetime64[ns]")


@pytest.fixture(scope="module")
def graph(any_client):
    return any_client.load(
        "frames",
        [("a", "b"), ("b", "c"), ("d", "e")],
        types=["pays", "owns", "pays"],
        edge_columns={"km": [1.5, 2.0, 4.0], "hops": [7, 8, 9], "time": TIMES},
    )


def columns(result):
    return result.to_pandas().to_dict("list")


def test_a_search_has_a_row_for_each_vertex_or_else_each_level(graph):
    plain = {"vertex": ["a", "b", "c"], "distance": [0, 1, 2]}
    assert columns(graph.bfs("a")) == plain
    assert columns(graph.bfs("a", parents=True)) == {**plain, "parent": ["a", "a", "b"]}
    assert columns(graph.bfs("d", distances=False)) == {"distance": [0, 1], "size": [1, 1]}
    edges = graph.bfs("d", subgraph="traversed").subgraph
    assert columns(edges) == {"source": ["d"], "target": ["e"], "type": ["pays"]}


def test_a_batch_of_pairs_has_a_row_for_each_with_what_was_asked_for(graph):
    plain = {"source": ["a", "a"], "target": ["c", "e"]}
    plain |= {"reachable": [True, False], "status": ["reachable", "unreachable"]}

    assert columns(graph.reach("a", ["c", "e"], hops=False)) == plain
    assert columns(graph.reach("a", ["c", "e"], cost="km", columns=["hops", "time"])) == {
        **plain,
        "hops": [2, -1],
        "cost": [3.5, np.inf],
        "path": [["a", "b", "c"], None],
        "types": [["pays", "owns"], None],
        "edge_hops": [[7, 8], None],
        "time": [list(TIMES[:2]), None],
    }


def test_paths_have_a_row_each_and_keep_their_columns_when_there_are_none(graph):
    found = graph.paths("a", "c", 3, columns=["km"])
    row = {"hops": [2], "path": [["a", "b", "c"]], "types": [["pays", "owns"]], "km": [[1.5, 2.0]]}
    assert columns(found) == row
    assert list(found.to_pandas().explode("km").km) == [1.5, 2.0]
    assert columns(graph.paths("a", "e", 3, columns=["km"])) == {name: [] for name in row}


def test_the_cheapest_have_a_row_each(graph):
    plain = {"vertex": ["a", "b", "c"], "cost": [0, 1.5, 3.5]}
    assert columns(graph.cheapest("a", "km")) == plain
    assert columns(graph.cheapest("a", "km", parents=True)) == {**plain, "parent": ["a", "a", "b"]}


def test_components_have_a_row_for_each_vertex_or_else_each_component(graph):
    assert columns(graph.components()) == {"component": [0, 0, 0, 1, 1], "size": [3, 3, 3, 2, 2]}
    assert list(graph.components().to_pandas(graph.vertices()).vertex) == list("abcde")
    assert columns(graph.components(labels=False)) == {"component": [0, 1], "size": [3, 2]}


def test_a_sample_has_a_row_for_each_edge_by_its_ids(any_client, graph):
    row = {"source": ["b"], "target": ["c"], "type": ["owns"], "time": [pd.Timestamp(TIMES[1])]}
    assert columns(graph.sample(["c"], [1], columns=["time"])) == row
    big = 2**53 + 1
    wide = any_client.load("wide", [(big, 1)], weights=[2], edge_columns={"x": np.ones((1, 2))})
    row = {"source": [big], "target": [1], "weight": [2], "x": [[1, 1]]}
    assert columns(wide.sample([1], [1], columns=["x"])) == row


def test_without_pandas_it_says_what_to_install(graph, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        graph.bfs("a").to_pandas()


def test_a_result_prints_as_one_line(graph):
    results = [
        graph.bfs("a", max_results=2),
        graph.reach("a", ["c", "e"]),
        graph.paths("a", "c", 3),
        graph.cheapest("d", "km"),
        graph.components(labels=False),
        graph.sample(["c"], [1]),
    ]
    assert [repr(result).removeprefix("<hopwave.") for result in results] == [
        "BfsResult: 2 vertices, truncated, level_sizes=[1, 1], vertices=['a', 'b']>",
        "ReachResult: 1 of 2 reachable, status=['reachable', 'unreachable'], hops=[2, -1]>",
        "PathsResult: 1 path, paths=[['a', 'b', 'c']]>",
        "CheapestResult: 2 vertices, vertices=['d', 'e'], costs=[0.0, 4.0]>",
        "Components: 2 components of 5 vertices, sizes=[3, 2]>",
        "Sample: 2 nodes, 1 edge, node=['c', 'b'], row=[1], col=[0]>",
    ]


def test_the_line_stays_short_for_many_vertices_and_long_ids(any_client):
    star = any_client.load("star", [("x" * 999, str(i)) for i in range(2000)])
    text = repr(star.bfs("x" * 999))
    assert "2,001 vertices" in text and text.endswith(", ...]>") and len(text) < 200


def test_the_package_has_the_servers_version(any_client):
    assert hopwave.__version__ == any_client.describe().version
