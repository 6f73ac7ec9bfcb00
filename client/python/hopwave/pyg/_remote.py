"""A Data or a HeteroData that lives on a server."""

import re
from typing import Any

import torch
from torch import Tensor
from torch_geometric.data import Data, HeteroData

from hopwave.client import Client
from hopwave.errors import InvalidArgument
from hopwave.graph import Graph
from hopwave.pyg._flat import FlatEdges, attributes, edge_values, node_values, stored
from hopwave.pyg._schema import (
    OF_EDGES,
    OF_SOURCES,
    EdgeType,
    NodeType,
    Schema,
    ends_of,
    seals_of,
    type_name,
)
from hopwave.pyg._travelling import Travelling


class RemoteData:
    """Made by `load` and `attach`. It may be pickled, and used in another process."""

    def __init__(self, graph: Graph) -> None:
        self._remote = Travelling(graph)
        self.schema = Schema.of(graph.describe())
        # The server has neither of these: types with no edges, and what is of no one node or
        # edge, by its type or under None.
        self.unused_types: dict[EdgeType, dict[str, Tensor]] = {}
        self.extras: dict[NodeType | EdgeType, dict[str, Any]] = {None: {}}

    def __repr__(self) -> str:
        return f"<hopwave.pyg.RemoteData of {self.graph!r}>"

    @property
    def graph(self) -> Graph:
        """For any other call. `ids` gives its vertices."""
        return self._remote.graph

    @property
    def num_nodes(self) -> int:
        """Of all types."""
        return sum(self.schema.num_nodes.values())

    def ids(self, node_type: NodeType, nodes: Any) -> Tensor:
        """The vertices that these nodes are. A homogeneous graph's type is None."""
        return self.schema.ids(node_type, nodes)

    def metadata(self) -> tuple[list[NodeType], list[EdgeType]]:
        """The node types and the edge types, as `to_hetero` takes them."""
        return list(self.schema.num_nodes), [*self.schema.edge_types, *self.unused_types]

    def node_attribute(self, node_type: NodeType, key: str, nodes: Any = None) -> Tensor | None:
        """Fetches these nodes' values, or all the type's. None if it has no such attribute."""
        number = self.schema.number_of(node_type)
        for attribute in self.schema.node_attributes:
            if attribute.key == key and attribute.covers(number):
                nodes = torch.arange(self.schema.num_nodes[node_type]) if nodes is None else nodes
                rows = torch.from_numpy(
                    self.graph.get_features(attribute.name, self.ids(node_type, nodes))
                )
                return rows.to(getattr(torch, attribute.dtype)) if attribute.dtype else rows
        return None

    def edge_index(self, edge_type: EdgeType) -> Tensor:
        """Fetches a type's edges, in the order of their `e_id`."""
        source, target = ends_of(edge_type)
        if edge_type in self.unused_types:
            return torch.empty(2, 0, dtype=torch.int64)
        targets = self.ids(target, torch.arange(self.schema.num_nodes[target]))
        fanouts = [-1] if edge_type is None else {type_name(edge_type): [-1]}
        found = self.graph.sample(targets, fanouts, columns=["e_id"])
        ends = found.node[found.edge_index[:, found.columns["e_id"].argsort(kind="stable")]]
        return torch.from_numpy(ends) - torch.stack([self.ids(source, [0]), self.ids(target, [0])])


def attach(client: Client, name: str) -> RemoteData:
    """The graph that `load` gave this name, in any process.

    It lacks what only the caller of `load` has: edge types with no edges, and attributes that are
    of no one node or edge. After a `load` with other types or attributes, attach again.
    """
    return RemoteData(client.graph(name))


def stores_of(data: Data | HeteroData) -> tuple[dict[NodeType, Any], dict[EdgeType, Any]]:
    """Its node stores, and those edge stores that have an `edge_index`."""
    if isinstance(data, HeteroData):
        nodes, edges = dict(data.node_items()), dict(data.edge_items())
    elif isinstance(data, Data):
        nodes, edges = {None: data.node_stores[0]}, {None: data.edge_stores[0]}
    else:
        raise InvalidArgument(f"data must be a Data or a HeteroData, not {type(data).__name__}")
    if any(key in store for store in edges.values() for key in ("adj", "adj_t")):
        raise InvalidArgument("adj and adj_t are not supported; give the edges as edge_index")
    return nodes, {edge_type: store for edge_type, store in edges.items() if "edge_index" in store}


