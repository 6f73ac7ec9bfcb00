"""The calls of `Graph` that list all paths, and the cheapest."""

import numbers
from collections.abc import Iterable

from hopwave import _batches
from hopwave._arguments import UINT32, UINT64, choice, integer, optional_integer
from hopwave._conditions import Conditions, column_name, column_names
from hopwave._ids import OutgoingIds
from hopwave._selections import DIRECTIONS, Direction, EdgeTypes, Selection, as_filter, as_selection
from hopwave.aio._traversals import Traversals
from hopwave.errors import InvalidArgument
from hopwave.traversal_results import CheapestResult, PathsResult, paths_result
from hopwave.v1 import paths_pb2, reach_pb2


class PathQueries(Traversals):
    """A base of `Graph`."""

    async def paths(
        self,
        source: int | str,
        target: int | str,
        max_depth: int,
        max_results: int = 10_000,
        columns: Iterable[str] | None = None,
        *,
        direction: Direction = "out",
        edge_types: EdgeTypes | None = None,
        avoid: Selection | None = None,
        max_degree: int | None = None,
        where: Conditions | None = None,
        vertex_where: Conditions | None = None,
        ordered_by: str | None = None,
        strict: bool = True,
        pattern: str | None = None,
        max_edges: int | None = None,
        timeout: float | None = None,
    ) -> PathsResult:
        """Every path of 1 to `max_depth` edges that repeats no vertex, shortest first.

        From a vertex to itself, they are the cycles through it. Parallel edges make different
        paths, which their values of `columns` tell apart. The filters are those of `bfs`. The list
        is truncated at `max_results` paths, or once `max_edges` edges have been read or tried.
        """
        rules = as_filter(
            edge_types, avoid, max_degree, where, vertex_where, ordered_by, strict, pattern
        )
        depth = integer(max_depth, "max_depth", UINT32)
        request = await self._request(
            paths_pb2.PathsRequest, depth, direction, rules, max_edges, timeout
        )
        request.source.CopyFrom(OutgoingIds(source, "source").whole())
        request.target.CopyFrom(OutgoingIds(target, "target").whole())
        request.max_results = integer(max_results, "max_results", UINT64)
        request.columns.extend(column_names(columns))
        _batches.room_beside(request)
        return paths_result(
            await self._connection.call(request, reach_pb2.ReachResponse, timeout, "Paths")
        )

    async def cheapest(
        self,
        source: Selection,
        cost: str = "weight",
        max_cost: float | None = None,
        parents: bool = False,
        *,
        direction: Direction = "out",
        edge_types: EdgeTypes | None = None,
        avoid: Selection | None = None,
        max_degree: int | None = None,
        where: Conditions | None = None,
        vertex_where: Conditions | None = None,
        max_edges: int | None = None,
        max_results: int | None = None,
        timeout: float | None = None,
    ) -> CheapestResult:
        """The least sum of the column `cost` on a way to each vertex, from one source or several.

        It reaches nothing that costs over `max_cost`. The filters and budgets are those of `bfs`.
        A negative or missing cost is refused, unless `where` leaves its edge out.
        """
        if max_cost is not None and not isinstance(max_cost, numbers.Real):
            raise InvalidArgument(f"max_cost must be a number, not {max_cost!r}")
        request = paths_pb2.CheapestRequest(
            graph=self.name,
            sources=as_selection(source, "source"),
            cost=column_name(cost, "cost"),
            max_cost=max_cost,
            parents=bool(parents),
            direction=choice(direction, "direction", DIRECTIONS),
            filter=as_filter(edge_types, avoid, max_degree, where, vertex_where),
            max_edges=optional_integer(max_edges, "max_edges", UINT64),
            max_results=optional_integer(max_results, "max_results", UINT64),
        )
        _batches.room_beside(request)
        reply = await self._connection.call(request, paths_pb2.CheapestResponse, timeout)
        return CheapestResult(
            vertices=reply.ids("vertices"),
            costs=reply.numbers("costs", "<f8"),
            parents=reply.ids("parents"),
            truncated=reply.fields.truncated,
            on_host=reply.fields.on_host,
            elapsed_ms=reply.fields.elapsed_ms,
            version=reply.fields.graph_version,
        )
