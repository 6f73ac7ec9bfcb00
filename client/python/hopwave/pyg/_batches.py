"""One call for a batch: its request, and the Data or HeteroData in its reply."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from torch_geometric.data import Data, HeteroData
from torch_geometric.sampler.base import NumNeighbors

from hopwave._connection import finish
from hopwave._guests import as_guests
from hopwave._ids import OutgoingIds
from hopwave._tensors import part_of
from hopwave.aio._inference import put_until, sample_request
from hopwave.errors import InvalidArgument
from hopwave.pyg._flat import FlatEdges, node_values, stored
from hopwave.pyg._remote import RemoteData, stores_of
from hopwave.pyg._schema import OF_EDGES, OF_SOURCES, Attribute, NodeType, type_name
from hopwave.v1 import columns_pb2, features_pb2
from hopwave.v1.features_pb2 import SamplePart


class BatchCall:
    """All that a loader's calls share. Threads may make them at once."""

    def __init__(
        self,
        data: RemoteData,
        num_neighbors: Any,
        disjoint: bool,
        time_attr: str | None,
        latest: bool,
        weight_attr: str | None,
        new: Data | HeteroData | None,
    ) -> None:
        self._data, schema = data, data.schema
        request = sample_request(data.graph.name, self._fanouts(num_neighbors), 0)
        request.group_shift = schema.shift
        request.disjoint, request.latest = disjoint or time_attr is not None, latest
        self.disjoint = request.disjoint
        self.by_node_time = time_attr is not None and OF_SOURCES.format(time_attr) in schema.columns
        if time_attr is not None:
            names = [OF_SOURCES.format(time_attr), OF_EDGES.format(time_attr), time_attr]
            request.time = self._column(
                names,
                f"time_attr is {time_attr!r}, which is neither the one given to load nor",
            )
        if weight_attr is not None:
            names = [
                one.name
                for one in schema.edge_attributes
                if one.key == weight_attr and not one.types
            ]
            request.weight = self._column(names, f"weight_attr is {weight_attr!r}, which is not")

        self._attributes: dict[tuple[int, str], Attribute] = {}
        for kind, wanted, found, count in [
            (
                SamplePart.KIND_FEATURES,
                request.features,
                schema.node_attributes,
                len(schema.num_nodes),
            ),
            (
                SamplePart.KIND_COLUMN,
                request.columns,
                schema.edge_attributes,
                len(schema.edge_types),
            ),
        ]:
            for attribute in found:
                self._attributes[kind, attribute.name] = attribute
                for number in filter(attribute.covers, range(count)):
                    wanted.add(name=attribute.name, group=number)
        self._new_nodes: dict[NodeType, dict[str, Tensor]] = {}
        if new is not None:
            self._admit(new, request.guests)
        self._request = request.SerializeToString()

    def _fanouts(self, num_neighbors: Any) -> Any:
        given = (
            num_neighbors
            if isinstance(num_neighbors, NumNeighbors)
            else NumNeighbors(num_neighbors)
        )
        if not self._data.schema.is_hetero:
            return given.get_values()
        by_type = given.get_values(self._data.metadata()[1])
        used = {type_name(key): by_type[key] for key in self._data.schema.edge_types if key}
        return used or [0] * given.num_hops

    def _column(self, names: list[str], refusal: str) -> str:
        for name in names:
            if name in self._data.schema.columns:
                return name
        raise InvalidArgument(f"{refusal} an attribute of every edge")

    def node_values(self, node_type: NodeType, key: str, nodes: Tensor) -> Tensor | None:
        """As `RemoteData.node_attribute`, with the new nodes."""
        count, new = self._data.schema.num_nodes[node_type], self._new_nodes.get(node_type, {})
        is_new = nodes >= count
        if key not in new or not is_new.any():
            return self._data.node_attribute(node_type, key, nodes)
        values = new[key][(nodes - count).clamp(min=0)]
        if not is_new.all():
            values[~is_new] = self._data.node_attribute(node_type, key, nodes[~is_new])
        return values

    def _admit(self, new: Data | HeteroData, guests: features_pb2.Guests) -> None:
        """Its nodes come after those of their type, and its edges' ends count in the same way."""
        schema = self._data.schema
        nodes, edges = stores_of(new)
        rows: dict[str, list[tuple[Tensor, Tensor]]] = {}
        for node_type, store in nodes.items():
            number = schema.number_of(node_type)
            keys = {one.key: one.name for one in schema.node_attributes if one.covers(number)}
            found = (
                {key: store[key] for key in keys if key in store}
                if node_type is None
                else node_values(store)
            )
            self._new_nodes[node_type] = found
            for key, values in found.items():
                if key not in keys:
                    raise InvalidArgument(f"the new nodes have {key!r}, which their type lacks")
                ids = schema.ids(node_type, schema.num_nodes[node_type] + torch.arange(len(values)))
                rows.setdefault(keys[key], []).append((ids, stored(values)))
        if unknown := edges.keys() - set(schema.edge_types):
            raise InvalidArgument(f"the graph has no edge of the type {unknown.pop()}")
        flat = FlatEdges(schema, edges)
        for values, store in zip(flat.values.values(), edges.values(), strict=True):
            values["e_id"] = store.get("e_id", torch.full([store.num_edges], -1))
        columns: dict[str, Any] = {one.name: flat.column(one) for one in schema.edge_attributes}
        for name in (name for name in schema.columns if "@" in name):
            columns[name] = flat.times(name, self.node_values)
        as_guests(
            guests,
            flat.ends,
            flat.types,
            None,
            {name: values for name, values in columns.items() if values is not None},
            {
                name: (torch.cat([ids for ids, _ in parts]), torch.cat([x for _, x in parts]))
                for name, parts in rows.items()
            },
        )

    def __call__(
        self,
        seeds: Mapping[NodeType, Tensor],
        times: Mapping[NodeType, Tensor] | None,
        seed: int,
        timeout: float | None,
    ) -> Data | HeteroData:
        request = features_pb2.SampleRequest.FromString(self._request)
        request.seed = seed
        if times is not None:
            put_until(torch.cat([times[node_type] for node_type in seeds]), request)
        ids = torch.cat([self._data.ids(*typed) for typed in seeds.items()])
        connection = self._data.graph._calls._connection
        reply = finish(
            connection.share(
                request, features_pb2.SampleResponse, timeout, seeds=OutgoingIds(ids, "seeds")
            )
        )
        return self._batch(reply.fields.parts, reply.tensor("block"))

    def _batch(self, parts: Any, block: Any) -> Data | HeteroData:
        schema = self._data.schema
        nodes: list[dict[str, Any]] = [{} for _ in schema.num_nodes]
        edges: list[dict[str, Any]] = [{} for _ in schema.edge_types]
        for part in parts:
            found = part_of(block, part.offset, part.dtype, part.shape)
            if part.kind in (SamplePart.KIND_NODE_COUNTS, SamplePart.KIND_EDGE_COUNTS):
                of_nodes = part.kind == SamplePart.KIND_NODE_COUNTS
                for store, counts in zip(
                    nodes if of_nodes else edges, found.stored.tolist(), strict=False
                ):
                    store["num_sampled_nodes" if of_nodes else "num_sampled_edges"] = counts
                continue
            values = torch.from_numpy(found.stored)
            stores = (
                edges
                if part.kind in (SamplePart.KIND_EDGE_INDEX, SamplePart.KIND_COLUMN)
                else nodes
            )
            if part.group >= len(stores):
                continue  # A type that a batch of edges has brought since.
            if (attribute := self._attributes.get((part.kind, part.name))) is None:
                stores[part.group][_KEYS[part.kind]] = values
                continue
            if found.dtype == "bfloat16":
                values = values.view(torch.bfloat16)
            if attribute.dtype:
                values = values.to(getattr(torch, attribute.dtype))
            elif (
                part.kind == SamplePart.KIND_COLUMN
                and part.column_kind == columns_pb2.COLUMN_KIND_FLOAT64
            ):
                values = values.float()
            stores[part.group][attribute.key] = values
        return self._assembled(nodes, edges)

    def _assembled(
        self, nodes: list[dict[str, Any]], edges: list[dict[str, Any]]
    ) -> Data | HeteroData:
        schema, hops = self._data.schema, len(nodes[0]["num_sampled_nodes"]) - 1
        for store in nodes:
            # The server leaves out the last types if they have no attribute and no node.
            store.setdefault("n_id", torch.empty(0, dtype=torch.int64))
            store.setdefault("num_sampled_nodes", [0] * (hops + 1))
            if self.disjoint:
                store.setdefault("batch", store["n_id"][:0])
            if "x" not in store:
                store["num_nodes"] = len(store["n_id"])
        if not schema.is_hetero:
            return Data.from_dict(self._data.extras | nodes[0] | edges[0])
        no_edges = {
            "edge_index": torch.empty(2, 0, dtype=torch.int64),
            "num_sampled_edges": [0] * hops,
        }
        stores = dict(zip([*schema.num_nodes, *schema.edge_types], [*nodes, *edges], strict=True))
        stores |= {key: values | no_edges for key, values in self._data.unused_types.items()}
        return HeteroData.from_dict({"_global_store": dict(self._data.extras)} | stores)


_KEYS = {
    SamplePart.KIND_NODES: "n_id",
    SamplePart.KIND_BATCH: "batch",
    SamplePart.KIND_EDGE_INDEX: "edge_index",
}
