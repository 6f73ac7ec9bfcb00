"""Two-layer GNN inference on an invented graph, with the features resident in Hopwave.

python examples/gnn_inference.py [HOST:PORT | unix:PATH]

With no address it starts a private server. Hopwave does the sparse half of each layer, and the
dense half stays here: in NumPy, though PyTorch tensors can be passed just the same.
"""

import sys

import numpy as np

import hopwave

VERTICES, EDGES, GROUPS = 10_000, 100_000, 4

# Most edges stay within a group. A vertex's features are its group, one-hot, under heavy noise.
random = np.random.default_rng(0)
group = np.arange(VERTICES) % GROUPS
edges = random.integers(VERTICES, size=(2, EDGES))
inside = random.random(EDGES) < 0.8
edges[1, inside] += group[edges[0, inside]] - group[edges[1, inside]]
x = np.eye(GROUPS)[group] + random.normal(size=(VERTICES, GROUPS))

# These stand for a trained model's weights.
w1 = w2 = np.eye(GROUPS)
w_self = 0.2 * np.eye(GROUPS)

with hopwave.connect(sys.argv[1] if len(sys.argv) > 1 else None) as client:
    print(f"sharing memory with the server: {client.shares_memory}")
    graph = client.load("example", edges, undirected=True, num_vertices=VERTICES)
    graph.put_features("x", x)
    print(f"features alone: {np.mean(x.argmax(1) == group):.0%} right")

    # GCN on the whole graph: one call a layer.
    hidden = np.maximum(graph.aggregate("x", norm="gcn") @ w1, 0)
    graph.put_features("hidden", hidden)
    scores = graph.aggregate("hidden", norm="gcn") @ w2
    print(f"GCN: {np.mean(scores.argmax(1) == group):.0%} right")

    # GraphSAGE on a batch. One call samples two hops and does the first layer's mean, for the seeds
    # and their neighbours. The second layer needs only the first hop's edges.
    seeds = np.arange(256)
    sample = graph.sample(seeds, [10, 10], features="x", reduce="mean", own_rows=True)
    assert sample.rows is not None and sample.own_rows is not None
    hidden = np.maximum(sample.rows @ w1 + sample.own_rows @ w_self, 0)
    row, col = sample.edge_index[:, : sample.num_sampled_edges[0]]
    mean = client.scatter(hidden[row], col, dim=0, dim_size=len(seeds), reduce="mean")
    scores = mean @ w2 + hidden[: len(seeds)] @ w_self
    print(f"GraphSAGE: {np.mean(scores.argmax(1) == group[seeds]):.0%} right")
    graph.unload()
