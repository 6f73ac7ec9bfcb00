"""PyTorch Geometric's remote back end, over a homogeneous graph with integer ids.

stores = FeatureStore(graph), GraphStore(graph)
loader = NodeLoader(stores, NeighborSampler(graph, [10, 10]), input_nodes=seeds, batch_size=512)
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch_geometric import data, sampler
from torch_geometric.data.data import DataEdgeAttr, DataTensorAttr

from hopwave.errors import InvalidArgument, NotFound
from hopwave.graph import Graph
from hopwave.pyg._travelling import Travelling


class FeatureStore(data.FeatureStore):
    """The graph's feature matrices, as in `store["x", index]`. An index of None is every vertex.

    A loader fetches each matrix in `names`, or else all that the graph has.
    """

    def __init__(self, graph: Graph, names: Iterable[str] | None = None) -> None:
        super().__init__(tensor_attr_cls=DataTensorAttr)
        self._remote = Travelling(graph)
        self._names = None if names is None else list(names)

    def get_all_tensor_attrs(self) -> list[data.TensorAttr]:
        names = self._remote.graph.describe().features if self._names is None else self._names
        return [DataTensorAttr(name) for name in names]

    def update_tensor(self, tensor: Any, *args: Any, **kwargs: Any) -> bool:
        # The base class would first remove the whole matrix, to update some of its rows.
        return bool(self.put_tensor(tensor, *args, **kwargs))

    def _put_tensor(self, tensor: Any, attr: data.TensorAttr) -> bool:
        rows = tensor[None] if isinstance(attr.index, int) else tensor
        self._remote.graph.put_features(attr.attr_name, rows, self._vertices(attr))
        return True

    def _get_tensor(self, attr: data.TensorAttr) -> torch.Tensor:
        rows = torch.from_numpy(
            self._remote.graph.get_features(attr.attr_name, self._vertices(attr))
        )
        return rows[0] if isinstance(attr.index, int) else rows

    def _remove_tensor(self, attr: data.TensorAttr) -> bool:
        try:
            self._remote.graph.drop_features(attr.attr_name)
        except NotFound:
            return False
        return True

    def _get_tensor_size(self, attr: data.TensorAttr) -> tuple[int, ...] | None:
        matrix = self._remote.graph.describe().features.get(attr.attr_name)
        if matrix is None:
            return None
        if isinstance(attr.index, int):
            return matrix.shape[1:]
        vertices = self._vertices(attr)
        return matrix.shape if vertices is None else (len(vertices), *matrix.shape[1:])

    def _vertices(self, attr: data.TensorAttr) -> Any:
        return (
            self._remote.graph.vertices()[attr.index]
            if isinstance(attr.index, slice)
            else attr.index
        )


class GraphStore(data.GraphStore):
    """The graph's edges, read-only and in COO layout. Loaders need it, but fetch no edges by it."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(edge_attr_cls=DataEdgeAttr)
        self._remote = Travelling(_with_integer_ids(graph))

    def get_all_edge_attrs(self) -> list[data.EdgeAttr]:
        bound = int(self._remote.graph.vertices().max(initial=-1)) + 1
        return [DataEdgeAttr("coo", size=(bound, bound))]

    def _get_edge_index(self, edge_attr: data.EdgeAttr) -> tuple[torch.Tensor, torch.Tensor] | None:
        if edge_attr.layout.value != "coo":
            return None
        whole = self._remote.graph.sample(self._remote.graph.vertices(), [-1])
        return torch.from_numpy(whole.node[whole.row]), torch.from_numpy(whole.node[whole.col])

    def _put_edge_index(self, edge_index: Any, edge_attr: data.EdgeAttr) -> bool:
        return False

    def _remove_edge_index(self, edge_attr: data.EdgeAttr) -> bool:
        return False


class NeighborSampler(sampler.BaseSampler):
    """Samples on the server, with a fan-out for each hop.

    Each batch's seed is drawn from `generator`, or else from PyTorch's global one.
    """

    def __init__(
        self, graph: Graph, num_neighbors: Iterable[int], generator: torch.Generator | None = None
    ) -> None:
        self._remote = Travelling(_with_integer_ids(graph))
        self._fanouts = list(num_neighbors)
        self._generator = generator

    def sample_from_nodes(
        self, index: sampler.NodeSamplerInput, **kwargs: Any
    ) -> sampler.SamplerOutput:
        if index.time is not None or index.input_type is not None:
            raise InvalidArgument("for times and node types, use hopwave.pyg.NeighborLoader")
        seed = int(torch.randint(2**63 - 1, (), generator=self._generator))
        sample = self._remote.graph.sample(index.node, self._fanouts, seed)
        return sampler.SamplerOutput(
            node=torch.from_numpy(sample.node),
            row=torch.from_numpy(sample.row),
            col=torch.from_numpy(sample.col),
            edge=None,
            num_sampled_nodes=sample.num_sampled_nodes,
            num_sampled_edges=sample.num_sampled_edges,
            metadata=(index.input_id, index.time),
        )

    def sample_from_edges(self, index: Any, neg_sampling: Any = None) -> sampler.SamplerOutput:
        raise NotImplementedError("to sample from edges, use hopwave.pyg.LinkNeighborLoader")


def _with_integer_ids(graph: Graph) -> Graph:
    if graph.describe().string_ids:
        raise InvalidArgument(f"PyTorch Geometric needs integer ids, and {graph.name} has strings")
    return graph
