"""Neighbour sampling, and aggregation over a sample."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hopwave
from support import assert_same, reduce_edges, refused

SIZE, EDGE_COUNT = 300, 2400
SEEDS = [17, 3, 250, 99]
EDGES = np.random.default_rng(1).integers(SIZE, size=(2, EDGE_COUNT))
X = np.random.default_rng(2).normal(size=(SIZE, 5))


def load(client):
    """Each edge's weight is its number, from 1, which tells it from parallel edges."""
    graph = client.load("sampled", EDGES, num_vertices=SIZE, weights=np.arange(EDGE_COUNT) + 1)
    graph.put_features("x", X)
    return graph


@pytest.fixture
def graph(client):
    return load(client)


@pytest.mark.parametrize("fanouts", [[3], [5, 2], [2, -1, 3], [100, 0, 4]], ids=str)
def test_each_new_node_gets_its_fanout_of_real_and_distinct_edges(graph, fanouts):
    sample = graph.sample(SEEDS, fanouts, seed=5)
    numbers = sample.weights.astype(int) - 1
    assert_same(sample.node[sample.edge_index], EDGES[:, numbers])
    assert len(set(numbers)) == len(numbers)
    assert sample.node.tolist() == list(dict.fromkeys([*SEEDS, *sample.node[sample.row]]))

    degrees = np.bincount(EDGES[1], minlength=SIZE)[sample.node]
    hop = np.repeat(np.arange(len(fanouts) + 1), sample.num_sampled_nodes)
    limits = np.array([*fanouts, 0])[hop]
    counts = np.where(limits < 0, degrees, np.minimum(degrees, limits))
    assert_same(sample.col, np.repeat(np.arange(len(sample.node)), counts))
    assert sample.num_sampled_edges == [counts[hop == i].sum() for i in range(len(fanouts))]
    assert sample.rows is None and sample.own_rows is None


def test_a_seed_gives_one_sample_on_any_devices(clients):
    samples = [load(client).sample(SEEDS, [3, 3], seed=2**64 - 1) for client in clients * 2]
    assert (
        len({(s.node.tobytes(), s.edge_index.tobytes(), s.weights.tobytes()) for s in samples}) == 1
    )


def test_two_of_ten_neighbours_are_chosen_evenly(client):
    star = client.load("star", (list("abcdefghij"), ["hub"] * 10))
    samples = [star.sample("hub", [2], seed) for seed in range(300)]
    assert all(s.num_sampled_nodes == [1, 2] and s.weights is None for s in samples)
    _, counts = np.unique(np.concatenate([s.node[1:] for s in samples]), return_counts=True)
    assert len(counts) == 10 and 30 < counts.min() <= counts.max() < 90


def test_the_seeds_stay_as_given(graph):
    assert graph.sample([3, 17, 3], [1]).node[:3].tolist() == [3, 17, 3]
    nothing = graph.sample([], [2], features="x")
    assert (nothing.edge_index.shape, nothing.rows.shape) == ((2, 0), (0, 5))


@pytest.mark.parametrize("hops", [1, 2])
@pytest.mark.parametrize("reduce", ["sum", "mean", "min", "max"])
def test_an_aggregation_runs_over_the_sampled_edges(graph, reduce, hops):
    sample = graph.sample(SEEDS, [4, 3], features="x", reduce=reduce, hops=hops, own_rows=True)
    assert_same(sample.weights, graph.sample(SEEDS, [4, 3]).weights)
    expected = X[sample.node]
    for _ in range(hops):
        expected = reduce_edges(expected, *sample.edge_index, sample.weights, reduce, len(expected))
    count = sum(sample.num_sampled_nodes[: 3 - hops])
    assert_allclose(sample.rows, expected[:count])
    assert_same(sample.own_rows, X[sample.node[:count]])


@pytest.mark.parametrize("options", [{"norm": "gcn"}, {"ignore_weights": True}], ids=str)
def test_a_sample_of_every_edge_aggregates_as_the_graph_does(graph, options):
    sample = graph.sample(SEEDS, [-1, -1], features="x", hops=2, **options)
    assert_allclose(sample.rows, graph.aggregate("x", SEEDS, hops=2, **options))


def test_a_bad_sample_is_refused(graph):
    for fanouts in [[-2], [1] * 65, [1.5], 3]:
        with refused():
            graph.sample(SEEDS, fanouts)
    for options in [{"seed": -1}, {"reduce": "mean"}, {"features": "x", "hops": 2}]:
        with refused():
            graph.sample(SEEDS, [2], **options)
    with pytest.raises(hopwave.NotFound, match="12345"):
        graph.sample([12345], [2])
    with pytest.raises(hopwave.NotFound, match="absent"):
        graph.sample(SEEDS, [2], features="absent")
