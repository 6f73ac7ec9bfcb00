"""The calls of `Graph` on the sets and the columns of vertices that are stored with it."""

from collections.abc import Iterator, Mapping
from typing import Any

from hopwave._arguments import text
from hopwave._columns import OutgoingColumn, as_cells
from hopwave._feature_rows import whose_rows
from hopwave._ids import OutgoingIds, Vertices
from hopwave._selections import VertexSet, set_name
from hopwave._streams import chunks, fill, stream
from hopwave._tensors import Array
from hopwave.aio._traversals import Traversals
from hopwave.errors import InvalidArgument
from hopwave.v1 import columns_pb2, vertex_sets_pb2


class VertexData(Traversals):
    """A base of `Graph`."""

    async def put_vertex_set(
        self, name: str | VertexSet, vertices: Vertices, *, timeout: float | None = None
    ) -> VertexSet:
        """Stores vertices under a name, in place of any set that had it.

        The result, like `VertexSet(name)`, can be given as sources, targets or vertices to avoid.
        An id that the graph lacks matches nothing, until a load or a batch brings it.
        """
        ids = OutgoingIds(vertices, "vertices")
        first = vertex_sets_pb2.PutVertexSetRequest(
            graph=self.name, name=set_name(name), count=len(ids)
        )
        rest = fill(first, {"vertices": ids})
        requests = stream(first, rest) if rest else first
        reply = await self._connection.call(requests, vertex_sets_pb2.PutVertexSetResponse, timeout)
        return VertexSet(set_name(name), reply.fields.size, reply.fields.unknown_ids)

    async def get_vertex_set(self, name: str | VertexSet, *, timeout: float | None = None) -> Array:
        """A stored set's vertices, in public order."""
        request = vertex_sets_pb2.GetVertexSetRequest(graph=self.name, name=set_name(name))
        reply = await self._connection.call(request, vertex_sets_pb2.GetVertexSetResponse, timeout)
        return reply.ids("vertices")

    async def drop_vertex_set(self, name: str | VertexSet, *, timeout: float | None = None) -> None:
        """Removes a stored set."""
        request = vertex_sets_pb2.DropVertexSetRequest(graph=self.name, name=set_name(name))
        await self._connection.call(request, vertex_sets_pb2.DropVertexSetResponse, timeout)

    async def put_vertex_column(
        self,
        name: str,
        values: Any,
        vertices: Vertices | None = None,
        *,
        timeout: float | None = None,
    ) -> None:
        """Stores a value for every vertex or, given `vertices`, sets only theirs.

        A dict's keys name the vertices, and so does a Series's index unless it is the default one.
        A vertex that has no value fails every condition of `vertex_where`.
        """
        if isinstance(values, Mapping) and vertices is None:
            values, vertices = list(values.values()), list(values)

        def read() -> tuple[OutgoingColumn, OutgoingIds | None]:
            return OutgoingColumn(name, as_cells(values, "values")), whose_rows(values, vertices)

        column, ids = await self._connection.aside(read)
        if ids is not None and len(ids) != len(column):
            raise InvalidArgument(f"there are {len(column)} values for {len(ids)} vertices")

        def requests() -> Iterator[columns_pb2.PutVertexColumnRequest]:
            for part in chunks(len(column), column.item_bytes + (ids.item_bytes if ids else 0)):
                request = columns_pb2.PutVertexColumnRequest(values=column.message(part))
                if not part.start:
                    request.graph, request.count = self.name, len(column)
                    request.lists_vertices = ids is not None
                if ids is not None:
                    ids.write(part, request.vertices)
                yield request

        await self._connection.call(requests(), columns_pb2.PutVertexColumnResponse, timeout)

    async def drop_vertex_column(self, name: str, *, timeout: float | None = None) -> None:
        """Removes a vertex column."""
        request = columns_pb2.DropVertexColumnRequest(graph=self.name, name=text(name, "name"))
        await self._connection.call(request, columns_pb2.DropVertexColumnResponse, timeout)
