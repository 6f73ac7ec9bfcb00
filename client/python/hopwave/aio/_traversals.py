"""The calls of `Graph` that search its edges."""

from collections.abc import Iterable
from typing import Literal, TypeVar

from hopwave import _batches
from hopwave._arguments import UINT32, UINT64, choice, integer
from hopwave._conditions import Conditions, column_name, column_names
from hopwave._connection import Connected
from hopwave._ids import OutgoingIds, Vertices, write_one
from hopwave._selections import (
    DIRECTIONS,
    Direction,
    EdgeTypes,
    Selection,
    VertexSet,
    as_filter,
    as_selection,
    in_order,
)
from hopwave._snapshots import on_one_version
from hopwave._streams import Reply
from hopwave.errors import Unimplemented
from hopwave.traversal_results import (
    BfsResult,
    ReachResult,
    bfs_result,
    reach_result,
)
from hopwave.v1 import hopwave_pb2, paths_pb2, reach_pb2, search_pb2

Request = TypeVar("Request", search_pb2.BfsRequest, reach_pb2.ReachRequest, paths_pb2.PathsRequest)

SubgraphKind = Literal["traversed", "induced"]
_SUBGRAPHS = {
    None: search_pb2.SUBGRAPH_UNSPECIFIED,
    "traversed": search_pb2.SUBGRAPH_TRAVERSED,
    "induced": search_pb2.SUBGRAPH_INDUCED,
}

# Without paths an answer has at most 13 bytes an item, so this many fit well within one message.
_MOST_UNARY_ITEMS = 200_000


