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
from hopwave.errors import FailedPrecondition, InvalidArgument, NotFound
from hopwave.pyg._flat import FlatEdges, checked, stored
from hopwave.pyg._remote import RemoteData, stores_of
from hopwave.pyg._schema import OF_EDGES, OF_SOURCES, Attribute, EdgeType, NodeType, type_name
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
            self._admit(new, request.time, request.guests)
        request.filter.avoid_sets.extend(schema.seals[: 1 if new is None else 2])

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

    def _admit(self, new: Data | HeteroData, time: str, guests: features_pb2.Guests) -> None:
        """Its nodes come after those of their type, and its edges' ends count in the same way."""
        schema = self._data.schema
        nodes, edges = stores_of(new)
        if unknown := edges.keys() - set(schema.edge_types):
            raise InvalidArgument(f"the graph has no edge of the type {unknown.pop()}")
        for store in [*nodes.values(), *edges.values()]:
            known = {"edge_index", "num_nodes", *schema.attributes_of(store._key)}
            if unknown_keys := sorted(set(store.keys()) - known):
                raise InvalidArgument(f"`new` has {unknown_keys[0]!r}, which that type lacks")
        rows: dict[str, list[tuple[Tensor, Tensor]]] = {}
        for node_type, store in nodes.items():
            found = self._new_nodes[node_type] = {}
            for key, one in schema.attributes_of(node_type).items():
                if key in store and one in schema.node_attributes:
                    values = found[key] = checked(key, store[key])
                    numbers = schema.num_nodes[node_type] + torch.arange(len(values))
                    rows.setdefault(one.name, []).append(
                        (schema.ids(node_type, numbers), stored(values))
                    )
        flat = FlatEdges(
            schema, edges, {key: self._new_values(key, edges[key], time) for key in edges}
        )
        columns: dict[str, Any] = {one.name: flat.column(one) for one in schema.edge_attributes}
        if "@" in time:
            columns[time] = flat.times(time, self.node_values)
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

    def _new_values(self, edge_type: EdgeType, store: Any, time: str) -> dict[str, Tensor]:
        """An attribute that is left out has zeros, as the server gives a row that is missing."""
        schema, count = self._data.schema, store.edge_index.shape[1]
        values = {"e_id": torch.full([count], -1)}
        for key, one in schema.attributes_of(edge_type).items():
            if one not in schema.edge_attributes:
                continue
            if key in store:
                values[key] = checked(key, store[key])
                if len(values[key]) != count:
                    raise InvalidArgument(f"{count} new edges have {len(store[key])} of {key!r}")
            elif key == time.partition("@")[0]:
                raise InvalidArgument(f"the new edges need their {key!r}, which is the time_attr")
            elif (kind := schema.columns[one.name]) != "rows":
                dtype = torch.bool if kind == "boolean" else torch.int64
                values.setdefault(key, torch.zeros(count, dtype=dtype))
        return values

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
        sent = OutgoingIds(ids, "seeds")
        try:
            reply = finish(
                connection.share(request, features_pb2.SampleResponse, timeout, seeds=sent)
            )
        except NotFound as error:
            self._explain(seeds, error)
            raise
        return self._batch(reply.fields.parts, reply.tensor("block"))

    def _explain(self, seeds: Mapping[NodeType, Tensor], error: NotFound) -> None:
        """Raises in PyG's terms, where the cause is one of these."""
        schema = self._data.schema
        if set(schema.seals) - set(self._data.graph.describe().vertex_sets):
            raise FailedPrecondition(
                f"{self._data.graph.name} has been loaded again with other types, attributes or "
                "nodes; attach to it again"
            ) from error
        for node_type, nodes in seeds.items():
            if not self._new_nodes and (nodes >= schema.num_nodes[node_type]).any():
                raise NotFound(
                    f"there is no node {int(nodes.max())} of {node_type or 'the graph'}, which has "
                    f"{schema.num_nodes[node_type]}"
                ) from error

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
            return Data.from_dict(self._data.extras[None] | nodes[0] | edges[0])
        no_edges = {
            "edge_index": torch.empty(2, 0, dtype=torch.int64),
            "num_sampled_edges": [0] * hops,
        }
        stores = dict(zip([*schema.num_nodes, *schema.edge_types], [*nodes, *edges], strict=True))
        stores |= {key: values | no_edges for key, values in self._data.unused_types.items()}
        for key, extras in self._data.extras.items():
            stores["_global_store" if key is None else key] = extras | stores.get(key, {})
        return HeteroData.from_dict(stores)


_KEYS = {
    SamplePart.KIND_NODES: "n_id",
    SamplePart.KIND_BATCH: "batch",
    SamplePart.KIND_EDGE_INDEX: "edge_index",
}
