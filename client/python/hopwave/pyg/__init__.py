"""PyTorch Geometric's loaders, over a Hopwave server. It needs the extra `hopwave[pyg]`.

graph = hopwave.pyg.load(client, "shop", data)  # a Data or a HeteroData
for batch in hopwave.pyg.NeighborLoader(graph, [15, 10], input_nodes="order", batch_size=512):
    model(batch.x_dict, batch.edge_index_dict)
"""

from hopwave.pyg._loaders import LinkNeighborLoader, NeighborLoader
from hopwave.pyg._remote import RemoteData, attach, load
from hopwave.pyg._stores import FeatureStore, GraphStore, NeighborSampler

__all__ = [
    "FeatureStore",
    "GraphStore",
    "LinkNeighborLoader",
    "NeighborLoader",
    "NeighborSampler",
    "RemoteData",
    "attach",
    "load",
]
