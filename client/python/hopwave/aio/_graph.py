"""The calls on one loaded graph: its versions and feature matrices."""

import contextlib
from collections.abc import AsyncIterator

from numpy.typing import ArrayLike

from hopwave._arguments import text
from hopwave._connection import Connected
from hopwave._feature_rows import as_rows
from hopwave._ids import Vertices
from hopwave._snapshots import held
from hopwave._tensors import Array
from hopwave.aio._changes import Changes
from hopwave.aio._components import Connectivity
from hopwave.aio._frontiers import Frontiers
from hopwave.aio._inference import Inference, chosen
from hopwave.aio._paths import PathQueries
from hopwave.aio._vertex_data import VertexData
from hopwave.results import (
    FeatureInfo,
    GraphInfo,
    LoadReport,
    feature_info,
    graph_info,
)
from hopwave.v1 import features_pb2, graphs_pb2


class Graph(Changes, Connectivity, Frontiers, Inference, PathQueries, VertexData):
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
        reply = await self._connection.share(request, kind, timeout, vertices=chosen(vertices))
        return reply.tensor("rows")

    async def drop_features(self, name: str, *, timeout: float | None = None) -> None:
        """Removes a feature matrix."""
        request = features_pb2.DropFeaturesRequest(graph=self.name, features=text(name, "name"))
        await self._connection.call(request, features_pb2.DropFeaturesResponse, timeout)
