"""The calls on one loaded graph: its versions, feature matrices, aggregation and sampling."""

import contextlib
from collections.abc import AsyncIterator, Iterable
from typing import Literal, overload

from numpy.typing import ArrayLike

from hopwave._arguments import (
    REDUCTIONS,
    UINT64,
    Reduce,
    choice,
    integer,
    text,
)
from hopwave._connection import Connected
from hopwave._feature_rows import as_rows
from hopwave._ids import OutgoingIds, Vertices
from hopwave._snapshots import held
from hopwave._tensors import Array
from hopwave.aio._changes import Changes
from hopwave.aio._components import Connectivity
from hopwave.aio._frontiers import Frontiers
from hopwave.aio._paths import PathQueries
from hopwave.aio._vertex_data import VertexData
from hopwave.errors import InvalidArgument
from hopwave.results import (
    FeatureInfo,
    GraphInfo,
    LoadReport,
    Sample,
    feature_info,
    graph_info,
)
from hopwave.v1 import features_pb2, graphs_pb2

Norm = Literal["gcn"]
_NORMS = {None: features_pb2.NORM_UNSPECIFIED, "gcn": features_pb2.NORM_GCN}


class Graph(Changes, Connectivity, Frontiers, PathQueries, VertexData):
    """`hopwave.Graph`, with every call awaited."""

    def __init__(self, client: Connected, name: str, report: LoadReport | None = None) -> None:
        super().__init__(client, name)
        self.report = report  # Of the load that made this object, if one did.

    def __repr__(self) -> str:
        return f"<hopwave.aio.Graph {self.name!r} at {self._connection.address}>"

    async def describe(self, *, timeout: float | None = None) -> GraphInfo:
        """The graph's sizes, shards, feature matrices and vertex sets."""
        request = graphs_pb2.DescribeGraphRequest(graph=self.name)
        reply = await self._connection.call(request, graphs_pb2.DescribeGraphResponse, timeout)
        return graph_info(reply.fields.graph)

    async def vertices(self, *, timeout: float | None = None) -> Array:
        """Every vertex in public order: as declared, or else ascending."""
        request = graphs_pb2.ListVerticesRequest(graph=self.name)
        reply = await self._connection.call(request, graphs_pb2.ListVerticesResponse, timeout)
        return reply.ids("vertices")

    async def unload(self, *, timeout: float | None = None) -> None:
        """Removes the graph, with its feature matrices and vertex sets."""
        request = graphs_pb2.UnloadGraphRequest(graph=self.name)
        await self._connection.call(request, graphs_pb2.UnloadGraphResponse, timeout)

    async def activate(self, force: bool = False, *, timeout: float | None = None) -> "Graph":
        """Serves the staged version in place of the older one. Returns the graph by its name.

        If the older one has taken a batch of edges meanwhile, it takes `force` to lose that.
        """
        request = graphs_pb2.ActivateGraphRequest(graph=self.name, force=force)
        reply = await self._connection.call(request, graphs_pb2.ActivateGraphResponse, timeout)
        return Graph(self._client, reply.fields.graph.name, self.report)

    async def discard(self, *, timeout: float | None = None) -> None:
        """Removes the staged version, and leaves the one that is serving."""
        request = graphs_pb2.DiscardGraphRequest(graph=self.name)
        await self._connection.call(request, graphs_pb2.DiscardGraphResponse, timeout)

    @contextlib.asynccontextmanager
    async def snapshot(
        self, *, lease: float = 30, timeout: float | None = None
    ) -> AsyncIterator["Graph"]:
        """Gives a graph that stays on the present version, for calls that only read.

        The server lets it go at the end of the block, or `lease` seconds after this process dies.
        """
        async with held(self._connection, self.name, timeout, lease) as name:
            yield Graph(self._client, name, self.report)

    async def put_features(
        self,
        name: str,
        matrix: ArrayLike,
        vertices: Vertices | None = None,
        *,
        dtype: str | None = None,
        temporary: bool = False,
        timeout: float | None = None,
    ) -> FeatureInfo:
        """Stores a row for every vertex or, given `vertices`, overwrites only theirs.

        A DataFrame's index names the vertices of its rows, unless it is the default one. A new
        matrix needs a row for every vertex, in any order if they are named.

        The rows are first converted to `dtype`, such as "bfloat16", if it is given. A `temporary`
        matrix is kept out of the server's state directory.
        """
        rows, named = await self._connection.aside(lambda: as_rows(matrix, vertices, dtype))
        request = features_pb2.PutFeaturesRequest(
            graph=self.name,
            features=text(name, "name"),
            temporary=temporary,
            replace=vertices is None,
        )
        kind = features_pb2.PutFeaturesResponse
        reply = await self._connection.share(request, kind, timeout, vertices=named, rows=rows)
        return feature_info(reply.fields.features)

    async def get_features(
        self, name: str, vertices: Vertices | None = None, *, timeout: float | None = None
    ) -> Array:
        """The rows of these vertices, in the order given."""
        request = features_pb2.GetFeaturesRequest(graph=self.name, features=text(name, "name"))
        kind = features_pb2.GetFeaturesResponse
        reply = await self._connection.share(request, kind, timeout, vertices=_chosen(vertices))
        return reply.tensor("rows")

    async def drop_features(self, name: str, *, timeout: float | None = None) -> None:
        """Removes a feature matrix."""
        request = features_pb2.DropFeaturesRequest(graph=self.name, features=text(name, "name"))
        await self._connection.call(request, features_pb2.DropFeaturesResponse, timeout)

    @overload
    async def aggregate(
        self,
        name: str,
        vertices: Vertices | None = ...,
        reduce: Reduce = ...,
        norm: Norm | None = ...,
        *,
        own_rows: Literal[False] = ...,
        hops: int = ...,
        ignore_weights: bool = ...,
        timeout: float | None = ...,
    ) -> Array: ...

    @overload
    async def aggregate(
        self,
        name: str,
        vertices: Vertices | None = ...,
        reduce: Reduce = ...,
        norm: Norm | None = ...,
        *,
        own_rows: Literal[True],
        hops: int = ...,
        ignore_weights: bool = ...,
        timeout: float | None = ...,
    ) -> tuple[Array, Array]: ...

    @overload
    async def aggregate(
        self,
        name: str,
        *,
        reduce: Reduce = ...,
        norm: Norm | None = ...,
        store_as: str,
        hops: int = ...,
        ignore_weights: bool = ...,
        timeout: float | None = ...,
    ) -> FeatureInfo: ...

    async def aggregate(
        self,
        name: str,
        vertices: Vertices | None = None,
        reduce: Reduce = "sum",
        norm: Norm | None = None,
        *,
        hops: int = 1,
        ignore_weights: bool = False,
        own_rows: bool = False,
        store_as: str | None = None,
        timeout: float | None = None,
    ) -> Array | tuple[Array, Array] | FeatureInfo:
        """For each vertex, the sum, mean, min or max of its in-neighbours' weighted rows.

        `norm="gcn"` adds loops and scales the edges as GCNConv does. `hops` repeats the step on its
        own result. With `own_rows` the vertices' stored rows come back too, as the second of a
        pair. With `store_as` the result stays on the server, as a matrix of that name.
        """
        if store_as is not None and not text(store_as, "store_as"):
            raise InvalidArgument("store_as must not be empty")
        request = features_pb2.AggregateRequest(
            graph=self.name,
            aggregation=_aggregation(name, reduce, norm, hops, ignore_weights, own_rows),
            store_as=store_as,
        )
        kind = features_pb2.AggregateResponse
        reply = await self._connection.share(request, kind, timeout, vertices=_chosen(vertices))
        if store_as is not None:
            return feature_info(reply.fields.stored)
        rows = reply.tensor("rows")
        return (rows, reply.tensor("own_rows")) if own_rows else rows

    async def sample(
        self,
        seeds: Vertices,
        fanouts: Iterable[int],
        seed: int = 0,
        *,
        features: str | None = None,
        reduce: Reduce = "sum",
        norm: Norm | None = None,
        hops: int = 1,
        ignore_weights: bool = False,
        own_rows: bool = False,
        timeout: float | None = None,
    ) -> Sample:
        """Samples at most fanouts[i] in-edges of each vertex in hop i, or all of them for -1.

        The same `seed` gives the same sample on any devices. Given `features`, it also aggregates
        that matrix over the sampled edges, with the options of `aggregate`.
        """
        aggregation = None
        if features is not None:
            aggregation = _aggregation(features, reduce, norm, hops, ignore_weights, own_rows)
        elif (reduce, norm, hops, ignore_weights, own_rows) != ("sum", None, 1, False, False):
            raise InvalidArgument("to aggregate over a sample, name a matrix with features=")
        if not isinstance(fanouts, Iterable):
            raise InvalidArgument(f"fanouts must list a number for each hop, not be {fanouts!r}")
        request = features_pb2.SampleRequest(
            graph=self.name,
            fanouts=[integer(fanout, "a fan-out") for fanout in fanouts],
            seed=integer(seed, "seed", UINT64),
            aggregation=aggregation,
        )
        kind, ids = features_pb2.SampleResponse, OutgoingIds(seeds, "seeds")
        reply = await self._connection.share(request, kind, timeout, seeds=ids)
        return Sample(
            node=reply.ids("nodes"),
            row=reply.tensor("row"),
            col=reply.tensor("col"),
            weights=reply.optional_tensor("weights"),
            num_sampled_nodes=list(reply.fields.num_sampled_nodes),
            num_sampled_edges=list(reply.fields.num_sampled_edges),
            rows=reply.optional_tensor("rows"),
            own_rows=reply.optional_tensor("own_rows"),
            version=reply.fields.graph_version,
        )


def _chosen(vertices: Vertices | None) -> OutgoingIds | None:
    return None if vertices is None else OutgoingIds(vertices, "vertices")


def _aggregation(
    name: str, reduce: Reduce, norm: Norm | None, hops: int, ignore_weights: bool, own_rows: bool
) -> features_pb2.Aggregation:
    return features_pb2.Aggregation(
        features=text(name, "a feature matrix's name"),
        reduce=choice(reduce, "reduce", REDUCTIONS),
        norm=choice(norm, "norm", _NORMS),
        hops=integer(hops, "hops", range(1, 65)),  # The server would read 0 as unset.
        ignore_weights=ignore_weights,
        own_rows=own_rows,
    )
