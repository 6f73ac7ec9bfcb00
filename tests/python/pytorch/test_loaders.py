"""The loaders of `hopwave.pyg` against the data that was loaded, whole models, and PyG's own."""

import pickle
import subprocess
import sys

import pytest
import torch
import torch_geometric
from torch_geometric.data import Data, HeteroData
from torch_geometric.loader import NodeLoader
from torch_geometric.nn import GraphSAGE, HeteroConv, SAGEConv, TransformerConv
from torch_geometric.transforms import RandomLinkSplit

import hopwave
from hopwave import pyg
from support import ENVIRONMENT, ROOT, refused

BUYS, SEES, BOUGHT, KNOWS = EDGE_TYPES = [
    ("user", "buys", "item"),
    ("user", "sees", "item"),
    ("item", "bought/by", "user"),
    ("user", "knows", "user"),
]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def homogeneous():
    edge_index = torch.stack([torch.randint(200, [900]), (torch.rand(900) ** 3 * 200).long()])
    return Data(
        x=torch.randn(200, 8),
        y=torch.randint(3, [200]),
        train_mask=torch.rand(200) < 0.5,
        edge_index=edge_index,
        edge_attr=torch.randn(900, 4),
        edge_weight=torch.rand(900),
        time=torch.randint(100, [900]),
        title="small",
    )


def heterogeneous(timed="edges"):
    data = HeteroData()
    data["user"].x, data["item"].x = torch.randn(60, 8), torch.randn(40, 5).bfloat16()
    data["user"].y = torch.randint(2, [60])
    data["shop"].num_nodes = 3
    for count, edge_type in enumerate(EDGE_TYPES, 150):
        ends = [torch.randint(data[end].num_nodes, [count]) for end in edge_type[::2]]
        data[edge_type].edge_index = torch.stack(ends)
        if timed == "edges":
            data[edge_type].time = torch.randint(100, [count])
    data["shop", "has", "item"].edge_index = torch.empty(2, 0, dtype=torch.int64)
    data[BUYS].edge_attr, data[KNOWS].edge_attr = torch.randn(150, 3), torch.randn(153, 2).double()
    data[SEES].twice = torch.rand(151) < 0.5
    if timed == "nodes":
        data["user"].time, data["item"].time = torch.randint(100, [60]), torch.randint(100, [40])
    return data


def check_batch(batch, data):
    """All that it has is what `n_id` and `e_id` say."""
    for store in data.node_stores + data.edge_stores:
        own = batch if store._key is None else batch[store._key]
        for key in set(store.keys()) - {"edge_index", "num_nodes", "title"}:
            chosen = own.n_id if store.is_node_attr(key) else own.e_id
            torch.testing.assert_close(own[key], store[key][chosen], rtol=0, atol=0)
        if "edge_index" in store:
            ends = [batch] * 2 if store._key is None else [batch[end] for end in store._key[::2]]
            found = [end.n_id[nodes] for end, nodes in zip(ends, own.edge_index, strict=True)]
            assert torch.stack(found).equal(store.edge_index[:, own.e_id])
            assert sum(own.num_sampled_edges) == own.num_edges
    assert all(sum(store.num_sampled_nodes) == store.num_nodes for store in batch.node_stores)


class Shopper(torch.nn.Module):
    def __init__(self):
        super().__init__()

        def layer():
            convs = {edge_type: SAGEConv((-1, -1), 6) for edge_type in EDGE_TYPES}
            return HeteroConv(convs | {BUYS: TransformerConv((-1, -1), 6, edge_dim=3)})

        self.layers = torch.nn.ModuleList([layer(), layer()])

    def forward(self, data):
        x = {name: rows.float() for name, rows in data.x_dict.items()}
        for layer in self.layers:
            x = layer(x, data.edge_index_dict, edge_attr_dict={BUYS: data[BUYS].edge_attr})
            x = {name: rows.tanh() for name, rows in x.items()}
        return x["user"]