def load(client: Client, name: str, data: Data | HeteroData, time_attr: str = "time") -> RemoteData:
    """Stores `data` with all its attributes, in place of any graph of that name, and all at once.

    Loaders may sample by the nodes' `time_attr`, and by any integer attribute of all the edges.
    `time_attr` may be of nodes, or of only some types. An edge is then as late as the later of
    itself and its source.

    The result's `graph` is the ordinary graph, and `ids(node_type, nodes)` gives its vertices.
    Change nodes' times and edges by another `load`, which copies those times to the edges.
    """
    nodes, edges = stores_of(data)
    used = {
        key: edges[key]
        for key in sorted(edges, key=lambda key: type_name(key) if key else "")
        if key is None or edges[key].num_edges
    }
    schema = Schema({key: store.num_nodes or 0 for key, store in nodes.items()}, list(used))
    _check(schema, used)

    values = [node_values(store) for store in nodes.values()]
    flat = FlatEdges(schema, used, {key: edge_values(store) for key, store in used.items()})

    columns = {
        one.name: flat.column(one) for one in attributes(list(flat.values.values()), on_edges=True)
    }

    def node_times(node_type: NodeType, key: str, chosen: Tensor) -> Tensor | None:
        times = values[schema.number_of(node_type)].get(key)
        return None if times is None else times[chosen]

    if _are_times([found.get(time_attr) for found in values]):
        column = OF_SOURCES.format(time_attr)
        columns[column] = flat.times(column, node_times)
    elif time_attr not in columns and _are_times(
        [found.get(time_attr) for found in flat.values.values()]
    ):
        column = OF_EDGES.format(time_attr)
        columns[column] = flat.times(column, node_times)

    ids = [schema.ids(key, torch.arange(count)) for key, count in schema.num_nodes.items()]
    vertices = torch.cat([torch.empty(0, dtype=torch.int64), *ids])
    staged = client.load(
        name,
        flat.ends,
        types=flat.types,
        vertices=vertices,
        edge_columns=columns,
        fresh=True,
        stage=True,
    )
    try:
        for number, node_type in enumerate(nodes if schema.is_hetero else []):
            staged.put_vertex_set(f"type.{number}.{node_type}", ids[number])
        for attribute in attributes(values, on_edges=False):
            parts = [
                stored(found[attribute.key]) if attribute.covers(i) else None
                for i, found in enumerate(values)
            ]
            staged.put_features(attribute.name, _for_all(parts, list(map(len, ids))))
        for seal in seals_of(staged.describe()):
            staged.put_vertex_set(seal, [])
        remote = RemoteData(staged.activate(force=True))
    except BaseException:
        staged.discard()
        raise
    remote.unused_types = {key: edge_values(edges[key]) for key in edges if key not in used}
    of_nodes = dict(zip(nodes, values, strict=True))
    for store in data.stores:
        key = store._key
        kept = {"num_nodes", "edge_index", *of_nodes.get(key, ()), *flat.values.get(key, ())}

        remote.extras[key] = {name: store[name] for name in store if name not in kept}
    return remote


def _check(schema: Schema, edges: dict[EdgeType, Any]) -> None:
    for name in filter(None, schema.num_nodes):
        if not re.fullmatch(r"[\w.-]{1,100}", name, re.ASCII):
            raise InvalidArgument(f"name the node type {name!r} with letters, digits and '_'")

    for edge_type, store in edges.items():
        for node_type, ends in zip(ends_of(edge_type), store.edge_index, strict=True):
            schema.number_of(node_type)
            if ends.numel() and int(ends.max()) >= schema.num_nodes[node_type]:
                raise InvalidArgument(
                    f"an edge_index names node {int(ends.max())} of {node_type or 'the graph'}, "
                    f"which has {schema.num_nodes[node_type]}"
                )


def _are_times(by_type: list[Tensor | None]) -> bool:
    found = [times for times in by_type if times is not None]
    return bool(found) and all(
        times.dim() == 1 and not times.is_floating_point() for times in found
    )


def _for_all(parts: list[Tensor | None], counts: list[int]) -> Tensor:
    """A matrix has a row for every vertex."""
    like = next(part for part in parts if part is not None)
    if len(parts) == 1:
        return like
    zeros = like.new_zeros([1, *like.shape[1:]])
    return torch.cat(
        [
            zeros.expand(count, *like.shape[1:]) if part is None else part
            for part, count in zip(parts, counts, strict=True)
        ]
    )
