"""Sets of vertices that are stored with a graph."""

import numpy as np
import pytest

import hopwave
from hopwave import VertexSet
from support import assert_same, refused


@pytest.fixture
def graph(client):
    return client.load(
        "sets", [["d", "c", "b"], ["c", "b", "a"]], vertices=["d", "c", "b", "a"], fresh=True
    )


def test_a_set_is_stored_listed_replaced_and_dropped(graph):
    stored = graph.put_vertex_set("s", ["a", "d", "a"])
    assert stored == VertexSet("s")
    assert_same(graph.get_vertex_set(stored), np.array(["d", "a"], object))
    graph.put_vertex_set("none", [])
    assert graph.describe().vertex_sets == {"none": 0, "s": 2}
    graph.put_vertex_set(stored, "b")
    assert graph.get_vertex_set("s").tolist() == ["b"]
    graph.drop_vertex_set(stored)
    for use in (
        graph.get_vertex_set,
        graph.drop_vertex_set,
        graph.bfs,
        lambda gone: graph.bfs("a", avoid=gone),
        lambda gone: graph.reach("a", gone),
    ):
        with pytest.raises(hopwave.NotFound, match='"s"'):
            use(stored)


def test_a_set_that_is_refused_changes_nothing(graph):
    graph.put_vertex_set("s", "a")
    with refused("empty"):
        graph.put_vertex_set("s", ["b", ""])
    for name in ("", "../s", 7):
        with refused("name"):
            graph.put_vertex_set(name, "b")
    assert graph.describe().vertex_sets == {"s": 1}


def test_a_set_serves_as_sources_targets_and_vertices_to_avoid(graph):
    named_a = graph.put_vertex_set("a", ["b"])
    assert graph.bfs(named_a).vertices.tolist() == ["b", "a"]
    assert graph.bfs([named_a, "d"]).level_sizes.tolist() == [2, 2]
    assert graph.bfs("d", avoid=named_a).reached == 2
    assert graph.bfs("d", avoid="a").reached == 3
    assert graph.reach(["d", "b", "a", "who"], named_a).hops.tolist() == [2, 0, -1, -1]
    assert graph.reach(graph.put_vertex_set("top", ["d", "c"]), named_a).hops.tolist() == [1]


def test_a_set_stays_through_edge_batches_and_activations(client, graph):
    stored = graph.put_vertex_set("s", ["c", "a"])
    graph.change_edges([["a"] * 300, [f"new{i}" for i in range(300)]])
    assert graph.get_vertex_set(stored).tolist() == ["c", "a"]
    assert graph.reach(stored, "new299").hops.tolist() == [1]

    staged = client.load("sets", [["x"], ["y"]], stage=True)
    staged.put_vertex_set("t", "y")
    assert graph.describe().vertex_sets == {"s": 2}
    assert staged.activate().describe().vertex_sets == {"s": 0, "t": 1}


def test_a_set_of_several_messages_arrives_whole(any_client):
    size = 300_000
    graph = any_client.load("sets", [[0], [1]], num_vertices=size, fresh=True)
    graph.put_vertex_set("all", np.arange(size)[::-1])
    assert_same(graph.get_vertex_set("all"), np.arange(size))
    graph.unload()
