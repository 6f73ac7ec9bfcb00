"""Searches, as the package asks for them and hands them back."""

import itertools
import json

import numpy as np
import pytest

import hopwave
from support import assert_same, refused


@pytest.fixture
def chain(client):
    return client.load("chain", [["a", "b", "c"], ["b", "c", "d"]])


def test_a_search_gives_vertices_distances_and_parents(chain):
    result = chain.bfs("b", parents=True)
    assert_same(result.vertices, np.array(["b", "c", "d"], object))
    assert_same(result.distances, np.array([0, 1, 2]))
    assert_same(result.parents, np.array(["b", "b", "c"], object))
    assert_same(result.level_sizes, np.array([1, 1, 1]))
    assert (result.reached, result.truncated, result.target_distance) == (3, False, None)
    assert result.work.edges == 2 and result.elapsed_ms > 0


def test_the_options_reach_the_server(chain):
    assert chain.bfs("a", 0).vertices.tolist() == ["a"]
    assert chain.bfs("b", direction="in").vertices.tolist() == ["b", "a"]
    assert chain.bfs("b", direction="both").level_sizes.tolist() == [1, 2, 1]
    assert chain.bfs({"a", "c"}).level_sizes.tolist() == [2, 2]
    assert chain.bfs("a", target="a").target_distance == 0
    assert chain.bfs("a", max_edges=1).truncated
    counted = chain.bfs("a", distances=False)
    assert (counted.reached, len(counted.vertices)) == (4, 0)


def test_bad_searches_are_refused(chain):
    with pytest.raises(hopwave.NotFound, match="nobody"):
        chain.bfs("nobody")
    for options in [
        {"max_depth": -1},
        {"max_depth": 1.5},
        {"direction": "up"},
        {"max_edges": -1},
        {"edge_types": []},
        {"subgraph": "all"},
        {"max_results": -1},
    ]:
        with refused(next(iter(options))):
            chain.bfs("a", **options)


def test_a_result_of_many_chunks_arrives_whole_and_writable(client):
    size = 1_100_000
    star = client.load("star", (np.zeros(size, np.int32), np.arange(size)))
    result = star.bfs(0, parents=True)
    result.vertices.sort()
    assert_same(result.vertices, np.arange(size))
    assert result.distances.sum() == size - 1 and not result.parents.any()
    star.unload()


def test_level_sizes_go_on_past_the_first_summary(any_client):
    size = 66_000
    path = any_client.load("path", (range(size - 1), range(1, size)))
    result = path.bfs(0)
    assert_same(result.level_sizes, np.ones(size, np.int64))
    assert result.reached == size


def test_a_frontier_is_expanded(client):
    graph = client.load("step", [[0, 0, 1, 2, 3, 4, 6, 31], [1, 2, 6, 3, 4, 5, 7, 0]], False, 32)
    step = graph.expand_frontier([0b10011])
    assert_same(step.neighbors, np.array([0b1100110], np.uint32))
    assert step.degree_sum == 4 and step.neighbors.flags.writeable
    assert graph.expand_frontier(np.array([-(2**31)], np.int32)).neighbors.tolist() == [1]
    for frontier in [[], [1, 0], [2**32], [1.0], [[1]], np.ones(1, np.uint8)]:
        with refused():
            graph.expand_frontier(frontier)


def test_a_public_graph_has_its_known_levels(client, data):
    known = json.loads((data / "expected_bfs.json").read_text())[0]
    graph = client.load("public", data / known["file"])
    for search in known["searches"]:
        assert graph.bfs(search["source"]).level_sizes.tolist() == search["level_sizes"]


def test_public_graphs_have_their_known_levels_along_some_types(walker, data):
    entries = json.loads((data / "expected_bfs.json").read_text())
    typed = [entry for entry in entries if "edge_types" in entry["searches"][0]]
    assert typed
    for entry in typed:
        flags = entry["options"]
        columns = {
            flag[2:].replace("-", "_"): int(value) if value.isdigit() else value
            for flag, value in itertools.pairwise(flags)
            if flag.endswith("-column")
        }
        header = False if "--no-header" in flags else None
        undirected = "--undirected" in flags
        graph = walker.load("public", data / entry["file"], undirected, header=header, **columns)
        for search in entry["searches"]:
            result = graph.bfs(search["source"], edge_types=search["edge_types"], distances=False)
            assert result.level_sizes.tolist() == search["level_sizes"]


