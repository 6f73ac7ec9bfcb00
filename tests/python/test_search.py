"""Searches, as the package asks for them and hands them back."""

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
    for options in [{"max_depth": -1}, {"max_depth": 1.5}, {"direction": "up"}, {"max_edges": -1}]:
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