class Traversals:
    """The base of `Graph`."""

    def __init__(self, client: Connected, name: str) -> None:
        self.name = name
        self._client = client
        self._connection = client._connection

    async def bfs(
        self,
        source: Selection,
        max_depth: int | None = None,
        direction: Direction = "out",
        edge_types: EdgeTypes | None = None,
        avoid: Selection | None = None,
        max_degree: int | None = None,
        parents: bool = False,
        *,
        where: Conditions | None = None,
        vertex_where: Conditions | None = None,
        ordered_by: str | None = None,
        strict: bool = True,
        pattern: str | None = None,
        distances: bool = True,
        subgraph: SubgraphKind | None = None,
        target: int | str | None = None,
        max_edges: int | None = None,
        max_results: int | None = None,
        timeout: float | None = None,
    ) -> BfsResult:
        """Searches breadth first from one vertex, or from several that share a frontier.

        It follows only `edge_types`, never enters a vertex of `avoid`, and reaches but does not
        pass through one with more than `max_degree` edges. The last two do not apply to a source.
        An edge that fails a condition of `where` is not there, and a vertex that fails one of
        `vertex_where` is avoided. Along a path, the values of the column `ordered_by` must rise, or
        unless `strict` not fall. Or else the edges' types must match `pattern`.

        With `max_depth` this is a k-hop neighbourhood, which costs what it visits. With none of
        `distances`, `parents` and `subgraph`, only counts are sent back. `subgraph` adds the edges
        that were "traversed", or all that the reached vertices "induced".

        The search ends with the level that holds `target`. It is truncated before its levels'
        degree sums would pass `max_edges`, and to `max_results` vertices and as many edges.
        """
        rules = as_filter(
            edge_types, avoid, max_degree, where, vertex_where, ordered_by, strict, pattern
        )
        request = await self._request(
            search_pb2.BfsRequest, max_depth, direction, rules, max_edges, timeout
        )
        _set_outputs(request, parents, distances, subgraph, target, max_results)
        if not write_one(source, request.sources):
            sources = as_selection(source, "source")
            request.sources.CopyFrom(sources.ids)
            request.source_sets.extend(sources.sets)
        _batches.room_beside(request)
        reply = await self._connection.share(request, search_pb2.BfsResponse, timeout)
        return bfs_result(reply, subgraph is not None)

    async def bfs_batch(
        self,
        sources: Vertices,
        max_depth: int | None = None,
        direction: Direction = "out",
        edge_types: EdgeTypes | None = None,
        avoid: Selection | None = None,
        max_degree: int | None = None,
        parents: bool = False,
        *,
        where: Conditions | None = None,
        vertex_where: Conditions | None = None,
        ordered_by: str | None = None,
        strict: bool = True,
        pattern: str | None = None,
        distances: bool = True,
        subgraph: SubgraphKind | None = None,
        target: int | str | None = None,
        max_edges: int | None = None,
        max_results: int | None = None,
        timeout: float | None = None,
    ) -> list[BfsResult | None]:
        """What `bfs` gives for each source by itself, or None for one that the graph lacks.

        The searches share their passes over the graph where that is faster. Budgets are for each.
        """
        rules = as_filter(
            edge_types, avoid, max_degree, where, vertex_where, ordered_by, strict, pattern
        )
        common = await self._request(
            search_pb2.BfsRequest, max_depth, direction, rules, max_edges, timeout
        )
        _set_outputs(common, parents, distances, subgraph, target, max_results)
        ids = in_order(sources, "sources")
        results: list[BfsResult | None] = [None] * len(ids)
        time_left = self._connection.countdown(timeout)
        parts = _batches.search_parts(common, ids)
        async with on_one_version(self._connection, self.name, parts, timeout) as (name, parts):
            for request, start in parts:
                request.searches.graph = name
                for item, result in (await self._search(request, subgraph, time_left())).items():
                    results[start + item] = result
        versions = [result.version for result in results if result is not None]
        _batches.check_one_version(versions)
        if versions:
            self._connection.version.set(versions[0])
        return results

    async def _search(
        self,
        batch: search_pb2.BfsBatchRequest,
        subgraph: SubgraphKind | None,
        timeout: float | None,
    ) -> dict[int, BfsResult]:
        """A search's pieces come together, and are joined as soon as the next one's begin."""
        results: dict[int, BfsResult] = {}
        coming: dict[int, Reply[search_pb2.BfsResponse]] = {}

        def join() -> None:
            if shared:
                shared.line.catch_up()
            results.update((i, bfs_result(one, subgraph is not None)) for i, one in coming.items())
            coming.clear()

        def take(raw: bytes) -> None:
            message = search_pb2.BfsBatchResponse.FromString(raw)
            if message.unknown_source:
                return
            if message.item not in coming:
                join()
                coming[message.item] = Reply(search_pb2.BfsResponse, shared.loans if shared else {})
            coming[message.item].add(message.piece)

        with self._connection.sharing_call() as shared:
            kind = search_pb2.BfsBatchResponse
            await self._connection.exchange(batch, kind, timeout, take, None, shared)
            join()
        return results

    async def reach(
        self,
        sources: Vertices | VertexSet,
        targets: Vertices | VertexSet,
        paths: bool = False,
        max_depth: int | None = None,
        direction: Direction = "out",
        edge_types: EdgeTypes | None = None,
        avoid: Selection | None = None,
        max_degree: int | None = None,
        *,
        where: Conditions | None = None,
        vertex_where: Conditions | None = None,
        ordered_by: str | None = None,
        strict: bool = True,
        pattern: str | None = None,
        cost: str | None = None,
        columns: Iterable[str] | None = None,
        hops: bool = True,
        max_edges: int | None = None,
        timeout: float | None = None,
    ) -> ReachResult:
        """Whether sources[i] reaches targets[i], in how many hops and, with `paths`, by what way.

        A single vertex, on either side, is paired with each of the other side. So is a `VertexSet`,
        which stands for the nearest of its vertices. The filters are those of `bfs`, and
        `max_edges` is a budget for each pair. An unknown id fails only its own pair.

        With `cost`, a column of numbers, the way is one that costs least. `columns` name the edges
        of each path by their values, and imply `paths`. `hops=False` asks for yes or no alone,
        which the index can often say with no search.
        """
        rules = as_filter(
            edge_types, avoid, max_degree, where, vertex_where, ordered_by, strict, pattern
        )
        common = await self._request(
            reach_pb2.ReachRequest, max_depth, direction, rules, max_edges, timeout
        )
        await self._set_answers(common, hops, paths, cost, columns, timeout)
        if avoid is None and write_one(sources, common.sources):
            if write_one(targets, common.targets):
                rpc = "ReachStream" if common.paths else "Reach"
                reply = await self._connection.call(common, reach_pb2.ReachResponse, timeout, rpc)
                return reach_result([reply], common)._asked_about(source=sources, target=targets)

            common.ClearField("sources")
        result = await self._reach(_batches.pair_parts(common, sources, targets), common, timeout)
        return result._asked_about(source=sources, target=targets)

    async def reach_sets(
        self,
        pairs: Iterable[tuple[Selection, Selection]],
        *,
        paths: bool = False,
        max_depth: int | None = None,
        direction: Direction = "out",
        edge_types: EdgeTypes | None = None,
        avoid: Selection | None = None,
        max_degree: int | None = None,
        where: Conditions | None = None,
        vertex_where: Conditions | None = None,
        ordered_by: str | None = None,
        strict: bool = True,
        pattern: str | None = None,
        cost: str | None = None,
        columns: Iterable[str] | None = None,
        hops: bool = True,
        max_edges: int | None = None,
        timeout: float | None = None,
    ) -> ReachResult:
        """For each (sources, targets), the shortest way from any of the one to any of the other.

        A side is some vertices, a `VertexSet`, or a list of both. An id that the graph lacks
        matches nothing, and is counted in `unknown_ids`. The rest is as in `reach`.
        """
        rules = as_filter(
            edge_types, avoid, max_degree, where, vertex_where, ordered_by, strict, pattern
        )
        common = await self._request(
            reach_pb2.ReachRequest, max_depth, direction, rules, max_edges, timeout
        )
        await self._set_answers(common, hops, paths, cost, columns, timeout)
        parts = _batches.set_pair_parts(common, _batches.as_set_pairs(pairs))
        return await self._reach(parts, common, timeout)

    async def _request(
        self,
        kind: type[Request],
        max_depth: int | None,
        direction: Direction,
        rules: search_pb2.Filter | None,
        max_edges: int | None,
        timeout: float | None,
    ) -> Request:
        request = kind(graph=self.name, direction=choice(direction, "direction", DIRECTIONS))
        if max_depth is not None:
            request.max_depth = integer(max_depth, "max_depth", UINT32)
        if rules is not None:
            request.filter.CopyFrom(rules)
            if rules.where or rules.vertex_where or rules.ordered_by or rules.pattern:
                await self._require_columns(timeout)
        if max_edges is not None:
            request.max_edges = integer(max_edges, "max_edges", UINT64)
        return request

    async def _set_answers(
        self,
        request: reach_pb2.ReachRequest,
        hops: bool,
        paths: bool,
        cost: str | None,
        columns: Iterable[str] | None,
        timeout: float | None,
    ) -> None:
        if cost is not None or columns is not None:
            request.cost = "" if cost is None else column_name(cost, "cost")
            request.columns.extend(column_names(columns))
            await self._require_columns(timeout)
        request.paths = bool(paths) or columns is not None
        if not hops:
            request.omit_hops = True

    async def _require_columns(self, timeout: float | None) -> None:
        """An older server would pass over the fields that it lacks, and answer another question."""
        if not self._connection.knows_columns:
            request, kind = hopwave_pb2.DescribeServerRequest(), hopwave_pb2.DescribeServerResponse
            if not (await self._connection.call(request, kind, timeout)).fields.knows_columns:
                raise Unimplemented(
                    "this server is too old for conditions, orders, patterns, costs and columns"
                )
            self._connection.knows_columns = True

    async def _reach(
        self,
        parts: Iterable[_batches.ReachPart],
        common: reach_pb2.ReachRequest,
        timeout: float | None,
    ) -> ReachResult:
        time_left = self._connection.countdown(timeout)
        replies = []
        async with on_one_version(self._connection, self.name, parts, timeout) as (name, parts):
            for request, items in parts:
                request.graph = name
                rpc = "ReachStream" if common.paths or items > _MOST_UNARY_ITEMS else "Reach"
                replies.append(
                    await self._connection.call(request, reach_pb2.ReachResponse, time_left(), rpc)
                )
                _batches.check_one_version(reply.fields.graph_version for reply in replies)
        return reach_result(replies, common)


def _set_outputs(
    request: search_pb2.BfsRequest,
    parents: bool,
    distances: bool,
    subgraph: SubgraphKind | None,
    target: int | str | None,
    max_results: int | None,
) -> None:
    output = search_pb2.BFS_OUTPUT_DISTANCES if distances else search_pb2.BFS_OUTPUT_LEVEL_SIZES
    request.output = search_pb2.BFS_OUTPUT_PARENTS if parents else output
    request.omit_distances = request.joined = True
    if subgraph is not None:
        request.subgraph = choice(subgraph, "subgraph", _SUBGRAPHS)
    if target is not None:
        request.target.CopyFrom(OutgoingIds(target, "target").whole())
    if max_results is not None:
        request.max_results = integer(max_results, "max_results", UINT64)
