"""Inference through Hopwave against PyTorch Geometric's layers, and its loader over Hopwave."""

import pytest
import torch
from torch_geometric.loader import NodeLoader
from torch_geometric.nn import GCNConv, SAGEConv

from hopwave import pyg
from support import refused

SIZE = 500


@pytest.fixture(autouse=True)
def inference():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


@pytest.fixture
def edge_index():
    """Directed, with parallel edges and loops, and with vertices that no edge enters."""
    sources, targets = torch.randint(SIZE, (4000,)), (torch.rand(4000) ** 3 * SIZE).long()
    return torch.cat([torch.stack([sources, targets]), torch.arange(20, 30).expand(2, -1)], dim=1)


@pytest.fixture
def x():
    return torch.randn(SIZE, 24)


@pytest.fixture
def graph(client, edge_index, x):
    graph = client.load("pyg", edge_index, num_vertices=SIZE, fresh=True)
    graph.put_features("x", x)
    return graph


def assert_close(actual, expected):
    torch.testing.assert_close(actual, expected, atol=1e-4, rtol=0)


def two_layers(layers, x, *edges):
    return layers[1](layers[0](x, *edges).relu(), *edges)


def sage(layer, rows, own_rows):
    return layer.lin_l(torch.as_tensor(rows)) + layer.lin_r(torch.as_tensor(own_rows))


@pytest.mark.parametrize("weighted", [False, True])
def test_two_gcn_layers_match(client, edge_index, x, weighted):
    weights = torch.rand(edge_index.shape[1]) if weighted else None
    graph = client.load("gcn", edge_index, num_vertices=SIZE, weights=weights)
    layers = GCNConv(24, 16), GCNConv(16, 7)

    def apply(layer, rows):
        torch.nn.init.normal_(layer.bias)
        graph.put_features("h", layer.lin(rows))
        return torch.from_numpy(graph.aggregate("h", norm="gcn")) + layer.bias

    out = apply(layers[1], apply(layers[0], x).relu())
    assert_close(out, two_layers(layers, x, edge_index, weights))


@pytest.mark.parametrize("reduce", ["mean", "max"])
def test_two_graphsage_layers_match(graph, edge_index, x, reduce):
    layers = SAGEConv(24, 16, reduce), SAGEConv(16, 7, reduce)
    hidden = sage(layers[0], *graph.aggregate("x", reduce=reduce, own_rows=True)).relu()
    graph.put_features("h", hidden)
    out = sage(layers[1], *graph.aggregate("h", reduce=reduce, own_rows=True))
    assert_close(out, two_layers(layers, x, edge_index))


def test_graphsage_over_a_sample_matches(client, graph, x):
    layers = SAGEConv(24, 16), SAGEConv(16, 7)
    sample = graph.sample(range(32), [5, 5], features="x", reduce="mean", own_rows=True)
    hidden = sage(layers[0], sample.rows, sample.own_rows).relu()
    row, col = sample.edge_index[:, : sample.num_sampled_edges[0]]
    out = sage(layers[1], client.scatter(hidden[row], col, 0, 32, "mean"), hidden[:32])
    assert_close(out, two_layers(layers, x[sample.node], torch.from_numpy(sample.edge_index))[:32])


def loader(graph, fanouts, names=None, **options):
    stores = pyg.FeatureStore(graph, names), pyg.GraphStore(graph)
    sampler = pyg.NeighborSampler(graph, fanouts)
    return NodeLoader(stores, node_sampler=sampler, input_nodes=torch.arange(SIZE), **options)


def test_batches_of_whole_neighbourhoods_give_the_whole_graphs_answer(graph, edge_index, x):
    layers = SAGEConv(24, 16), SAGEConv(16, 7)
    expected = two_layers(layers, x, edge_index)
    graph.put_features("y", torch.arange(SIZE))
    seen = []
    for batch in loader(graph, [-1, -1], batch_size=128, shuffle=True):
        assert batch.y.equal(batch.n_id) and sum(batch.num_sampled_nodes) == batch.num_nodes
        out = two_layers(layers, batch.x, batch.edge_index)[: batch.batch_size]
        assert_close(out, expected[batch.input_id])
        seen += batch.input_id.tolist()
    assert sorted(seen) == list(range(SIZE))


def test_each_epoch_samples_anew_and_pytorchs_seed_repeats_it(graph):
    graph.put_features("unwanted", torch.arange(SIZE))
    batches = loader(graph, [2], ["x"], batch_size=50)
    torch.manual_seed(1)
    first, second = next(iter(batches)), next(iter(batches))
    torch.manual_seed(1)
    assert next(iter(batches)).n_id.tolist() == first.n_id.tolist() != second.n_id.tolist()
    assert "x" in first and "unwanted" not in first


def test_the_feature_store_reads_updates_and_removes(graph, x):
    store = pyg.FeatureStore(graph)
    for index in [3, slice(2, 9, 3), torch.tensor([7, 1])]:
        x[index] += 1
        assert store.update_tensor(x[index], "x", index)
        assert store.get_tensor("x", index).equal(x[index])
        assert store.get_tensor_size("x", index) == x[index].shape
    assert store["x", None].equal(x) and store.get_tensor_size("x") == x.shape
    assert store.remove_tensor("x", None) and not store.remove_tensor("x", None)
    assert store.get_all_tensor_attrs() == [] and store.get_tensor_size("x") is None


def test_the_graph_store_has_every_edge(graph, edge_index):
    row, col, _ = pyg.GraphStore(graph).coo()
    assert sorted(torch.stack([row, col], 1).tolist()) == sorted(edge_index.T.tolist())


def test_string_ids_are_refused(any_client):
    with refused("integer ids"):
        pyg.NeighborSampler(any_client.load("named", [["a"], ["b"]]), [1])