def loaders(graph, data, name, *arguments, **options):
    """Ours, and PyG's if it has a sampler."""
    yield getattr(pyg, name)(graph, *arguments, **options)
    if torch_geometric.typing.WITH_PYG_LIB:
        yield getattr(torch_geometric.loader, name)(data, *arguments, **options)


@pytest.mark.parametrize("disjoint", [False, True])
def test_graphsage_gives_the_whole_graphs_logits(client, disjoint):
    data, model = homogeneous(), GraphSAGE(8, 16, 2, 3)
    graph, right = pyg.load(client, "small", data), model(data.x, data.edge_index)
    options = {
        "input_nodes": data.train_mask,
        "batch_size": 32,
        "shuffle": True,
        "disjoint": disjoint,
    }
    for loader in loaders(graph, data, "NeighborLoader", [-1, -1], **options):
        seen = []
        for batch in loader:
            check_batch(batch, data)
            assert batch.title == "small" and batch.input_id.equal(batch.n_id[: batch.batch_size])
            torch.testing.assert_close(
                model(batch.x, batch.edge_index)[: batch.batch_size], right[batch.input_id]
            )
            seen += batch.input_id.tolist()
        assert sorted(seen) == data.train_mask.nonzero().view(-1).tolist()
        assert len(loader) == -(-len(seen) // 32)


def test_a_heterogeneous_model_gives_the_whole_graphs_logits(client):
    data, model = heterogeneous(), Shopper()
    graph, right = pyg.load(client, "shop", data), model(data)
    assert [set(types) for types in graph.metadata()] == [set(types) for types in data.metadata()]
    firsts = []
    for loader in loaders(
        graph, data, "NeighborLoader", [-1, -1], input_nodes="user", batch_size=25
    ):
        for batch in loader:
            check_batch(batch, data)
            torch.testing.assert_close(
                model(batch)[: batch["user"].batch_size], right[batch["user"].input_id]
            )
        firsts.append({store._key: set(store.keys()) for store in batch.stores})
    assert all(keys == firsts[0] for keys in firsts)


@pytest.mark.parametrize("timed", ["edges", "nodes"])
def test_no_batch_sees_the_future_and_each_type_has_its_fanout(client, timed):
    data = heterogeneous(timed)
    until = torch.randint(100, [60]) if timed == "edges" else data["user"].time
    fanouts = {edge_type: [2, -1] for edge_type in data.edge_types} | {KNOWS: [0, 0]}
    options = {
        "input_nodes": "user",
        "time_attr": "time",
        "batch_size": 60,
        "temporal_strategy": "last",
    }
    options["input_time"] = until if timed == "edges" else None
    batch = next(iter(pyg.NeighborLoader(pyg.load(client, "shop", data), fanouts, **options)))
    check_batch(batch, data)
    assert batch[KNOWS].num_edges == 0 < batch[BUYS].num_edges
    for edge_type in EDGE_TYPES:
        sources, edges = batch[edge_type[0]], batch[edge_type]
        times = edges.time if timed == "edges" else sources.time[edges.edge_index[0]]
        assert (times <= until[sources.batch[edges.edge_index[0]]]).all()
    assert batch[BOUGHT].edge_index[1, : batch[BOUGHT].num_sampled_edges[0]].bincount().max() == 2


@pytest.mark.parametrize("disjoint", [False, True])
def test_links_come_with_their_labels_and_negatives(client, disjoint):
    data = heterogeneous()
    graph = pyg.load(client, "shop", data)
    options = {"batch_size": 50, "disjoint": disjoint}
    for edge_type in [BUYS, KNOWS]:
        edges, (source, _, target) = data[edge_type].edge_index, edge_type
        labels = torch.randint(2, [edges.shape[1]])
        given = {"edge_label_index": edge_type, "edge_label": labels, "neg_sampling_ratio": 2}
        for loader in loaders(graph, data, "LinkNeighborLoader", [3], **given, **options):
            batch = next(iter(loader))
            check_batch(batch, data)
            row, col = batch[edge_type].edge_label_index
            assert torch.stack([batch[source].n_id[row], batch[target].n_id[col]])[:, :50].equal(
                edges[:, :50]
            )
            assert batch[edge_type].edge_label.tolist() == (labels[:50] + 1).tolist() + [0] * 100
        given = {
            "edge_label_index": (edge_type, edges),
            "neg_sampling": {"mode": "triplet", "amount": 2},
        }
        batch = next(iter(pyg.LinkNeighborLoader(graph, [3], **given, **options)))
        assert batch[source].n_id[batch[source].src_index].equal(edges[0, :50])
        assert batch[target].n_id[batch[target].dst_pos_index].equal(edges[1, :50])
        assert batch[target].dst_neg_index.shape == (50, 2)


def test_a_link_sees_only_what_came_before_it(client):
    data = homogeneous()
    options = {"time_attr": "time", "edge_label_time": data.time - 1, "weight_attr": "edge_weight"}
    loader = pyg.LinkNeighborLoader(
        pyg.load(client, "small", data), [4, 4], batch_size=64, neg_sampling="binary", **options
    )
    batch = loader(range(64))
    check_batch(batch, data)
    assert batch.n_id[batch.edge_label_index][:, :64].equal(data.edge_index[:, :64])
    assert (batch.time < data.time[batch.batch[batch.edge_index[0]]]).all()


def test_a_new_node_is_scored_as_if_the_graph_had_it(client):
    data, model = heterogeneous("nodes"), Shopper()
    new = HeteroData()
    new["user"].x, new["user"].time = torch.randn(1, 8), torch.tensor([200])
    new[BOUGHT].edge_index, new[BUYS].edge_index = (
        torch.tensor([[3, 4], [60, 60]]),
        torch.tensor([[60], [3]]),
    )
    new[BUYS].edge_attr = torch.randn(1, 3)
    pyg.load(client, "shop", data)
    options = {"input_nodes": ("user", [60]), "time_attr": "time", "new": new}
    batch = pyg.NeighborLoader(pyg.attach(client, "shop"), [-1, -1], **options)(0)
    data["user"].x = torch.cat([data["user"].x, new["user"].x])
    for edge_type, key in [(BOUGHT, "edge_index"), (BUYS, "edge_index"), (BUYS, "edge_attr")]:
        data[edge_type][key] = torch.cat(
            [data[edge_type][key], new[edge_type][key]], int(key == "edge_index")
        )
    torch.testing.assert_close(model(data)[60], model(batch)[0])


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_workers_give_the_batches_that_pytorchs_seed_decides(any_client, context):
    graph = pickle.loads(pickle.dumps(pyg.load(any_client, "small", homogeneous())))

    def epoch(**workers):
        torch.manual_seed(1)
        loader = pyg.NeighborLoader(graph, [3, 2], batch_size=16, shuffle=True, **workers)
        return [batch.n_id.tolist() for batch in loader]

    assert epoch(num_workers=3, multiprocessing_context=context) == epoch()


def test_pygs_own_loader_may_spawn_workers(any_client):
    data = homogeneous()
    graph = pyg.load(any_client, "small", data).graph
    stores, sampler = (
        (pyg.FeatureStore(graph, ["x"]), pyg.GraphStore(graph)),
        pyg.NeighborSampler(graph, [2]),
    )
    workers = {"num_workers": 1, "multiprocessing_context": "spawn"}
    (batch,) = NodeLoader(stores, sampler, input_nodes=torch.arange(9), batch_size=9, **workers)
    assert batch.x.equal(data.x[batch.n_id])


@pytest.mark.parametrize(
    "options",
    [
        {"replace": True},
        {"subgraph_type": "induced"},
        {"colour": 1},
        {"time_attr": "age"},
        {"weight_attr": "y"},
        {"input_time": torch.ones(200)},
    ],
)
def test_an_option_that_is_lacking_is_refused_by_name(any_client, options):
    with refused(next(iter(options))):
        pyg.NeighborLoader(pyg.load(any_client, "small", homogeneous()), [2], **options)


def test_a_load_that_fails_leaves_the_graph_that_was_there(any_client):
    version = pyg.load(any_client, "shop", heterogeneous()).graph.describe().version
    data = heterogeneous()
    data["no name"].x = torch.ones(2, 1)
    with refused("no name"):
        pyg.load(any_client, "shop", data)
    assert any_client.graph("shop").describe().version == version


def test_a_split_for_link_prediction_loads(any_client):
    split = RandomLinkSplit(add_negative_train_samples=False)(homogeneous())[0]
    graph = pyg.load(any_client, "split", split)
    batch = pyg.LinkNeighborLoader(graph, [-1], split.edge_label_index, batch_size=9)(range(9))
    assert batch.n_id[batch.edge_label_index].equal(split.edge_label_index[:, :9])


def test_an_edge_is_as_late_as_the_later_of_itself_and_its_source(any_client):
    data = HeteroData()
    data["user"].time, data["item"].num_nodes = torch.tensor([0, 9, 0]), 1
    data["user"].num_nodes = 3
    data[BUYS].edge_index = torch.tensor([[0, 1, 2], [0, 0, 0]])
    data[BUYS].time, data[BUYS].best = torch.tensor([1, 1, 9]), torch.tensor([7])
    graph = pyg.load(any_client, "both", data)
    batch = pyg.NeighborLoader(graph, [-1], "item", torch.tensor([5]), time_attr="time")(0)
    assert (batch[BUYS].e_id.tolist(), batch[BUYS].best.tolist()) == ([0], [7])


def test_a_loader_follows_a_reload_only_if_the_layout_is_the_same(any_client):
    def load(*types, value):
        data = HeteroData()
        for name in types:
            data[name].x = torch.full([2, 1], value if name == "user" else 0.0)
        data[BUYS].edge_index = torch.tensor([[0], [1]])
        return pyg.load(any_client, "reloaded", data)

    loader = pyg.NeighborLoader(load("user", "item", value=1.0), [-1], "user")
    load("user", "item", value=2.0)
    assert loader(0)["user"].x.tolist() == [[2.0]]
    with pytest.raises(hopwave.NotFound, match="no node 5 of user"):
        pyg.NeighborLoader(pyg.attach(any_client, "reloaded"), [-1], ("user", [5]))(0)
    load("item", "user", value=2.0)
    with pytest.raises(hopwave.FailedPrecondition, match="attach to it again"):
        loader(0)


def test_one_new_node_keeps_its_one_edge_and_nothing_is_misread(any_client):
    graph = pyg.load(any_client, "small", homogeneous())

    def score(**attributes):
        new = Data(edge_index=torch.tensor([[0], [200]]), **attributes)
        return pyg.NeighborLoader(graph, [-1], [200], torch.tensor([9]), time_attr="time", new=new)(
            0
        )

    batch = score(x=torch.ones(1, 8), time=torch.tensor([5]))
    assert (batch.n_id.tolist(), batch.time.tolist()) == ([200, 0], [5])
    assert (batch.edge_weight.tolist(), batch.edge_attr.tolist()) == ([0], [[0] * 4])
    with refused("'X'"):
        score(X=torch.ones(1, 8), time=torch.tensor([5]))
    with refused("need their 'time'"):
        score(x=torch.ones(1, 8))


def test_the_fraud_example_learns_and_tells_new_orders_apart():
    words = [sys.executable, ROOT / "examples/fraud.py"]
    printed = subprocess.run(
        words, env=ENVIRONMENT, capture_output=True, text=True, timeout=300, check=True
    )
    accuracy, clean, shared = (float(line.split()[-1]) for line in printed.stdout.splitlines()[-3:])
    assert accuracy > 0.9 and clean < 0.5 < shared
