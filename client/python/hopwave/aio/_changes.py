"""The calls that change a graph's edges and vertices."""

from typing import Any

from numpy.typing import ArrayLike

from hopwave._arguments import refuse_given
from hopwave._conditions import Conditions, as_conditions
from hopwave._edges import Column, Edges, Given, as_edges
from hopwave._ids import OutgoingIds, Vertices
from hopwave._loading import as_paths, as_table, batch_requests
from hopwave._streams import fill, stream
from hopwave._table_edges import Ask, asker, from_table
from hopwave.aio._traversals import Traversals
from hopwave.errors import InvalidArgument
from hopwave.results import EdgeChange, GraphInfo, VertexRemoval, from_message, graph_info
from hopwave.v1 import changes_pb2, loading_pb2


class Changes(Traversals):
    """A base of `Graph`."""

    async def change_edges(
        self,
        add: Any = None,
        remove: Any = None,
        columns: Any = None,
        remove_where: Conditions | None = None,
        *,
        weights: ArrayLike | str | None = None,
        types: Any = None,
        remove_types: Any = None,
        ignore_weights: bool = False,
        ignore_types: bool = False,
        source_column: Column | None = None,
        target_column: Column | None = None,
        skip_incomplete: bool = False,
        timeout: float | None = None,
    ) -> EdgeChange:
        """Removes some edges and then adds others, as one new version.

        Each is a list of (source, target) tuples, a (2, E) array or tensor, or a table, whose
        columns may have the names that the graph was loaded with. `weights` and `types` go with
        `add`, as in `Client.load`. So do `columns`, as {name: array}, for those of the graph's
        that a table does not bring. A removal takes every edge between its two ends or, if it has a
        type, those of that type. In a table, the graph's columns must match too. A new id makes a
        vertex, whose features are zeros. `remove_where` also removes the edges that meet all its
        conditions, as `where` has them.
        """
        if add is None:
            refuse_given("without edges to add", weights=weights, types=types, columns=columns)
        if remove is None:
            refuse_given("without edges to remove", remove_types=remove_types)
        time_left = self._connection.countdown(timeout)
        ignored: dict[str, Any] = {"ignore_weights": ignore_weights, "ignore_types": ignore_types}
        ends = {"source": source_column, "target": target_column}

        def read(data: Any, weights: Any, types: Any, kept: Any, ask: Ask) -> Edges | None:
            given = Given(
                weights, types, columns=ends, skip_incomplete=skip_incomplete, edge_columns=kept
            )
            if data is None:
                return None
            if (table := as_table(data)) is None:
                if as_paths(data):
                    raise InvalidArgument(
                        "of files, a batch takes Parquet alone; read a CSV with pandas, "
                        "or use `hopwave change-edges`"
                    )
                return as_edges(data, given)
            return from_table(table, given, ask)

        to_remove, to_add = (
            asker(self._connection, time_left, graph=self.name, removes=removes, **ignored)
            for removes in (True, False)
        )
        sides = await self._connection.aside(
            lambda: (
                read(remove, None, remove_types, None, to_remove),
                read(add, weights, types, columns, to_add),
            )
        )
        undirected = any(side.undirected for side in sides if side)
        header = loading_pb2.ChangeEdgesHeader(graph=self.name, undirected=undirected, **ignored)
        if remove_where is not None:
            header.remove_where.extend(as_conditions(remove_where, "remove_where"))
            if not header.remove_where:
                raise InvalidArgument("remove_where has no condition; give one, or pass None")
            await self._require_columns(time_left())
        requests = batch_requests(header, *sides)
        reply = (
            await self._connection.call(requests, loading_pb2.ChangeEdgesResponse, time_left())
        ).fields
        skipped = sum(side.rows - side.sent for side in sides if side)
        return from_message(
            EdgeChange, reply, graph=graph_info(reply.graph), incomplete_rows=skipped
        )

    async def remove_vertices(
        self, vertices: Vertices, *, timeout: float | None = None
    ) -> VertexRemoval:
        """Removes vertices with their edges, rows, values and places in sets, as one new version.

        Later vertices close up in the public order. An id that returns is a new vertex.
        """
        ids = OutgoingIds(vertices, "vertices")
        first = changes_pb2.RemoveVerticesRequest(graph=self.name, count=len(ids))
        rest = fill(first, {"vertices": ids})
        requests = stream(first, rest) if rest else first
        kind = changes_pb2.RemoveVerticesResponse
        reply = (await self._connection.call(requests, kind, timeout)).fields
        return from_message(VertexRemoval, reply, graph=graph_info(reply.graph))

    async def compact(self, *, timeout: float | None = None) -> GraphInfo:
        """Folds the pending changes in now, as the server otherwise does when there are many.

        It changes no answer. No file of the graph then holds what was removed.
        """
        request = changes_pb2.CompactGraphRequest(graph=self.name)
        reply = await self._connection.call(request, changes_pb2.CompactGraphResponse, timeout)
        return graph_info(reply.fields.graph)