def distances_in(result):
    return dict(zip(result.vertices.tolist(), result.distances.tolist(), strict=True))


@pytest.mark.parametrize(
    ("edges", "vertices", "source", "direction", "distances"),
    [
        ([[0], [1]], range(4), 3, "out", {3: 0}),
        ([[], []], [0], 0, "out", {0: 0}),
        ([[0, 1, 2], [1, 2, 3]], None, [0, 2], "out", {0: 0, 1: 1, 2: 0, 3: 1}),
        ([[0, 3, 1], [3, 1, 2]], None, 0, "out", {0: 0, 1: 2, 2: 3, 3: 1}),
        ([["a", "c"], ["b", "b"]], None, "b", "out", {"b": 0}),
        ([["a", "c"], ["b", "b"]], None, "b", "in", {"b": 0, "a": 1, "c": 1}),
        ([["a", "c"], ["b", "b"]], None, "a", "both", {"a": 0, "b": 1, "c": 2}),
    ],
)
def test_a_small_case_has_its_distances(walker, edges, vertices, source, direction, distances):
    graph = walker.load("small", edges, vertices=vertices)
    assert distances_in(graph.bfs(source, direction=direction)) == distances


def test_an_unknown_source_fails_only_its_own_search_of_a_batch(walker):
    graph = walker.load("small", [[0, 1, 2], [1, 2, 3]])
    first, unknown, last = graph.bfs_batch([0, 15, 2])
    assert (first.distances.tolist(), last.distances.tolist()) == ([0, 1, 2, 3], [0, 1])
    assert unknown is None
    assert walker.last_version == first.version == last.version == graph.report.graph.version
    assert [r.target_distance for r in graph.bfs_batch([0, 3], target=2)] == [2, None]
    assert [r.truncated for r in graph.bfs_batch([0, 2], max_results=2)] == [True, False]


def test_filters_come_by_position_and_a_string_is_one_name(walker):
    edges = [["ab", "ab", "ab", "cd", "cd"], ["cd", "a", "ef", "b", "b"]]
    graph = walker.load("words", edges, types=["xy", "xy", "xy", "xy", "x"])
    result = graph.bfs("ab", 2, "out", "xy", "ef", 1, True)
    assert distances_in(result) == {"ab": 0, "a": 1, "cd": 1}
    assert result.parents.tolist() == ["ab"] * 3 and result.subgraph is None
    assert [result.reached for result in graph.bfs_batch("ab")] == [5]


def test_a_subgraph_has_its_edges_as_they_were_loaded(walker):
    graph = walker.load("triangle", [[1, 2, 1], [0, 0, 2]], types=[7, 8, 7])

    def edges(kind, **filters):
        found = graph.bfs(0, 1, "in", subgraph=kind, **filters).subgraph
        return sorted(zip(found.sources, found.targets, found.types, strict=True))

    assert edges("traversed") == [(1, 0, "7"), (2, 0, "8")]
    assert edges("induced") == [(1, 0, "7"), (1, 2, "7"), (2, 0, "8")]
    assert edges("induced", edge_types=7) == [(1, 0, "7")]
    assert edges("induced", avoid=[1, 2]) == []


def test_large_searches_of_a_batch_arrive_whole_with_their_subgraphs(any_client):
    size = 150_000
    star = any_client.load("star", (np.zeros(size, np.int32), np.arange(1, size + 1)))
    for result in star.bfs_batch([0, 7], direction="both", parents=True, subgraph="induced"):
        assert_same(np.sort(result.vertices), np.arange(size + 1))
        assert_same(np.sort(result.subgraph.targets), np.arange(1, size + 1))
        assert_same(result.subgraph.sources, np.zeros(size, np.int64))
    star.unload()
