"""Storing, updating, fetching and dropping feature matrices."""

import numpy as np
import pytest

import hopwave
from support import assert_same, refused

X = np.arange(6.0).reshape(3, 2)


@pytest.fixture
def graph(client):
    graph = client.load("stored", [["c", "a"], ["b", "b"]])
    graph.put_features("x", X)
    return graph


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "int32", "int64"])
@pytest.mark.parametrize("shape", [(3,), (3, 5), (3, 2, 2)])
def test_a_matrix_comes_back_in_public_order(graph, dtype, shape):
    matrix = np.asfortranarray(np.arange(np.prod(shape)).reshape(shape), dtype)
    info = graph.put_features("x", matrix)
    assert info == hopwave.FeatureInfo("x", dtype, shape)
    assert graph.describe().features == {"x": info}
    assert_same(graph.get_features("x"), matrix)
    assert_same(graph.get_features("x", ["c", "a", "c"]), matrix[[2, 0, 2]])


def test_no_vertices_is_not_all_of_them(graph):
    graph.put_features("x", X[:0], [])
    assert_same(graph.get_features("x", []), X[:0])
    assert_same(graph.aggregate("x", []), X[:0])
    assert_same(graph.get_features("x"), X)


def test_an_update_changes_only_its_rows_and_the_last_stays(graph):
    graph.put_features("x", [[7.0, 7], [8, 8], [9, 9]], ["c", "a", "c"])
    assert graph.get_features("x").tolist() == [[8, 8], [2, 3], [9, 9]]


def test_a_write_that_fails_changes_nothing(graph):
    for matrix, vertices in [
        (X[:2], None),
        (1.0, None),
        (X[:, :0], None),
        (X, ["a"]),
        (X[:1, :1], ["a"]),
        (X[:1].astype(np.float32), ["a"]),
    ]:
        with refused():
            graph.put_features("x", matrix, vertices)
    with refused("name"):
        graph.put_features("not a name", X)
    with pytest.raises(hopwave.NotFound, match="nobody"):
        graph.put_features("x", X[1:], ["a", "nobody"])
    with pytest.raises(hopwave.NotFound, match="absent"):
        graph.put_features("absent", X[:1], ["a"])
    assert_same(graph.get_features("x"), X)


def test_a_matrix_goes_when_it_is_dropped_or_a_load_is_fresh(client, graph):
    graph.put_features("y", X)
    graph.drop_features("x")
    assert list(graph.describe().features) == ["y"]
    for call in [graph.get_features, graph.drop_features, graph.aggregate]:
        with pytest.raises(hopwave.NotFound):
            call("x")
    client.load(graph.name, [[0], [1]], fresh=True)
    assert graph.describe().features == {}


def test_many_rows_and_ids_stream_both_ways(client, random):
    size = 300_000
    graph = client.load("large", [[], []], num_vertices=size)
    matrix, order = random.random((size, 5), np.float32), random.permutation(size)
    graph.put_features("x", np.zeros_like(matrix))
    graph.put_features("x", matrix[order], order)
    assert_same(graph.get_features("x"), matrix)
    assert_same(graph.get_features("x", order), matrix[order])
    graph.unload()


def test_rows_can_be_converted_to_a_dtype_that_numpy_lacks(any_client):
    graph = any_client.load("converted", [[0], [1]])
    assert graph.put_features("b", [257.0, 1.5], dtype="bfloat16").dtype == "bfloat16"
    with refused("convert"):
        graph.put_features("b", [3.0], [1])
    graph.put_features("b", [3.0], [1], dtype="bfloat16")
    assert graph.get_features("b").tolist() == [256, 3]
